"""Asks through the harness, and tells a person's refusal from that of a harness which showed nothing."""

import time
from collections.abc import Awaitable, Callable

from cu_core.contract.approval import ApprovalRequest, Decision
from cu_core.contract.harness import Host
from cu_core.errors import CuError

UNSEEN_SECONDS = 0.25
"""Some harnesses refuse without showing anything. No person answers this fast."""

Way = Callable[[ApprovalRequest], Awaitable[Decision | None]]


async def unless_unseen(way: Way, request: ApprovalRequest) -> Decision | None:
    """Ask, but return None for a refusal that came too soon to be a person's."""
    asked_at = time.monotonic()
    decision = await way(request)
    return None if decision in ("deny", "cancel") and _is_too_soon(asked_at) else decision


def _is_too_soon(asked_at: float) -> bool:
    return time.monotonic() - asked_at < UNSEEN_SECONDS


async def ask_by_elicitation(
    host: Host, request: ApprovalRequest, preselects: bool = False
) -> Decision | None:
    """Ask in an MCP form. It has a required choice, because some clients accept an empty form without showing it."""
    shown = request.with_refusal_last() if preselects else request
    field = {"type": "string", "title": "Decision", "enum": shown.choices, "enumNames": shown.labels}
    if preselects:
        field["default"] = "deny"
    schema = {"type": "object", "properties": {"decision": field}, "required": ["decision"]}
    asked_at = time.monotonic()
    try:
        reply = await host.request(
            "elicitation/create", {"message": request.message, "requestedSchema": schema}
        )
    except CuError:
        return None
    match reply:
        case {"action": "accept", "content": {"decision": "deny"}} if preselects and _is_too_soon(asked_at):
            return None  # The harness filled in the default.
        case {"action": "accept", "content": {"decision": chosen}}:
            return next((choice for choice in request.choices if choice == chosen), None)
        case {"action": "decline" | "cancel" as action} if not _is_too_soon(asked_at):
            return "deny" if action == "decline" else "cancel"
    return None
