"""What can be done to an element over AT-SPI, which needs neither the focus nor the pointer."""

import asyncio
import re

import anyio
from dbus_fast import Variant

from cu_core.desktop.engine import Node, TextRange
from cu_core.desktop.linux.atspi.constants import ROLES, SCROLL_ANYWHERE, Ref
from cu_core.desktop.linux.atspi.element import HEADER, Element
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.waiting import wait_until
from cu_core.errors import CuError

GTK4_PRESS_SECONDS = 0.255
"""A GTK 4 button shows as pressed for 250 ms before it fires, and ignores a second press meanwhile."""
QT_PRESS_SECONDS = 0.105
SELECTING_SECONDS = 1
"""A browser selects in another process."""
MAX_OPTIONS = 1000
_CLICKS = ("click", "press", "toggle", "jump", "check", "uncheck", "select", "open", "dodefault", "showmenu")
_OPTIONS = frozenset({"menu item", "list item", "check menu item", "radio menu item", "table cell"})


def normal_name(action: str) -> str:
    """Drop case and separators from an action's name, since toolkits spell the same action differently."""
    return re.sub(r"[\s_-]", "", action).lower()


async def actions_of(element: Element) -> list[str]:
    if "Action" not in element.interfaces:
        return []
    count = await element.proxy.get(element.ref, "Action", "NActions") or 0
    names = (
        element.proxy.call(element.ref, "Action", "GetName", "i", number) for number in range(min(count, 200))
    )
    return [name or "" for name in await asyncio.gather(*names)]


async def act(node: Node, number: int) -> None:
    element: Element = node.handle
    if not await element.proxy.act(element.ref, number):
        raise CuError("the app refused that action")
    if element.proxy.toolkit == "gtk4" and "button" in node.role:
        await anyio.sleep(GTK4_PRESS_SECONDS)
    elif element.proxy.toolkit == "qt" and node.role == "button":
        await anyio.sleep(QT_PRESS_SECONDS)


async def press(node: Node) -> bool:
    """Do what a left click would. Return False if only a real click can."""
    element: Element = node.handle
    proxy, ref = element.proxy, element.ref
    names = [normal_name(name) for name in await actions_of(element)]
    if element.cell and element.cell.row != HEADER:
        # Qt's "toggle" adds the cell to the selection, and GTK's flips its check box.
        if proxy.toolkit != "gtk3":
            return False
        if "toggle" not in names or node.role == "row":
            return await select_row(proxy, element.cell.table, element.cell.row)
    # GTK's expander has only this action, and a real click counts only on its label.
    clicks = (*_CLICKS, "activate") if node.role == "toggle button" else _CLICKS
    if wanted := next((name for name in clicks if name in names), None):
        await act(node, names.index(wanted))
        return True
    if node.role == "page tab":
        parent, position = (
            proxy.get(ref, "Accessible", "Parent"),
            proxy.call(ref, "Accessible", "GetIndexInParent"),
        )
        return bool(
            await parent
            and await proxy.call(tuple(await parent), "Selection", "SelectChild", "i", await position or 0)
        )
    return False


async def select_row(proxy: AppProxy, table: Ref, row: int) -> bool:
    await proxy.call(table, "Selection", "ClearSelection")
    return bool(await proxy.call(table, "Table", "AddRowSelection", "i", row))


async def selected_row(proxy: AppProxy, table: Ref) -> str:
    """Return the label of a list's selected row, or "" if there is none."""
    for row in await proxy.call(table, "Table", "GetSelectedRows") or ():
        if cell := await proxy.call(table, "Table", "GetAccessibleAt", "ii", row, 0):
            return await _caption(proxy, tuple(cell))
    return ""


async def scroll_to(element: Element) -> bool:
    """Ask the app to scroll the element into view. Browsers do, and GTK and Qt 5 do not."""
    return bool(await element.proxy.call(element.ref, "Component", "ScrollTo", "u", SCROLL_ANYWHERE))


async def selection_of(element: Element) -> TextRange:
    """Return the selection, or else the caret, in the toolkit's own offsets."""
    proxy, ref = element.proxy, element.ref
    if (
        await proxy.call(ref, "Text", "GetNSelections")
        and (ends := await proxy.call(ref, "Text", "GetSelection", "i", 0))
        and ends[0] != ends[1]
    ):
        return TextRange(min(ends), max(ends))
    caret = max(0, await proxy.get(ref, "Text", "CaretOffset") or 0)
    return TextRange(caret, caret)


