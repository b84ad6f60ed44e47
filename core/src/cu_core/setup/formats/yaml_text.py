"""Edits YAML text at the places that the parser marks. A round trip would restyle the user's lines."""

import io
import re
import textwrap
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from cu_core.setup.values import Keys


class _Lenient(SafeConstructor):
    """Takes what harnesses take: a repeated key, of which the last wins, and tags of their own, such as `!!js`."""

    def check_mapping_key(self, *arguments: Any, **options: Any) -> bool:
        return True


def _plain(node: Any) -> Any:
    if isinstance(node, ScalarNode):
        return str(node.tag), node.value
    return tuple(map(_plain, node if isinstance(node, tuple) else node.value))


_Lenient.add_constructor(None, lambda constructor, node: _plain(node))


def parse(text: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Lenient
    try:
        with warnings.catch_warnings(action="ignore"):
            return yaml.load(text)
    except MarkedYAMLError as error:
        # Its own message quotes the file, which may hold a key.
        problem = re.sub(r" with value .*", "", error.problem or "", flags=re.DOTALL)
        raise ValueError(f"{problem} (at line {error.problem_mark.line + 1})") from None
    except YAMLError as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise ValueError(f"a character that YAML does not allow (at line {line})") from None


def with_last_block_stripped(text: str) -> str:
    """A block that ends the file with no newline gains one when a line follows it, unless it is marked `-`."""
    node = _find(text, ())
    while node is not None and not isinstance(node, ScalarNode) and node.value:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    if not (isinstance(node, ScalarNode) and node.style in ("|", ">")):
        return text
    start = node.start_mark.index
    return text[:start] + re.sub(r"([|>])[+-]?(\d?)[+-]?", r"\1\2-", text[start:], count=1)


def render(data: Any, indent: int = 2, *, flow: bool = False) -> str:
    yaml, out = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, 2**20
    yaml.indent(mapping=indent, sequence=indent + 2, offset=indent)
    yaml.dump(data, out)
    return textwrap.dedent(out.getvalue())


def put(text: str, keys: Keys, value: Any) -> str:
    parent = _find(text, keys[:-1])
    if parent is None or isinstance(parent, ScalarNode):
        return text + render({keys[-1]: value})
    if isinstance(keys[-1], int):
        raise KeyError(keys)  # An entry of a list is edited key by key.
    if (pair := _pair(parent, keys[-1])) is None:
        return _add(text, parent, {keys[-1]: value})
    colon = text.index(":", pair[0].end_mark.index) + 1
    end = max(colon, _end(pair))
    if not (parent.flow_style or isinstance(pair[1], ScalarNode) or pair[1].flow_style):
        # A block value is removed as whole lines, so that a comment beside its key stays.
        text, end = text[: _line_end(text, colon)] + text[_line_end(text, end) :], colon
    if parent.flow_style or not (value and isinstance(value, dict | list)):
        written = "" if value is None and not parent.flow_style else f" {_inline([value])}"
        return text[:colon] + written + text[end - (text[end - 1] == "\n") :]
    below = _line_end(text, end)
    block = textwrap.indent(render(value, _indent(text)), " " * (pair[0].start_mark.column + _indent(text)))
    return text[:colon] + (text[end:below] or "\n") + block + text[below:]


def append(text: str, keys: Keys, item: Any) -> str:
    items = _find(text, keys)
    if keys or (items is not None and items.value):
        return _add(text, items, [item])
    if items is not None:  # The whole file is `[]`, to which nobody could add a line.
        text = text[: items.start_mark.index] + text[items.end_mark.index :].removeprefix("\n")
    return text + render([item])


def remove(text: str, keys: Keys) -> str:
    parent = _find(text, keys[:-1])
    member = parent.value[keys[-1]] if isinstance(keys[-1], int) else _pair(parent, keys[-1])
    if member is None:
        raise KeyError(keys)
    if len(parent.value) == 1 and keys == (0,) and not parent.flow_style:
        return text[: parent.start_mark.index] + "[]\n" + text[_line_end(text, _end(member)) :]
    if len(parent.value) == 1 and len(keys) > 1:
        return put(text, keys[:-1], {} if isinstance(parent, MappingNode) else [])
    start, end = _start(member), _end(member)
    if not parent.flow_style:
        start = text.rindex("-", 0, start) if isinstance(keys[-1], int) else start
        if text[
            text.rfind("\n", 0, start) + 1 : start
        ].strip():  # It follows the dash of the entry that it opens.
            return text[:start] + text[_line_end(text, end) :].lstrip(" ")
        return text[: text.rfind("\n", 0, start) + 1] + text[_line_end(text, end) :]
    index = parent.value.index(member)
    if index:
        return text[: _end(parent.value[index - 1])] + text[end:]
    return text[:start] + text[_start(parent.value[1]) if len(parent.value) > 1 else end :]


def _add(text: str, container: Any, addition: dict[Any, Any] | list[Any]) -> str:
    if container.flow_style:
        end = _end(container.value[-1]) if container.value else container.end_mark.index - 1
        return text[:end] + (", " if container.value else "") + _inline(addition) + text[end:]
    first, below = _start(container.value[0]), _line_end(text, _end(container))
    first = text.rindex("-", 0, first) if isinstance(addition, list) else first
    margin = " " * (first - text.rfind("\n", 0, first) - 1)
    return text[:below] + textwrap.indent(render(addition, _indent(text)), margin) + text[below:]


def _inline(members: dict[Any, Any] | list[Any]) -> str:
    return render(members, flow=True).strip()[1:-1]


def _indent(text: str) -> int:
    found = re.search(r"^\S.*:\s*\n( {2,8})\w", text, re.MULTILINE)
    return len(found[1]) if found else 2


def _find(text: str, keys: Keys) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            node = YAML(typ="safe", pure=True).compose(text)
    except YAMLError as error:
        raise ValueError(error) from None
    for key in keys:
        if isinstance(key, int):
            node = node.value[key]
        elif pair := _pair(node, key):
            node = pair[1]
        else:
            raise KeyError(key)  # It came from a merge.
    return node


def _pair(mapping: Any, key: str | int) -> Any:
    return next((pair for pair in reversed(mapping.value) if pair[0].value == key), None)


def _start(member: Any) -> int:
    return int((member[0] if isinstance(member, tuple) else member).start_mark.index)


def _end(member: Any) -> int:
    """Where a member's own text ends.

    The parser's end mark will not do: a block's lies past the comments that follow it, and an alias has its anchor's.
    """
    if isinstance(member, tuple):
        key, value = member
        is_absent = isinstance(value, ScalarNode) and not (value.value or value.style)
        return max(_end(key), 0 if is_absent else _end(value))
    if isinstance(member, ScalarNode) or member.flow_style:
        return int(member.end_mark.index)
    return _end(member.value[-1])


def _line_end(text: str, index: int) -> int:
    return text.index("\n", index - 1) + 1
