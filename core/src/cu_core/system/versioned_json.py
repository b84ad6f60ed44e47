"""JSON files that cu keeps between runs. Each carries a format version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from cu_core.errors import FileProblem
from cu_core.system import strict_json
from cu_core.system.shared_files import WatchedFile, locked, write_atomically


class Versioned(msgspec.Struct):
    """The base for a `VersionedFile`'s content. Give each field a default, and raise `version` when the format changes."""

    version: int = 1


V = TypeVar("V", bound=Versioned)


def refuse_newer(path: Path, found: int, known: int) -> None:
    if found > known:
        raise FileProblem(
            path, f"{path} has format {found}, from a newer cu; this one reads {known}. Update cu."
        )


class VersionedFile(Generic[V]):
    """A JSON file that holds one `Versioned` struct.

    A missing file reads as the struct's defaults. A file that is damaged, has an unknown key or is from a newer cu
    raises `FileProblem`, and is never written over.
    """

    def __init__(self, path: Path, shape: type[V]) -> None:
        self.path = path
        self._shape = shape
        self._watched = WatchedFile(path, self._parse)

    def read(self) -> V:
        return self._watched.read()

    @contextmanager
    def editing(self) -> Iterator[V]:
        """Yield the content under a lock, and write it back unless the block raises."""
        with locked("stored"):
            content = WatchedFile(self.path, self._parse).read()
            yield content
            write_atomically(self.path, msgspec.json.format(msgspec.json.encode(content)) + b"\n")

    def _parse(self, raw: bytes) -> V:
        empty = self._shape()
        if not (text := strict_json.text_of(self.path, raw)).strip():
            return empty
        data = strict_json.parse(self.path, text)
        try:
            refuse_newer(self.path, msgspec.json.decode(text, type=Versioned).version, empty.version)
            strict_json.refuse_unknown_keys(self.path, data, self._shape)
            return msgspec.json.decode(text, type=self._shape)
        except msgspec.DecodeError as error:
            raise strict_json.damaged(self.path, error) from None
