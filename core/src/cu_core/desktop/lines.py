"""A window's elements as indexed lines."""

import re
from collections.abc import Hashable, Iterator

from cu_core.desktop.engine import Node
from cu_core.desktop.folding import Folder

EXCERPT = 200
_LAYOUT = frozenset(
    """filler|panel|group|grouping|section|viewport|scroll pane|scroll area|split pane|split group|layered pane|root pane|
pane|frame|window|unknown|redundant object|separator|image|icon|label|static|static text|paragraph|
popup menu|list|status bar|tool bar|custom""".replace("\n", "").split("|")
)
"""An element with one of these roles and no name or value gets no line. Its children take its place."""
_CAPTIONS = frozenset({"label", "static", "static text", "image", "icon", "panel", "root pane"})
_INNER_NAME = re.compile(r"File Chooser Widget|Browse Header \w+|PathBar Layer|[a-z-]+-symbolic")
"""GTK's names for its own parts, which no person sees."""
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

    def of(self, node: Node) -> int:
        return self._numbers.setdefault(node.key, len(self._numbers))

    def describe(self, node: Node, around: str = "") -> str:
        value = _excerpts(node.value, around) if around and node.value else node.value
        # Every paragraph and cell of a document can be set, and its own line says so once.
        shown = [
            flag
            for flag in node.flags
            if flag != "settable" or node.role not in ("paragraph", "cell", "table cell")
        ]
        flags = f" ({', '.join(shown)})" if shown else ""
        options = f"Options: {' | '.join(node.options)}" if node.options else ""
        words = ", ".join(filter(None, [node.name, value and f"Value: {value}", options]))
        return one_line(f"{self.of(node)} {node.role}{flags}{words and ' '}{words}")

    def render(self, root: Node, around: str = "", *, may_fold: bool = False) -> tuple[str, dict[int, Node]]:
        """The lines, and the node behind each index. Long values are cut to the parts that hold `around`.

        With `may_fold`, some elements are given by name only: see `folding.py`.
        """
        nodes: dict[int, Node] = {}
        folder = Folder(root) if may_fold else None

        def describe(node: Node) -> str:
            nodes[self.of(node)] = node
            return self.describe(node, around)

        lines = []
        pending = [(root, 0)]
        while pending:
            node, depth = pending.pop()
            line, children = "\t" * depth + describe(node), list(_worth_a_line(node, node.name))
            said = {
                child.name for child in children if child.role != "label"
            }  # By the fields that they label.
            children = [
                each for each in children if each.role != "label" or each.children or each.name not in said
            ]
            if fold := folder and folder.fold(node, children):
                nodes.update((self.of(each), each) for folded in fold.nodes for each in folded.walk())
                line += f": {one_line(fold.words)}"
                children = [each for each in children if each not in fold.nodes]
            if node.role in ("row", "table row") and not any(child.children for child in children):
                line += "".join(f" [{describe(child)}]" for child in children)
            else:
                pending += ((child, depth + 1) for child in reversed(children))
            lines.append(line)
        return "\n".join(lines), nodes


def _worth_a_line(parent: Node, said: str) -> Iterator[Node]:
    for child in parent.children:
        repeats = child.role in _CAPTIONS and child.name in (
            said,
            *(each.name for each in child.children if each.role not in _CAPTIONS),
        )
        if (
            not child.value
            and "settable" not in child.flags
            and (repeats or (child.role in _LAYOUT and not child.name) or _is_inner(child))
        ):
            yield from _worth_a_line(child, said)
        else:
            yield child


def _is_inner(node: Node) -> bool:
    return (node.role in _LAYOUT or node.role == "file chooser") and bool(_INNER_NAME.fullmatch(node.name))


def _excerpts(value: str, wanted: str) -> str:
    if len(value) <= 2 * EXCERPT:
        return value
    lines = [line for line in value.split("\n") if wanted.casefold() in line.casefold()]
    starts = (max(0, line.lower().find(wanted.lower()) - EXCERPT // 2) for line in lines)
    parts = [
        line[start : start + EXCERPT + len(wanted)] for line, start in zip(lines[:20], starts, strict=False)
    ]
    return f"…{' … '.join(parts) or value[:EXCERPT]}…"
