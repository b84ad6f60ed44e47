"""A window's elements as indexed lines."""

from collections.abc import Hashable, Iterator

from cu_core.desktop.engine import Node

EXCERPT = 200
_LAYOUT = frozenset(
    """filler|panel|group|grouping|section|viewport|scroll pane|scroll area|split pane|split group|layered pane|root pane|
pane|frame|window|unknown|redundant object|separator|image|icon|label|static|static text|paragraph|
popup menu|list|status bar|tool bar|custom""".replace("\n", "").split("|")
)
"""An element with one of these roles and no name or value gets no line. Its children take its place."""
_CAPTIONS = frozenset({"label", "static", "static text", "image", "icon", "panel"})
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), 0x7F, 0x85)} | {
    9: "\\t", 10: "\\n", 13: "\\r", 0x2028: "\\u2028", 0x2029: "\\u2029",
}  # fmt: skip


def one_line(text: str) -> str:
    return text.translate(_ESCAPES)


class WindowIndexes:
    """An index names one thing for as long as its window lives, and is never given to another."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def was_given(self, index: int) -> bool:
        return 0 <= index < len(self._numbers)

    def render(self, root: Node, around: str = "") -> tuple[str, dict[int, Node]]:
        """The lines, and the node behind each index. Long values are cut to the parts that hold `around`."""
        nodes: dict[int, Node] = {}

        def describe(node: Node) -> str:
            index = self._numbers.setdefault(node.key, len(self._numbers))
            nodes[index] = node
            value = _excerpts(node.value, around) if around and node.value else node.value
            flags = f" ({', '.join(node.flags)})" if node.flags else ""
            words = [node.name] if node.name else []
            words += [f"Value: {value}"] if value else []
            return one_line(
                f"{index} {node.role}{flags} {', '.join(words)}" if words else f"{index} {node.role}{flags}"
            )

        lines = []
        pending = [(root, 0)]
        while pending:
            node, depth = pending.pop()
            line, children = "\t" * depth + describe(node), list(_worth_a_line(node, node.name))
            if node.role in ("row", "table row") and not any(child.children for child in children):
                line += "".join(f" [{describe(child)}]" for child in children)
            else:
                pending += ((child, depth + 1) for child in reversed(children))
            lines.append(line)
        return "\n".join(lines), nodes


def _worth_a_line(parent: Node, said: str) -> Iterator[Node]:
    for child in parent.children:
        repeats = child.name == said and child.role in _CAPTIONS
        if (
            not child.value
            and "settable" not in child.flags
            and (repeats or (child.role in _LAYOUT and not child.name))
        ):
            yield from _worth_a_line(child, said)
        else:
            yield child


def _excerpts(value: str, wanted: str) -> str:
    if len(value) <= 2 * EXCERPT:
        return value
    lines = [line for line in value.split("\n") if wanted.casefold() in line.casefold()]
    starts = (max(0, line.lower().find(wanted.lower()) - EXCERPT // 2) for line in lines)
    parts = [
        line[start : start + EXCERPT + len(wanted)] for line, start in zip(lines[:20], starts, strict=False)
    ]
    return f"…{' … '.join(parts) or value[:EXCERPT]}…"
