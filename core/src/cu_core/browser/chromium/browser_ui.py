"""Keeps Chrome's own dialogs and sheets off a tab while an agent acts on it, and says what the page asked for.

CDP has no switch for most of them, so scripts in the page's world stand in for the calls that open them. A page can
get around those scripts, and then has only what it would have without cu: nothing is ever granted here.
"""

import math
import re
import secrets
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.makers import UNKNOWN, makers_around
from cu_core.browser.errors import PAGE_OUT_OF_REACH
from cu_core.browser.notices import Notice, QuotingNotice
from cu_core.system.js_modules import join_modules
from cu_core.wire.codec import encode

if TYPE_CHECKING:
    from cu_core.browser.chromium.frames import Frame
    from cu_core.browser.chromium.tab import Tab

STAND_SECONDS = 600
"""In a browser with windows, a page is its user's again this long after an action, even if cu has died."""
MAX_LINK = 300
_SCRIPTS = ("stand_ins", "permissions", "app_links", "pickers", "drops", "probe", "browser_ui")
_GLOBAL, _BINDING = (f"_{secrets.token_hex(6)}" for _ in range(2))
_SCHEME = re.compile(r"\s*([a-zA-Z][a-zA-Z0-9+.-]*):")
# page/browser_ui/app_links.js has the same list.
_BROWSERS_OWN = re.compile(
    r"https?|about|blob|data|javascript|file|filesystem|view-source|chrome(-\w+)?|devtools|edge|brave", re.I
)
_FOR_A_PERSON = "Only the user can do that, so cu cancelled it."
_WORDS = {
    "print": "The page asked to print. Nothing was printed.",
    "device": f"The page asked to connect to a device. {_FOR_A_PERSON}",
    "screen": f"The page asked to see the screen. {_FOR_A_PERSON}",
    "payment": f"The page asked for the browser's payment sheet. {_FOR_A_PERSON}",
    "share": f"The page asked to share something with another app. {_FOR_A_PERSON}",
    "install": f"The page asked to be installed as an app. {_FOR_A_PERSON}",
    "passkey": f"The page asked for a passkey or a security key. {_FOR_A_PERSON}",
    "account": f"The page asked to choose an account or an ID that the browser holds. {_FOR_A_PERSON}",
    "write": f"The page asked for access to a file on this computer. {_FOR_A_PERSON}",
    "pointer": "The page asked to capture the mouse, which cu refused.",
    "fullscreen": "The page asked to fill the user's screen, which cu refused.",
    "menu": "The page has no menu of its own there, and cu kept the browser's shut.",
}
_PERMISSIONS = {
    "geolocation": "know the user's location",
    "notifications": "show notifications",
    "camera": "use the camera",
    "microphone": "use the microphone",
    "clipboard-read": "read the clipboard",
    "midi": "use MIDI devices",
    "local-fonts": "use this computer's fonts",
    "window-management": "manage windows",
    "idle-detection": "know when the user is away",
    "storage-access": "let another site's frame use its cookies",
}
_ANSWERS = {
    "permission": "Only the user can allow that, in the browser's window. To refuse, use deny.",
    "refused": "Only the user can allow that, in a browser with a window, so cu refused.",
}


def is_app_link(url: str) -> bool:
    return bool((scheme := _SCHEME.match(url)) and not _BROWSERS_OWN.fullmatch(scheme[1]))


@cache
def _script(is_unseen: bool) -> str:
    source = join_modules(Path(__file__).parent / "page" / "browser_ui" / f"{name}.js" for name in _SCRIPTS)
    made = f'(() => {{"use strict"; {source}; return browserUi; }})()'
    return (
        f"if (!globalThis.{_GLOBAL}) Object.defineProperty(globalThis, '{_GLOBAL}', {{value: {made}}});"
        f"{_GLOBAL}.standFor({'Infinity, true' if is_unseen else f'{STAND_SECONDS * 1000}, false'},"
        f" globalThis.{_BINDING}); delete globalThis.{_BINDING};"
    )


