"""Finds the questions of Chrome's that cu cannot always prevent, and of which CDP says nothing.

Three are dialogs: for a password for something that a page has requested, for a client certificate, and whether to open
an app. They swallow the tab's input, so when there is cause to suspect one, a key is sent that only cu's script hears.
The fourth, whether a page may reach the local network, shows only as a request that is never sent.
"""

import ipaddress
import math
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import anyio

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.interception import Challenge
from cu_core.browser.chromium.makers import makers_around
from cu_core.browser.notices import Notice
from cu_core.errors import Blocked
from cu_core.ui.urls import BLANK, origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

SUSPECT_SECONDS = 0.5
"""A request with no response after this long may be waiting at a dialog."""
LOCAL_SECONDS = 3
"""A machine nearby takes a connection much sooner than this."""
REPEAT_SECONDS = 2
PROBE_SECONDS = 1
STOPPING_SECONDS = 5
WANTS_CERTIFICATE = (
    "The site asks for a client certificate. Only the user can choose one, by opening that site in the browser's "
    "window. Until they have, the question covers the page, and reload closes it."
)
_LOCAL = "to reach this computer or its network. Only the user can allow that"


class _Request(NamedTuple):
    made_at: float
    method: str
    site: str
    page_of: str | None
    """The frame that it is to give a page."""


