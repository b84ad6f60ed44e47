"""Reads and edits configuration files, leaving every other byte alone."""

import codecs
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from cu_core.contract.edits import Format
from cu_core.errors import CuError, FileProblem
from cu_core.setup.values import Keys, same

_MODULES = {"json": "json_text", "jsonc": "jsonc_text", "toml": "toml_text", "yaml": "yaml_text"}


class Syntax(Protocol):
    """Parses and edits one file format. Each edit takes and returns text that ends with a newline."""

    def parse(self, text: str) -> Any:
        """Raises `ValueError`, which names the line."""

    def render(self, data: dict[str, Any]) -> str: ...

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Adds or replaces a key of a mapping that exists."""

    def append(self, text: str, keys: Keys, item: Any) -> str: ...

    def remove(self, text: str, keys: Keys) -> str:
        """The last key may be an index into a list."""


def syntax(format: Format) -> Syntax:
    return cast(Syntax, import_module(f"{__name__}.{_MODULES[format]}"))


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


def load(path: Path, content: bytes, format: Format) -> dict[str, Any]:
    try:
        data = syntax(format).parse(decode(path, content))
    except (ValueError, RecursionError) as error:
        kind = format.removesuffix("c").upper()
        raise FileProblem(path, f"{path} is not valid {kind}, so it was left alone: {error}") from None
    if not isinstance(data, dict):
        raise FileProblem(
            path, f"{path} was left alone: from line 1 it holds a {type(data).__name__}, not settings"
        )
    return data


def rewrite(path: Path, content: bytes, format: Format, wanted: dict[str, Any]) -> bytes:
    """The smallest edit that makes the file say `wanted`. It is parsed again, and refused if it does not."""
    present = load(path, content, format)
    refusal = FileProblem(
        path, f"{path} is laid out in a way that cu cannot edit safely, so it was left alone"
    )
    try:
        edited = edit_text(path, content, lambda text: _change(syntax(format), text, (), present, wanted))
        result = load(path, edited, format)
    except (ValueError, LookupError, CuError) as error:
        raise refusal from error
    if not same(_without_empties(result), _without_empties(wanted)):
        raise refusal
    return edited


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


def _without_empties(value: Any) -> Any:
    """Drop empty tables and lists for comparing. In TOML, a table with no header of its own vanishes with its last key."""
    if not isinstance(value, dict):
        return value
    inner = {key: _without_empties(each) for key, each in value.items()}
    return {key: each for key, each in inner.items() if each not in ({}, [])}
