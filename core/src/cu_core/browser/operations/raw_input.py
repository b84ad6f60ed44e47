"""Playwright's `keyboard` and `mouse`, which can leave a key or a button down. The end of the turn lets them go."""

from functools import partial
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from cu_core.browser.chromium import keyboard, pointer
from cu_core.browser.chromium.held_input import BUTTON_BITS
from cu_core.browser.chromium.pointer import moved, pressed, released, wheeled
from cu_core.browser.chromium.receipts import Expectation
from cu_core.browser.chromium.text_guard import TextGuard
from cu_core.browser.errors import PageRefusal
from cu_core.browser.notices import Notice
from cu_core.browser.operations import fields, mouse
from cu_core.browser.operations.entering import (
    MAX_TYPED_AS_KEYS,
    check_kept,
    enter_text,
    focused_document,
    press_chord,
    read_back,
    send_key,
)
from cu_core.browser.operations.events import ONLY_FOR_A_PAGE
from cu_core.browser.operations.mouse import CssPoint, Spot, send_at, spot_of
from cu_core.browser.operations.screenshots import viewport
from cu_core.browser.tabs.access import TabAccess
from cu_core.clipboard.uses import use_of_button, use_of_chord
from cu_core.errors import BadInput
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import ClickCount, HeldKeys, HoldMs, Text
from cu_core.ui.keys import Chord, parse_chord
from cu_core.ui.pointer import Button

WHEEL_SECONDS = 5


def _one_key(name: str) -> str:
    if (chord := parse_chord(name)).modifiers:
        raise BadInput(f"down and up take one key, not {name!r}. For a chord, use press.")
    return chord.key