async def select(element: Element, part: TextRange) -> bool:
    """Select a range or place the caret, and say whether the app did so."""
    proxy, ref = element.proxy, element.ref
    await proxy.call(ref, "Text", "SetCaretOffset", "i", part.end)
    # GTK 4.8 carries out AddSelection but never answers it.
    if part.start != part.end and (
        not await proxy.call_unanswered(ref, "Text", "AddSelection", "ii", part.start, part.end)
        or await selection_of(element) != part
    ):
        await proxy.call(ref, "Text", "SetSelection", "iii", 0, part.start, part.end)

    async def is_selected() -> bool:
        return await selection_of(element) == part

    return await wait_until(is_selected, SELECTING_SECONDS)


def offset_after(element: Element, text: str) -> int:
    """Return the length of the text in the toolkit's offsets: UTF-16 units in Qt and Firefox, characters elsewhere."""
    return len(text.encode("utf-16-le")) // 2 if element.proxy.toolkit in ("qt", "gecko") else len(text)


async def insert(element: Element, text: str) -> bool:
    """Insert text at the caret or in place of the selection, as typing would. Return False if nothing went in."""
    proxy, ref = element.proxy, element.ref
    part = await selection_of(element)
    if part.start != part.end:
        await proxy.call(ref, "EditableText", "DeleteText", "ii", part.start, part.end)
    before = await proxy.get(ref, "Text", "CharacterCount") or 0
    # InsertText takes its length in bytes, except in Qt.
    length = offset_after(element, text) if proxy.toolkit == "qt" else len(text.encode())
    await proxy.call(ref, "EditableText", "InsertText", "isi", part.start, text, length)
    added = (await proxy.get(ref, "Text", "CharacterCount") or 0) - before
    if added <= 0:
        return False
    # A field may add a completion, which it selects so that the next key replaces it.
    end = part.start + min(added, offset_after(element, text))
    if (await selection_of(element)).start != end:
        await proxy.call(ref, "Text", "SetCaretOffset", "i", end)
    return True


async def replace_text(element: Element, text: str) -> bool:
    """Return False if the field is left with other text that it had before."""
    proxy, ref = element.proxy, element.ref
    before = await proxy.call(ref, "Text", "GetText", "ii", 0, -1)
    await proxy.call(ref, "EditableText", "SetTextContents", "s", text)
    await proxy.call(ref, "Text", "SetCaretOffset", "i", offset_after(element, text))
    return bool(before == text or await proxy.call(ref, "Text", "GetText", "ii", 0, -1) != before)


async def set_number(element: Element, text: str) -> bool:
    """Returns False if it states no range, as a web page's number field may not."""
    proxy, ref = element.proxy, element.ref
    least, most = (
        await proxy.get(ref, "Value", "MinimumValue") or 0,
        await proxy.get(ref, "Value", "MaximumValue") or 0,
    )
    if least == most:
        return False
    try:
        number = float(text)
    except ValueError:
        number = None
    if number is None or not least <= number <= most:
        raise CuError(f"this element takes a number from {least:g} to {most:g}")
    await proxy.set(ref, "Value", "CurrentValue", Variant("d", number))
    return True


async def options_of(proxy: AppProxy, ref: Ref, depth: int = 0) -> list[str]:
    """List the labels of a combo box's options, whether or not its list is open."""
    role = ROLES.get(await proxy.call(ref, "Accessible", "GetRole"), "")
    if role in _OPTIONS:
        return [await _caption(proxy, ref)]
    children = (await proxy.children(ref))[:MAX_OPTIONS] if depth < 8 else []
    return [
        label
        for found in await asyncio.gather(*(options_of(proxy, child, depth + 1) for child in children))
        for label in found
    ]


async def _caption(proxy: AppProxy, ref: Ref, depth: int = 0) -> str:
    name = await proxy.get(ref, "Accessible", "Name") or ""
    if proxy.toolkit == "gtk4" and ROLES.get(await proxy.call(ref, "Accessible", "GetRole")) != "label":
        children = await proxy.children(ref) if depth < 4 else []
        name = next(filter(None, [await _caption(proxy, child, depth + 1) for child in children]), "")
    elif not name:  # GTK 3 makes an icon and its caption children of the cell.
        parts = [await proxy.get(part, "Accessible", "Name") for part in await proxy.children(ref)]
        name = next(filter(None, parts), "")
    return str(name).strip()