class Covers:
    def __init__(self, tab: "Tab") -> None:
        self.is_covered = False
        self.follows_app_link = False
        """One got through."""
        self.wants_certificate = False
        self._tab = tab
        self._unanswered: dict[str, _Request] = {}
        self._sent: Counter[str] = Counter()
        """Above 0 once a request has gone out. Chrome asks for a password after that, and its other questions before.

        It is a count because the news of a redirect can come after that of the next request.
        """
        self._told_as_local: set[str] = set()
        self._looked_at = -math.inf

    @property
    def outlasts_reload(self) -> bool:
        """These questions stay, too, after any move within the site."""
        return self.follows_app_link or self.wants_certificate

    @property
    def holds_request(self) -> bool:
        """Whether a request is waiting for an answer that the agent has been told of."""
        return self.is_covered or bool(self._told_as_local)

    def holds(self, address: str) -> bool:
        sites = {self._unanswered[key].site for key in self._told_as_local}
        return self.is_covered or origin_in(address) in sites

    def watch(self, session: CdpSession) -> None:
        session.listen("Network.requestWillBeSent", self._on_request)
        session.listen(
            "Network.requestWillBeSentExtraInfo", lambda event: self._sent.update([event["requestId"]])
        )
        for ending in ("Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed"):
            session.listen(ending, self._on_answer)

    def on_new_page(self) -> None:
        self.is_covered = False
        self.follows_app_link &= self._tab.main.url != BLANK
        for known in (self._unanswered, self._sent, self._told_as_local):
            known.clear()

    async def look_if_due(self) -> None:
        tab = self._tab
        # The page cannot be asked while the next one is on its way.
        if tab.dialog or tab.has_crashed or tab.main.is_leaving:
            return
        is_due = anyio.current_time() - self._looked_at > REPEAT_SECONDS
        if self.is_covered or self.outlasts_reload or (is_due and self._waiting(SUSPECT_SECONDS)):
            await self._look()
        if not (self.is_covered or tab.browser_ui.is_unseen):
            self._tell_of_local_requests()

    async def stop_unsent_load(self) -> bool:
        """Give up an overdue page whose request has not gone out, which is the only way to learn why. Says if it did."""
        tab = self._tab
        # A form is left alone, since Chrome does not say when a service worker has sent one.
        if not any(each.page_of == tab.main.id and each.method == "GET" for each in self._unsent_secure(0)):
            return False
        await tab.session.call("Page.stopLoading")
        await tab.wait(lambda: not tab.main.is_leaving, STOPPING_SECONDS)
        self.is_covered = self.wants_certificate = await self._is_input_swallowed(STOPPING_SECONDS)
        return True

    def refuse_input(self) -> None:
        if not self.is_covered:
            return
        if challenge := self._tab.interception.challenge:
            is_news = self._tab.interception.withdraw_notice()
            advice = challenge.describe() if is_news else "Use authenticate(username, password), or deny."
            raise Blocked(f"the browser's password dialog covers the page. {advice}")
        if self.wants_certificate:
            raise Blocked(f"the browser's dialog covers the page. {WANTS_CERTIFICATE}")
        if self.follows_app_link:
            raise Blocked(
                "the browser's question about opening an app covers the page. The user can answer it, or you can reload."
            )

    async def end_held_requests(self) -> None:
        """This closes a password dialog. Chrome has no way to end just the one request."""
        if self.holds_request:
            await self._tab.session.call("Page.stopLoading")
            self._tab.requests.forget()
            self._tab.settling.unsettled = ""
            self.on_new_page()
            self._looked_at = -math.inf
        self._tab.interception.forget_challenge()

    async def _look(self) -> None:
        tab, was_covered = self._tab, self.is_covered
        self.is_covered = await self._is_input_swallowed(PROBE_SECONDS)
        if not self.is_covered:
            self.wants_certificate = False
            if was_covered:  # A person has answered.
                self.follows_app_link = False
                tab.interception.forget_challenge()
        elif not (was_covered or self.outlasts_reload):
            self._tell_of_dialog()

    def _tell_of_dialog(self) -> None:
        tab, waiting = self._tab, self._waiting(0)
        # A page's own password never gets as far as the dialog, since its request is intercepted.
        asked = {key: each.site for key, each in waiting.items() if not each.page_of}
        sent = [site for key, site in asked.items() if self._sent[key] > 0]
        if any(each.site not in sent for each in self._unsent_secure(SUSPECT_SECONDS if sent else 0)):
            self.wants_certificate = True
            tab.tell(Notice(WANTS_CERTIFICATE))
        elif sites := sent or list(asked.values()):
            site = tab.main.document.maker if tab.main.document.maker in sites else sites[0]
            tab.interception.ask(Challenge(site or sites[0], is_proxy=False, is_for_document=False))

    def _tell_of_local_requests(self) -> None:
        waiting = self._waiting(LOCAL_SECONDS)
        # Chrome also holds requests back when it has enough open to their site.
        reached = {each.site for key, each in self._unanswered.items() if self._sent[key] > 0}
        reached.add(self._tab.main.document.maker or "")
        held = {
            key
            for key, each in waiting.items()
            if self._sent[key] <= 0 and each.site not in reached and _is_local(each.site)
        }
        if held and not self._told_as_local:
            self._tab.tell(
                Notice(
                    f"The page may be waiting for permission {_LOCAL}, in the browser's window. "
                    "To refuse, use deny, which stops all that the page is loading."
                )
            )
        self._told_as_local = held

    async def _is_input_swallowed(self, seconds: float) -> bool:
        tab, self._looked_at = self._tab, anyio.current_time()
        makers = {frame: makers_around(frame) for frame in tab.frames.by_id.values()}
        sites = list({site for each in makers.values() for site in each if site.startswith("http")})
        answers = await tab.granted(sites) if tab.granted else []
        approved = {site for site, is_granted in zip(sites, answers, strict=False) if is_granted}
        with anyio.move_on_after(seconds):
            return await tab.browser_ui.is_input_swallowed(
                [each for each in makers if makers[each] <= approved]
            )
        return False

    def _waiting(self, seconds: float) -> dict[str, _Request]:
        before = anyio.current_time() - seconds
        return {key: each for key, each in self._unanswered.items() if each.made_at <= before}

    def _unsent_secure(self, seconds: float) -> list[_Request]:
        waiting = self._waiting(seconds).items()
        return [each for key, each in waiting if self._sent[key] <= 0 and each.site.startswith("https:")]

    def _on_request(self, event: Params) -> None:
        key, site = event["requestId"], origin_in(event["request"]["url"])
        if event.get("redirectHasExtraInfo"):
            self._sent[key] -= 1
        # A worker's script has no loader, and its end is reported only to the worker.
        if site and event["loaderId"]:
            page_of = event.get("frameId") if event.get("type") == "Document" else None
            self._unanswered[key] = _Request(anyio.current_time(), event["request"]["method"], site, page_of)

    def _on_answer(self, event: Params) -> None:
        key = event["requestId"]
        self._unanswered.pop(key, None)
        del self._sent[key]
        self._told_as_local.discard(key)
        if event.get("corsErrorStatus", {}).get("corsError") == "LocalNetworkAccessPermissionDenied":
            notice = Notice(f"The page was refused permission {_LOCAL}, in a browser with a window.")
            if notice not in self._tab.notices:
                self._tab.tell(notice)


def _is_local(site: str) -> bool:
    host = urlsplit(site).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return f".{host}".endswith((".localhost", ".local"))
