"""Reads and fills the cells of a spreadsheet."""

import asyncio
import math
import re
from collections.abc import Sequence

from cu_core.desktop.cells import CellRange, Entry, cell_name, is_range, parse_range
from cu_core.desktop.engine import Node, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import ROLES, Ref, State, refs, state_bits
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.display import DELETE, DisplaySystem
from cu_core.desktop.linux.waiting import wait_until
from cu_core.errors import BadInput, CuError
from cu_core.ui.keys import Chord

ENTERING_SECONDS = 1
LEAVING_TRIES = 3
_SPOILT_BY_TYPING = re.compile(r"0\d+|\d{16,}|\+\d+|[-+]\D.*|'.*")
"""Text that a sheet would take for a number or a formula, and so lose digits or signs of."""
_LETTERS = re.compile(r"[^\W\d]")


class Sheet:
    """The sheet in sight in a window."""

    def __init__(self, window: Window, root: Node, display: DisplaySystem) -> None:
        tables = [each for each in root.walk() if each.role == "table" and each.handle.place.in_sheet]
        if not tables:
            raise CuError(
                "this window publishes no sheet. If a dialog is in front, close it. For a table, use getText(), "
                "and for a sheet that is not in the tree, keys and screenshots."
            )
        self._window = window
        self._root = root
        self._display = display
        self._proxy: AppProxy = tables[0].handle.proxy
        self._table: Ref = tables[0].handle.ref

    async def read(self, area: CellRange, *, formulas: bool) -> list[list[str]]:
        await self._check_bounds(area)
        places = [(row, column) for row in area.rows for column in area.columns]
        cells = await asyncio.gather(*(self._cell(*place) for place in places))
        texts = await asyncio.gather(*map(self._text, cells))
        if formulas:
            found = await asyncio.gather(*map(self._formula, cells))
            texts = [formula or text for formula, text in zip(found, texts, strict=True)]
            # LibreOffice cuts a formula at its first colon or semicolon, where it leaves a backslash.
            cut = [place for place, formula in enumerate(found) if "\\" in formula]
            for place, formula in zip(
                cut, await self._from_input_line([cells[each] for each in cut]), strict=True
            ):
                texts[place] = formula
        width = len(area.columns)
        return [texts[start : start + width] for start in range(0, len(texts), width)]

    async def write(self, area: CellRange, rows: Sequence[Sequence[Entry]]) -> list[str]:
        """Returns the names of the cells that show their entry in another form, such as a date in the sheet's own."""
        await self._check_bounds(area)
        reformed = []
        async with self._display.focus.borrowed(self._window):
            await self._finish_editing()
            for row, entries in zip(area.rows, rows, strict=True):
                for column, entry in zip(area.columns, entries, strict=False):
                    if entry is not None and await self._enter(row, column, entry):
                        reformed.append(cell_name(row, column))
        return reformed

    async def select(self, area: CellRange) -> None:
        await self._check_bounds(area)
        name = f"{cell_name(area.rows[0], area.columns[0])}:{cell_name(area.rows[-1], area.columns[-1])}"
        async with self._display.focus.borrowed(self._window):
            await self._finish_editing()
            await self._go_to(await self._corner(area))
            if len(area.rows) == len(area.columns) == 1:
                return
            if not (name_box := self._name_box()):
                raise CuError("a range is selected through the formula bar, which is hidden")
            await self._proxy.call(name_box.handle.ref, "Component", "GrabFocus")
            await self._display.windows.wait_for_app(self._window)
            await controls.replace_text(name_box.handle, name)
            await self._display.input.press(self._window, Chord((), "Return"))

    def _name_box(self) -> Node | None:
        """The field that shows the cursor's address."""
        fields = (each for each in self._root.walk() if each.role == "text" and each.handle.place.in_tool_bar)
        return next((each for each in fields if is_range(each.value or "")), None)

    async def _corner(self, area: CellRange) -> Ref:
        return await self._cell(area.rows.start, area.columns.start)

    async def _enter(self, row: int, column: int, entry: str | float) -> bool:
        """Each cell is gone to by its address, since Tab skips hidden and merged ones."""
        text = str(entry).upper() if isinstance(entry, bool) else str(entry)
        typed = "'" + text if isinstance(entry, str) and _SPOILT_BY_TYPING.fullmatch(text) else text
        # Typing is quick, but the sheet corrects it. Pasted text is left alone. A number may need a decimal comma.
        ways = [self._type, self._type if isinstance(entry, float) else self._paste]
        for way, spelling in zip(
            ways, [typed, text.replace(".", ",") if isinstance(entry, float) else typed], strict=True
        ):
            await self._go_to(await self._cell(row, column))
            await way(spelling)
            if any(each.is_modal for each in await self._display.windows.listed(self._window.pid)):
                raise CuError(
                    f"the app has a question about {cell_name(row, column)}, and later cells were not set"
                )
            if await wait_until(
                lambda: self._holds(row, column, entry, text), ENTERING_SECONDS / (1 + 4 * (way is ways[0]))
            ):
                shown = await self._text(await self._cell(row, column))
                return isinstance(entry, str) and not text.startswith("=") and shown != text
        shown = await self._text(await self._cell(row, column))
        raise CuError(
            f"{cell_name(row, column)} shows {shown[:100]!r} and not what it was given. Later cells were not set."
        )

    async def _type(self, text: str) -> None:
        keys = self._display.input
        # After a bare Delete, the cell would go on telling its old text until the cursor had left it.
        if not text:
            await keys.type(self._window, " ")
            await keys.press(self._window, Chord((), "BackSpace"))
        # Delete removes the completion that the sheet suggests.
        await keys.type(self._window, f"{text}{DELETE}\n")

    async def _paste(self, text: str) -> None:
        async with self._display.clipboard.offering(self._window, text) as was_requested:
            await self._display.input.press(self._window, Chord(("ctrl",), "v"))
            await wait_until(was_requested, ENTERING_SECONDS)
            await self._display.windows.wait_for_app(self._window)

    async def _holds(self, row: int, column: int, entry: str | float, text: str) -> bool:
        cell = await self._cell(row, column)
        if text.startswith("=") and (formula := await self._formula(cell)):
            return formula[:2].casefold() == "".join(text.split())[:2].casefold() or "\\" in formula
        shown, number = await self._text(cell), await self._proxy.get(cell, "Value", "CurrentValue") or 0
        if not isinstance(entry, str):
            return shown == text or (bool(shown) and math.isclose(number, entry, rel_tol=1e-14))
        # A sheet shows a number, a date or a time in the cell's own format.
        is_parsed = bool(number) or (
            bool(shown) and not _LETTERS.search(text) and not re.search("[1-9]", shown)
        )
        return shown == text or (is_parsed and bool(text) and not _SPOILT_BY_TYPING.fullmatch(text))

    async def _finish_editing(self) -> None:
        """While a cell is being edited, keys would go on into that one."""
        if any("focused" in each.flags and each.role == "paragraph" for each in self._root.walk()):
            await self._display.input.press(self._window, Chord((), "Return"))

    async def _go_to(self, cell: Ref) -> None:
        await self._proxy.call(self._table, "Selection", "ClearSelection")  # Or Delete would empty all of it.
        if not await self._proxy.call(cell, "Component", "GrabFocus"):
            raise CuError("the sheet did not let its cursor be moved")
        # LibreOffice can leave the keyboard in the name box while it takes the sheet to have it.
        for _ in range(LEAVING_TRIES):
            if not await self._is_in_name_box():
                return
            await self._display.input.press(self._window, Chord((), "Escape"))
            await self._display.windows.wait_for_app(self._window)
        raise CuError("the sheet did not take the keyboard from its name box. Click a cell by a point.")

    async def _is_in_name_box(self) -> bool:
        name_box = self._name_box()
        state = await self._proxy.call(name_box.handle.ref, "Accessible", "GetState") if name_box else None
        return bool(state_bits(state) & State.FOCUSED)

    async def _from_input_line(self, cells: Sequence[Ref]) -> list[str]:
        """Move the cursor to each cell, read the formula bar, and move it back."""
        if not cells:
            return []
        lines = [
            each
            for bar in self._root.walk()
            if bar.role == "tool bar"
            for each in await self._input_lines(bar)
        ]
        if not lines:
            raise CuError("some of these formulas can be read only from the formula bar, which is hidden")
        found = []
        for cell in cells:
            await self._proxy.call(cell, "Component", "GrabFocus")
            found.append("".join([await self._text(each) for each in await self._proxy.children(lines[0])]))
        if name_box := self._name_box():
            await self._proxy.call(
                await self._corner(parse_range(name_box.value or "")), "Component", "GrabFocus"
            )
        return found

    async def _input_lines(self, bar: Node) -> list[Ref]:
        """The formula bar's field calls itself defunct, so no tree has it. It is what a viewport in a tool bar holds."""
        found = []
        for holder in (
            each for viewport in bar.walk() if viewport.role == "viewport" for each in viewport.walk()
        ):
            for ref in await self._proxy.children(holder.handle.ref):
                is_defunct = state_bits(await self._proxy.call(ref, "Accessible", "GetState")) & State.DEFUNCT
                if is_defunct or ROLES.get(await self._proxy.call(ref, "Accessible", "GetRole")) == "editbar":
                    found.append(ref)
            found += [holder.handle.ref] * any(each.role == "paragraph" for each in holder.children)
        return found

    async def _check_bounds(self, area: CellRange) -> None:
        height, width = [
            await self._proxy.get(self._table, "Table", each) or 0 for each in ("NRows", "NColumns")
        ]
        if area.rows.stop > height or area.columns.stop > width:
            raise BadInput(f"the sheet ends at {cell_name(height - 1, width - 1)}")

    async def _cell(self, row: int, column: int) -> Ref:
        found = await self._proxy.call(self._table, "Table", "GetAccessibleAt", "ii", row, column)
        for ref in refs([found] if found else None):
            return ref
        raise CuError(f"the sheet did not give its cell {cell_name(row, column)}")

    async def _text(self, ref: Ref) -> str:
        return await self._proxy.call(ref, "Text", "GetText", "ii", 0, -1) or ""

    async def _formula(self, cell: Ref) -> str:
        formula = (await self._proxy.call(cell, "Accessible", "GetAttributes") or {}).get("Formula")
        return f"={formula}" if formula else ""


def without_completions(text: str) -> str:
    """The keys that type text into a sheet's cells, and turn down the completion that it suggests for each."""
    return re.sub(r"(?<=[^\t\n])(?=[\t\n]|\Z)", DELETE, text)
