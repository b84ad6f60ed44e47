"""A tab while a person has it. Nothing is logged meanwhile, and the fields that they type in stay masked."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.document import WORLD
from cu_core.browser.errors import PAGE_OUT_OF_REACH
from cu_core.system.js_modules import join_modules

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

LEAVE_SECONDS = 2
_NAVIGATING = ("Page.frameRequestedNavigation", "Page.windowOpen")
_UNHEARD = (
    "Runtime.consoleAPICalled",
    "Runtime.exceptionThrown",
    "Network.requestWillBeSentExtraInfo",
    "Network.responseReceivedExtraInfo",
)


@cache
def _script() -> str:
    source = join_modules([Path(__file__).parent / "page" / "person" / "typing.js"])
    return f'(globalThis.cuPerson ??= (() => {{"use strict"; {source}; return person; }})()).arrive();'


class PersonAtTab:
    def __init__(self, tab: "Tab") -> None:
        self.is_there = False
        self.popups: list[Tab] = []
        """The tabs that this one has opened since the person came, such as a window for signing in."""
        self._tab = tab
        self._scripts: list[tuple[CdpSession, str]] = []
        self._sent: list[tuple[str, str]] = []

    @property
    def front(self) -> "Tab":
        """The newest of those that is still open, or else the tab itself."""
        return next((each for each in self.tabs()[::-1] if not each.session.ended), self._tab)

    def tabs(self) -> list["Tab"]:
        return [self._tab, *(each for popup in self.popups for each in popup.person.tabs())]

    def arrive(self) -> None:
        self.is_there = True
        self._tab.settling.end()
        self._tab.set_acted_on(False)
        for session in self._tab.frames.sessions.values():
            self.watch(session)

    def follow_into(self, popup: "Tab") -> None:
        """Call before the new tab's sessions are watched."""
        if self.is_there:
            self.popups.append(popup)
            popup.person.is_there = True

    def watch(self, session: CdpSession) -> None:
        if self.is_there:
            session.diverted = {
                **dict.fromkeys(_UNHEARD, lambda event: None),
                "Network.requestWillBeSent": self._tab.follow_navigation,
                **{each: partial(self._note_form, session, each) for each in _NAVIGATING},
            }
            _run_everywhere(session, _script(), partial(self._keep, session))

    async def leave(self) -> list[tuple[str, str]]:
        """Gives the names and values that forms sent in an address meanwhile."""
        tabs = self.tabs()
        sessions = [session for tab in tabs for session in tab.frames.sessions.values()]
        for tab in tabs:
            tab.person._stop_listening()
        try:
            for session in sessions:  # What the last key set off is then behind us.
                with suppress(*PAGE_OUT_OF_REACH):
                    await session.call("Page.getFrameTree", LEAVE_SECONDS)
        finally:
            for session in sessions:
                session.diverted = {}
        sent = [each for tab in tabs for each in tab.person._sent]
        for tab in tabs:
            tab.person._sent = []
        return sent

    def _note_form(self, session: CdpSession, method: str, event: Params) -> None:
        """Chrome gives no reason for a new tab, so any may be a form's."""
        if event.get("reason") in (None, "formSubmissionGet"):
            fields = (each.partition("=") for each in urlsplit(event["url"]).query.split("&"))
            self._sent += [(name, value) for name, _, value in fields if value]
        if listener := session.listeners.get(method):
            listener(event)

    def _stop_listening(self) -> None:
        self.is_there, self.popups = False, []
        while self._scripts:
            _remove(*self._scripts.pop())
        for session in self._tab.frames.sessions.values():
            _run_everywhere(session, "globalThis.cuPerson?.leave()", partial(_remove, session))

    def _keep(self, session: CdpSession, script: str) -> None:
        if self.is_there:
            self._scripts.append((session, script))
        else:
            _remove(session, script)


def _run_everywhere(session: CdpSession, source: str, then: Callable[[str], None]) -> None:
    """In each of the session's documents, and in later ones until the script is removed by the id that `then` gets."""

    def added(reply: Params) -> None:
        then(reply["identifier"])

    session.send_then(
        "Page.addScriptToEvaluateOnNewDocument", added, source=source, worldName=WORLD, runImmediately=True
    )


def _remove(session: CdpSession, script: str) -> None:
    session.send("Page.removeScriptToEvaluateOnNewDocument", identifier=script)
