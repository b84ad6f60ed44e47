"""Finds the server's entry in the files that setup wrote, whichever edit put it there."""

from collections.abc import Iterator
from typing import Any

from cu_core.contract.edits import ValueEdit
from cu_core.setup import formats, values

ADDED_KEY = "added_by_the_user"


def server_entries(data: Any) -> Iterator[dict[str, Any]]:
    """Each mapping that holds the relay's command."""
    if isinstance(data, dict):
        if any(isinstance(value, list | str) and "--harness" in value for value in data.values()):
            yield data
        data = list(data.values())
    for each in data if isinstance(data, list) else ():
        yield from server_entries(each)


def read(edit: ValueEdit) -> Any:
    content = edit.path.read_bytes() if edit.path.exists() else b""
    return values.unshared(formats.load(edit.path, content, edit.format, type(values.empty_for(edit))))


def add_a_key(edit: ValueEdit) -> None:
    """Add to our entry, as a user who raises a timeout does."""
    data = read(edit)
    for entry in list(server_entries(data)):
        entry[ADDED_KEY] = 30
    edit.path.write_bytes(formats.rewrite(edit.path, edit.path.read_bytes(), edit.format, data))
