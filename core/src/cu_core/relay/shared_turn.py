"""Joins the turns of a harness's chats into one, where its calls do not say whose they are. No I/O and no clock."""

import math
from collections.abc import Callable
from typing import NamedTuple

from cu_core.contract.events import Caller, Event, SessionEnded, TurnEnded, TurnStarted

LATEST_SECONDS = 60
"""No report is this late. A longer gap means that the clock was set back."""


class _Work(NamedTuple):
    turn: str | None
    since: float


class SharedTurn:
    """The turn lasts while any chat is working, so that one chat's end takes no tab from another and lifts no stop.

    A harness that does not wait for its hooks says when each report was made, since calls and other reports can overtake it.
    """

    def __init__(self, session: str, forget_answers: Callable[[], None]) -> None:
        self._session = session
        self._forget_answers = forget_answers
        self._answered: set[str] = set()
        """The chats that the conversation's answers may have been given in."""
        self._chats: set[str] = set()
        self._working: dict[str, _Work] = {}
        self._turns = 0
        self._called_at = -math.inf
        self._reported_at: dict[str, float] = {}

    @property
    def caller(self) -> Caller:
        """Whose a call is, if it does not say."""
        return Caller(self._session, None, str(self._turns))

    def call_arrived(self, at: float) -> None:
        """`at` is on the clock of the reports."""
        self._called_at = at

    def join(self, event: Event, now: float, patience: float) -> Event | None:
        """The event as it applies to the shared session. A chat that began `patience` ago has lost its end."""
        match event:
            case TurnStarted(Caller(chat, None, turn), at):
                self._chats.add(chat)
                if not self._take_as_latest(chat, at):
                    return None
                if turn is not None and chat in self._working and self._working[chat].turn == turn:
                    return None
                self._working[chat] = _Work(turn, now)
                if self._answered and chat not in self._answered and not self._others(chat, now - patience):
                    self._answered.clear()
                    self._forget_answers()
                self._answered.add(chat)
                if self._others(chat, now - patience) or _is_before(at, self._called_at):
                    return None  # The turn that is open is this one.
                self._turns += 1
                return TurnStarted(self.caller)
            case TurnEnded(Caller(chat, None, turn), reason, at):
                self._chats.add(chat)
                # However late it is, an interruption counts, because its call may still be running.
                if not self._take_as_latest(chat, at) and reason == "stop":
                    return None
                if (
                    turn is not None
                    and chat in self._working
                    and self._working[chat].turn not in (None, turn)
                ):
                    return None  # A late report about an earlier turn.
                self._working.pop(chat, None)
                if reason == "stop" and _is_before(at, self._called_at):
                    return None  # The next turn is at work.
                return (
                    None if self._others(chat, now - patience) else TurnEnded(Caller(self._session), reason)
                )
            case SessionEnded(chat) if chat in self._chats:
                self._chats.discard(chat)
                self._reported_at.pop(chat, None)
                was_working = self._working.pop(chat, None)
                if not self._chats:
                    return SessionEnded(self._session)
                is_last = was_working and not self._others(chat, now - patience)
                return TurnEnded(Caller(self._session)) if is_last else None
            case TurnStarted() | TurnEnded() | SessionEnded():
                return None  # A subagent's calls are part of its parent's turn, and an unseen chat made none.
        return event

    def _take_as_latest(self, chat: str, at: float | None) -> bool:
        """False if a later report of that chat has come already."""
        if _is_before(at, self._reported_at.get(chat, -math.inf)):
            return False
        if at is not None:
            self._reported_at[chat] = at
        return True

    def _others(self, chat: str, since: float) -> bool:
        return any(name != chat and work.since > since for name, work in self._working.items())


def _is_before(at: float | None, other: float) -> bool:
    return at is not None and 0 < other - at < LATEST_SECONDS
