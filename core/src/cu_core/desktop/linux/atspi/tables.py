"""Reads tables by row and column.

Their children cannot be walked: a sheet has a billion cells, and GTK 3 says that every cell of a list is
showing.
"""

import asyncio
import time
from collections.abc import Sequence

from cu_core.desktop.cells import cell_name
from cu_core.desktop.engine import Node
from cu_core.desktop.linux.atspi.constants import Ref, State, refs, state_bits
from cu_core.desktop.linux.atspi.element import (
    HEADER,
    CellPosition,
    Element,
    TreePlace,
    box_of,
    flags_of,
    usual_coordinates,
)
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.display import PixelBox

SCREENFUL = 60
"""How many rows to read when the last one in sight cannot be found."""
MAX_COLUMNS = 64
BLOCK = 50
WHOLE_SECONDS = 15
_PROBES = (4, 16, 30, 45, 70)
"""Distances in pixels from a table's edge at which to look for a cell. Headers and scroll bars hide the nearest."""


class TableReader:
    """Reads the tables that one walk meets, and collects remarks on the rows that it left out."""

    def __init__(self, proxy: AppProxy, whole: bool) -> None:
        self.remarks: list[str] = []
        self._proxy = proxy
        self._whole = whole
        self._deadline = time.monotonic() + WHOLE_SECONDS

    async def read(self, table: Ref, place: TreePlace) -> list[Node]:
        proxy = self._proxy
        height, width = proxy.get(table, "Table", "NRows"), proxy.get(table, "Table", "NColumns")
        box = await box_of(proxy, table)
        rows, columns = range(await height or 0), range(await width or 0)
        if not (rows and columns and box):
            return []
        box = await self.body_of(table, box)
        place = TreePlace(clip=table, office_pane=place.office_pane, in_sheet=place.in_sheet)
        if proxy.toolkit == "qt":
            columns = await self._without_hidden(table, columns)
        if self._whole:
            nodes = await self._all(table, rows, columns[:MAX_COLUMNS], place)
        elif place.in_sheet:
            nodes = _without_empty_cells(
                await self._rows(table, *await self._in_sight(table, box, rows, columns), place)
            )
        else:
            shown, columns = await self._in_sight(table, box, rows, columns)
            nodes = await self._rows(table, shown, columns, place, box)
            if nodes and len(nodes) < len(rows):
                first, last = nodes[0].handle.cell.row + 1, nodes[-1].handle.cell.row + 1
                self.remarks.append(
                    f"A table shows rows {first}-{last} of {len(rows)}. Scroll it, or use find(text)."
                )
        return nodes if place.in_sheet else [*await self._header(table, columns[:MAX_COLUMNS]), *nodes]

    async def body_of(self, table: Ref, box: PixelBox) -> PixelBox:
        """The part of a table that shows rows. Qt counts the header in, and lets rows scroll in under it."""
        for column in range(3 if self._proxy.toolkit == "qt" else 0):
            header = await self._proxy.call(table, "Table", "GetColumnHeader", "i", column)
            for ref in refs([header] if header else None):
                if (top := await box_of(self._proxy, ref)) and top.height < box.height / 2:
                    return box._replace(y=box.y + top.height, height=box.height - top.height)
        return box

    async def rows_in_sight(self, table: Ref) -> range:
        """To within a row or two."""
        box, height = await box_of(self._proxy, table), await self._proxy.get(table, "Table", "NRows") or 0
        return (
            (await self._in_sight(table, box, range(height), range(MAX_COLUMNS + 1)))[0] if box else range(0)
        )

    async def row(
        self, table: Ref, row: int, columns: range, place: TreePlace, box: PixelBox | None = None
    ) -> Node | None:
        """Read one row. If `box` is given, a row that lies outside it gives None."""
        asked = [self._proxy.call(table, "Table", "GetAccessibleAt", "ii", row, column) for column in columns]
        found = {
            column: refs([await reply or ("", "/null")]) for column, reply in zip(columns, asked, strict=True)
        }
        elements = [
            Element(
                self._proxy,
                ref[0],
                0,
                frozenset({"Action"}),
                place,
                CellPosition(table, row, column, columns),
            )
            for column, ref in found.items()
            if ref
        ]
        if not elements:
            return None
        if box:
            # A hidden column has no size.
            first = await box_of(self._proxy, elements[0].ref) or await self._first_box(elements[1:])
            if not (first and box.y + 2 < first.y + first.height and first.y < box.y + box.height):
                return None
        if place.in_sheet:
            return Node((table, row), "row", children=await self._sheet_cells(elements), handle=elements[0])
        cells = await asyncio.gather(*map(self._list_cell, elements))
        # Sorting and filtering put other content in the same position.
        content = next((cell.name for cell in cells if cell.name), "")
        for cell in cells:
            cell.key = (table, row, cell.handle.cell.column, content)
        of_row = {flag for cell in cells for flag in cell.flags} & {"selected", "expanded", "collapsed"}
        for cell in cells:
            cell.flags = tuple(flag for flag in cell.flags if flag not in of_row and flag != "focused")
        if len(cells) == 1:
            return Node(
                cells[0].key, "row", content, None, (*cells[0].flags, *sorted(of_row)), [], elements[0]
            )
        filled = [cell for cell in cells if cell.name or cell.flags or self._proxy.toolkit == "qt"]
        return Node((table, row, content), "row", "", None, tuple(sorted(of_row)), filled, elements[0])

    async def _first_box(self, elements: Sequence[Element]) -> PixelBox | None:
        for element in elements:
            if box := await box_of(self._proxy, element.ref):
                return box
        return None

    async def _rows(
        self, table: Ref, rows: range, columns: range, place: TreePlace, box: PixelBox | None = None
    ) -> list[Node]:
        nodes = await asyncio.gather(*(self.row(table, row, columns, place, box) for row in rows))
        return [node for node in nodes if node]

    async def _all(self, table: Ref, rows: range, columns: range, place: TreePlace) -> list[Node]:
        nodes: list[Node] = []
        for start in range(0, len(rows), BLOCK):
            if time.monotonic() > self._deadline:
                self.remarks.append(
                    f"Only the first {start} rows of a table could be read in {WHOLE_SECONDS} s."
                )
                break
            block = await self._rows(table, rows[start : start + BLOCK], columns, place)
            if place.in_sheet:
                used = [cell.handle.cell.column for row in block for cell in row.children if cell.value]
                if not used:
                    self.remarks.append(
                        f"The sheet was read as far as {cell_name(start + BLOCK - 1, columns[-1])}."
                    )
                    break
                columns = columns if start else columns[: max(used) + 2]
            nodes += block
        return _without_empty_cells(nodes) if place.in_sheet else nodes

    async def _in_sight(self, table: Ref, box: PixelBox, rows: range, columns: range) -> tuple[range, range]:
        """Return the rows and columns in sight, found by asking for the cells in two opposite corners."""
        if len(rows) <= SCREENFUL // 2 and len(columns) <= MAX_COLUMNS:
            return rows, columns
        if self._proxy.toolkit == "qt" and columns:
            top, end = [
                await self._first_row_below(table, rows, columns[0], y) for y in (box.y, box.y + box.height)
            ]
            return rows[top : end + 1], columns[:MAX_COLUMNS]
        right, bottom = box.x + box.width, box.y + box.height
        first, last = await asyncio.gather(
            self._first_hit(table, [(box.x + _PROBES[0], box.y + step) for step in _PROBES]),
            self._first_hit(table, [(right - step, bottom - step) for step in _PROBES[:3]]),
        )
        top, left = first or (0, 0)
        end, last_column = last or (top + SCREENFUL, left + MAX_COLUMNS)
        if len(columns) > MAX_COLUMNS:
            return rows[top : min(end + 1, top + 3 * SCREENFUL)], columns[left : last_column + 1][
                :MAX_COLUMNS
            ]
        return rows[max(0, top - 2) : min(end + 3, top + 3 * SCREENFUL)], columns

    async def _without_hidden(self, table: Ref, columns: range) -> range:
        """Leave out the hidden columns at either end, where apps keep their keys."""
        boxes = await asyncio.gather(*(self._cell_box(table, 0, column) for column in columns[:MAX_COLUMNS]))
        shown = [column for column, box in zip(columns, boxes, strict=False) if box]
        return range(shown[0], shown[-1] + 1) if shown else columns

    async def _first_row_below(self, table: Ref, rows: range, column: int, y: int) -> int:
        """A search by halves, since Qt gives every cell's true place but not the cell at a point."""
        low, high = 0, len(rows)
        while low < high:
            box = await self._cell_box(table, middle := (low + high) // 2, column)
            low, high = (middle + 1, high) if box and box.y + box.height <= y else (low, middle)
        return low

    async def _cell_box(self, table: Ref, row: int, column: int) -> PixelBox | None:
        found = await self._proxy.call(table, "Table", "GetAccessibleAt", "ii", row, column)
        return await box_of(self._proxy, tuple(found)) if found else None

    async def _first_hit(self, table: Ref, points: list[tuple[int, int]]) -> tuple[int, int] | None:
        """Return the row and column of the first cell that lies under one of the points."""
        proxy = self._proxy
        for x, y in points:
            hit = await proxy.call(
                table, "Component", "GetAccessibleAtPoint", "iiu", x, y, usual_coordinates(proxy)
            )
            for ref in refs([hit] if hit else None):
                # Position is tried first, because a sheet has more cells than an index can count.
                position = await proxy.get(ref, "TableCell", "Position")
                if not position:
                    index = await proxy.call(ref, "Accessible", "GetIndexInParent") or 0
                    asked = (
                        proxy.call(table, "Table", f"Get{axis}AtIndex", "i", index)
                        for axis in ("Row", "Column")
                    )
                    position = await asyncio.gather(*asked)
                if None not in position and min(position) >= 0:
                    return position[0], position[1]
        return None

    async def header(self, table: Ref, column: int) -> Node | None:
        found = await self._proxy.call(table, "Table", "GetColumnHeader", "i", column)
        for ref in refs([found] if found else None):
            if name := await self._proxy.get(ref, "Accessible", "Name"):
                cell = CellPosition(table, HEADER, column, range(0))
                element = Element(self._proxy, ref, 0, frozenset({"Action"}), TreePlace(), cell)
                return Node((table, HEADER, column, name), "table column header", name, handle=element)
        return None

    async def _header(self, table: Ref, columns: range) -> list[Node]:
        return list(filter(None, await asyncio.gather(*(self.header(table, column) for column in columns))))

    async def _sheet_cells(self, elements: list[Element]) -> list[Node]:
        texts = [self._proxy.call(element.ref, "Text", "GetText", "ii", 0, -1) for element in elements]
        return [
            Node(
                (cell.table, cell.row, cell.column),
                "cell",
                cell_name(cell.row, cell.column),
                await text,
                (),
                [],
                element,
            )
            for element, text in zip(elements, texts, strict=True)
            if (cell := element.cell)
        ]

    async def _list_cell(self, element: Element) -> Node:
        proxy = self._proxy
        state, asked = (
            proxy.call(element.ref, "Accessible", "GetState"),
            proxy.get(element.ref, "Accessible", "Name"),
        )
        element.state, name = state_bits(await state), await asked
        if not name:  # GTK 3 makes an icon and its caption children of the cell.
            parts = [proxy.get(part, "Accessible", "Name") for part in await proxy.children(element.ref)]
            name = " ".join(dict.fromkeys(filter(None, [await part for part in parts])))
        is_toggle = element.state & State.CHECKABLE or (
            not name
            and proxy.toolkit == "gtk3"
            and await proxy.call(element.ref, "Action", "GetName", "i", 0) == "toggle"
        )
        return Node(
            None,
            "cell",
            name,
            None,
            flags_of("check box" if is_toggle else "cell", element.state),
            [],
            element,
        )


def _without_empty_cells(rows: list[Node]) -> list[Node]:
    """Drop a sheet's empty cells, except those just past a filled one, where the next entry would go."""
    filled = {
        (cell.handle.cell.row, cell.handle.cell.column) for row in rows for cell in row.children if cell.value
    }
    for row in rows:
        row.children = [
            cell
            for cell in row.children
            for at in [cell.handle.cell]
            if cell.value
            or filled & {(at.row - 1, at.column), (at.row, at.column - 1)}
            or (row is rows[0] and cell is row.children[0])
        ]
    return [row for row in rows if row.children]
