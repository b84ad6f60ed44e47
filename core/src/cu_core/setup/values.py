"""Applies value edits to a file's parsed data, and takes them back. Both return their lines of the preview."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from cu_core.contract.edits import AddToList, RemoveFromList, SetEntry, SetValue, ValueEdit
from cu_core.errors import FileProblem

Keys = tuple[str | int, ...]
Data = Any
"""A whole file: a mapping or, for edits with no keys, a list."""
_ABSENT: Any = object()
_ITEM = "lists"


def same(one: Any, other: Any) -> bool:
    """Compare parsed values. Unlike with `==`, true differs from 1, and NaN equals NaN."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return type(one) is type(other) and (one == other or (one != one and other != other))


def unshared(value: Any) -> Any:
    """A deep copy that shares nothing. A YAML alias is the same object as its anchor, so an edit would change both."""
    if isinstance(value, dict):
        return {key: unshared(each) for key, each in value.items()}
    return [unshared(each) for each in value] if isinstance(value, list) else value


def nested(keys: Keys, value: Any) -> Any:
    return {keys[0]: nested(keys[1:], value)} if keys else value


def empty_for(edit: ValueEdit) -> Data:
    """What a file that does not exist yet holds."""
    return {} if edit.keys or isinstance(edit, SetValue) else []


def apply(data: Data, edit: ValueEdit) -> list[str]:
    if isinstance(edit, SetEntry):
        return _apply_entry(data, edit)
    if isinstance(edit, SetValue):
        if not edit.overwrite and get(data, edit.keys) is not _ABSENT:
            return []
        lines = []
        for keys, value in leaves(edit.keys, edit.value):
            present = get(data, keys)
            if not (same(present, value) or (value == {} and isinstance(present, dict))):
                _holder(data, keys, edit)[keys[-1]] = unshared(value)
                lines += [f"- {_spoken(keys)}"] if present is not _ABSENT else []
                lines.append(_line("+", keys, "=", value))
        return lines
    items = _list(data, edit)
    if (edit.item in items) == isinstance(edit, AddToList):
        return []
    if isinstance(edit, AddToList):
        _append(data, edit, edit.item)
        return [_line("+", edit.keys, _ITEM, edit.item)]
    items[:] = [item for item in items if item != edit.item]
    return [_line("-", edit.keys, _ITEM, edit.item)]


def retract(data: Data, edit: ValueEdit, original: Data, staying: Sequence[ValueEdit]) -> list[str]:
    """Undoes what no edit in `staying` asks for too. `original` is the file without cu."""
    if isinstance(edit, SetEntry):
        return _retract_entry(data, edit, original, staying)
    was, present = get(original, edit.keys), get(data, edit.keys)
    if not isinstance(edit, SetValue):
        if edit in staying or not isinstance(present, list):
            return []
        was_there = isinstance(was, list) and edit.item in was
        if isinstance(edit, RemoveFromList) and was_there and edit.item not in present:
            present.append(edit.item)
            return [_line("+", edit.keys, _ITEM, edit.item)]
        if isinstance(edit, AddToList) and not was_there and edit.item in present:
            present.remove(edit.item)
            _prune(data, edit.keys, original)
            return [_line("-", edit.keys, _ITEM, edit.item)]
        return []
    is_needed = any(other.keys[: len(edit.keys)] == edit.keys for other in staying)
    if isinstance(edit.value, dict) and was is _ABSENT and present is not _ABSENT and not is_needed:
        # The user's additions to our entry go too, since an entry with no command would stop the harness from starting.
        _restore(data, edit.keys, original)
        return [f"- {_spoken(edit.keys)}"]
    wanted = {
        keys
        for other in staying
        if isinstance(other, SetValue)
        for keys, _ in leaves(other.keys, other.value)
    }
    lines = []
    for keys, value in leaves(edit.keys, edit.value):
        if keys not in wanted and same(get(data, keys), value) and not same(get(original, keys), value):
            _restore(data, keys, original)
            lines.append(_line("-", keys, "=", value))
    return lines


def entry_of(data: Data, edit: ValueEdit) -> Any:
    """What stands in the place that `edit` sets. For an edit that sets no such place, the list."""
    if isinstance(edit, SetEntry):
        return next((entry for _, entry in _matches(data, edit)), _ABSENT)
    return get(data, edit.keys)


def as_set_values(edit: SetEntry) -> list[SetValue]:
    """The same edit, of data that holds only the entry, under its label."""
    label = (_label(edit),)
    defaults = leaves(label, edit.defaults) if edit.defaults else ()
    return [
        SetValue(edit.path, label, edit.entry),
        *(SetValue(edit.path, keys, value, overwrite=False) for keys, value in defaults),
    ]


