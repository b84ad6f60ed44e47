"""The `_meta` that the runtime needs on each call."""

import hashlib
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from cu_core import TURN_METADATA, Turn, decode
from cu_core.runtimes.codex.launching import working_folder

IS_UNGATED = sys.platform == "linux"
"""On Linux the runtime asks about no app, and its sandbox must be off because it blocks the X11 socket."""


class TurnIds(Struct, frozen=True):
    """The ids by which the runtime knows one turn."""

    session: str
    turn: str
    holder: str
    """Whom the runtime takes to hold the turn's tabs: the session, or a Codex subagent's thread."""


def new_ids(meta: Mapping[str, Any], turn: Turn, used: set[str]) -> TurnIds:
    """The ids for a new turn. Codex CLI's own are kept, except a turn id in `used`, which the runtime would refuse."""
    sent = _sent(meta)
    session = _as_file_name(_text(sent, "session_id") or turn.agent or turn.session.id)
    thread = _text(sent, "thread_id") if sent.get("thread_source") == "subagent" else None
    turn_id = _text(sent, "turn_id")
    if turn_id is None or turn_id in used:
        turn_id = turn.id
    else:
        used.add(turn_id)
    return TurnIds(session, turn_id, thread or session)


def stamped(meta: Mapping[str, Any], session: str, turn: str, sandbox: Mapping[str, Any]) -> dict[str, Any]:
    return {**meta, **sandbox, TURN_METADATA: {**_sent(meta), "session_id": session, "turn_id": turn}}


def sandbox_state() -> dict[str, Any]:
    """The `_meta` that turns the sandbox off on Linux. If it changes between calls, the runtime resets its kernel."""
    state = {"permissionProfile": {"type": "disabled"}, "sandboxCwd": working_folder().as_uri()}
    return {"codex/sandbox-state-meta": state} if IS_UNGATED else {}


def _sent(meta: Mapping[str, Any]) -> dict[str, Any]:
    sent = meta.get(TURN_METADATA)
    if isinstance(sent, str):
        with suppress(msgspec.DecodeError):
            sent = decode(sent.encode())
    return sent if isinstance(sent, dict) else {}


def _text(sent: Mapping[str, Any], key: str) -> str | None:
    value = sent.get(key)
    return value if isinstance(value, str) and value else None


def _as_file_name(session: str) -> str:
    fits = re.fullmatch("[A-Za-z0-9_-]{1,128}", session)
    return session if fits else hashlib.sha256(session.encode()).hexdigest()[:32]
