"""Finds the two dialogs of Chrome's that cu cannot always prevent, and of which CDP says nothing.

One asks for a password for something that a page has requested, and the other whether to open an app. Both swallow the
tab's input, so when there is cause to suspect one, a key is sent that only cu's script hears.
"""

import math
from typing import TYPE_CHECKING

import anyio

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.interception import Challenge
from cu_core.browser.chromium.makers import makers_around
from cu_core.errors import Blocked
from cu_core.ui.urls import BLANK, origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

SUSPECT_SECONDS = 0.5
"""A request with no response after this long may be waiting at the dialog."""
REPEAT_SECONDS = 2
PROBE_SECONDS = 1


class Covers:
    def __init__(self, tab: "Tab") -> None:
        self.is_covered = False
        self.follows_app_link = False
        """One got through. Chrome's question about it outlasts a reload, and any move within the site."""
        self._tab = tab
        self._unanswered: dict[str, tuple[float, str]] = {}
        """When each request was sent, and where. Those for documents are left out, since they are intercepted."""
        self._looked_at = -math.inf

    def watch(self, session: CdpSession) -> None:
        session.listen("Network.requestWillBeSent", self._on_request)
        for ending in ("Network.responseReceived", "Network.loadingFailed"):
            session.listen(ending, lambda event: self._unanswered.pop(event["requestId"], None))

    def on_new_page(self) -> None:
        self.is_covered = False
        self.follows_app_link &= self._tab.main.url != BLANK
        self._unanswered.clear()

    def is_worth_a_look(self) -> bool:
        if self._tab.dialog or self._tab.has_crashed:
            return False
        is_due = anyio.current_time() - self._looked_at > REPEAT_SECONDS
        return self.is_covered or self.follows_app_link or (is_due and bool(self._waiting_sites()))

    async def look(self, approved: set[str]) -> None:
        tab, was_covered, self.is_covered = self._tab, self.is_covered, False
        self._looked_at = anyio.current_time()
        frames = [each for each in tab.frames.by_id.values() if makers_around(each) <= approved]
        with anyio.move_on_after(PROBE_SECONDS):
            self.is_covered = await tab.browser_ui.is_input_swallowed(frames)
        if (
            self.is_covered
            and not (was_covered or self.follows_app_link)
            and (sites := self._waiting_sites())
        ):
            site = tab.main.document.maker if tab.main.document.maker in sites else sites[0]
            tab.interception.ask(Challenge(site or sites[0], is_proxy=False, is_for_document=False))
        elif was_covered and not self.is_covered:  # A person has answered.
            self.follows_app_link = False
            tab.interception.forget_challenge()

    def refuse_input(self) -> None:
        if self.is_covered and (challenge := self._tab.interception.challenge):
            raise Blocked(f"the browser's password dialog covers the page. {challenge.describe()}")
        if self.is_covered and self.follows_app_link:
            raise Blocked(
                "the browser's question about opening an app covers the page. The user can answer it, or you can reload."
            )

    async def close_password_dialog(self) -> None:
        """Chrome has no way to end just the one request."""
        if self.is_covered:
            await self._tab.session.call("Page.stopLoading")
            self.on_new_page()
            self._looked_at = -math.inf
        self._tab.interception.forget_challenge()

    def _waiting_sites(self) -> list[str]:
        before = anyio.current_time() - SUSPECT_SECONDS
        return [site for sent, url in self._unanswered.values() if sent < before and (site := origin_in(url))]

    def _on_request(self, event: Params) -> None:
        # A worker's script has no loader, and its end is reported only to the worker.
        if event.get("type") != "Document" and event["loaderId"]:
            self._unanswered[event["requestId"]] = (anyio.current_time(), event["request"]["url"])
