"""Names the fields that their app left nameless, after the label that a person would read for each."""

import asyncio

from cu_core.desktop.engine import Node
from cu_core.desktop.linux.atspi.constants import State
from cu_core.desktop.linux.atspi.element import FIELDS, box_of
from cu_core.desktop.linux.display import PixelBox

_NAMED = FIELDS | {"combo box", "slider"}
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
