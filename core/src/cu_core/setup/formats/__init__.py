"""Reads and edits configuration files, leaving every other byte alone."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from cu_core.contract.edits import Format
from cu_core.errors import CuError, FileProblem
from cu_core.setup.values import Data, Keys, same


class Syntax(Protocol):
    """Parses and edits one file format. Each edit takes and returns text that ends with a newline."""

    def parse(self, text: str) -> Any:
        """None for a file that holds no value. Raises `ValueError`, which names the line."""

    def render(self, data: Data) -> str: ...

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Adds or replaces a key of a mapping that exists."""

    def append(self, text: str, keys: Keys, item: Any) -> str: ...

    def remove(self, text: str, keys: Keys) -> str:
        """The last key may be an index into a list."""


def syntax(format: Format) -> Syntax:
    return cast(Syntax, import_module(f"{__name__}.{format}_text"))


def decode(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FileProblem(path, f"{path} is not UTF-8 text (line {line}), so it was left alone") from None


def edit_text(path: Path, content: bytes, edit: Callable[[str], str]) -> bytes:
    """`edit` sees plain lines. The file keeps its BOM, its line ends and its lack of a last one."""
    text = decode(path, content)
    is_crlf = 0 < text.count("\r\n") == text.count("\n")
    text = text.replace("\r\n", "\n") if is_crlf else text
    text = edit(text + "\n").removesuffix("\n") if text and not text.endswith("\n") else edit(text)
    text = text.replace("\n", "\r\n") if is_crlf else text
    return text.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8")


def load(path: Path, content: bytes, format: Format, shape: type = dict) -> Data:
    try:
        data = syntax(format).parse(decode(path, content))
    except (ValueError, RecursionError) as error:
        kind = format.removesuffix("c").upper()
        raise FileProblem(path, f"{path} is not valid {kind}, so it was left alone: {error}") from None
    if data is None:
        return [] if shape is list else {}
    if not isinstance(data, shape):
        wanted = "a list" if shape is list else "settings"
        raise FileProblem(
            path, f"{path} was left alone: from line 1 it holds a {type(data).__name__}, not {wanted}"
        )
    return data


def rewrite(path: Path, content: bytes, format: Format, wanted: Data) -> bytes:
    """The smallest edit that makes the file say `wanted`. It is parsed again, and refused if it does not."""
    present = load(path, content, format, type(wanted))
    for start in _equivalents(content, format):
        with suppress(ValueError, LookupError, CuError):
            edited = edit_text(path, start, lambda text: _change(syntax(format), text, (), present, wanted))
            if same(_without_empties(load(path, edited, format, type(wanted))), _without_empties(wanted)):
                return edited
    raise FileProblem(path, f"{path} is laid out in a way that cu cannot edit safely, so it was left alone")


def _equivalents(content: bytes, format: Format) -> Iterator[bytes]:
    """The file and then, should editing that fail, another way to write the same data."""
    yield content
    if format == "yaml" and not content.endswith(b"\n"):
        from cu_core.setup.formats.yaml_text import with_last_block_stripped

        yield with_last_block_stripped(content.decode()).encode()


def _change(editor: Syntax, text: str, keys: Keys, old: Any, new: Any) -> str:
    """Edit the text from `old` to `new`. Additions come before removals, so that no table or list is emptied on the way."""
    if same(old, new):
        return text
    gone: list[str | int] = []
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in new.items():
            inner = (*keys, key)
            text = (
                _change(editor, text, inner, old[key], value)
                if key in old
                else editor.put(text, inner, value)
            )
        gone = [key for key in old if key not in new]
    elif isinstance(old, list) and isinstance(new, list):
        if (place := _one_changed_entry(old, new)) is not None:
            return _change(editor, text, (*keys, place), old[place], new[place])
        kept = 0
        for index, item in enumerate(old):
            if kept < len(new) and same(item, new[kept]):
                kept += 1
            else:
                gone.append(index)
        for item in new[kept:]:
            text = editor.append(text, keys, item)
    else:
        return editor.put(text, keys, new)
    for key in reversed(gone):
        text = editor.remove(text, (*keys, key))
    return text


def _one_changed_entry(old: list[Any], new: list[Any]) -> int | None:
    """The index of the mapping that is the only difference, if there is one. It is edited where it stands."""
    if len(old) != len(new):
        return None
    first, *others = (index for index in range(len(old)) if not same(old[index], new[index]))
    return first if not others and isinstance(old[first], dict) and isinstance(new[first], dict) else None


def _without_empties(value: Any) -> Any:
    """Drop empty tables and lists for comparing. In TOML, a table with no header of its own vanishes with its last key."""
    if isinstance(value, list):
        return [_without_empties(each) for each in value]
    if not isinstance(value, dict):
        return value
    inner = {key: _without_empties(each) for key, each in value.items()}
    return {key: each for key, each in inner.items() if each not in ({}, [])}
