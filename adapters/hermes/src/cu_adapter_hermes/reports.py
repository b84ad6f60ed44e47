"""Translates the hooks that the plugin forwards into cu's events."""

from typing import Literal

from msgspec import Struct

from cu_core import Caller, CommandGiven, CuError, Event, SessionEnded, ToolCall, TurnEnded, TurnStarted

CALLER = "cu/caller"


class _Ids(Struct):
    session_id: str | None = None
    turn_id: str | None = None


class _Report(_Ids, kw_only=True):
    event: Literal[
        "pre_llm_call",
        "on_session_end",
        "api_request_error",
        "on_session_finalize",
        "subagent_start",
        "command",
    ]
    platform: str | None = None
    interrupted: bool | None = None
    retryable: bool | None = None
    retry_count: int | None = None
    max_retries: int | None = None
    parent_session_id: str | None = None
    child_session_id: str | None = None
    line: str = ""

    @property
    def is_last_attempt(self) -> bool:
        """`retry_count` does not yet count the attempt that failed."""
        return not self.retryable or (self.retry_count or 0) + 1 >= (self.max_retries or 0)


class Sessions:
    """Remembers each subagent's root session.

    Hermes gives a subagent a session of its own, and names its parent only as it starts.
    """

    def __init__(self) -> None:
        self._root_of: dict[str, str] = {}
        self._at_terminal = ""
        """The session of the latest turn typed at a terminal. Slash commands go to it, since Hermes names none for them."""

    def identify(self, call: ToolCall) -> Caller | None:
        ids = call.meta_as(CALLER, _Ids)
        return self._caller(ids) if ids else None

    def translate(self, call: ToolCall) -> list[Event]:
        report = call.arguments_as(_Report)
        caller = self._caller(report)
        if report.event == "subagent_start" and report.child_session_id and report.parent_session_id:
            parent = report.parent_session_id
            self._root_of[report.child_session_id] = self._root_of.get(parent, parent)
        if report.event == "command":
            name, _, args = report.line.strip().partition(" ")
            if name == "stop" and not self._at_terminal:
                raise CuError("no turn was started at this terminal. In a chat, use Hermes's own /stop.")
            return [CommandGiven(self._at_terminal, name, args)]
        if caller is None:
            return []
        match report.event:
            case "pre_llm_call":
                if report.platform in ("cli", "tui"):
                    self._at_terminal = caller.session
                return [TurnStarted(caller)]
            case "on_session_end":  # Despite its name, it comes after each turn.
                return [TurnEnded(caller, "interrupt" if report.interrupted else "stop")]
            case "api_request_error" if report.is_last_attempt:
                # No end hook follows. If a fallback model carries on, its next call opens a new turn.
                return [TurnEnded(caller)]
            case "on_session_finalize":
                return [TurnEnded(caller) if caller.agent else SessionEnded(caller.session)]
        return []

    def _caller(self, ids: _Ids) -> Caller | None:
        if not ids.session_id:
            return None
        root = self._root_of.get(ids.session_id)
        return Caller(root or ids.session_id, ids.session_id if root else None, ids.turn_id or None)