class BrowserUi:
    """One tab's stand-ins. With no window they always stand, since there is no person to hand the page back to."""

    def __init__(self, tab: "Tab", *, is_unseen: bool) -> None:
        self.is_unseen = is_unseen
        self._tab = tab
        self._since = -math.inf
        self._scripts: dict[CdpSession, str] = {}
        """The id of the script for each session's new documents, once Chrome has given it."""

    @property
    def is_standing(self) -> bool:
        return self.is_unseen or self._tab.is_acted_on

    def watch(self, session: CdpSession) -> None:
        session.listen("Runtime.bindingCalled", partial(self._on_report, session))
        session.listen("Page.frameStartedNavigating", self._on_navigation)
        session.listen("Page.windowOpen", self._on_window)
        if self.is_standing:
            self._stand(session)

    def follow_agent(self) -> None:
        """Call when an agent acts on the tab, and when its lease ends."""
        now = anyio.current_time()
        if self.is_unseen or (self.is_standing and now - self._since < STAND_SECONDS / 10):
            return
        for session, script in self._scripts.items():
            if not session.ended:
                session.send("Page.removeScriptToEvaluateOnNewDocument", identifier=script)
        self._scripts = {}
        if self.is_standing:
            self._since = now
            for session in self._tab.frames.sessions.values():
                self._stand(session)
        else:
            self._since = -math.inf
            for session in self._tab.frames.sessions.values():
                session.send("Runtime.removeBinding", name=_BINDING)
                # This reaches every frame, also one that cu has yet to hear of.
                session.send_then(
                    "Page.addScriptToEvaluateOnNewDocument",
                    partial(_remove_script, session),
                    source=f"globalThis.{_GLOBAL}?.standDown()",
                    runImmediately=True,
                )

    async def refuse_permissions(self) -> bool:
        """Refuse those that the tab's frames are waiting for, and return whether there were any."""
        frames = list(self._tab.frames.by_id.values())
        return any([await self.call(frame, "refusePermissions") for frame in frames])

    async def is_input_swallowed(self, frames: list["Frame"]) -> bool:
        """False where it cannot be told, as when none of these frames has the focus."""
        for frame in frames:
            document = frame.document
            with suppress(*PAGE_OUT_OF_REACH):
                if await self.call(frame, "expectProbe"):
                    await self._tab.session.call("Input.dispatchKeyEvent", type="keyUp", key="Unidentified")
                    return await self.call(frame, "endProbe") is False and document.is_current
        return False

    async def call(self, frame: "Frame", function: str, *arguments: object) -> Any:
        """Call a function of `browser_ui.js`. None if the frame cannot be asked. The page could forge the answer."""
        with suppress(*PAGE_OUT_OF_REACH):
            if call := _call_in(frame, function, arguments):
                return (await frame.document.session.call("Runtime.evaluate", **call))["result"].get("value")
        return None

    def send(self, frame: "Frame", function: str, *arguments: object) -> None:
        if call := _call_in(frame, function, arguments):
            frame.document.session.send("Runtime.evaluate", **call)

    def tell_of_app_link(self, sites: frozenset[str], url: str) -> None:
        text = "The page has a link to another app, which cu did not open."
        self._tell(QuotingNotice(text, sites, f"Its address is {encode(url[:MAX_LINK]).decode()}."))

    def _stand(self, session: CdpSession) -> None:
        scripts = self._scripts

        def keep(reply: Params) -> None:
            if scripts is self._scripts:
                scripts[session] = reply["identifier"]
            else:
                _remove_script(session, reply)

        session.send("Runtime.addBinding", name=_BINDING)
        session.send_then(
            "Page.addScriptToEvaluateOnNewDocument", keep, source=_script(self.is_unseen), runImmediately=True
        )

    def _on_report(self, session: CdpSession, event: Params) -> None:
        if event["name"] != _BINDING:
            return
        kind, _, detail = event["payload"].partition(" ")
        if kind == "app":
            frame = self._tab.frames.running(session, event["executionContextId"])
            self.tell_of_app_link(_sites_of(frame), detail)
        elif kind in _ANSWERS and detail in _PERMISSIONS:
            self._tell(Notice(f"The page asked to {_PERMISSIONS[detail]}. {_ANSWERS[kind]}"))
        elif kind in _WORDS:
            self._tell(Notice(_WORDS[kind]))

    def _on_navigation(self, event: Params) -> None:
        if not (self.is_standing and is_app_link(event["url"])):
            return
        frame = self._tab.frames.by_id.get(event["frameId"])
        if self.is_unseen and frame and frame.parent:  # The policy in page/browser_ui/app_links.js stops it.
            self.tell_of_app_link(_sites_of(frame), event["url"])
        else:
            self._tab.covers.follows_app_link = True
            self._tell(
                Notice(
                    "The page followed a link to another app, and the browser may be asking the user about it. "
                    "If the page takes no input, they can answer, or you can reload."
                )
            )

    def _on_window(self, event: Params) -> None:
        if self.is_standing and is_app_link(event["url"]):
            self._tell(
                Notice(
                    "The new tab is for a link to another app, which the browser may be asking the user about."
                )
            )

    def _tell(self, notice: Notice) -> None:
        if notice not in self._tab.notices:
            self._tab.tell(notice)


def _call_in(frame: "Frame", function: str, arguments: object) -> Params | None:
    return frame.page_world and {
        "expression": f"globalThis.{_GLOBAL}?.{function}(...{encode(arguments).decode()})",
        "uniqueContextId": frame.page_world["uniqueId"],
        "returnByValue": True,
    }


def _sites_of(frame: "Frame | None") -> frozenset[str]:
    return (makers_around(frame) if frame else None) or frozenset({UNKNOWN})


def _remove_script(session: CdpSession, reply: Params) -> None:
    session.send("Page.removeScriptToEvaluateOnNewDocument", identifier=reply["identifier"])
