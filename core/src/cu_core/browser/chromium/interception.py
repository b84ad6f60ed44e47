"""Stops a tab's requests from opening Chrome's own dialogs: for a password, or for a redirect to another app.

Only requests for documents, and those for a cell's routes, are intercepted, since Chrome copies the body of each to cu,
however large. For the others, see covers.py.
"""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import anyio
from msgspec import Struct

from cu_core.browser.chromium.browser_ui import is_app_link
from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.makers import UNKNOWN
from cu_core.browser.chromium.proxies import Login, ProxyLogins
from cu_core.browser.errors import PAGE_OUT_OF_REACH
from cu_core.browser.notices import PasswordNotice
from cu_core.ui.urls import origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

LOGIN_SECONDS = 120
"""How long a password is kept for a site that has not yet asked again."""
PROXY_SECONDS = 5
_THROUGH_EACH_PROXY = (
    "Promise.allSettled(['http', 'https'].map("
    "scheme => fetch(`${scheme}://cu.invalid/`, {mode: 'no-cors', credentials: 'include'})))"
)


class Challenge(Struct, frozen=True):
    """A site's or a proxy's demand for a password."""

    origin: str
    is_proxy: bool
    is_for_document: bool
    was_refused: bool = False
    """It has just been given one."""

    def describe(self) -> str:
        who = f"The proxy {self.origin}" if self.is_proxy else self.origin
        what = (
            "refused the user name and password" if self.was_refused else "asks for a user name and password"
        )
        refusal = "" if self.is_for_document else ", or with deny, which stops all that the page is loading"
        return f"{who} {what}. Answer it with authenticate(username, password){refusal}."


class Interception:
    """One tab's intercepted requests, and the passwords that it has been given for them."""

    def __init__(self, tab: "Tab", proxies: ProxyLogins) -> None:
        self.challenge: Challenge | None = None
        """The latest that is unanswered."""
        self._tab = tab
        self._proxies = proxies
        self._logins: dict[tuple[str, bool], Login] = {}
        """Each is used once, after which Chrome has it."""
        self._answered: dict[tuple[str, bool], str] = {}
        """The latest request for which each was given."""
        self._patterns: list[Params] = []
        self._given_at = 0.0

    def watch(self, session: CdpSession) -> None:
        session.listen("Fetch.requestPaused", partial(self._on_paused, session))
        session.listen("Fetch.authRequired", partial(self._on_challenge, session))
        session.listen("Network.requestWillBeSent", self._on_request)
        self.follow_agent(but=session)
        if self._patterns:
            self._apply(session)

    def follow_agent(self, but: CdpSession | None = None) -> None:
        """Intercept while the stand-ins stand. At other times a person needs the real dialogs."""
        patterns: list[Params] = []
        if anyio.current_time() - self._given_at > LOGIN_SECONDS:
            self._logins.clear()
        if self._tab.browser_ui.is_standing:
            # A password is asked for only if the request was paused, and a redirect shows only in the response.
            patterns += (
                {"resourceType": "Document", "requestStage": each} for each in ("Request", "Response")
            )
            patterns += ({"urlPattern": f"{site}/*"} for site, is_proxy in self._logins if not is_proxy)
        patterns += ({"urlPattern": each} for each in self._tab.routes.wildcards.values())
        if patterns != self._patterns:
            self._patterns = patterns
            for session in self._tab.frames.sessions.values():
                if session is not but:
                    self._apply(session)

    def give(self, challenge: Challenge, login: Login) -> None:
        """Keep a password for the next time that this site or proxy asks."""
        self._logins[challenge.origin, challenge.is_proxy] = login
        self._given_at = anyio.current_time()
        self.follow_agent()

    async def sign_in_to_proxies(self) -> None:
        """From a blank page, since a proxy's first request may otherwise be one that is not intercepted.

        The address cannot exist. The proxy asks for its password before it finds that out, and Chrome then keeps it.
        """
        session = self._tab.session
        session.send("Fetch.enable", handleAuthRequests=True)
        with suppress(*PAGE_OUT_OF_REACH):
            await session.call(
                "Runtime.evaluate", PROXY_SECONDS, expression=_THROUGH_EACH_PROXY, awaitPromise=True
            )
        self._apply(session)
        self.forget_challenge()

    def release_requests(self) -> None:
        """Let go of those that are paused. The news of one with a huge body never arrives, so it would wait for ever."""
        for session in self._tab.frames.sessions.values():
            session.send("Fetch.disable")
            self._apply(session)

    def ask(self, challenge: Challenge) -> None:
        self.forget_challenge()
        self.challenge = challenge
        self._tab.tell(PasswordNotice(challenge.describe()))

    def forget_challenge(self) -> None:
        self.challenge = None
        self.withdraw_notice()

    def withdraw_notice(self) -> bool:
        """Says whether the agent had yet to be told of the challenge."""
        before = self._tab.notices
        self._tab.notices = [each for each in before if not isinstance(each, PasswordNotice)]
        return len(self._tab.notices) < len(before)

    def _apply(self, session: CdpSession) -> None:
        if self._patterns:
            session.send("Fetch.enable", patterns=self._patterns, handleAuthRequests=True)
        else:
            session.send("Fetch.disable")

    def _on_paused(self, session: CdpSession, event: Params) -> None:
        if self._tab.routes.takes(session, event):
            return
        headers = event.get("responseHeaders", ())
        location = next((each["value"] for each in headers if each["name"].lower() == "location"), "")
        if (
            event["resourceType"] == "Document"
            and event.get("responseStatusCode", 0) // 100 == 3
            and is_app_link(location)
        ):
            session.send("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
            self._tab.browser_ui.tell_of_app_link(
                frozenset({origin_in(event["request"]["url"]) or UNKNOWN}), location
            )
        else:
            session.send("Fetch.continueRequest", requestId=event["requestId"])

    def _on_challenge(self, session: CdpSession, event: Params) -> None:
        asker, request = event["authChallenge"], event["requestId"]
        origin, is_proxy = key = (
            origin_in(asker["origin"]) or asker["origin"],
            asker.get("source") == "Proxy",
        )
        was_refused = self._answered.get(key) == request
        login = (
            None
            if was_refused
            else self._logins.pop(key, None) or (self._proxies.login_for(origin) if is_proxy else None)
        )
        answer = (
            {"response": "ProvideCredentials", **login._asdict()} if login else {"response": "CancelAuth"}
        )
        session.send("Fetch.continueWithAuth", requestId=request, authChallengeResponse=answer)
        if login:
            self._answered[key] = request
        else:
            self.ask(Challenge(origin, is_proxy, event["resourceType"] == "Document", was_refused))

    def _on_request(self, event: Params) -> None:
        if event.get("type") == "Document" and event.get("frameId") == self._tab.main.id:
            self.forget_challenge()
