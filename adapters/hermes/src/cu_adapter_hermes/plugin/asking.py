"""Shows cu's questions. Hermes has no public way to ask, so every use of its internals is in this file."""

import contextvars
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from .relay import POLL_SECONDS, Json

_screens: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
"""A lock for each screen, since a screen can show only one list at a time."""


def ask(context: Any, question: Json, withdrawn: Callable[[], bool]) -> str | None:
    """Show the question where the session is, and return the decision, or None if there is nowhere to ask.

    Terminals get a list and not Hermes's approval dialog, which preselects Allow: an Enter meant for a draft would
    grant.
    """
    from prompt_toolkit.application.current import get_app_or_none
    from tools import approval  # type: ignore[import-not-found]

    if server := sys.modules.get("tui_gateway.server"):
        return _ask_in_tui(server, approval.get_current_session_key(), question, withdrawn)
    if approval._is_gateway_approval_context():
        return _ask_through_gateway(approval, question, withdrawn)
    cli = context._manager._cli_ref
    if cli is None or get_app_or_none() is None:  # `-z` and `chat -q` have no screen.
        return None
    return _ask_in_terminal(cli, question, withdrawn)


def tell(context: Any, line: str) -> None:
    """Show a line in the classic terminal. Elsewhere the model passes it on."""
    if line and context._manager._cli_ref is not None:
        print(line)


def _ask_in_terminal(cli: Any, question: Json, withdrawn: Callable[[], bool]) -> str:
    def show() -> Any:
        return cli._clarify_callback(question["message"], question["labels"])

    def take_down(thread: threading.Thread) -> None:
        if (shown := cli._clarify_state) and shown["question"] == question["message"]:
            cli._clarify_state, cli._clarify_freetext = None, False
            shown["response_queue"].put("withdrawn")

    with _screens["classic"]:
        return "cancel" if withdrawn() else _decision(question, _wait(show, withdrawn, take_down))


def _ask_in_tui(server: Any, session: str, question: Json, withdrawn: Callable[[], bool]) -> str | None:
    screens = (name for name, each in list(server._sessions.items()) if each.get("session_key") == session)
    if (screen := next(screens, None)) is None:
        return None
    shown = {"question": question["message"], "choices": question["labels"]}

    def take_down(thread: threading.Thread) -> None:
        if pending := server._pending.get(shown.get("request_id")):  # `_block` adds the id.
            pending[1].set()

    with _screens[screen]:
        if withdrawn():
            return "cancel"
        label = _wait(lambda: server._block("clarify.request", screen, shown), withdrawn, take_down)
        if not label:  # Only this closes a list that nobody answered.
            server._emit("tool.complete", screen, {"name": "clarify", "tool_id": shown["request_id"]})
    return _decision(question, label)


def _decision(question: Json, label: object) -> str:
    return str(dict(zip(question["labels"], question["choices"], strict=True)).get(label, "cancel"))


def _ask_through_gateway(approval: Any, question: Json, withdrawn: Callable[[], bool]) -> str | None:
    """Ask in a chat or the runs API, by message or button. Hermes's answers have the same names as cu's decisions."""
    from tools.interrupt import set_interrupt  # type: ignore[import-not-found]

    session = approval.get_current_session_key()
    notify = approval._gateway_notify_cbs.get(session)
    if notify is None:
        return None
    request = {
        "command": question["message"],
        "description": "Computer use",
        "pattern_key": "cu",
        "allow_permanent": "always" in question["choices"],
    }

    def wait_for_answer() -> Json:
        try:
            return dict(approval._await_gateway_decision(session, notify, request, surface="cu"))
        finally:
            set_interrupt(False)  # Another thread may be given this one's id.

    answer = _wait(wait_for_answer, withdrawn, lambda thread: set_interrupt(True, thread.ident))
    if answer.get("notify_failed"):
        return None
    return str(answer["choice"]) if answer["choice"] in ("once", "session", "always", "deny") else "cancel"


def _wait(
    show: Callable[[], Any], withdrawn: Callable[[], bool], take_down: Callable[[threading.Thread], None]
) -> Any:
    answers: list[Any] = []
    variables = contextvars.copy_context()
    thread = threading.Thread(target=lambda: answers.append(variables.run(show)), daemon=True)
    thread.start()
    while thread.is_alive():
        if withdrawn():
            take_down(thread)
        thread.join(POLL_SECONDS)
    return answers[0]
