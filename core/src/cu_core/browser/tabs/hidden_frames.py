"""Keeps frames that are not approved from being painted while a screenshot is taken."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio

from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.errors import PAGE_OUT_OF_REACH, DocumentChanged
from cu_core.browser.notices import Notice
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import Blocked

ATTEMPTS = 8
SHOW_SECONDS = 2


async def without_unapproved_frames(access: TabAccess, capture: Callable[[], Awaitable[str]]) -> str:
    """A frame that gets a new document meanwhile may have shown anything, so the picture is then taken again."""
    hiding, frames, unsettled = _Hiding(access), access.tab.frames, set[Frame]()
    frames.recordings.append(changed := set[Frame]())
    try:
        for attempt in range(ATTEMPTS):
            changed.clear()
            with suppress(DocumentChanged):
                await hiding.hide_within(frames.main.document, unsettled)
                picture = await capture()
                await hiding.catch_up()
                if not (exposed := [each for each in changed if hiding.hidden.isdisjoint(each.lineage())]):
                    hiding.tell()
                    return picture
                if frames.main in exposed:
                    break
                unsettled.update(
                    exposed if attempt else ()
                )  # One new page is usual. A frame that keeps on is hidden.
    finally:
        frames.recordings[:] = [each for each in frames.recordings if each is not changed]
        await hiding.show_again()
    if frames.main in changed:
        raise DocumentChanged
    raise Blocked("the page keeps making new frames, so no safe picture could be taken. Try again.")


class _Hiding:
    def __init__(self, access: TabAccess) -> None:
        self.hidden: set[Frame] = set()
        self._access = access
        self._holders: set[Document] = set()
        self._missed: dict[str, None] = {}

    async def hide_within(self, document: Document, unsettled: set[Frame]) -> bool:
        """Returns whether it hid anything."""
        frames = [each for each in document.frame.children if each not in self.hidden]
        viewers = [each for each in frames if each.url.startswith("chrome-extension:")]
        if viewers and await document.call("isPdf"):
            self.hidden.update(
                viewers
            )  # Chrome's viewer shows only this document, so it needs no more checks.
            frames = [each for each in frames if each not in viewers]
        reasons, has_hidden = {}, False
        for frame, (inner, refused) in (await self._access.refusals(frames)).items():
            if refused or frame in unsettled:
                reasons[frame] = f"{refused} (not approved)" if refused else "a frame that keeps loading"
                continue
            try:
                hid_some = await self.hide_within(inner, unsettled)
                # A frame in another process is drawn as it was last painted.
                if hid_some and inner.session is not document.session and not await inner.call("isPainted"):
                    reasons[frame] = "a frame that is not being painted"
                has_hidden |= hid_some
            except PAGE_OUT_OF_REACH:
                reasons[frame] = "a frame that does not answer"
        if reasons:
            await self._hide(document, reasons)
        # Last, so that any transition which starts from now on has the frames hidden already.
        if await document.call("endViewTransitions"):
            await document.call("isPainted")
            return True
        return has_hidden or bool(reasons)

    async def _hide(self, document: Document, reasons: dict[Frame, str]) -> None:
        await document.introduce_frames()
        reasons = {frame: reason for frame, reason in reasons.items() if not frame.is_detached}
        self._holders.add(document)
        if (noticeable := await document.call("hideFrames", [frame.id for frame in reasons])) is None:
            raise DocumentChanged
        self.hidden.update(reasons)
        self._missed.update({reason: None for frame, reason in reasons.items() if frame.id in noticeable})

    async def catch_up(self) -> None:
        """Wait for the events that each process sent before the picture was taken."""
        shown = [
            each for each in self._access.tab.frames.by_id.values() if self.hidden.isdisjoint(each.lineage())
        ]
        for document in {each.document.session: each.document for each in reversed(shown)}.values():
            await document.call("title")

    def tell(self) -> None:
        if self._missed:
            self._access.tab.tell(Notice(f"Left out of the picture: {', '.join(self._missed)}."))

    async def show_again(self) -> None:
        for document in self._holders:
            with anyio.move_on_after(SHOW_SECONDS, shield=True), suppress(*PAGE_OUT_OF_REACH):
                await document.call("showFrames")
