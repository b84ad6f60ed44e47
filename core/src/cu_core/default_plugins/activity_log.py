"""The plugin that puts sessions and turns in the activity log."""

from cu_core import EndReason, Session, Turn, expire_artifacts, hookimpl, log_activity


@hookimpl
def cu_session_started(session: Session) -> None:
    log_activity("session", "started", session=session.id, outcome=session.harness)
    expire_artifacts()


@hookimpl
def cu_session_ended(session: Session) -> None:
    log_activity("session", "ended", session=session.id)


@hookimpl
def cu_turn_started(turn: Turn) -> None:
    log_activity("turn", "started", session=turn.session.id, agent=turn.agent)


@hookimpl
def cu_turn_ended(turn: Turn, reason: EndReason) -> None:
    log_activity("turn", "ended", session=turn.session.id, agent=turn.agent, outcome=reason)
