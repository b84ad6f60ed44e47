"""A sheet's cells by their addresses, such as A1:C9."""

import re
import string

from msgspec import Struct

from cu_core.errors import BadInput

MAX_CELLS = 20_000
Entry = str | int | float | bool | None
"""What a cell is given. None leaves it as it is."""
_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?([1-9][0-9]{0,6})")


class CellRange(Struct, frozen=True):
    """A rectangle of cells, counted from 0."""

    rows: range
    columns: range

    def __post_init__(self) -> None:
        if len(self.rows) * len(self.columns) > MAX_CELLS:
            raise BadInput(f"a range can have {MAX_CELLS} cells. Take it in parts.")


def is_range(text: str) -> bool:
    return bool(re.fullmatch(f"{_ADDRESS.pattern}(:{_ADDRESS.pattern})?", text))


def parse_range(text: str) -> CellRange:
    corners = [_ADDRESS.fullmatch(each.strip()) for each in text.upper().split(":")]
    if len(corners) > 2 or not all(corners):
        raise BadInput(
            f"{text[:50]!r} is not a cell or a range, such as B2 or A1:C9. For another sheet, click its tab first."
        )
    rows = [int(each[2]) - 1 for each in corners if each]
    columns = [
        sum(26**place * (ord(letter) - 64) for place, letter in enumerate(reversed(each[1]))) - 1
        for each in corners
        if each
    ]
    return CellRange(range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1))


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = string.ascii_uppercase[column % 26] + letters, column // 26 - 1
    return f"{letters}{row + 1}"
