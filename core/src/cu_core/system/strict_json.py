"""Reads JSON that a person may have edited. What a later write would silently drop is an error."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import msgspec

from cu_core.errors import FileProblem


def text_of(path: Path, raw: bytes) -> str:
    advice = "It may be UTF-16, which Windows PowerShell writes. Save it as UTF-8."
    if b"\0" in raw:
        raise FileProblem(path, f"{path} is not UTF-8 text: it has zero bytes. {advice}")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise FileProblem(path, f"{path} is not UTF-8 text (line {line}). Save it as UTF-8.") from None


def damaged(path: Path, cause: object) -> FileProblem:
    return FileProblem(path, f"{path} is damaged ({cause}). Repair it or move it away.")


def parse(path: Path, text: str) -> object:
    """Parse with the standard library, which unlike msgspec shows repeated keys and counts lines."""

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if key in found:
                raise FileProblem(path, f"{path} has the key {key!r} twice in one object. Merge the two.")
            found[key] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        # One character only, since the file may hold a secret.
        found = repr(text[error.pos]) if error.pos < len(text) else "the end"
        raise damaged(
            path,
            f"line {error.lineno}, column {error.colno}, at {found}: {error.msg}. "
            "JSON has straight double quotes, doubled backslashes, and no comments or trailing commas",
        ) from None
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None


def refuse_unknown_keys(path: Path, data: object, shape: type) -> None:
    """Check every struct in `shape`. msgspec's own check is for each class to ask for, so one could forget it."""
    for key, where, known in _unknown_keys(data, shape, "$"):
        raise FileProblem(
            path, f"{path} has an unknown key {key!r} at {where}. The keys there are: {', '.join(known)}."
        )


def _unknown_keys(data: object, shape: Any, where: str) -> Iterator[tuple[str, str, list[str]]]:
    origin, parts = get_origin(shape), get_args(shape)
    if origin in (Union, UnionType):
        # msgspec allows several structs in a union only if they are tagged.
        for each in parts:
            if each is not NoneType and _fits_tag(data, each):
                yield from _unknown_keys(data, each, where)
    elif isinstance(data, list) and parts:
        shapes = parts if origin is tuple and ... not in parts else parts[:1] * len(data)
        for index, (item, each) in enumerate(zip(data, shapes, strict=False)):
            yield from _unknown_keys(item, each, f"{where}[{index}]")
    elif isinstance(data, dict) and len(parts) == 2:
        for key, value in data.items():
            yield from _unknown_keys(value, parts[1], f"{where}[{key!r}]")
    elif isinstance(data, dict) and _is_struct(shape):
        fields = _fields(shape)
        for key, value in data.items():
            if key in fields:
                yield from _unknown_keys(value, fields[key], f"{where}.{key}")
            elif key != shape.__struct_config__.tag_field:
                yield key, where, list(fields)


def _is_struct(shape: object) -> bool:
    return hasattr(shape, "__struct_config__")


def _fits_tag(data: object, shape: Any) -> bool:
    if not (isinstance(data, dict) and _is_struct(shape)):
        return True
    config = shape.__struct_config__
    return bool(data.get(config.tag_field) == config.tag)


@cache
def _fields(shape: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.encode_name: field.type for field in msgspec.structs.fields(shape)}
