"""Settings hooks, which report turns in a Claude Code from before mods."""

from pathlib import Path

from msgspec import Struct

from cu_adapter_claude_code.reports import CALL_ID, refusal
from cu_core import AddToList, CallAnnounced, Caller, Event, SessionEnded, ToolCall, TurnEnded, TurnStarted

TOOL = "hook_event"
# Each event, with its matcher. SessionEnd at exit comes after the server has gone, and would print an error.
EVENTS = {
    "UserPromptSubmit": "",
    "SubagentStart": "",
    "PreToolUse": "mcp__cu__js|mcp__cu__js_reset|mcp__cu__browser_js",
    "Stop": "",
    "StopFailure": "",
    "SubagentStop": "",
    "SessionEnd": "clear",
}
_FIELDS = ("hook_event_name", "session_id", "agent_id", "prompt_id", "tool_use_id")


class _Payload(Struct):
    """A field that the event lacks arrives empty."""

    hook_event_name: str
    session_id: str
    agent_id: str = ""
    prompt_id: str = ""
    tool_use_id: str = ""


def edits(settings: Path) -> list[AddToList]:
    fields = {name: f"${{{name}}}" for name in _FIELDS}
    hook = {"type": "mcp_tool", "server": "cu", "tool": TOOL, "input": fields}
    return [
        AddToList(settings, ("hooks", event), {"matcher": matcher, "hooks": [hook]})
        for event, matcher in EVENTS.items()
    ]


def translate(call: ToolCall) -> list[Event]:
    if CALL_ID in call.meta:  # Only a model's call has an id, and this tool is for hooks.
        raise refusal(call)
    payload = call.arguments_as(_Payload)
    # A subagent's events carry its parent's prompt id, which says nothing about its own turn.
    turn = None if payload.agent_id else payload.prompt_id or None
    caller = Caller(payload.session_id, payload.agent_id or None, turn)
    match payload.hook_event_name:
        case "UserPromptSubmit" | "SubagentStart":
            return [TurnStarted(caller)]
        case "PreToolUse":
            return [CallAnnounced(payload.tool_use_id, caller)]
        case "Stop" | "StopFailure" | "SubagentStop":
            return [TurnEnded(caller)]
        case "SessionEnd":
            return [SessionEnded(caller.session)]
    return []
