"""The operations on an app's window. The runtime has the app approved before it calls one."""

import base64
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta, Struct

from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.engine import Click, Scroll
from cu_core.errors import BadInput
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import (
    At,
    ClickCount,
    Context,
    Direction,
    HeldKeys,
    HoldMs,
    Index,
    MouseButton,
    SelectionType,
    SomeText,
    Text,
)
from cu_core.operations.results import Matches, Picture
from cu_core.ui.keys import parse_chord, parse_modifiers
from cu_core.ui.pointer import full_button, full_direction
from cu_core.ui.views import View, render_matches

app_operation = partial(
    operation, not_in_commands="commands drive only the browser. `cu run` reaches apps from a shell"
)


class Pixels(Struct, frozen=True, forbid_unknown_fields=True):
    """A scroll distance in pixels, given in place of a number of pages."""

    pixels: Annotated[float, Meta(gt=0, le=50_000)]


@app_operation("app.getAXState", "read")
async def read(window: AppWindow, *, whole: bool = False) -> View:
    """What is in sight, or what changed in it. `whole` adds closed menus, rows that are scrolled away and all of each
    value.
    """
    return await window.read(whole=whole)


@app_operation("app.find", "read")
async def find(window: AppWindow, text: SomeText) -> Matches:
    """The lines of the whole window that hold some text."""
    return Matches(render_matches(await window.read(whole=True, around=text), text))


@app_operation("app.getScreenshot", "read")
async def screenshot(window: AppWindow) -> Picture:
    """A PNG of the window and its popups, of at most 1,568 px a side."""
    return Picture(base64.b64encode(await window.screenshot()).decode())


@app_operation("app.click", "act")
async def click(
    window: AppWindow,
    at: At,
    *,
    mouse_button: MouseButton = "left",
    click_count: ClickCount = 1,
    key: HeldKeys = "",
    duration_ms: HoldMs = 0,
) -> None:
    """Click an element or a point. `key` holds `ctrl` or `shift`."""
    await window.click(
        at, Click(full_button(mouse_button), click_count, parse_modifiers(key), duration_ms / 1000)
    )


@app_operation("app.drag", "act")
async def drag(window: AppWindow, start: tuple[float, float], end: tuple[float, float]) -> None:
    """Drag between two points inside the window."""
    await window.drag(start, end)


@app_operation("app.scroll", "act")
async def scroll(
    window: AppWindow, at: At, direction: Direction, pages: Annotated[float, Meta(gt=0, le=50)] | Pixels = 1
) -> None:
    """Scroll by so many pages, or by `{pixels}`. It uses the wheel, so the distance is approximate."""
    way = full_direction(direction)
    await window.scroll(
        at, Scroll(way, pages.pixels, "pixels") if isinstance(pages, Pixels) else Scroll(way, pages, "pages")
    )


@app_operation("app.typeText", "act")
async def type_text(window: AppWindow, text: SomeText) -> None:
    r"""Type into the field last clicked, set or selected in, or else the focused one. In a field of one line, `\n`
    presses Return and `\t` Tab. In a longer one they are inserted.
    """
    await window.type_text(_typable(text))


@app_operation("app.paste", "act")
async def paste(window: AppWindow, text: SomeText, *, format: Literal["text", "md"] = "text") -> None:
    """Paste plain text, which presses no Return or Tab. Markdown goes in as text."""
    await window.paste(_typable(text))


@app_operation("app.pressKey", "act")
async def press_key(window: AppWindow, key: str, *, duration_ms: HoldMs = 0) -> None:
    """Press a key or a chord, by X11's names, such as `ctrl+shift+s`."""
    await window.press_key(parse_chord(key), duration_ms / 1000)


@app_operation("app.setValue", "act")
async def set_value(window: AppWindow, index: Index, value: Text | int | float) -> None:
    """Set a field's text, a slider's number, a combo box's option or a sheet's cell, and read it back."""
    await window.set_value(index, _typable(str(value)))


@app_operation("app.selectText", "act")
async def select_text(
    window: AppWindow,
    index: Index,
    text: SomeText,
    *,
    prefix: Context = "",
    suffix: Context = "",
    selection_type: SelectionType = "text",
) -> None:
    """Select text that occurs once in an element. A `selectionType` of `cursor_before` or `cursor_after` puts the
    caret beside it.
    """
    await window.select_text(index, text, prefix, suffix, selection_type)


@app_operation("app.performSecondaryAction", "act")
async def perform(window: AppWindow, index: Index, action: str) -> None:
    """`activate`, `expand`, `collapse`, `showMenu` or one of the element's own, which a wrong name lists. Index 0
    takes `raise` and `close`, and on macOS and Windows a path such as `menu File > Save`.
    """
    await window.perform(index, action)


def _typable(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if odd := {each for each in set(text) - {"\n", "\t"} if each < " " or "\x7f" <= each <= "\x9f"}:
        raise BadInput(f"the text holds the control character {min(odd)!r}. Use pressKey for keys.")
    return text
