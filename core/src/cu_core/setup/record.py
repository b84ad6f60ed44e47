"""What setup has done, so that it can be repeated and undone. It holds copies of configs, so it is private."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from cu_core.contract.edits import FileEdit, SetupContext
from cu_core.desktop.wayland_files import is_desktop_file
from cu_core.system import paths
from cu_core.system.versioned_json import Versioned, VersionedFile


class Installation(Struct, frozen=True):
    """One harness, set up in one place."""

    saved_context: dict[str, Any]
    saved_edits: list[dict[str, Any]]
    variables: dict[str, str | None]
    """The harness's `config_variables`, as they were."""

    @classmethod
    def of(cls, context: SetupContext, edits: Sequence[FileEdit], variables: Sequence[str]) -> "Installation":
        plain = msgspec.json.decode(msgspec.json.encode([context, list(edits)], enc_hook=os.fspath))
        return cls(plain[0], plain[1], {name: os.environ.get(name) for name in variables})

    @property
    def context(self) -> SetupContext:
        return msgspec.convert(self.saved_context, SetupContext, dec_hook=_as_path)

    @property
    def edits(self) -> list[FileEdit]:
        return msgspec.convert(self.saved_edits, list[FileEdit], dec_hook=_as_path)

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(edit.path for edit in self.edits))

    def is_in_place_of(self, other: "Installation") -> bool:
        """Whether this replaces `other`.

        A harness is set up once in a project, whichever files that takes. For a user it is set up once in each
        profile, and only a shared file shows that two profiles are the same.
        """
        mine, theirs = self.context, other.context
        if (mine.harness, mine.project) != (theirs.harness, theirs.project):
            return False
        return bool(mine.project) or not all(map(is_desktop_file, set(self.files) & set(other.files)))

    @contextmanager
    def located(self) -> Iterator[SetupContext]:
        """Restore the harness's variables as they were at setup, so that in this block its adapter finds the same files."""
        outside = {name: os.environ.get(name) for name in self.variables}
        _export(self.variables)
        try:
            yield self.context
        finally:
            _export(outside)


class ManagedFile(Struct, frozen=True):
    """What is recorded about one file that setup has edited."""

    original: bytes | None
    """The file without cu; None if there was none."""
    digest: str
    """The hash of the file as setup left it, which shows whether it has been edited since."""


class Record(Versioned):
    """Every installation, with the files and folders that they touched."""

    version: int = 2
    """Version 1 reads as it is. It had no `SetEntry` and no `WriteFile.optional`."""
    installations: list[Installation] = []
    files: dict[str, ManagedFile] = {}
    folders: list[str] = []
    """The folders that setup made."""


def record_store() -> VersionedFile[Record]:
    return VersionedFile(paths.state_dir() / "setup" / "record.json", Record)


def installations() -> list[Installation]:
    """Every harness that is set up, oldest first."""
    return record_store().read().installations


def _as_path(kind: type, value: str) -> Path:
    return Path(value)


def _export(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
