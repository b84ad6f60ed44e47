"""Names the fields that their app left nameless, after the label that a person would read for each."""

import asyncio
from itertools import pairwise

from cu_core.desktop.engine import Node
from cu_core.desktop.linux.atspi.constants import State
from cu_core.desktop.linux.atspi.element import FIELDS, box_of
from cu_core.desktop.linux.display import PixelBox

_NAMED = FIELDS | {"combo box", "slider"}
_SIDES = {2: ("Left pane", "Right pane"), 3: ("Left pane", "Middle pane", "Right pane")}
LEVELS = 4
"""How far up the tree a field's label is looked for."""
MAX_GAP_LEFT, MAX_GAP_ABOVE = 250, 14


async def name_fields(root: Node) -> None:
    parents = {child: node for node in root.walk() for child in node.children}
    nameless = [
        node
        for node, parent in parents.items()
        if node.role in _NAMED
        and not (node.name or node.handle.state & State.MULTI_LINE or parent.role == "combo box")
        and (node.flags or node.role not in FIELDS)
    ]
    boxes: dict[Node, asyncio.Task[PixelBox | None]] = {}

    def box(node: Node) -> asyncio.Task[PixelBox | None]:
        if node not in boxes:
            boxes[node] = asyncio.ensure_future(box_of(node.handle.proxy, node.handle.ref))
        return boxes[node]

    async def name(field: Node) -> None:
        around = field
        for _ in range(LEVELS):
            around = parents.get(around, around)
            labels = [
                each
                for each in around.walk()
                if each.role == "label" and each.name and each not in field.walk()
            ]
            if labels and (own := await box(field)):
                gaps = [(_gap(await box(label), own), label.name) for label in labels]
                if near := [(gap, text) for gap, text in gaps if gap is not None]:
                    field.name = min(near)[1]
                    return

    await asyncio.gather(*map(name, nameless))
    await _name_panes([node for node in parents if node.role == "text" and not node.name])


async def _name_panes(texts: list[Node]) -> None:
    """Editors that stand side by side, as in a comparison, may be listed in any order."""
    panes = [each for each in texts if each.handle.state & State.MULTI_LINE]
    if sides := _SIDES.get(len(panes)):
        found = [(await box_of(each.handle.proxy, each.handle.ref), each) for each in panes]
        row = sorted(((box, pane) for box, pane in found if box), key=lambda each: each[0].x)
        if len(row) == len(panes) and all(
            one.x + one.width <= other.x for (one, _), (other, _) in pairwise(row)
        ):
            for (_, pane), side in zip(row, sides, strict=True):
                pane.name = side


def _gap(label: PixelBox | None, field: PixelBox) -> int | None:
    """How far a label is from a field that it stands before or over. One on the same line comes first."""
    if label is None:
        return None
    left, above = field.x - label.x - label.width, field.y - label.y - label.height
    if field.y <= label.middle[1] <= field.y + field.height and -2 <= left <= MAX_GAP_LEFT:
        return left
    return (
        MAX_GAP_LEFT + above
        if abs(label.x - field.x) <= MAX_GAP_ABOVE and -2 <= above <= MAX_GAP_ABOVE
        else None
    )
