"""Translates the mod's reports into cu's events."""

from typing import Any, Literal

from msgspec import Struct

from cu_core import (
    CallAnnounced,
    Caller,
    CommandGiven,
    CuError,
    Event,
    FormAnswered,
    SessionEnded,
    ToolCall,
    TurnEnded,
    TurnStarted,
)

CALL_ID = "claudecode/toolUseId"
_FROM_A_MOD = "toolu_plugin_"


class _Report(Struct):
    event: Literal["turn.start", "turn.complete", "tool.call", "session.end", "answer", "apps"]
    session: str
    agent: str | None = None
    turn: str | None = None
    reason: str = ""
    call: str = ""
    message: str = ""
    result: dict[str, Any] = {}
    args: str = ""


def refusal(call: ToolCall) -> CuError:
    return CuError(f"{call.name} is for Claude Code's own use. The tools are js and js_reset.")


def translate(call: ToolCall) -> list[Event]:
    # Other clients load a project's .mcp.json too, and offer this tool to a model whose calls have no id.
    if not (call.meta_as(CALL_ID, str) or "").startswith(_FROM_A_MOD):
        raise refusal(call)
    report = call.arguments_as(_Report)
    caller = Caller(report.session, report.agent, report.turn)
    match report.event:
        case "turn.start":
            return [TurnStarted(caller)]
        case "turn.complete":
            return [TurnEnded(caller, "interrupt" if report.reason == "aborted" else "stop")]
        case "tool.call":
            return [CallAnnounced(report.call, caller)] if report.call else []
        case "session.end":
            return [SessionEnded(caller.session)]
        case "answer":
            return [FormAnswered(report.message, report.result)]
        case "apps":  # Sent by the pane's field and buttons, which only a person can operate.
            return [CommandGiven(caller.session, "apps", report.args, attended=True)]
