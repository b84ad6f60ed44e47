"""Operations of the mouse. Each finds what is really under its point, through frames, before it sends anything."""

from collections.abc import Sequence
from typing import Annotated

import anyio
from msgspec import Meta, Struct
from msgspec.structs import replace

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.keyboard import modifier_bits
from cu_core.browser.errors import PageRefusal, StaleIndex
from cu_core.browser.operations.screenshots import Box, on_page, viewport
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput
from cu_core.ui.pointer import At, Button, Way

DRAG_STEPS = 8
ROUTING_SECONDS = 5
HoldMs = Annotated[float, Meta(ge=0, le=10_000)]
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Spot(Struct, frozen=True):
    """A point of the tab's viewport in CSS pixels, and the approved document that is under it."""

    x: float
    y: float
    document: Document
    inside: tuple[float, float]
    """The same point in that document's viewport."""
    stopover: tuple[float, float] | None = None
    """A point of that document at which the mouse must stop before it clicks here."""


async def spot_of(
    access: TabAccess, at: At, *, css: bool = False, enabled: bool = True, scroll: bool = True
) -> Spot:
    """A point is in a screenshot's pixels, unless `css`."""
    if isinstance(at, int):
        return await _spot_of_index(access, at, enabled, scroll)
    page = await access.enter()
    view = await viewport(page)
    scale = 1 if css else view.scale
    x, y = at[0] / scale, at[1] / scale
    if not (0 <= x < view.width and 0 <= y < view.height):
        size = f"{view.width * scale:.0f}x{view.height * scale:.0f}"
        raise BadInput(
            f"[{at[0]:g}, {at[1]:g}] is outside the {'viewport' if css else 'screenshot'}, which is {size}"
        )
    return await _descend(access, Spot(x, y, page, (x, y)))


async def _descend(access: TabAccess, spot: Spot) -> Spot:
    while spot.document.frame.children:
        await spot.document.introduce_frames()
        frame_id, _ = await spot.document.call("hit", *spot.inside)
        if frame_id is None:
            break
        left, top, across, down, _, _ = await spot.document.call("frameBox", frame_id)
        inside = ((spot.inside[0] - left) / across, (spot.inside[1] - top) / down)
        spot = Spot(spot.x, spot.y, await access.enter_frame(frame_id), inside)
    return spot


async def _spot_of_index(access: TabAccess, index: int, enabled: bool, scroll: bool) -> Spot:
    document = await access.element(index)
    x, y, scrolled, stopover = await document.call("pointOf", index, enabled, scroll)
    if document.frame.parent:
        if scroll and (scrolled or await _cover_of(document, x, y)):
            await document.call("reveal", index)
            # Frames in other processes learn of the scroll, and Chrome of where they now are, as they paint.
            for frame in document.frame.lineage():
                await frame.document.let_page_run(paint=True)
            x, y, _, _ = await document.call("pointOf", index, enabled, False)
        if problem := await _cover_of(document, x, y):
            raise PageRefusal(f"element {index} is {problem}")
    elif scrolled and document.frame.children:
        await document.let_page_run(paint=True)
    point = await on_page(document.frame, Box(x, y, 1, 1))
    return await _descend(access, Spot(point.x, point.y, document, (x, y), stopover))


async def _cover_of(document: Document, x: float, y: float) -> str | None:
    for frame in document.frame.lineage():
        if frame.parent:
            outer = frame.parent.document
            await outer.introduce_frames()
            left, top, across, down, _, _ = await outer.call("frameBox", frame.id)
            x, y = left + x * across, top + y * down
            hit, words = await outer.call("hit", x, y)
            if hit != frame.id:
                return f"covered by {words}" if words else "not visible"
    return None


async def _send(access: TabAccess, spot: Spot, events: Sequence[Params]) -> None:
    """All at once, so that no cancellation can leave a button down."""
    await access.before_input(spot.document)
    tab = access.tab
    tab.pointer = (spot.x, spot.y)
    for event in events[:-1]:
        tab.session.send("Input.dispatchMouseEvent", x=spot.x, y=spot.y, **event)
    await tab.session.call("Input.dispatchMouseEvent", x=spot.x, y=spot.y, **events[-1])


async def _approach(access: TabAccess, spot: Spot) -> None:
    """Chrome sends the mouse to a frame by where it was last painted, which may be out of date or not yet known."""
    if len(access.tab.frames.sessions) == 1 or access.tab.buttons:
        return
    with anyio.move_on_after(ROUTING_SECONDS):
        while True:
            await _send(access, spot, [_moved()])
            if await spot.document.call("isUnderMouse", *spot.inside):
                return
            await spot.document.let_page_run(paint=True)
    raise PageRefusal("the mouse does not reach that place, whose frame has not been painted. Try again.")


def _moved(buttons: int = 0) -> Params:
    held = next((name for name, bit in _BUTTON_BITS.items() if buttons & bit), "none")
    return {"type": "mouseMoved", "button": held, "buttons": buttons}


def _pressed(button: Button, count: int = 1) -> Params:
    return {"type": "mousePressed", "button": button, "buttons": _BUTTON_BITS[button], "clickCount": count}


def _released(button: Button, count: int = 1) -> Params:
    return {"type": "mouseReleased", "button": button, "clickCount": count}


