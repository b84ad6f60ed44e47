"""Operations of the mouse. Each finds what is really under its point, through frames, before it sends anything."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Literal, NamedTuple, TypeVar

import anyio
from msgspec import Struct
from msgspec.structs import replace

from cu_core.browser.chromium import keyboard, pointer
from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.held_input import BUTTON_BITS
from cu_core.browser.chromium.keyboard import modifier_bits
from cu_core.browser.chromium.placement import placement_of
from cu_core.browser.chromium.pointer import moved, pressed, released
from cu_core.browser.chromium.receipts import Expectation
from cu_core.browser.errors import (
    PAGE_OUT_OF_REACH,
    Covered,
    DialogOpen,
    DocumentChanged,
    Missed,
    PageRefusal,
)
from cu_core.browser.operations.positions import Within, aiming
from cu_core.browser.operations.screenshots import Box, on_page, viewport
from cu_core.browser.tabs.access import TabAccess
from cu_core.clipboard.uses import use_of_button
from cu_core.errors import BadInput
from cu_core.operations.declaration import Command, Switch, operation
from cu_core.operations.parameters import At, ClickCount, HeldKeys, HoldMs, MouseButton
from cu_core.ui.keys import Chord, parse_modifiers
from cu_core.ui.pointer import Button, full_button

T = TypeVar("T")
PRESS_ATTEMPTS = 6
RELEASE_SECONDS = 1
ROUTING_SECONDS = 5
BUTTON_FIELD = {"mouse_button": "button"}
RIGHT = Switch("--right", "mouse_button", "right")
DOUBLE = Switch("--double", "click_count", 2, "doubleClick")
_LEAVES_IT_DOWN = "a cell has `tab.playwright.mouse`, whose buttons are let go when the turn ends"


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
        inside = (await placement_of(frame_id, spot.document)).inward(*spot.inside)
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
            raise Covered(f"element {index} is {problem}")
    elif scrolled and document.frame.children:
        await document.let_page_run(paint=True)
    point = await on_page(document.frame, Box(x, y, 0, 0))
    return await _descend(access, Spot(point.x, point.y, document, (x, y), stopover))


async def _cover_of(document: Document, x: float, y: float) -> str | None:
    for frame in document.frame.lineage():
        if frame.parent:
            outer = frame.parent.document
            x, y = (await placement_of(frame.id, outer)).outward(x, y)
            hit, words = await outer.call("hit", x, y)
            if hit != frame.id:
                return f"covered by {words}" if words else "not visible"
    return None


async def send_at(
    access: TabAccess, spot: Spot, events: Sequence[Params], *, after_press: bool = False
) -> None:
    if not after_press:  # The press itself may have sent the page on its way.
        await access.before_input(spot.document)
    elif not spot.document.is_current or access.tab.dialog:
        return
    await pointer.send(access.tab, spot.x, spot.y, events)


async def approach(access: TabAccess, spot: Spot) -> None:
    """Move the mouse there, and wait until the right document has it.

    Chrome sends the mouse to a frame by where it was last painted, which may be out of date or not yet known.
    """
    if not access.tab.main.children or access.tab.buttons:
        return
    with anyio.move_on_after(ROUTING_SECONDS):
        while True:
            await send_at(access, spot, [moved()])
            await spot.document.introduce_frames()
            frame_id, words = await spot.document.call("hit", *spot.inside)
            if frame_id:
                raise Covered(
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
    position: Within = None,
) -> None:
    """Scroll to an element and click it. A cover is waited out for a second, and then named. The click is stopped if
    it would land on anything else.
    """
    button, held = full_button(mouse_button), {"modifiers": modifier_bits(parse_modifiers(key))}
    async with access.acting(use_of_button(button)), aiming(access, at, position):
        if isinstance(at, int) and button == "left" and await _picks_option(access, at):
            return
        await click_in_action(access, at, button, click_count, held, duration_ms)


async def _picks_option(access: TabAccess, index: int) -> bool:
    """An option of a drop-down is drawn by Chrome, out of the mouse's reach, so it is chosen as `selectOption` would."""
    document = await access.element(index)
    if (is_open := await document.call("isListOpen", index)) is None:
        return False
    await access.before_input(document)
    if is_open:
        await keyboard.press(access.tab.session, Chord((), "Escape"))
    await document.call("chooseOption", index)
    await access.tab.settling.wait()
    with suppress(DocumentChanged):
        await document.call("checkChoice")
    return True


async def click_in_action(
    access: TabAccess,
    at: At,
    button: Button = "left",
    count: int = 1,
    held: Params | None = None,
    duration_ms: float = 0,
) -> None:
    events = [
        {**make(button, nth), **(held or {})} for nth in range(1, count + 1) for make in (pressed, released)
    ]

    async def attempt(is_first: bool) -> None:
        async with pressing(access, at, events[0], events[1], "expectPress", is_first=is_first) as press:
            await anyio.sleep(duration_ms / 1000)
            press.is_down = False
            await send_at(access, press.spot, events[1:], after_press=True)
            expectation = press.expectation
            if button == "left" and not duration_ms and (count > 1 or not expectation.has("clicked")):
                await expectation.ask("checkClick", count)
                if not expectation.has("clicked"):
                    await access.tab.settling.wait()
                    await expectation.ask("checkWidget")

    await until_it_lands(at, attempt)


