"""Puts Hermes's hooks into cu's standard format."""

from .relay import Json

HOOKS = ("on_session_end", "api_request_error", "on_session_finalize", "subagent_start")


class Sessions:
    """Remembers each subagent's root session.

    Hermes gives a subagent a session of its own, and names its parent only as it starts.
    """

    def __init__(self) -> None:
        self._root_of: dict[str, str] = {}
        self.at_terminal = ""
        """The session of the latest turn typed at a terminal. Slash commands go to it, since Hermes names none for them."""

    def caller(self, fields: Json) -> Json | None:
        if not (session := fields.get("session_id")):
            return None
        root = self._root_of.get(session)
        return {
            "session": root or session,
            "agent": session if root else None,
            "turn": fields.get("turn_id") or None,
        }

    def report(self, hook: str, fields: Json) -> Json | None:
        """What to tell cu about a hook, if anything."""
        child, parent = fields.get("child_session_id"), fields.get("parent_session_id")
        if hook == "subagent_start" and child and parent:
            self._root_of[child] = self._root_of.get(parent) or parent
        if (caller := self.caller(fields)) is None:
            return None
        match hook:
            case "pre_llm_call":
                if fields.get("platform") in ("cli", "tui"):
                    self.at_terminal = caller["session"]
                return {"event": "turn.started", **caller}
            case "on_session_end":  # Despite its name, it comes after each turn.
                return {"event": "turn.ended", **caller, "interrupted": bool(fields.get("interrupted"))}
            case "api_request_error" if _is_last_attempt(fields):
                # No end hook follows. If a fallback model carries on, its next call opens a new turn.
                return {"event": "turn.ended", **caller}
            case "on_session_finalize":
                return {"event": "session.ended", **caller}
        return None


def _is_last_attempt(fields: Json) -> bool:
    """`retry_count` does not yet count the attempt that failed."""
    return not fields.get("retryable") or (fields.get("retry_count") or 0) + 1 >= (
        fields.get("max_retries") or 0
    )
