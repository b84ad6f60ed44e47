"""The plugin that puts sessions and turns in the activity log."""

from cu_core.activity import record
from cu_core.contract.events import EndReason, Session, Turn
from cu_core.plugins.hookspecs import hookimpl
from cu_core.system.artifacts import expire


@hookimpl
def cu_session_started(session: Session) -> None:
    record("session", "started", session=session.id, outcome=session.harness)
    expire()


@hookimpl
def cu_session_ended(session: Session) -> None:
    record("session", "ended", session=session.id)


@hookimpl
def cu_turn_started(turn: Turn) -> None:
    record("turn", "started", session=turn.session.id, agent=turn.agent)


@hookimpl
def cu_turn_ended(turn: Turn, reason: EndReason) -> None:
    record("turn", "ended", session=turn.session.id, agent=turn.agent, outcome=reason)
