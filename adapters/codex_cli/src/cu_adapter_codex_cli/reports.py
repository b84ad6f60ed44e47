"""Translates what Codex says about its turns."""

from typing import Literal, NotRequired, TypedDict

from cu_core import Caller, CuError, Event, ToolCall, TurnEnded

TOOL = "host_event"
HOOK_INPUT = {"event": "${hook_event_name}", "session": "${session_id}", "turn": "${turn_id}"}


class _TurnMetadata(TypedDict):
    session_id: str
    thread_id: NotRequired[str]
    turn_id: NotRequired[str]


class _Report(TypedDict):
    event: Literal["Stop", "Interrupt", "SubagentStop"]
    session: str
    turn: str


def caller_of(call: ToolCall) -> Caller | None:
    turn = call.meta_as("x-codex-turn-metadata", _TurnMetadata)
    return _caller(turn["session_id"], turn.get("thread_id"), turn.get("turn_id")) if turn else None


def translate(call: ToolCall) -> list[Event]:
    if "callId" in call.meta:
        raise CuError(f"{TOOL} is for Codex's hooks, not for the model")
    report = call.arguments_as(_Report)
    # The hook cannot send `${agent_id}`: it fails on an event that lacks the field, as a main agent's Interrupt does.
    caller = _caller(report["session"], call.meta_as("threadId", str), report["turn"])
    return [TurnEnded(caller, "interrupt" if report["event"] == "Interrupt" else "stop")]


def _caller(session: str, thread: str | None, turn: str | None) -> Caller:
    """A subagent has its root's session and a thread of its own."""
    return Caller(session, None if thread == session else thread, turn)
