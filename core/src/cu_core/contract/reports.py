"""The standard format in which code inside a harness reports to cu, through a shim's tool or `cu hook`."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from cu_core.contract.events import Caller, CommandGiven, Event, SessionEnded, TurnEnded, TurnStarted
from cu_core.contract.harness import HostTool, checked

CALLER = "cu/caller"
"""The `_meta` key under which a shim's call holds its `Caller`."""


class _Report(Struct, forbid_unknown_fields=True):
    event: Literal["turn.started", "turn.ended", "session.ended", "command"]
    session: str = ""
    agent: str | None = None
    turn: str | None = None
    interrupted: bool = False
    at: float | None = None
    line: str = ""
    mid_turn: bool = False


def standard_events(fields: Mapping[str, Any]) -> list[Event]:
    """The events that a report in the standard format stands for. Any other mapping raises `CuError`."""
    report = checked(fields, _Report, "report")
    caller = Caller(report.session, report.agent, report.turn)
    match report.event:
        case "turn.started":
            return [TurnStarted(caller, report.at)]
        case "turn.ended":
            return [TurnEnded(caller, "interrupt" if report.interrupted else "stop", report.at)]
        case "session.ended":
            return [TurnEnded(caller) if caller.agent else SessionEnded(caller.session)]
        case "command":
            name, _, args = report.line.strip().partition(" ")
            return [CommandGiven(caller.session, name, args, mid_turn=report.mid_turn)]


SHIM_TOOL = HostTool("host_event", lambda call: standard_events(call.arguments))
