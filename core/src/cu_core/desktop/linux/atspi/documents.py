"""What documents need beyond a walk: Writer's paragraphs out of sight and its tables, and Firefox's inline text."""

import asyncio
import itertools
import re
import time
from collections.abc import Sequence

from cu_core.desktop.engine import Node
from cu_core.desktop.linux.atspi.constants import FLOWS_FROM, FLOWS_TO, ROLES, Ref, refs
from cu_core.desktop.linux.atspi.proxy import AppProxy

EMBEDDED = "\ufffc"
"""Stands in an element's text for each of its children."""
FLOW_SECONDS = 15
GOES_ON = "The document goes on out of sight: use getText() or find(text)."
ONLY_THE_BODY = "Headers, footers, notes and frames are read only on the pages in sight."
ONLY_THIS_SLIDE = "Only the slide in sight is read. The outline view has the text of all."
_BODY = ("paragraph", "heading", "table")
_INLINE = frozenset(
    {"static", "text", "subscript", "superscript", "mark", "content insertion", "content deletion"}
)


class WriterFlow:
    """Writer lists only the paragraphs in sight, but each names the one before it and the one after."""

    def __init__(self, proxy: AppProxy, document: Ref, remarks: list[str]) -> None:
        self._proxy = proxy
        self._document = document
        self._remarks = remarks

    async def note_what_is_out_of_sight(self, children: Sequence[Node]) -> None:
        body = [
            each for child in children if child.role in _BODY for each in child.walk() if not each.children
        ]
        if body and (
            await self._beside(body[0].handle.ref, FLOWS_FROM)
            or await self._beside(body[-1].handle.ref, FLOWS_TO)
        ):
            self._remarks.append(GOES_ON)

    async def all_children(self, in_sight: Sequence[Ref]) -> list[Ref]:
        """Every paragraph of the body, or for those in a table their cell. Then whatever else is in sight."""
        roles = dict(zip(in_sight, await asyncio.gather(*map(self._role, in_sight)), strict=True))
        seed = next((ref for ref in in_sight if roles[ref] in _BODY), None)
        while seed and await self._role(seed) in ("table", "table cell"):
            seed = next(iter(await self._proxy.children(seed)), None)
        if seed is None:
            self._remarks.append(
                "No paragraph is in sight, so the rest of the document could not be reached."
            )
            return list(in_sight)
        before, after = await asyncio.gather(self._follow(seed, FLOWS_FROM), self._follow(seed, FLOWS_TO))
        blocks = await asyncio.gather(*map(self._block_of, [*reversed(before), seed, *after]))
        if not set(blocks) <= set(in_sight):
            self._remarks.append(ONLY_THE_BODY)
        return [*dict.fromkeys(blocks), *(ref for ref in in_sight if roles[ref] not in _BODY)]

    async def _follow(self, ref: Ref, relation: int) -> list[Ref]:
        found: dict[Ref, None] = {}
        deadline = time.monotonic() + FLOW_SECONDS
        while (beside := await self._beside(ref, relation)) and beside not in found:
            if time.monotonic() > deadline:
                self._remarks.append(
                    f"Only part of the document could be read in {FLOW_SECONDS} s. Scroll for more."
                )
                break
            found[ref := beside] = None
        return list(found)

    async def _beside(self, ref: Ref, wanted: int) -> Ref | None:
        relations = await self._proxy.call(ref, "Accessible", "GetRelationSet") or ()
        return next(
            (each for relation, targets in relations if relation == wanted for each in refs(targets)), None
        )

    async def _block_of(self, paragraph: Ref) -> Ref:
        parent = await self._proxy.get(paragraph, "Accessible", "Parent")
        is_cell = (
            parent and tuple(parent) != self._document and await self._role(tuple(parent)) == "table cell"
        )
        return (parent[0], parent[1]) if is_cell else paragraph

    async def _role(self, ref: Ref) -> str:
        return ROLES.get(await self._proxy.call(ref, "Accessible", "GetRole"), "")


def as_writer_cell(cell: Node) -> Node:
    """A cell holds its text in paragraphs. With one, that paragraph stands for the cell, and can be edited."""
    if len(cell.children) == 1 and not cell.children[0].children:
        paragraph = cell.children[0]
        paragraph.role, paragraph.name = "table cell", cell.name
        return paragraph
    cell.value = None
    return cell


def with_rows(nodes: Sequence[Node]) -> list[Node]:
    """Gather Writer's cells into rows, by the number in their names."""
    gathered: list[Node] = []
    for row, run in itertools.groupby(
        nodes, lambda node: node.role == "table cell" and re.sub(r"\D", "", node.name)
    ):
        cells = list(run)
        gathered += (
            [Node(("row", cells[0].key), "row", children=cells, handle=cells[0].handle)] if row else cells
        )
    return gathered


def with_children_in_place(text: str, listed: Sequence[Ref], node: Node) -> str:
    """Put the words of links and emphasis into the text of a page's element. Those that are only words lose their lines."""
    children = {child.handle.ref: child for child in node.children}
    pieces = text.split(EMBEDDED)
    is_field = "settable" in node.flags
    for place, ref in enumerate(listed[: len(pieces) - 1]):
        if child := children.get(ref):
            child.text_before = pieces[place].strip().rpartition("\n")[2]
        if child and (is_field or child.role == "link" or child.role in _INLINE):
            pieces[place] += _words(child) + "\n" * (child.role in ("paragraph", "section"))
    node.children = [each for each in node.children if each.role not in _INLINE or each.children]
    # Firefox pads each character beyond 16 bits, to keep its offsets in UTF-16 units.
    return "".join(pieces).removesuffix("\n").replace("\ufeff", "")


def _words(node: Node) -> str:
    return node.value or node.name or "".join(map(_words, node.children))
