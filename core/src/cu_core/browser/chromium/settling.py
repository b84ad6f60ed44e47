"""Waits for what an action set off: documents, requests, timers, animations, windows and downloads."""

from typing import TYPE_CHECKING

import anyio

from cu_core.browser.chromium import activity
from cu_core.browser.chromium.covers import WANTS_CERTIFICATE
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.notices import Notice

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

LOAD_SECONDS = 20
SUBRESOURCE_SECONDS = 3
"""Once a document is parsed, how long its images and frames are waited for."""
START_SECONDS = 1
"""How long a navigation or a window that the page asked for may take to start."""
SETTLE_SECONDS = 8
AFTER_LOAD_SECONDS = 3
"""For the requests of a page that has loaded and shows something. One of them may be a long poll."""
DOWNLOAD_SECONDS = 2
LOOK_SECONDS = 0.5
_UNREACHED = f"The next page's site had not been reached after {LOAD_SECONDS} s, so cu stopped loading it."
_PENDING_WORDS = {
    "timer": "the page's timers",
    "reply": "a message from the page's server",
    "animation": "an animation",
    "busy": "the page shows that it is busy",
    "blank": "the page has not drawn its content",
    "script": "the page's script is running",
}


class Settling:
    """One tab's latest action, from its beginning until the page is quiet."""

    def __init__(self, tab: "Tab") -> None:
        self.is_open = False
        self.unsettled = ""
        """What the page was still doing when the wait ended, apart from its requests."""
        self.told_at = 0.0
        """When the agent was last told what is pending."""
        self.ended_at = 0.0
        self._tab = tab
        self._documents: list[Document] = []
        self.downloads_before = self.navigations_before = self._responses_seen = 0
        self._deadline: float | None = None

    def begin(self) -> None:
        tab = self._tab
        tab.requests.begin_action()
        tab.frames.started.clear()
        tab.windows_due = 0
        self.downloads_before, self.navigations_before = len(tab.downloads), tab.frames.navigations
        self._documents, self._responses_seen, self._deadline = [], 0, None
        self.is_open, self.unsettled, self.told_at = True, "", 0
        self.include(tab.main.document)

    def include(self, document: Document) -> None:
        """The action touches this document. Other frames, such as advertisements, are not waited for."""
        if self.is_open and document not in self._documents:
            self._documents.append(document)
            activity.begin(document)

    def touches(self, document: Document) -> bool:
        """Whether the action is on this document, and did not load it."""
        return document in self._documents

    def follows(self, frame: Frame) -> bool:
        return self.is_open and (not frame.parent or any(each.frame is frame for each in self._documents))

    def end(self) -> None:
        self.is_open, self.ended_at = False, anyio.current_time()
        for document in self._current():
            activity.end(document)
        self._documents = []

    async def finish(self) -> None:
        tab = self._tab
        try:
            await self.wait(is_last=True)
            await tab.wait(lambda: tab.windows_due <= 0, START_SECONDS)
            begun = tab.downloads[self.downloads_before :]
            await tab.wait(lambda: all(each.is_over for each in begun), DOWNLOAD_SECONDS)
        finally:
            self.end()

    async def wait(self, *, is_last: bool = False, afresh: bool = False) -> None:
        """An action of several steps waits after each. They share one time limit, which `afresh` renews unless it has
        passed with the page still busy.
        """
        tab, requests = self._tab, self._tab.requests
        arrived = None
        if afresh and not (self.unsettled or (requests.awaited() and self._is_late())):
            self._deadline = None
        while not (tab.dialog or tab.has_crashed or tab.session.ended):
            if await self._wait_for_documents():
                arrived = anyio.current_time()
            self._deadline = self._deadline or anyio.current_time() + SETTLE_SECONDS
            has_response, self._responses_seen = requests.ended > self._responses_seen, requests.ended
            pending, stuck = await self._look(has_response=has_response)
            self.unsettled = (
                "the next page" if tab.main.is_leaving else _PENDING_WORDS.get(pending or stuck, "")
            )
            now = anyio.current_time()
            if now > self._deadline or (
                arrived and not self.unsettled and now > arrived + AFTER_LOAD_SECONDS
            ):
                return
            if pending or tab.frames.started or requests.ended > self._responses_seen:
                continue
            if not requests.awaited():
                return
            if is_last:  # Looking sends a key, which must not come between an action's own.
                await tab.covers.look_if_due()
            if (awaited := requests.awaited()) and all(tab.covers.holds(each.address) for each in awaited):
                return
            await tab.wait(lambda: not requests.awaited() or tab.frames.started, LOOK_SECONDS / 2)

    def _is_late(self) -> bool:
        return self._deadline is not None and anyio.current_time() > self._deadline

    def _current(self) -> list[Document]:
        return [
            each for each in dict.fromkeys([*self._documents, self._tab.main.document]) if each.is_current
        ]

    async def _look(self, *, has_response: bool) -> tuple[str, str]:
        pending = stuck = ""
        for document in reversed(self._current()):
            if not any(each.is_requested or each.is_leaving for each in document.frame.lineage()):
                found = await activity.until_quiet(document, LOOK_SECONDS, has_response=has_response)
                pending, stuck = pending or found.pending, stuck or found.stuck
        return pending, stuck

    async def _wait_for_documents(self) -> bool:
        """Returns whether the tab has a new page."""
        tab = self._tab
        main, started, is_new = tab.main, tab.frames.started, False
        await tab.wait_for_start(list(started))
        if main in started:
            await tab.wait(lambda: main.is_parsed and not main.is_leaving, LOAD_SECONDS)
            if main.is_leaving and not tab.dialog and await tab.covers.stop_unsent_load():
                tab.tell(Notice(WANTS_CERTIFICATE if tab.covers.is_covered else _UNREACHED))
            is_new = main.document not in self._documents
            if tab.frames.navigations == self.navigations_before:
                # It led to no page. If it became a download, Chrome may say so only now.
                await tab.wait(lambda: len(tab.downloads) > self.downloads_before, START_SECONDS)
        await tab.wait(lambda: not any(each.is_loading for each in started), SUBRESOURCE_SECONDS)
        started.clear()
        return is_new
