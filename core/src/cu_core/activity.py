"""The activity log that every cu process appends to. It holds metadata only: no code, text or images."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from cu_core.contract.approval import Target, as_name, subject_of
from cu_core.errors import Blocked
from cu_core.system import paths
from cu_core.system.shared_files import locked, open_to_append

FORMAT_VERSION = 1
MAX_FILE_BYTES = 4 * 2**20
"""At this size the log starts a new file. One older file is kept."""


class Entry(Struct, omit_defaults=True):
    """One line of the log."""

    version: int
    time: float
    pid: int
    event: str
    """`session`, `turn`, `approval`, `call`, `operation`, `download`, `stop` or `resume`."""
    kind: str
    session: str | None = None
    agent: str | None = None
    target: str | None = None
    ms: float | None = None
    outcome: str | None = None


def log_files() -> tuple[Path, Path]:
    """The older file, then the current one."""
    folder = paths.state_dir() / "log"
    return folder / "activity.1.jsonl", folder / "activity.jsonl"


class _Appender:
    def __init__(self) -> None:
        self._descriptor: int | None = None
        self._among_threads = threading.Lock()

    def append(self, line: bytes) -> None:
        with self._among_threads:
            self._append(line)
            if sys.platform == "win32":  # There, an idle relay's open file would stop the next rotation.
                self._close()

    def _append(self, line: bytes) -> None:
        if self._descriptor is None:
            paths.private_dir("log")
            self._descriptor = open_to_append(log_files()[1])
        status = os.fstat(self._descriptor)
        if not status.st_nlink or (status.st_size >= MAX_FILE_BYTES and _rotate()):
            self._close()
            self._append(line)
        else:
            os.write(self._descriptor, line)

    def _close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = None


def _rotate() -> bool:
    """Set a full file aside. Returns False, without waiting, if another process holds the lock or the file."""
    older, current = log_files()
    with suppress(Blocked, PermissionError):
        with locked("log", seconds=0), suppress(FileNotFoundError):
            if current.stat().st_size >= MAX_FILE_BYTES:  # Unless another process has rotated it.
                current.replace(older)
        return True
    return False


_appender = _Appender()


def log_activity(
    event: str,
    kind: str,
    *,
    session: str | None = None,
    agent: str | None = None,
    target: Target | None = None,
    since: float | None = None,
    outcome: str | None = None,
) -> None:
    """Add an entry for `cu log`. If the log cannot be written, the entry is dropped.

    `event` is the category, such as `turn`, and `kind` is what happened, such as `started`. `since` is the
    `time.monotonic()` at which the work began, and gives the entry its duration.
    """
    ms = None if since is None else round((time.monotonic() - since) * 1000, 1)
    # Not every id may be logged: an unknown request's can quote code, and an upload's names a file.
    shown = as_name(subject_of(target).id) if target and target.kind != "other" else None
    entry = Entry(
        FORMAT_VERSION, round(time.time(), 3), os.getpid(), event, kind, session, agent, shown, ms, outcome
    )
    with suppress(OSError):
        _appender.append(msgspec.json.encode(entry) + b"\n")
