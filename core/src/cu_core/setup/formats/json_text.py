"""Edits JSON text in place. The edits also respect comments and trailing commas."""

import json
from contextlib import suppress
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from cu_core.setup.values import Keys

_PARSER = Parser(Language(tree_sitter_javascript.language()))


def parse(text: str) -> Any:
    return json.loads(text) if text.strip() else None


def render(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)


def put(text: str, keys: Keys, value: Any) -> str:
    document = _Document(text)
    parent = document.find(keys[:-1])
    if (member := _member(parent, keys[-1])) is None:
        return document.append(parent, value, f"{_inline(keys[-1])}: ")
    old = _members(member)[1]
    return document.splice((old.start_byte, old.end_byte, document.render(value, document.margin(old))))


def append(text: str, keys: Keys, item: Any) -> str:
    document = _Document(text, "{}" if keys else "[]")
    return document.append(document.find(keys), item)


def remove(text: str, keys: Keys) -> str:
    document = _Document(text)
    parent = document.find(keys[:-1])
    member = _member(parent, keys[-1])
    if member is None or member.prev_sibling is None:
        raise KeyError(keys)
    if parent.named_child_count == 1:
        return document.splice((parent.start_byte + 1, parent.end_byte - 1, ""))
    comma = _comma(member, "next_sibling") or _comma(member, "prev_sibling")
    if comma and comma.next_sibling and member.prev_sibling.end_byte == member.start_byte < comma.start_byte:
        return document.splice((member.start_byte, comma.next_sibling.start_byte, ""))
    cuts = [(member.prev_sibling.end_byte, member.end_byte, "")]
    return document.splice(*cuts, *([(comma.start_byte, comma.end_byte, "")] if comma else []))


def as_expression(text: str) -> tuple[bytes, Node]:
    """Parse the text with the JavaScript grammar. It is put in parentheses, which make JSON an expression."""
    source = b"(" + text.encode() + b"\n)"
    return source, _PARSER.parse(source).root_node


def is_empty(program: Node) -> bool:
    """Whether it holds nothing but comments."""
    return not any(node.type in ("object", "array") for node in _top_level(program))


class _Document:
    def __init__(self, text: str, empty: str = "{}") -> None:
        self._source, program = as_expression(text)
        if is_empty(program):
            self._source, program = as_expression(f"{text}{empty}\n")
        self._root = _top_level(program)[0]
        members = _members(self._root)
        self._indent = self.margin(members[0]) if members else "  "

    def find(self, keys: Keys) -> Node:
        node = self._root
        for key in keys:
            if (member := _member(node, key)) is None:
                raise KeyError(key)
            node = member if isinstance(key, int) else _members(member)[1]
        return node

    def margin(self, node: Node) -> str:
        line = self._source[self._source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
        return line[: len(line) - len(line.lstrip())]

    def render(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._indent or None, ensure_ascii=False).replace("\n", "\n" + margin)

    def append(self, container: Node, value: Any, label: str = "") -> str:
        members, outer = _members(container), self.margin(container)
        if members and self._on_one_line(container.start_byte, members[-1].start_byte):
            return self.splice((members[-1].end_byte, members[-1].end_byte, f", {label}{_inline(value)}"))
        margin = self.margin(members[-1]) if members else outer + self._indent
        line = f"\n{margin}{label}{self.render(value, margin)}"
        # After any closing comments, so that each stays beside what it describes.
        end, close = container.children[-2].end_byte, container.end_byte - 1
        if not members:
            return self.splice((end, end, line + ("\n" + outer if self._on_one_line(end, close) else "")))
        if _comma(members[-1], "next_sibling"):
            return self.splice((end, end, line + ","))
        return self.splice((members[-1].end_byte, members[-1].end_byte, ","), (end, end, line))

    def splice(self, *cuts: tuple[int, int, str]) -> str:
        source = self._source
        for start, end, text in sorted(cuts, key=lambda cut: cut[:2])[::-1]:
            source = source[:start] + text.encode() + source[end:]
        return source[1:-2].decode()

    def _on_one_line(self, start: int, end: int) -> bool:
        return b"\n" not in self._source[start:end]


def _inline(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _top_level(program: Node) -> list[Node]:
    return [
        node for statement in _members(program) for group in _members(statement) for node in _members(group)
    ]


def _members(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _member(container: Node, key: str | int) -> Node | None:
    if isinstance(key, int):
        return _members(container)[key]
    named = [pair for pair in _members(container) if _name(_members(pair)[0]) == key]
    return named[-1] if named else None


def _name(key: Node) -> Any:
    text = (key.text or b"").decode()
    with suppress(ValueError):
        return json.loads(text)
    import json5

    return next(iter(json5.loads(f"{{{text}: 0}}")))


def _comma(member: Node, direction: str) -> Node | None:
    node: Node = getattr(member, direction)
    while node.is_extra:
        node = getattr(node, direction)
    return node if node.type == "," else None
