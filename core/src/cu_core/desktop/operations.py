"""The operations on an app's window. The runtime has the app approved before it calls one."""

import base64
import re
from functools import partial
from typing import Annotated, Literal

import anyio
from msgspec import Meta, Struct

from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.cells import CellRange, Entry, is_range, parse_range
from cu_core.desktop.engine import Click, Node, Scroll
from cu_core.desktop.lines import one_line
from cu_core.desktop.names import is_toggle, plain
from cu_core.desktop.pixels import Clip
from cu_core.desktop.targets import Place, Target, element, index_of, place_of
from cu_core.desktop.text import documents_in, long_texts_in, text_of
from cu_core.errors import BadInput, CuError, TimedOut
from cu_core.flows.trace import note_field_set
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import (
    STEP,
    ClickCount,
    Context,
    Count,
    Direction,
    Filled,
    HeldKeys,
    HoldMs,
    MouseButton,
    Named,
    SelectionType,
    SomeText,
    Text,
    TimeoutMs,
)
from cu_core.operations.results import Listing, Matches, Picture
from cu_core.ui.keys import parse_chord, parse_modifiers
from cu_core.ui.parts import PART, part_of
from cu_core.ui.pointer import full_button, full_direction
from cu_core.ui.views import View, render_matches

Value = Text | bool | int | float
app_operation = partial(
    operation, not_in_commands="commands drive only the browser. `cu run` reaches apps from a shell"
)


class Pixels(Struct, frozen=True, forbid_unknown_fields=True):
    """A scroll distance in pixels, given in place of a number of pages."""

    pixels: Annotated[float, Meta(gt=0, le=50_000)]


class OtherWindow(Struct, frozen=True, rename="camel"):
    """What `cua.getApp` returned for another window, or its `{windowId}`."""

    window_id: int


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


@app_operation("app.getText", "read")
async def get_text(
    window: AppWindow,
    *,
    within: Target | None = None,
    start: Annotated[int, Meta(ge=0)] = 0,
    length: Count = PART,
) -> Matches:
    """The text of the window's document, or of one element, with what is out of sight. A part ends by saying where
    the next starts. With `{emit: false}` all of it is returned.
    """
    others: list[int] = []
    if within is None:
        root = (await window.look(to_show=True))[1].root
        documents = documents_in(root)
        indexes = [window.indexes.of(node) for node in documents]
        covered = {each for node in documents for each in node.walk()}
        others = [window.indexes.of(node) for node in long_texts_in(root) if node not in covered]
    else:
        indexes = [await index_of(window, within, "read")]
    trees = [await window.read_within(index) for index in indexes]
    text = "\n".join(text_of(tree.root) for tree in trees)
    remarks = [
        *dict.fromkeys(tree.remark for tree in trees if tree.remark),
        *["The app gives no text here. A screenshot may show some."] * (not text.strip()),
        *[f"This is element {indexes[0]}. For the window's other texts, give within: {others}."]
        * bool(others),
    ]
    return Matches(part_of(text, start, length, remarks))


@app_operation("app.getRange", "read")
async def get_range(window: AppWindow, range: Filled, *, formulas: bool = False) -> Listing:
    """The rows of a range of the sheet in sight, such as `A1:C9`, as the text that each cell shows. With `formulas`,
    a cell that has one gives that.
    """
    return Listing(await window.cells(parse_range(range), formulas=formulas))


@app_operation("app.setRange", "act")
async def set_range(
    window: AppWindow, start: Filled, rows: Annotated[list[list[Entry]], Meta(min_length=1)]
) -> list[list[str]]:
    """Enter rows of values and formulas from a cell on, check each, and return what the cells then show. `null`
    leaves a cell as it is, and `""` empties it.
    """
    given, width = parse_range(start), max(map(len, rows))
    top, left = given.rows.start, given.columns.start
    area = CellRange(range(top, top + len(rows)), range(left, left + width))
    if ":" in start and (len(rows) > len(given.rows) or width > len(given.columns)):
        raise BadInput(f"{len(rows)} rows of {width} cells do not fit in that range")
    if any(re.search("[\t\n]", _typable(entry)) for row in rows for entry in row if isinstance(entry, str)):
        raise BadInput("a cell's value cannot hold a tab or a line break")
    await window.set_cells(area, rows)
    return await window.cells(area, formulas=False)


@app_operation("app.waitFor", "read")
async def wait_for(
    window: AppWindow, text: SomeText, *, gone: bool = False, timeout_ms: TimeoutMs = 15_000
) -> None:
    """Wait until some text is in sight in the window, its title or its dialog, or with `gone` until it is not."""
    wanted, deadline = plain(text), anyio.current_time() + timeout_ms / 1000
    while True:
        front, tree = await window.look()
        texts = [front.title, *(f"{node.name} {node.value or ''}" for node in tree.root.walk())]
        if any(wanted in plain(each) for each in texts) != gone:
            return
        if anyio.current_time() > deadline:
            raise TimedOut(
                f'{text!r} {"is still" if gone else "did not come"} in sight in "{one_line(front.title)}" '
                f"after {timeout_ms / 1000:g} s"
            )
        await anyio.sleep(0.1)


