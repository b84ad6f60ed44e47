"""Operations of the mouse. Each finds what is really under its point, through frames, before it sends anything."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import anyio
from msgspec import Meta, Struct
from msgspec.structs import replace

from cu_core.browser.chromium import pointer
from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.keyboard import modifier_bits
from cu_core.browser.chromium.pointer import moved, pressed, released
from cu_core.browser.errors import PageRefusal, StaleIndex
from cu_core.browser.operations.screenshots import Box, on_page, viewport
from cu_core.browser.tabs.access import TabAccess
from cu_core.clipboard.uses import use_of_button
from cu_core.errors import BadInput
from cu_core.operations.declaration import Command, Switch, operation
from cu_core.operations.parameters import At, ClickCount, Direction, HeldKeys, HoldMs, Index, MouseButton
from cu_core.ui.keys import parse_modifiers
from cu_core.ui.pointer import Button, full_button, full_direction

DRAG_STEPS = 8
ROUTING_SECONDS = 5
SCROLL_PIXELS = 500
BUTTON_FIELD = {"mouse_button": "button"}
RIGHT = Switch("--right", "mouse_button", "right")
DOUBLE = Switch("--double", "click_count", 2, "doubleClick")
_LEAVES_IT_DOWN = "a cell could end with the button down. It has `drag`, and a click's `durationMs`"
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class CssPoint(NamedTuple):
    """A point in CSS pixels, as commands give it. A plain pair is in the pixels of a cell's screenshot."""

    x: float
    y: float


class Spot(Struct, frozen=True):
    """A point of the tab's viewport in CSS pixels, and the approved document that is under it."""

    x: float
    y: float
    document: Document
    inside: tuple[float, float]
    """The same point in that document's viewport."""
    stopover: tuple[float, float] | None = None
    """A point of that document at which the mouse must stop before it clicks here."""


async def spot_of(access: TabAccess, at: At, *, enabled: bool = True, scroll: bool = True) -> Spot:
    if isinstance(at, int):
        return await _spot_of_index(access, at, enabled, scroll)
    page = await access.enter()
    view = await viewport(page)
    css = isinstance(at, CssPoint)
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
    await access.before_input(spot.document)
    await pointer.send(access.tab, spot.x, spot.y, events)


async def _approach(access: TabAccess, spot: Spot) -> None:
    """Move the mouse there, and wait until the right document has it.

    Chrome sends the mouse to a frame by where it was last painted, which may be out of date or not yet known.
    """
    if not access.tab.main.children or access.tab.buttons:
        return
    with anyio.move_on_after(ROUTING_SECONDS):
        while True:
            await _send(access, spot, [moved()])
            await spot.document.introduce_frames()
            frame_id, words = await spot.document.call("hit", *spot.inside)
            if frame_id:
                raise PageRefusal(
                    f"that place is covered by {words} once the mouse is over it. Read the page again."
                )
            if len(access.tab.frames.sessions) == 1 or await spot.document.call("isUnderMouse", *spot.inside):
                return
            await spot.document.let_page_run(paint=True)
    raise PageRefusal("the mouse does not reach that place, whose frame has not been painted. Try again.")


@operation(
    "tab.click",
    "act",
    Command(route="act", fields=BUTTON_FIELD, switches=(DOUBLE, RIGHT), says="clicked {ref}"),
)
async def click(
    access: TabAccess,
    at: At,
    *,
    mouse_button: MouseButton = "left",
    click_count: ClickCount = 1,
    key: HeldKeys = "",
    duration_ms: HoldMs = 0,
) -> None:
    """Scroll to an element and click it. A covered one fails and names the cover: at once, or within a second on a
    page that is moving.
    """
    button, held = full_button(mouse_button), {"modifiers": modifier_bits(parse_modifiers(key))}
    async with access.acting(use_of_button(button)):
        spot = await spot_of(access, at)
        await _approach(access, spot)
        if spot.stopover:
            stop = await on_page(spot.document.frame, Box(*spot.stopover, 1, 1))
            await _send(access, replace(spot, x=stop.x, y=stop.y), [moved()])
            await spot.document.let_page_run(paint=True)
            spot = await spot_of(access, at)
        access.acted_on = None  # A dialog that the mouse opened on its way is not the click's.
        presses = (make(button, nth) for nth in range(1, click_count + 1) for make in (pressed, released))
        events = [{**event, **held} for event in (moved(), *presses)]
        if not duration_ms:
            await _send(access, spot, events)
            return
        try:
            await _send(access, spot, events[:-1])
            await anyio.sleep(duration_ms / 1000)
        except BaseException:
            spot = replace(spot, x=-1, y=-1)  # Let go off the page, or the release would finish the click.
            raise
        finally:
            _release(access, spot, events[-1])


