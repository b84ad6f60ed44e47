"""A document's elements as plain text."""

from collections.abc import Iterator

from cu_core.desktop.engine import Node

_INLINE = frozenset({"static", "static text", "link", "image"})
_NOT_CONTENT = frozenset({"menu bar", "tool bar"})
_EDITORS = frozenset({"text", "text area", "edit", "terminal"})


def documents_in(root: Node) -> list[Node]:
    """What a window is there to show: its documents, or else its longest text. Failing both, the window itself."""
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.role.startswith("document") or node.role == "web area":
            found.append(node)
        else:
            pending += reversed(node.children)
    return found or [max(long_texts_in(root), key=lambda node: len(node.value or ""), default=root)]


def long_texts_in(root: Node) -> list[Node]:
    return [node for node in root.walk() if node.role in _EDITORS and "\n" in (node.value or "")]


def text_of(root: Node) -> str:
    """A line for each paragraph and for each row, whose cells are parted by tabs."""
    return "\n".join(_lines(root))


def _lines(node: Node) -> Iterator[str]:
    children = [each for each in node.children if each.role not in _NOT_CONTENT]
    if node.role in ("row", "table row") and children:
        yield "\t".join(" ".join(_lines(cell)).replace("\n", " ") for cell in children)
    elif node.role == "combo box":
        yield f"{node.name}: {node.value or ''}".removeprefix(": ")
        items = [each.name for each in node.walk() if each.name and each.role.endswith("item")]
        yield from (f"- {each}" for each in items or node.options)
    elif node.value or not children:
        is_captioned = node.name and node.value and node.role != "table cell"
        if (
            text := f"{node.name}: {node.value}"
            if is_captioned
            else node.value or node.name * (node.value is None)
        ):
            yield text
        # The value has the text of its links in place.
        yield from (line for each in children if each.role not in _INLINE for line in _lines(each))
    elif all(each.role in _INLINE for each in children):
        yield " ".join(line for each in children for line in _lines(each))
    else:
        for number, child in enumerate(children, 1):
            if child.role == "page":
                yield f"[Page {number}]"
            yield from _lines(child)