@app_operation("app.getScreenshot", "read")
async def screenshot(window: AppWindow, *, clip: Clip | None = None) -> Picture:
    """A PNG of the window and its popups, of at most 1,568 px a side. `clip` is `{x, y, width, height}`, and a small
    one is enlarged. Points always count in the whole screenshot.
    """
    return Picture(base64.b64encode(await window.screenshot(clip)).decode())


@app_operation("app.click", "act")
async def click(
    window: AppWindow,
    at: Place,
    *,
    mouse_button: MouseButton = "left",
    click_count: ClickCount = 1,
    key: HeldKeys = "",
    duration_ms: HoldMs = 0,
) -> None:
    """Click an element or a point. `key` holds `ctrl` or `shift`. In a sheet, `"B2"` or `"A1:C9"` selects those cells."""
    how = Click(full_button(mouse_button), click_count, parse_modifiers(key), duration_ms / 1000)
    if isinstance(at, str) and how == Click() and is_range(at) and await _shows_sheet(window):
        await window.select_cells(parse_range(at))
    else:
        await window.click(await place_of(window, at), how)


@app_operation("app.hover", "act")
async def hover(window: AppWindow, at: Place) -> None:
    """Rest the pointer on an element or a point, until the next input or the end of the turn. A screenshot
    shows its tool tip.
    """
    await window.hover(await place_of(window, at))


@app_operation("app.drag", "act")
async def drag(
    window: AppWindow, start: Place, end: Place, *, key: HeldKeys = "", into: OtherWindow | None = None
) -> None:
    """Drag from an element or a point to another. With `into`, another `App`, the end is in that window."""
    modifiers, other = parse_modifiers(key), await window.reach(into.window_id) if into else window
    await window.drag(await place_of(window, start), await place_of(other, end), other, modifiers)


@app_operation("app.scroll", "act")
async def scroll(
    window: AppWindow,
    at: Place,
    direction: Direction,
    pages: Annotated[float, Meta(gt=0, le=50)] | Pixels = 1,
) -> None:
    """Scroll by so many pages, or by `{pixels}`. It uses the wheel, so the distance is approximate."""
    way = full_direction(direction)
    await window.scroll(
        await place_of(window, at),
        Scroll(way, pages.pixels, "pixels") if isinstance(pages, Pixels) else Scroll(way, pages, "pages"),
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
async def set_value(window: AppWindow, target: Target, value: Value) -> None:
    """Set a field's text, a slider's number, a combo box's option, a table's cell or a check box, and read it back. A
    group of radio buttons takes the name of one.
    """
    if isinstance(target, int):
        node = await window.node((await window.look())[0], target) if isinstance(value, bool) else None
        index = await index_of(window, target, "fill")
    else:
        node = await element(window, target, "fill")
        index = window.indexes.of(node)
    if isinstance(value, bool):
        if not (node and is_toggle(node)):
            raise BadInput(
                f"element {index} is not a check box or the like, so it takes no {str(value).lower()}"
            )
        await window.set_checked(index, value)
    elif isinstance(target, str) and node and _is_radio_group(node):
        await window.set_checked(
            await index_of(window, Named("radio", f"{target}{STEP}{value}"), "click"), True
        )
    else:
        await window.set_value(index, _typable(str(value)))


@app_operation("app.fill", "act")
async def fill(window: AppWindow, values: dict[Filled, Value]) -> None:
    """Set several fields by their names, in order, as `setValue` does."""
    for done, (name, value) in enumerate(values.items()):
        try:
            await set_value(window, name, value)
            note_field_set(name)
        except CuError as error:
            error.args = (f"at {name!r}, with {done} of {len(values)} fields set: {error}",)
            raise


@app_operation("app.selectText", "act")
async def select_text(
    window: AppWindow,
    target: Target,
    text: SomeText,
    *,
    prefix: Context = "",
    suffix: Context = "",
    selection_type: SelectionType = "text",
) -> None:
    """Select text that occurs once in an element. A `selectionType` of `cursor_before` or `cursor_after` puts the
    caret beside it.
    """
    await window.select_text(await index_of(window, target, "read"), text, prefix, suffix, selection_type)


@app_operation("app.performSecondaryAction", "act")
async def perform(window: AppWindow, target: Target, action: str) -> None:
    """`activate`, `expand`, `collapse`, `showMenu` or one of the element's own, which a wrong name lists. Index 0
    takes `raise` and `close`, and on macOS and Windows a path such as `menu File > Save`.
    """
    await window.perform(await index_of(window, target, "click"), action)


@app_operation("app.close", "act")
async def close(window: AppWindow) -> None:
    """Close the dialog in front, or else the window, as its close button would. The app may ask about saving."""
    await window.close()


async def _shows_sheet(window: AppWindow) -> bool:
    return any(node.role == "document spreadsheet" for node in (await window.look())[1].root.walk())


def _is_radio_group(node: Node) -> bool:
    return any("radio" in each.role for each in node.walk() if each is not node)


def _typable(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if odd := {each for each in set(text) - {"\n", "\t"} if each < " " or "\x7f" <= each <= "\x9f"}:
        raise BadInput(f"the text holds the control character {min(odd)!r}. Use pressKey for keys.")
    return text
