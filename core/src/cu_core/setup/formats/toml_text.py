"""Edits TOML a statement at a time. tomli-w renders our tables; no other line is rendered again."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import tomli
import tomli_w
import tomlkit
from msgspec import Struct

from cu_core.setup.values import Keys, nested

parse = tomli.loads  # Not tomllib, which refuses TOML 1.1 before Python 3.15.


def render(data: dict[str, Any]) -> str:
    return tomli_w.dumps(data)


class _Statement(Struct):
    """A header, a pair, or a line with neither."""

    text: str
    table: Keys
    keys: Keys | None = None
    """Its full path from the root, with an index after each array of tables."""
    value_at: int | None = None
    """Where a pair's value starts."""


def put(text: str, keys: Keys, value: Any) -> str:
    statements = list(_statements(text))
    parent = keys[:-1]
    if edited := _edit_pair(statements, keys, lambda holder, key: holder.__setitem__(key, _item(value))):
        return edited
    if any(_is_under(each.keys, keys) for each in statements):
        return put(remove(text, keys), keys, value)
    beside = [
        index
        for index, each in enumerate(statements)
        if _is_under(each.keys, parent) and _is_under(parent, each.table)
    ]
    is_table = isinstance(value, dict) or (value and isinstance(value, list) and isinstance(value[0], dict))
    is_in_an_entry = any(isinstance(key, int) for key in parent)  # No header can name one entry of several.
    if (is_table and not is_in_an_entry) or (parent and not beside):
        return _add_table(statements, parent, _as_tables(keys, value))
    table = statements[beside[-1]].table if beside else ()
    statements.insert(beside[-1] + 1 if beside else 0, _Statement(_pair(keys[len(table) :], value), table))
    return _join(statements)


def append(text: str, keys: Keys, item: Any) -> str:
    statements = list(_statements(text))
    edited = _edit_pair(statements, keys, lambda holder, key: holder[key].append(_item(item)))
    return edited or _add_table(statements, keys, _as_tables(keys, [item]))


def remove(text: str, keys: Keys) -> str:
    statements = list(_statements(text))
    if not any(_is_under(each.keys, keys) for each in statements):
        return _edit_pair(statements, keys, lambda holder, key: holder.__delitem__(key)) or text
    kept: list[_Statement] = []
    for each in statements:
        if not _is_under(each.keys, keys):
            kept.append(each)
        elif each.value_at is None and kept and not kept[-1].text.strip():
            kept.pop()  # The blank line above a header.
    return _join(kept)


def _statements(text: str) -> Iterator[_Statement]:
    """Split the text into statements. Each is valid TOML by itself, so lines are added to one until it parses."""
    table: Keys = ()
    lengths: Counter[Keys] = Counter()
    chunk = ""
    for line in text.split("\n")[:-1]:
        chunk += line + "\n"
        try:
            parsed = parse(chunk)
        except tomli.TOMLDecodeError:
            continue
        if not parsed:
            yield _Statement(chunk, table)
        elif chunk.lstrip().startswith("["):
            names, table = _names(parsed), ()
            for depth, name in enumerate(names, 1):
                table = (*table, name)
                if depth == len(names) and chunk.lstrip().startswith("[["):
                    lengths[table] += 1
                if lengths[table]:
                    table = (*table, lengths[table] - 1)
            yield _Statement(chunk, table, table)
        else:
            names, value_at = _split_pair(chunk)
            yield _Statement(chunk, table, (*table, *names), value_at)
        chunk = ""


def _split_pair(pair: str) -> tuple[Keys, int]:
    end = 0
    while True:
        end = pair.index("=", end) + 1
        try:
            return _names(parse(pair[:end] + "0")), end
        except tomli.TOMLDecodeError:
            continue  # That sign was inside a quoted key.


def _names(parsed: Any) -> Keys:
    return (
        next(((name, *_names(inner)) for name, inner in parsed.items()), ())
        if isinstance(parsed, dict)
        else ()
    )


def _is_under(keys: Keys | None, prefix: Keys) -> bool:
    return keys is not None and keys[: len(prefix)] == prefix


def _edit_pair(statements: list[_Statement], keys: Keys, edit: Callable[[Any, Any], None]) -> str | None:
    """Edit a pair's value, or a place inside it, and return the new text. None if `keys` leads to no pair."""
    for each in statements:
        if each.keys and each.value_at and _is_under(keys, each.keys):
            document = tomlkit.parse("v =" + each.text[each.value_at :])
            *way, last = ("v", *keys[len(each.keys) :])
            holder: Any = document
            for key in way:
                holder = holder[key]
            edit(holder, last)
            each.text = each.text[: each.value_at] + document.as_string().removeprefix("v =")
            return _join(statements)
    return None


def _add_table(statements: list[_Statement], parent: Keys, text: str) -> str:
    """Add a table at the end of the file or, if it is part of an existing entry, right after that entry."""
    related = [
        index
        for index, each in enumerate(statements)
        if len(parent) > 1 and each.keys and _is_under(each.table, parent)
    ]
    place = related[-1] + 1 if related else len(statements)
    statements.insert(place, _Statement("\n" + text if place else text, ()))
    return _join(statements)


def _as_tables(keys: Keys, value: Any) -> str:
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return render(nested(keys, value))
    header = f"[[{_dotted(keys)}]]\n"
    return "\n".join(header + "".join(_pair((key,), each) for key, each in item.items()) for item in value)


def _dotted(keys: Keys) -> str:
    return ".".join(render({str(key): 0}).removesuffix(" = 0\n") for key in keys)


def _pair(keys: Keys, value: Any) -> str:
    return f"{_dotted(keys)} = {_inline(value)}\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return (
            ("{ " + ", ".join(_pair((key,), each).rstrip() for key, each in value.items()) + " }")
            if value
            else "{}"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return render({"v": value}).removeprefix("v = ").rstrip()


def _item(value: Any) -> Any:
    return tomlkit.value(_inline(value))


def _join(statements: list[_Statement]) -> str:
    return "".join(each.text for each in statements)