async def until_it_lands(at: At, attempt: Callable[[bool], Awaitable[T]]) -> T:
    """A gesture that missed did nothing, so it is made again where the element now is. A point cannot be looked for."""
    for number in range(PRESS_ATTEMPTS - 1 if isinstance(at, int) else 0):
        with suppress(Missed):
            return await attempt(not number)
    return await attempt(False)


class Press(Struct):
    """A button that has gone down on its target."""

    spot: Spot
    """Where the target is now."""
    expectation: Expectation
    is_down: bool = True


@asynccontextmanager
async def pressing(
    access: TabAccess,
    at: At,
    down: Params,
    up: Params,
    expect: Literal["expectPress", "expectDrag"],
    *,
    is_first: bool,
) -> AsyncIterator[Press]:
    """Press a button on a target. A press that would land elsewhere is stopped before the page hears it."""
    spot = await _reach(access, at, enabled=expect == "expectPress", may_step_aside=is_first)
    with Expectation(spot.document) as expectation:
        # The index of a frame leads to a point inside it.
        is_named = isinstance(at, int) and access.tab.indexes.document_of(at) is spot.document
        await expectation.begin(expect, at if is_named else None, spot.inside)
        await expectation.close_to_presses(each.document for each in [*spot.document.frame.lineage()][1:])
        await approach(access, spot)
        await access.before_input(spot.document)
        press = Press(spot, expectation)
        try:
            arrival = {**moved(), "modifiers": down.get("modifiers", 0)}
            await pointer.send(access.tab, spot.x, spot.y, [arrival, down])
            across, downward = await expectation.ask("afterPress") or (0, 0)
            await expectation.require("pressed", "the click")
            press.spot = replace(spot, x=spot.x + across, y=spot.y + downward)
            yield press
        except BaseException as error:
            if not expectation.has("pressed"):
                access.acted_on = None  # So a dialog that the mouse opened on its way is an error.
            elif expect == "expectPress" and not isinstance(error, DialogOpen):
                spot = replace(
                    spot, x=-1, y=-1
                )  # Let go off the page, or the release would finish the click.
            if press.is_down:
                await _let_go(access, spot, up)
            raise


async def _reach(access: TabAccess, at: At, *, enabled: bool, may_step_aside: bool) -> Spot:
    try:
        spot = await spot_of(access, at, enabled=enabled)
    except Covered:
        if not may_step_aside or access.tab.pointer == (0, 0) or access.tab.buttons:
            raise
        # The cover may be a menu or a tooltip that stays only while the mouse rests where it was left.
        await access.before_input(access.tab.main.document)
        await pointer.leave(access.tab)
        spot = await spot_of(access, at, enabled=enabled)
    if spot.stopover:
        await approach(access, spot)
        stop = await on_page(spot.document.frame, Box(*spot.stopover, 0, 0))
        await send_at(access, replace(spot, x=stop.x, y=stop.y), [moved()])
        await spot.document.let_page_run(paint=True)
        spot = await spot_of(access, at, enabled=enabled)
    return spot


async def _let_go(access: TabAccess, spot: Spot, event: Params) -> None:
    """It is waited for, briefly, so that the page still judges it."""
    if spot.document.is_current:
        with anyio.move_on_after(RELEASE_SECONDS, shield=True), suppress(*PAGE_OUT_OF_REACH):
            if access.tab.dialog:
                pointer.send_without_waiting(access.tab, spot.x, spot.y, event)
            else:
                await pointer.send(access.tab, spot.x, spot.y, [event])


@operation("tab.hover", "act", Command(route="act", says="hovered {ref}"))
async def hover(access: TabAccess, at: At, *, position: Within = None) -> None:
    """Move the mouse over an element."""
    async with access.acting(), aiming(access, at, position):
        spot = await spot_of(access, at, enabled=False)
        with Expectation(spot.document) as expectation:
            await expectation.begin("expectMove")
            await approach(access, spot)
            await send_at(access, spot, [moved(access.tab.buttons)])
            if not access.tab.buttons:  # A drag sends its moves to where it began.
                await expectation.require("moved", "the mouse")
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
        tab, bit = access.tab, BUTTON_BITS[button]
        spot = await spot_of(access, CssPoint(*tab.pointer))
        tab.buttons = tab.buttons | bit if down else tab.buttons & ~bit
        with Expectation(spot.document) as expectation:
            await expectation.begin("expectMove")
            await send_at(access, spot, [pressed(button) if down else released(button)])
            if down:
                await expectation.require("pressed", "the press")