def _release(access: TabAccess, spot: Spot, event: Params) -> None:
    if spot.document.is_current and access.acted_on:
        pointer.send_without_waiting(access.tab, spot.x, spot.y, event)


@operation("tab.hover", "act", Command(route="act", says="hovered {ref}"))
async def hover(access: TabAccess, at: At) -> None:
    """Move the mouse over an element."""
    async with access.acting():
        spot = await spot_of(access, at, enabled=False)
        await _approach(access, spot)
        await _send(access, spot, [moved(access.tab.buttons)])
        await spot.document.let_page_run(paint=True)


_BUTTON_COMMAND = Command(route="act", fields=BUTTON_FIELD, switches=(RIGHT,))


@operation("tab.mouseDown", "act", replace(_BUTTON_COMMAND, says="mouse down"), not_in_js=_LEAVES_IT_DOWN)
async def mouse_down(access: TabAccess, *, mouse_button: MouseButton = "left") -> None:
    """Press a button where the mouse is."""
    await _move_button(access, full_button(mouse_button), down=True)


@operation("tab.mouseUp", "act", replace(_BUTTON_COMMAND, says="mouse up"), not_in_js=_LEAVES_IT_DOWN)
async def mouse_up(access: TabAccess, *, mouse_button: MouseButton = "left") -> None:
    """Release a button where the mouse is."""
    await _move_button(access, full_button(mouse_button), down=False)


async def _move_button(access: TabAccess, button: Button, *, down: bool) -> None:
    async with access.acting(use_of_button(button)):
        tab, bit = access.tab, pointer.BUTTON_BITS[button]
        spot = await spot_of(access, CssPoint(*tab.pointer))
        tab.buttons = tab.buttons | bit if down else tab.buttons & ~bit
        await _send(access, spot, [pressed(button) if down else released(button)])


@operation(
    "tab.drag",
    "act",
    Command(route="act", fields={"start": "fromRef", "end": "toRef"}, says="dragged {fromRef} to {toRef}"),
)
async def drag(access: TabAccess, start: At, end: At) -> None:
    """Drag one element onto another, by the browser's own drag and drop or on a page that follows the mouse."""
    tab = access.tab
    async with access.acting():
        if isinstance(end, int):
            await (await access.element(end)).call("box", end)  # Fail before the button is down.
        else:
            await spot_of(access, end)
        here = source = await spot_of(access, start, enabled=False)
        await _approach(access, source)
        async with pointer.intercepting_drags(tab):
            try:
                await _send(access, source, [moved(), pressed("left")])
                try:
                    target = await spot_of(access, end, enabled=False, scroll=False)
                except (PageRefusal, StaleIndex):
                    # The drag must have begun before the page scrolls, or it would pick up something else.
                    here = Spot(source.x + 6, source.y + 6, source.document, source.inside)
                    await _send(access, here, [moved(1)])
                    target = await spot_of(access, end, enabled=False)
                if isinstance(start, int) and isinstance(end, int) and source.document is target.document:
                    across, down = await target.document.call("dropShift", start, end, *target.inside)
                    target = replace(target, x=target.x + across, y=target.y + down)
                for step in range(1, DRAG_STEPS + 1):
                    x, y = (
                        a + (b - a) * step / DRAG_STEPS
                        for a, b in ((source.x, target.x), (source.y, target.y))
                    )
                    if tab.drag is None:
                        await _send(access, here := Spot(x, y, source.document, source.inside), [moved(1)])
                await source.document.let_page_run()
                here = target
                if tab.drag is not None:
                    await access.before_input(target.document)
                    await pointer.drop(tab, here.x, here.y)
                else:
                    await _send(access, here, [moved(1)])
            except BaseException:
                pointer.cancel_drag(tab)
                raise
            finally:
                _release(access, here, released("left"))
        await here.document.let_page_run(paint=True)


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
                spot = await spot_of(access, CssPoint(*middle))
            else:
                spot = await spot_of(access, at, enabled=False)
            width, height = (view.width, view.height) if in_pages else (1, 1)
            await _send(access, spot, [pointer.wheeled(across * width, down * height)])
        await document.let_page_run(paint=True)  # Scroll listeners run then, and may load more of a list.
