"""Reads the rows of cua-driver's Markdown outline, which quotes an app's text without escaping it.

A macOS row is `- [index] AXRole "title" = "value" (description) [id=identifier …]`, and each part can span lines.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

_START = re.compile(r'( *)- (?:\[(\d+)\] )?([^"=\[(]*)(.*)')
_PARTS = re.compile(
    r"""(?:"(?P<title>.*?)")? \ ?(?:=\ "(?P<value>.*?)")? \ ?(?:\((?P<description>.*)\))?
        \ ?(?:\[(?:id=(?P<identifier>.*?)(?=\ (?:help|enabled|actions)=|\]$))?.*\])?""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r'"(.*)"', re.DOTALL)
_COLLAPSED = "(menus collapsed"


class OutlineRow(Struct):
    """One element of the outline."""

    indent: int
    index: int | None
    role: str
    name: str = ""
    value: str = ""
    identifier: str = ""


def rows_of(markdown: str, elements: Mapping[int, Mapping[str, Any]]) -> Iterator[OutlineRow]:
    lines = markdown.split("\n")
    position = 0
    while position < len(lines):
        start, position = _START.fullmatch(lines[position]), position + 1
        if start is None:
            continue
        indent, index, role, rest = start.groups()
        # A control's own text is known, so lines of it that look like rows are not taken for rows.
        known = elements.get(int(index), {}) if index else {}
        for text in dict.fromkeys(str(known.get(key) or "") for key in ("label", "value")):
            if (count := text.count("\n")) and text in "\n".join([rest, *lines[position : position + count]]):
                rest, position = "\n".join([rest, *lines[position : position + count]]), position + count
        while position < len(lines) and _continues(rest, lines[position], elements):
            rest, position = f"{rest}\n{lines[position]}", position + 1
        yield _row(len(indent), int(index) if index else None, role.strip(), rest.strip())


def _continues(so_far: str, line: str, elements: Mapping[int, Mapping[str, Any]]) -> bool:
    start = _START.fullmatch(line)
    if start and start[2] and elements.get(int(start[2]), {}).get("role") == start[3].strip():
        return False
    is_closed = not so_far or (so_far.endswith(('"', ")", "]")) and so_far not in ('"', '= "'))
    if not is_closed:
        return True
    # A line of the text itself can end in a quote or a bracket.
    return so_far.count('"') % 2 == 1 and not (
        start and re.fullmatch(r"AX\w+ ?|\w[\w ]*", start[3]) and start[4]
    )


def _row(indent: int, index: int | None, role: str, rest: str) -> OutlineRow:
    if rest.startswith(_COLLAPSED):
        return OutlineRow(indent, index, role)
    if parts := _PARTS.fullmatch(rest):
        name = parts["title"] or parts["description"] or ""
        return OutlineRow(indent, index, role, name, parts["value"] or "", parts["identifier"] or "")
    quoted = _QUOTED.search(rest)
    return OutlineRow(indent, index, role, quoted[1] if quoted else "")
