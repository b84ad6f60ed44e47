"""Who is calling, and what a harness can report about its turns."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

EndReason = Literal["stop", "interrupt", "idle", "reset", "shutdown", "orphaned"]
"""Why a turn ended. The `cu_turn_ended` hook describes each reason."""


class Caller(Struct, frozen=True):
    """Whose call this is, in the harness's own ids."""

    session: str
    """The root conversation. Its subagents share its grants."""
    agent: str | None = None
    """A subagent's id; None for the main agent."""
    turn: str | None = None
    """The harness's turn id, where it has one. A new id ends the turn before it."""


class Session(Struct, frozen=True):
    """A conversation that has used the tools."""

    id: str
    harness: str | None


class Turn(Struct, frozen=True):
    """One agent's stretch of work, from its first call until it ends. `id` is never used again."""

    id: str
    session: Session
    agent: str | None


class TurnStarted(Struct, frozen=True):
    """The harness has begun a turn for this agent. cu's own `Turn` opens only at the agent's first call."""

    caller: Caller
    at: float | None = None
    """When it happened, as `time.time()` gives it. For a harness whose reports may come after its later calls."""


class TurnEnded(Struct, frozen=True):
    """An agent's turn has ended: with no `caller.turn`, the one that is open. A subagent finishes with its turn."""

    caller: Caller
    reason: Literal["stop", "interrupt"] = "stop"
    at: float | None = None
    """As in `TurnStarted`."""


class CallAnnounced(Struct, frozen=True):
    """A call that is about to arrive, for a harness whose calls do not say who makes them."""

    call_id: str
    caller: Caller


class SessionEnded(Struct, frozen=True):
    """A conversation is over. Its agents' turns end, and its answers and variables are dropped."""

    session: str


class CommandGiven(Struct, frozen=True):
    """A slash command, which goes to `cu_command`. The reply is the host tool's result."""

    session: str
    name: str
    args: str = ""
    mid_turn: bool = False
    attended: bool = False
    """Whether it comes from a control that only a person can operate. Nothing is granted without that."""


class FormAnswered(Struct, frozen=True):
    """The person's answer to an open elicitation.

    It is for a harness whose own code can show an elicitation, but cannot put the answer in the reply to it.
    """

    message: str
    """The open elicitation's message."""
    result: Mapping[str, Any]
    """cu uses this in place of the elicitation's reply. The harness must still send that reply."""


Event = TurnStarted | TurnEnded | CallAnnounced | SessionEnded | CommandGiven | FormAnswered
"""Anything that a `HostTool` may translate a call into."""
