"""One agent's turns, as a state machine with no I/O and no clock.

A turn opens at a call and ends exactly once. An end that is asked for while a call runs waits for that
call. The next call then opens a turn with a new id, because a runtime may refuse an id that has ended.
"""

import math
from collections.abc import Callable

from msgspec import Struct

from cu_core.contract.events import EndReason, Turn


class Started(Struct, frozen=True):
    """A turn has opened."""

    turn: Turn


class Ended(Struct, frozen=True):
    """A turn has ended."""

    turn: Turn
    reason: EndReason


Change = Started | Ended


class Turns:
    """One agent's turn state. Each event returns the starts and ends that the caller must carry out."""

    def __init__(self, new_turn: Callable[[], Turn]) -> None:
        self.open: Turn | None = None
        self.running = False
        self._new_turn = new_turn
        self._harness_turn: str | None = None
        self._waiting_end: EndReason | None = None
        self._idle_at = math.inf

    @property
    def idle_at(self) -> float:
        return self._idle_at if self.open and not self.running else math.inf

    def call_started(self, harness_turn: str | None) -> list[Change]:
        """Open a turn if none is open. The agent's previous call must have finished."""
        assert not self.running
        changes = self.harness_turn_started(harness_turn)
        if self.open is None:
            self.open = self._new_turn()
            changes.append(Started(self.open))
        self.running = True
        return changes

    def call_finished(self, idle_at: float) -> list[Change]:
        self.running = False
        self._idle_at = idle_at
        return self.end(self._waiting_end) if self._waiting_end else []

    def harness_turn_started(self, harness_turn: str | None) -> list[Change]:
        """A new id means that the end of the turn before it went unreported."""
        if harness_turn is None or harness_turn == self._harness_turn:
            return []
        changes = self.end("stop") if self._harness_turn else []
        self._harness_turn = harness_turn
        return changes

    def is_current(self, harness_turn: str | None) -> bool:
        """False for a late report about an earlier turn."""
        return harness_turn is None or self._harness_turn in (None, harness_turn)

    def end(self, reason: EndReason) -> list[Change]:
        if self.open is None:
            return []
        if self.running:
            self._waiting_end = self._waiting_end or reason
            return []
        ended, self.open, self._waiting_end = Ended(self.open, reason), None, None
        return [ended]

    def time_passed(self, now: float) -> list[Change]:
        return self.end("idle") if now >= self.idle_at else []