@operation("keyboard.down", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def key_down(access: TabAccess, key: str) -> None:
    """Press a key, and leave it down."""
    held, name = access.tab.held, _one_key(key)
    async with access.acting(use_of_chord(Chord(held.modifiers, name))):
        await send_key(access, None, partial(held.move_key, name, is_down=True))


@operation("keyboard.up", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def key_up(access: TabAccess, key: str) -> bool:
    """Release a key, and return whether any is still down."""
    name = _one_key(key)
    async with access.acting():
        with Expectation(document := await focused_document(access, None)) as expectation:
            await expectation.begin("expectMove")
            await access.before_input(document)
            await access.tab.held.move_key(name, is_down=False)
            await expectation.require("released", "the key's release")
    return bool(access.tab.held.keys)


@operation("keyboard.press", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def key_press(access: TabAccess, index: int | None, key: str, *, duration_ms: HoldMs = 0) -> None:
    """Press a key or a chord, together with the modifiers that are down."""
    own, held = parse_chord(key), access.tab.held.modifiers
    chord = Chord(tuple(dict.fromkeys([*held, *own.modifiers])), own.key)
    async with access.acting(use_of_chord(chord)):
        await send_key(access, index, partial(keyboard.press, access.tab.session, chord, duration_ms, held))


@operation("keyboard.type", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def key_type(access: TabAccess, text: Text, *, delay_ms: HoldMs = 0) -> None:
    """Type in the focused field. With none, press the keys, for a page that listens for them itself."""
    document = await focused_document(access, None)
    is_for_field = await document.call("isFieldFocused") or len(text) > MAX_TYPED_AS_KEYS
    try:
        await fields.type_text(access, None, text, delay_ms=delay_ms)
    except PageRefusal:
        would_press = (" " in text or "\n" in text) and await document.call("isControlFocused")
        if is_for_field or access.acted_on or would_press:
            raise
        async with access.acting():
            for character in text:
                await press_chord(access, None, Chord((), "Return" if character == "\n" else character))
        access.tab.tell(Notice("No field had the focus, so the keys went to the page."))


@operation("keyboard.insertText", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def insert_text(access: TabAccess, text: Text) -> None:
    """Put text in the focused field all at once, and read it back."""
    async with access.acting():
        with TextGuard(text) as guard:
            document = await focused_document(access, None, guard)
            await enter_text(access, document, guard, text, as_keys=False)
        check_kept(access, await read_back(access, document), None, text, is_whole=False)


@operation("mouse.click", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def click(
    access: TabAccess,
    x: float,
    y: float,
    *,
    mouse_button: Button = "left",
    click_count: ClickCount = 1,
    key: HeldKeys = "",
    duration_ms: HoldMs = 0,
) -> None:
    """Click a point of the viewport, in CSS pixels."""
    await mouse.click(
        access,
        CssPoint(x, y),
        mouse_button=mouse_button,
        click_count=click_count,
        key=key,
        duration_ms=duration_ms,
    )


async def _spot_or_outside(access: TabAccess, x: float, y: float) -> tuple[Spot, bool]:
    """A mouse can leave the page, and a drag can end outside it."""
    view = await viewport(page := await access.enter())
    if 0 <= x < view.width and 0 <= y < view.height:
        return await spot_of(access, CssPoint(x, y)), True
    return Spot(x, y, page, (x, y)), False


@operation("mouse.move", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def move(
    access: TabAccess, x: float, y: float, *, steps: Annotated[int, Meta(ge=1, le=1000)] = 1
) -> None:
    """Move the mouse to a point in CSS pixels. With a button down, that drags."""
    tab, (from_x, from_y) = access.tab, access.tab.pointer
    async with access.acting():
        spot, is_inside = await _spot_or_outside(access, x, y)
        with Expectation(spot.document) as expectation:
            await expectation.begin("expectMove")
            for step in range(1, steps + 1):
                part = step / steps
                await _move_to(
                    access, replace(spot, x=from_x + (x - from_x) * part, y=from_y + (y - from_y) * part)
                )
            if is_inside and not tab.buttons:  # A drag sends its moves to where it began.
                await mouse.approach(access, spot)
                await expectation.require("moved", "the mouse")
        await spot.document.let_page_run(paint=True)


async def _move_to(access: TabAccess, spot: Spot) -> None:
    tab = access.tab
    if not tab.buttons & BUTTON_BITS["left"]:
        await send_at(access, spot, [moved(tab.buttons)])
    elif tab.drag is None:
        async with pointer.intercepting_drags(tab):
            await send_at(access, spot, [moved(tab.buttons)])
            await spot.document.let_page_run()
    if tab.buttons and tab.drag is not None:
        await access.before_input(spot.document)
        await pointer.drag_over(tab, spot.x, spot.y)


@operation("mouse.down", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def button_down(
    access: TabAccess, *, mouse_button: Button = "left", click_count: ClickCount = 1
) -> None:
    """Press a button where the mouse is, and leave it down."""
    tab = access.tab
    async with access.acting(use_of_button(mouse_button)):
        spot = await spot_of(access, CssPoint(*tab.pointer))
        with Expectation(spot.document) as expectation:
            await expectation.begin("expectMove")
            await access.before_input(spot.document)
            tab.buttons |= BUTTON_BITS[mouse_button]
            tab.held.pressed_in, tab.drag = spot.document, None
            await pointer.send(
                tab, spot.x, spot.y, [{**pressed(mouse_button, click_count), "buttons": tab.buttons}]
            )
            await expectation.require("pressed", "the press")


@operation("mouse.up", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def button_up(access: TabAccess, *, mouse_button: Button = "left", click_count: ClickCount = 1) -> None:
    """Release a button where the mouse is. That drops whatever is being dragged."""
    tab, bit = access.tab, BUTTON_BITS[mouse_button]
    async with access.acting(use_of_button(mouse_button)):
        spot, is_inside = await _spot_or_outside(access, *tab.pointer)
        is_drop = bool(tab.buttons & bit) and tab.drag is not None
        is_heard = is_inside and not is_drop and tab.buttons == bit and tab.held.pressed_in is spot.document
        with Expectation(spot.document) as expectation:
            await expectation.begin("expectMove")
            await access.before_input(spot.document)
            tab.buttons &= ~bit
            if is_drop:
                await pointer.drop(tab, spot.x, spot.y)
                tab.drag = None
            await send_at(access, spot, [released(mouse_button, click_count)], after_press=True)
            if is_heard:
                await expectation.require("released", "the release")


@operation("mouse.wheel", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def wheel(access: TabAccess, across: float, down: float) -> None:
    """Turn the wheel where the mouse is, by so many CSS pixels."""
    async with access.acting():
        spot = await spot_of(access, CssPoint(*access.tab.pointer))
        with Expectation(spot.document) as expectation:
            await expectation.begin("expectWheel")
            await spot.document.let_page_run(paint=True)  # Chrome learns of the listener as it paints.
            await send_at(access, spot, [wheeled(across, down)])
            if across or down:
                await access.tab.wait(lambda: expectation.has("moved"), WHEEL_SECONDS)
                await expectation.require("moved", "the wheel")
        await spot.document.let_page_run(paint=True)
