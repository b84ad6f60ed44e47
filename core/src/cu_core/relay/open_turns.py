"""A file for each open turn, so that the next relay can tell the plugins about those that a dead one left."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from cu_core.contract.events import Turn
from cu_core.system import paths
from cu_core.system.processes import ProcessId


class _Mark(Struct):
    turn: Turn
    relay: ProcessId | None


def _folder() -> Path:
    return paths.state_dir() / "run" / "turns"


@cache
def _this_relay() -> ProcessId | None:
    return ProcessId.of(os.getpid())


def mark_open(turn: Turn) -> None:
    with suppress(OSError):  # A full disk must not stop the agent.
        (paths.private_dir("run", "turns") / turn.id).write_bytes(
            msgspec.json.encode(_Mark(turn, _this_relay()))
        )


def mark_ended(turn: Turn) -> None:
    with suppress(OSError):
        (_folder() / turn.id).unlink()


def claim_orphan() -> Turn | None:
    """A turn whose relay has died. Only one process can delete its file, so each is claimed once."""
    for file in _folder().glob("*"):
        with suppress(OSError, msgspec.DecodeError):  # Claimed by another relay, or still being written.
            mark = msgspec.json.decode(file.read_bytes(), type=_Mark)
            if not (mark.relay and mark.relay.is_alive()):
                file.unlink()
                return mark.turn
    return None
