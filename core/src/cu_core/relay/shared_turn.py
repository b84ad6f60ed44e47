"""Joins the turns of a harness's chats into one, where its calls do not say whose they are. No I/O and no clock."""

from typing import NamedTuple

from cu_core.contract.events import Caller, Event, SessionEnded, TurnEnded, TurnStarted


class _Work(NamedTuple):
    turn: str | None
    since: float


class SharedTurn:
    """The turn lasts while any chat is working, so that one chat's end takes no tab from another and lifts no stop."""

    def __init__(self, session: str) -> None:
        self._session = session
        self._chats: set[str] = set()
        self._working: dict[str, _Work] = {}
        self._turns = 0

    @property
    def caller(self) -> Caller:
        """Whose a call is, if it does not say."""
        return Caller(self._session, None, str(self._turns))

    def join(self, event: Event, now: float, patience: float) -> Event | None:
        """The event as it applies to the shared session. A chat that began `patience` ago has lost its end."""
        match event:
            case TurnStarted(Caller(chat, None, turn)):
                self._chats.add(chat)
                if turn is not None and chat in self._working and self._working[chat].turn == turn:
                    return None
                is_alone = not self._others(chat, now - patience)
                self._working[chat] = _Work(turn, now)
                self._turns += is_alone
                return TurnStarted(self.caller) if is_alone else None
            case TurnEnded(Caller(chat, None, turn), reason):
                self._chats.add(chat)
                if (
                    turn is not None
                    and chat in self._working
                    and self._working[chat].turn not in (None, turn)
                ):
                    return None  # A late report about an earlier turn.
                self._working.pop(chat, None)
                return (
                    None if self._others(chat, now - patience) else TurnEnded(Caller(self._session), reason)
                )
            case SessionEnded(chat) if chat in self._chats:
                self._chats.discard(chat)
                was_working = self._working.pop(chat, None)
                if not self._chats:
                    return SessionEnded(self._session)
                is_last = was_working and not self._others(chat, now - patience)
                return TurnEnded(Caller(self._session)) if is_last else None
            case TurnStarted() | TurnEnded() | SessionEnded():
                return None  # A subagent's calls are part of its parent's turn, and an unseen chat made none.
        return event

    def _others(self, chat: str, since: float) -> bool:
        return any(name != chat and work.since > since for name, work in self._working.items())
