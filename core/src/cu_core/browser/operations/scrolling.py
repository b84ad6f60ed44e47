"""Scrolling. An area that the browser scrolls is moved directly, and one that a script moves is sent the wheel."""

from typing import Annotated

from msgspec import Meta

from cu_core.browser.chromium import pointer
from cu_core.browser.chromium.document import Document
from cu_core.browser.operations.mouse import CssPoint, Spot, send_at, spot_of
from cu_core.browser.operations.screenshots import Box, on_page, viewport
from cu_core.browser.tabs.access import TabAccess
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import At, Direction, Index
from cu_core.ui.pointer import full_direction

SCROLL_PIXELS = 500
MAX_TURNS = 200
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


@operation("tab.scroll", "act", not_in_commands="the `scroll` command moves by pixels")
async def scroll(
    access: TabAccess, at: At | None, direction: Direction, pages: Annotated[float, Meta(gt=0)] = 1
) -> None:
    """Scroll the page, or the area around an element or a point, by so many screens."""
    across, down = _WAYS[full_direction(direction)]
    await _scroll(access, at, across * pages, down * pages, in_pages=True)


@operation("tab.scrollBy", "act", Command("scroll", route="act", says="scrolled"))
async def scroll_by(
    access: TabAccess,
    *,
    index: Annotated[Index | None, "scroll the area around this element"] = None,
    x: Annotated[float, "pixels to the right"] = 0,
    y: Annotated[float, "pixels down"] = 0,
) -> None:
    """Scroll by pixels: 500 down if no distance is given. An element with no distance is brought into view."""
    if index is not None and not (x or y):
        async with access.acting():
            await (await access.element(index)).call("reveal", index)
    else:
        await _scroll(access, index, x, y if x or y else SCROLL_PIXELS, in_pages=False)


async def _scroll(access: TabAccess, at: At | None, across: float, down: float, *, in_pages: bool) -> None:
    async with access.acting():
        document, place = await _start_of(access, at)
        request = (place, across, down, in_pages)
        # A box that clips its content may be a list that follows the wheel, and only trying tells.
        if not (
            await _wheel(access, document, await document.call("beginWheel", *request, False))
            or await document.call("scroll", *request)
        ):
            # Nothing there can scroll further, but a map or a slide show may listen for the wheel.
            await _wheel(access, document, await document.call("beginWheel", *request, True))
        await document.let_page_run(paint=True)  # Scroll listeners run then, and may load more of a list.


async def _start_of(access: TabAccess, at: At | None) -> tuple[Document, At | None]:
    if at is None:
        return await access.enter(), None
    if not isinstance(at, int):
        spot = await spot_of(access, at)
        return spot.document, spot.inside
    await (document := await access.element(at)).introduce_frames()
    if frame_id := await document.call("frameAt", at):
        return await access.enter_frame(frame_id), None
    return document, at


async def _wheel(access: TabAccess, document: Document, point: tuple[float, float] | None) -> bool:
    """Turn the wheel at a point of a document until it has moved far enough. Returns whether the page took it."""
    if point is None:
        return False
    if spot := await _spot_for_wheel(access, document, point):
        for _ in range(MAX_TURNS):
            if not (turn := await document.call("nextTurn")):
                break
            await send_at(access, spot, [pointer.wheeled(*turn)])
    return bool(await document.call("endWheel"))


async def _spot_for_wheel(access: TabAccess, document: Document, point: tuple[float, float]) -> Spot | None:
    """None where nobody asked for what is there: off the screen, or in a frame that is not approved."""
    await document.introduce_frames()
    if frame_id := (await document.call("hit", *point))[0]:
        checked = await access.refusals([access.tab.frames.by_id[frame_id]])
        if any(refused for _, refused in checked.values()):
            return None
    box, view = await on_page(document.frame, Box(*point, 1, 1)), await viewport(await access.enter())
    is_shown = 0 <= box.x < view.width and 0 <= box.y < view.height
    return await spot_of(access, CssPoint(box.x, box.y)) if is_shown else None