def alone(data: Data, edit: SetEntry) -> Data:
    """The data that `as_set_values` is for. It shares the entry with `data`."""
    return {_label(edit): entry for _, entry in _matches(data, edit)[:1]}


def _label(edit: SetEntry) -> str:
    return f"{'.'.join(edit.keys)}[{edit.key}={edit.entry[edit.key]}]"


def _matches(data: Data, edit: SetEntry) -> list[tuple[list[Any], Data]]:
    """Each entry that has our key, with the list that holds it."""
    lists = [items] if isinstance(items := get(data, edit.keys), list) else []
    if lists and edit.within:
        lists = [inner for item in items if isinstance(inner := get(item, (edit.within,)), list)]
    return [
        (each, entry) for each in lists for entry in each if get(entry, (edit.key,)) == edit.entry[edit.key]
    ]


def _apply_entry(data: Data, edit: SetEntry) -> list[str]:
    view = alone(data, edit)
    is_new = not view
    lines = [line for each in as_set_values(edit) for line in apply(view, each)]
    if is_new:
        entry = view[_label(edit)]
        _append(data, edit, {edit.within: [entry]} if edit.within else entry)
    return lines


def _retract_entry(data: Data, edit: SetEntry, original: Data, staying: Sequence[ValueEdit]) -> list[str]:
    view, was = alone(data, edit), alone(original, edit)
    needed = [each for other in staying if isinstance(other, SetEntry) for each in as_set_values(other)]
    lines = [line for each in as_set_values(edit) for line in retract(view, each, was, needed)]
    if lines and not view:
        for holder, entry in _matches(data, edit):
            holder.remove(entry)
            if edit.within and not holder:
                items = get(data, edit.keys)
                items[:] = [item for item in items if get(item, (edit.within,)) is not holder]
        _prune(data, edit.keys, original)
    return lines


def _list(data: Data, edit: ValueEdit) -> list[Any]:
    items = get(data, edit.keys)
    if items is _ABSENT or items is None:
        return []
    if not isinstance(items, list):
        raise FileProblem(edit.path, f"{edit.path} was left alone: {_spoken(edit.keys)} is not a list")
    return items


def _append(data: Data, edit: ValueEdit, item: Any) -> None:
    if edit.keys:
        _holder(data, edit.keys, edit)[edit.keys[-1]] = [*_list(data, edit), unshared(item)]
    else:
        data.append(unshared(item))


def joined(lines: list[str]) -> list[str]:
    """One line for all the items of a list."""
    parts = [line.partition(f" {_ITEM} ") for line in lines]
    return [
        f"{start}{link}{', '.join(part[2] for part in group)}"
        for (start, link), group in itertools.groupby(parts, lambda part: part[:2])
    ]


def _restore(data: Data, keys: tuple[str, ...], original: Data) -> None:
    holder = get(data, keys[:-1])
    if (was := get(original, keys)) is _ABSENT:
        del holder[keys[-1]]
        _prune(data, keys[:-1], original)
    else:
        holder[keys[-1]] = unshared(was)


def _prune(data: Data, keys: tuple[str, ...], original: Data) -> None:
    """An emptied table or list goes if it was made for us."""
    if keys and not get(data, keys) and not isinstance(get(original, keys), dict | list):
        _restore(data, keys, original)


def get(data: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        data = data.get(key, _ABSENT) if isinstance(data, dict) else _ABSENT
    return data


def _holder(data: Data, keys: tuple[str, ...], edit: ValueEdit) -> Data:
    for depth, key in enumerate(keys[:-1], 1):
        if data.get(key) is None:
            data[key] = {}
        data = data[key]
        if not isinstance(data, dict):
            raise FileProblem(
                edit.path, f"{edit.path} was left alone: {_spoken(keys[:depth])} does not hold named settings"
            )
    return data


def leaves(keys: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves((*keys, key), inner)
    else:
        yield keys, value


def _spoken(keys: tuple[str, ...]) -> str:
    plain = r"[\w$-]+|[\w.]*\[\w+=[\w-]+\]"
    return ".".join(key if re.fullmatch(plain, key) else json.dumps(key) for key in keys) or "the file"


def _line(sign: str, keys: tuple[str, ...], link: str, value: Any) -> str:
    """One line of the preview. Pass only a value of ours, since the user's may be API keys."""
    return f"{sign} {_spoken(keys)} {link} {json.dumps(value, ensure_ascii=False)}"