async def click(
    access: TabAccess,
    at: At,
    button: Button = "left",
    count: Annotated[int, Meta(ge=1, le=3)] = 1,
    modifiers: str = "",
    hold_ms: HoldMs = 0,
    css: bool = False,
) -> None:
    held = {"modifiers": modifier_bits(modifiers)}
    async with access.acting():
        spot = await spot_of(access, at, css=css)
        await _approach(access, spot)
        if spot.stopover:
            stop = await on_page(spot.document.frame, Box(*spot.stopover, 1, 1))
            await _send(access, replace(spot, x=stop.x, y=stop.y), [_moved()])
            await spot.document.let_page_run(paint=True)
            spot = await spot_of(access, at)
        access.acted_on = None  # A dialog that the mouse opened on its way is not the click's.
        presses = (make(button, nth) for nth in range(1, count + 1) for make in (_pressed, _released))
        events = [{**event, **held} for event in (_moved(), *presses)]
        if not hold_ms:
            await _send(access, spot, events)
            return
        try:
            await _send(access, spot, events[:-1])
            await anyio.sleep(hold_ms / 1000)
        finally:
            _let_go(access, spot, events[-1])


def _let_go(access: TabAccess, spot: Spot, event: Params) -> None:
    if spot.document.is_current and access.acted_on:
        access.tab.session.send("Input.dispatchMouseEvent", x=spot.x, y=spot.y, **event)


async def hover(access: TabAccess, at: At, css: bool = False) -> None:
    async with access.acting():
        spot = await spot_of(access, at, css=css, enabled=False)
        await _approach(access, spot)
        await _send(access, spot, [_moved(access.tab.buttons)])
        await spot.document.let_page_run(paint=True)


async def mouse_button(access: TabAccess, down: bool, button: Button = "left") -> None:
    """Press or release where the mouse is."""
    async with access.acting():
        tab, bit = access.tab, _BUTTON_BITS[button]
        spot = await spot_of(access, tab.pointer, css=True)
        tab.buttons = tab.buttons | bit if down else tab.buttons & ~bit
        await _send(access, spot, [_pressed(button) if down else _released(button)])


async def drag(access: TabAccess, start: At, end: At) -> None:
    """Serves both kinds: the browser's own drag and drop, and pages that follow the mouse themselves."""
    tab = access.tab
    async with access.acting():
        if isinstance(end, int):
            await (await access.element(end)).call("box", end)  # Fail before the button is down.
        else:
            await spot_of(access, end)
        here = source = await spot_of(access, start, enabled=False)
        await _approach(access, source)
        tab.drag = None
        await tab.session.call("Input.setInterceptDrags", enabled=True)
        try:
            await _send(access, source, [_moved(), _pressed("left")])
            try:
                target = await spot_of(access, end, enabled=False, scroll=False)
            except (PageRefusal, StaleIndex):
                # The drag must have begun before the page scrolls, or it would pick up something else.
                here = Spot(source.x + 6, source.y + 6, source.document, source.inside)
                await _send(access, here, [_moved(1)])
                target = await spot_of(access, end, enabled=False)
            if isinstance(start, int) and isinstance(end, int) and source.document is target.document:
                across, down = await target.document.call("dropShift", start, end, *target.inside)
                target = replace(target, x=target.x + across, y=target.y + down)
            for step in range(1, DRAG_STEPS + 1):
                x, y = (
                    a + (b - a) * step / DRAG_STEPS for a, b in ((source.x, target.x), (source.y, target.y))
                )
                if tab.drag is None:
                    await _send(access, here := Spot(x, y, source.document, source.inside), [_moved(1)])
            await source.document.let_page_run()
            here = target
            if tab.drag is not None:
                await access.before_input(target.document)
                for kind in ("dragEnter", "dragOver", "drop"):
                    await tab.session.call(
                        "Input.dispatchDragEvent", type=kind, x=here.x, y=here.y, data=tab.drag
                    )
            else:
                await _send(access, here, [_moved(1)])
        except BaseException:
            tab.session.send("Input.cancelDragging")
            raise
        finally:
            _let_go(access, here, _released("left"))
            tab.session.send("Input.setInterceptDrags", enabled=False)
        await here.document.let_page_run(paint=True)


async def scroll(
    access: TabAccess, at: At | None, direction: Way, pages: Annotated[float, Meta(gt=0)] = 1
) -> None:
    across, down = _WAYS[direction]
    await _scroll(access, at, across * pages, down * pages, in_pages=True)


async def scroll_by(access: TabAccess, at: int | None, across: float, down: float) -> None:
    if at is not None and not (across or down):
        async with access.acting():
            await (await access.element(at)).call("reveal", at)
    else:
        await _scroll(access, at, across, down, in_pages=False)


async def _scroll(access: TabAccess, at: At | None, across: float, down: float, *, in_pages: bool) -> None:
    async with access.acting():
        view = await viewport(page := await access.enter())
        place: At | None = at
        if isinstance(at, tuple):
            spot = await spot_of(access, at)
            document, place = spot.document, spot.inside
        elif at is None:
            document = page
        else:
            await (document := await access.element(at)).introduce_frames()
            if frame_id := await document.call("frameAt", at):
                document, place = await access.enter_frame(frame_id), None
        if not await document.call("scroll", place, across, down, in_pages):
            # Nothing there can scroll further, but a map or a slide show may listen for the wheel.
            if at is None:
                middle = (view.width / 2, view.height / 2)
                await page.introduce_frames()
                if frame_id := (await page.call("hit", *middle))[0]:
                    checked = await access.refusals([access.tab.frames.by_id[frame_id]])
                    if any(refused for _, refused in checked.values()):
                        return
                spot = await spot_of(access, middle, css=True)
            else:
                spot = await spot_of(access, at, enabled=False)
            width, height = (view.width, view.height) if in_pages else (1, 1)
            await _send(
                access, spot, [{"type": "mouseWheel", "deltaX": across * width, "deltaY": down * height}]
            )
        await document.let_page_run(paint=True)  # Scroll listeners run then, and may load more of a list.
