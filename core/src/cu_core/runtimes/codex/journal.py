"""A file of the open turns. The runtime holds a turn's tabs and input taps until it is ended, which any process can do."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Thread

from msgspec import Struct

from cu_core import (
    CuError,
    ProcessId,
    Turn,
    Versioned,
    VersionedFile,
    apart,
    module_command,
    private_dir,
    warn,
)
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.metadata import TurnIds

MAX_ATTEMPTS = 3


class OpenTurn(Struct):
    """All that another process needs to end a turn whose relay has gone."""

    turn: Turn
    ids: TurnIds
    codex_home: str
    chrome: bool
    runtime: ProcessId | None
    owner: ProcessId | None
    """The relay, and later the sweeper that has claimed it."""
    attempts: int = 0

    @property
    def is_orphan(self) -> bool:
        return not (self.owner and self.owner.is_alive())


class _Journal(Versioned):
    turns: list[OpenTurn] = []


@contextmanager
def _editing() -> Iterator[_Journal]:
    private_dir("codex")
    with VersionedFile(locations.journal(), _Journal).editing() as journal:
        yield journal


def open_turns() -> list[OpenTurn]:
    return VersionedFile(locations.journal(), _Journal).read().turns


def has_orphans() -> bool:
    return any(entry.is_orphan for entry in open_turns())


def add(entry: OpenTurn) -> None:
    try:
        with _editing() as journal:
            journal.turns.append(entry)
    except CuError as error:
        warn(f"if this relay dies, its tabs will stay held: {error}")


def remove(entry: OpenTurn) -> None:
    try:
        with _editing() as journal:
            journal.turns = [other for other in journal.turns if other.turn.id != entry.turn.id]
    except CuError as error:
        warn(str(error))


def leave_for_later(entry: OpenTurn) -> None:
    """Make an orphan of a turn of which only the native service has yet to hear."""
    try:
        with _editing() as journal:
            for each in journal.turns:
                if each.turn.id == entry.turn.id and each.owner == entry.owner:
                    each.owner, each.runtime, each.chrome = None, None, False
    except CuError as error:
        warn(str(error))


def claim(handed_over: str | None) -> list[OpenTurn]:
    """Takes the orphans, and the turn that a live relay has handed over. Drops those that keep failing."""
    with _editing() as journal:
        journal.turns = [each for each in journal.turns if each.attempts < MAX_ATTEMPTS or not each.is_orphan]
        claimed = [
            each
            for each in journal.turns
            if each.is_orphan or (each.turn.id == handed_over and not each.attempts)
        ]
        for entry in claimed:
            entry.owner = ProcessId.of(os.getpid())
            entry.attempts += 1
    return claimed


def start_sweeper(handed_over: OpenTurn | None = None) -> "subprocess.Popen[bytes] | None":
    """Start the sweeper as a detached process, since a harness may kill this one at any moment."""
    arguments = [handed_over.turn.id] if handed_over else []
    return start_detached(module_command("cu_core.runtimes.codex.sweeper", *arguments), os.environ)


def start_detached(
    command: Sequence[str], environment: Mapping[str, str]
) -> "subprocess.Popen[bytes] | None":
    """Returns the process, which a thread reaps, or None if it could not be started."""
    nowhere = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, **apart(environment)
        )
    except OSError as error:
        warn(f"cannot start {command[0]}: {error.strerror}")
        return None
    Thread(target=process.wait, daemon=True).start()
    return process
