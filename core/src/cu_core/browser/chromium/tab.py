"""One attached tab, and what its events say about it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import anyio
from msgspec import Struct

from cu_core.browser.chromium.browser_ui import BrowserUi
from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.changes import Changes
from cu_core.browser.chromium.covers import Covers
from cu_core.browser.chromium.document import Document, TabIndexes
from cu_core.browser.chromium.downloads import Download
from cu_core.browser.chromium.emulation import Emulation
from cu_core.browser.chromium.events import TabEvents
from cu_core.browser.chromium.frames import Frame, Frames
from cu_core.browser.chromium.held_input import KeptDown
from cu_core.browser.chromium.interception import Interception
from cu_core.browser.chromium.load_errors import explain
from cu_core.browser.chromium.makers import makers_around, makers_beside
from cu_core.browser.chromium.page_tools import PageTools
from cu_core.browser.chromium.person import PersonAtTab
from cu_core.browser.chromium.proxies import ProxyLogins
from cu_core.browser.chromium.receipts import Receipts
from cu_core.browser.chromium.requests import OpenRequests
from cu_core.browser.chromium.routing import Routes
from cu_core.browser.chromium.settling import START_SECONDS, Settling
from cu_core.browser.chromium.tab_log import TabLog
from cu_core.browser.chromium.traffic import BODY_BUFFERS, Traffic
from cu_core.browser.errors import CdpError, DialogOpen, TabAsleep, TabCrashed
from cu_core.browser.notices import ChooserNotice, ErrorPageNotice, Notice
from cu_core.errors import CuError
from cu_core.ui.urls import origin_in

PAINT_SECONDS = 0.2
CAPTURE_SECONDS = 25
MAX_NOTICES = 20
MAX_DIALOG_TEXT = 2000


class PageDialog(Struct, frozen=True):
    """An alert, confirm, prompt or beforeunload dialog that blocks the page."""

    type: str
    message: str
    default_text: str
    url: str
    frame: Frame


class FileChooser(Struct, frozen=True):
    """A file field that can be given files."""

    document: Document
    backend_id: int
    is_multiple: bool


class Tab:
    """The state of one tab, kept up to date from Chrome's events."""

    def __init__(
        self, tab_id: str, target_id: str, session: CdpSession, proxies: ProxyLogins, *, is_unseen: bool
    ) -> None:
        self.id = tab_id
        self.target_id = target_id
        self.session = session
        self.changed = Changes()
        self.frames = Frames(self, session, target_id)
        self.indexes = TabIndexes()
        self.events = TabEvents()
        self.log = TabLog(self)
        self.traffic = Traffic(self)
        self.held = KeptDown(self)
        self.routes = Routes(self)
        self.emulation = Emulation(self)
        self.browser_ui = BrowserUi(self, is_unseen=is_unseen)
        self.interception = Interception(self, proxies)
        self.covers = Covers(self)
        self.page_tools = PageTools(self)
        self.dialog: PageDialog | None = None
        self.chooser: FileChooser | None = None
        self.downloads: list[Download] = []
        self.notices: list[Notice] = []
        """Events such as new tabs and downloads that the agent has not been told of yet."""
        self.is_opened_by_a_page = False
        """Its opener may have written its blank page. False again once cu has taken it to a blank page itself."""
        self.granted: Callable[[list[str]], Awaitable[list[bool]]] | None = None
        """Says which sites its latest user has approved, for what a page does between operations."""
        self.loading_address: str | None = None
        """Where cu is taking it, until that page arrives or turns out to be a download."""
        self.navigating_to = ""
        """The main frame's latest request for a page, after any redirects."""
        self.load_error = ""
        """Chrome's code for why that request failed."""
        self._page_request = ""
        self._posted: tuple[str, str] | None = None
        """The loader and the address of the latest page that a form was sent to."""
        self.is_asleep = False
        self.downloads_since_action: Counter[frozenset[str]] = Counter()
        self.has_crashed = False
        self.windows_due = 0
        self.pointer = (0.0, 0.0)
        self.buttons = 0
        self.drag: Params | None = None
        self.last_used = anyio.current_time()
        self.is_only_replayed = False
        """A flow opened it, and nothing else has acted on it."""
        self.is_awake = False
        self.is_acted_on = False
        """True from an agent's first action until its lease ends."""
        self.receipts = Receipts(self)
        self.requests = OpenRequests(self)
        self.settling = Settling(self)
        self.person = PersonAtTab(self)

    @property
    def main(self) -> Frame:
        return self.frames.main

    @property
    def is_form_result(self) -> bool:
        """Whether a reload would send a form again."""
        return self._posted == (self.main.document.loader, self.main.url.partition("#")[0])

    def watch(self, session: CdpSession) -> None:
        """Listen to the tab's session, or to that of one of its frames."""
        session.listeners.update(
            {
                "Page.javascriptDialogOpening": self._on_dialog,
                "Page.javascriptDialogClosed": self._on_dialog_closed,
                "Page.fileChooserOpened": self._on_chooser,
                "Page.windowOpen": self._on_window_open,
                "Input.dragIntercepted": self._on_drag,
                "Network.requestWillBeSent": self._on_request,
                "Inspector.targetCrashed": partial(self._on_crash, session),
            }
        )
        self.log.watch(session)
        self.requests.watch(session)
        self.traffic.watch(session)
        session.send("Runtime.enable")
        self.receipts.watch(session)
        session.send("Network.enable", maxPostDataSize=1, **BODY_BUFFERS)
        session.listen("Network.loadingFailed", self._on_failure)
        self.browser_ui.watch(session)
        self.interception.watch(session)
        self.routes.watch(session)
        self.emulation.watch(session)
        self.covers.watch(session)
        self.page_tools.watch(session)
        self.person.watch(session)
        if self.is_acted_on or self.browser_ui.is_unseen:
            session.send("Page.setInterceptFileChooserDialog", enabled=True)

    def end(self, error: CuError) -> None:
        for session in self.frames.sessions.values():
            session.end(error)
        self.changed.notify()
        self.events.added.notify()

    def keep_awake(self, awake: bool) -> None:
        """An awake tab runs and paints as if it were in front, which it need not be."""
        if awake != self.is_awake:
            self.is_awake = awake
            self.session.send("Emulation.setFocusEmulationEnabled", enabled=awake)

    @contextmanager
    def painting(self) -> Iterator[None]:
        """Make sure that the tab paints during this block, since screenshots and the mouse wait for that.

        A tab behind another hardly paints unless it is being recorded, so a tiny screencast starts if the block is slow.
        """
        is_recording = False

        def record() -> None:
            nonlocal is_recording
            is_recording = True
            self.session.send("Page.startScreencast", format="jpeg", quality=0, maxWidth=16, maxHeight=16)

        timer = asyncio.get_running_loop().call_later(PAINT_SECONDS, record)
        try:
            yield
        finally:
            timer.cancel()
            if is_recording:
                self.session.send("Page.stopScreencast")

    def set_acted_on(self, acted_on: bool) -> None:
        """Chrome's own dialogs are kept away only while an agent acts on the tab. Otherwise a person needs them."""
        has_changed, self.is_acted_on = acted_on != self.is_acted_on, acted_on
        if not acted_on:
            self.held.let_go()
            self.routes.undo()
            self.emulation.undo()
        self.browser_ui.follow_agent()
        self.interception.follow_agent()
        if has_changed and not self.browser_ui.is_unseen:
            for session in self.frames.sessions.values():
                session.send("Page.setInterceptFileChooserDialog", enabled=acted_on)

    def tell(self, notice: Notice) -> None:
        self.notices = [*self.notices[1 - MAX_NOTICES :], notice]
        self.changed.notify()

    def refuse_if_blocked(self) -> None:
        if self.has_crashed:
            raise TabAsleep(self.id) if self.is_asleep else TabCrashed(self.id)
        if self.dialog:
            raise DialogOpen

    async def answer_dialog(self, dialog: PageDialog, accept: bool, text: str | None) -> None:
        self.begin_action()
        self.settling.include(dialog.frame.document)
        answer = dialog.default_text if text is None else text
        with suppress(DialogOpen, CdpError):  # The page opened another, or a person answered first.
            await self.session.call("Page.handleJavaScriptDialog", accept=accept, promptText=answer)
        await self.changed.until(lambda: self.dialog is not dialog, 2 * START_SECONDS)
        await self.settling.finish()

    async def capture(self, **options: object) -> str:
        """A screenshot, in base64."""
        with self.painting():
            reply = await self.session.call(
                "Page.captureScreenshot", CAPTURE_SECONDS, optimizeForSpeed=True, **options
            )
        return str(reply["data"])

    def begin_action(self) -> None:
        self.settling.begin()
        self.events.count_before_action = self.events.count
        self.downloads_since_action.clear()
        self.set_acted_on(True)

    async def wait(self, reached: Callable[[], object], seconds: float) -> bool:
        """Wait for a condition, and return whether it holds. A dialog, a crash or a closed tab ends the wait early."""
        await self.changed.until(
            lambda: reached() or self.dialog or self.has_crashed or self.session.ended, seconds
        )
        return bool(reached())

    async def wait_for_start(self, frames: list[Frame]) -> None:
        if not await self.wait(lambda: not any(each.is_requested for each in frames), START_SECONDS):
            for frame in frames:
                frame.is_requested = False

    def on_new_page(self) -> None:
        self.chooser, self.has_crashed, self.loading_address = None, False, None
        self.session.overdue, self.is_asleep = None, False
        self.covers.on_new_page()
        self.notices = [each for each in self.notices if not isinstance(each, ErrorPageNotice)]
        if self.main.is_unreachable and not self.interception.challenge:
            self.tell(ErrorPageNotice(f"The page did not load: {self.why_unreachable()}"))

    def why_unreachable(self) -> str:
        return explain(self.load_error) if self.load_error else "the browser shows its error page"

    def _on_dialog(self, event: Params) -> None:
        frame = self.frames.by_id.get(event.get("frameId", ""), self.main)
        self.dialog = PageDialog(
            event["type"], event["message"], event.get("defaultPrompt", ""), event["url"], frame
        )
        sites = makers_around(frame) | set(filter(None, [origin_in(event["url"])]))
        self.events.add(
            "dialog",
            sites,
            self.dialog,
            type=event["type"],
            message=event["message"][:MAX_DIALOG_TEXT],
            default=self.dialog.default_text[:MAX_DIALOG_TEXT],
        )
        for session in self.frames.sessions.values():
            session.interrupt(DialogOpen())
        self.changed.notify()

    def _on_dialog_closed(self, event: Params) -> None:
        if self.dialog and self.dialog.type == "beforeunload":
            if event["result"]:
                self.main.is_requested = True
                self.frames.started.add(self.main)
            else:
                self.main.stop()
        self.dialog = None
        self.changed.notify()

    def _on_chooser(self, event: Params) -> None:
        if (frame := self.frames.by_id.get(event["frameId"])) and "backendNodeId" in event:
            self.chooser = FileChooser(
                frame.document, event["backendNodeId"], event["mode"] == "selectMultiple"
            )
            self.events.add("filechooser", makers_around(frame), isMultiple=self.chooser.is_multiple)
            self.tell(ChooserNotice("A file chooser is open. Answer it with upload."))

    def _on_window_open(self, event: Params) -> None:
        self.windows_due += 1

    def _on_drag(self, event: Params) -> None:
        self.drag = event["data"]
        self.changed.notify()

    def _on_request(self, event: Params) -> None:
        self.requests.note(event)
        self.follow_navigation(event)

    def follow_navigation(self, event: Params) -> None:
        if event.get("type") == "Document" and (frame := self.frames.by_id.get(event.get("frameId", ""))):
            request = event["request"]
            if frame is self.main:
                self.navigating_to = request["url"] + request.get("urlFragment", "")
                self._page_request, self.load_error = event["requestId"], ""
                if request["method"] == "POST":
                    self._posted = (event["loaderId"], request["url"])
                elif self._posted and self._posted[0] == event["loaderId"]:  # A redirect.
                    self._posted = None
            if redirect := event.get("redirectResponse"):
                frame.note_senders(request["url"], frame.senders(redirect["url"]))
            elif referrer := origin_in(request["headers"].get("Referer", "")):
                frame.note_senders(request["url"], frozenset({referrer}))
            elif frame is self.main and self.navigating_to != self.loading_address:
                frame.note_senders(request["url"], makers_beside(frame))

    def _on_failure(self, event: Params) -> None:
        if event["requestId"] == self._page_request:
            self.load_error = event["errorText"]

    def _on_crash(self, session: CdpSession, event: Params) -> None:
        session.interrupt(TabCrashed(self.id))
        if session is self.session:
            self.has_crashed, self.dialog = True, None
            self.changed.notify()
