"""One thing that an agent or a command does, as plugins are told of it."""

from typing import Literal

from msgspec import Struct

from cu_core.contract.approval import Target
from cu_core.contract.events import Turn
from cu_core.errors import CuError, Refused

Effect = Literal["read", "act", "wait"]
"""A read changes nothing, an act may, and a wait sends no input while it watches for something to happen."""
Outcome = Literal["ok", "refused", "failed", "cancelled"]
"""How an operation ended."""


class Operation(Struct, frozen=True):
    """One read or action by an agent or a command. Its arguments are left out, since they can hold passwords."""

    name: str
    """As in the `js` tool, such as `tab.click`, also when it comes from `cu browser` or the HTTP API."""
    effect: Effect
    target: Target | None = None
    """The app, or the site: that of the address being opened, or else that of the tab's page."""
    tab: str | None = None
    turn: Turn | None = None
    """None for `cu browser` and the HTTP API."""


def outcome_of(error: BaseException | None) -> Outcome:
    if error is None:
        return "ok"
    if isinstance(error, CuError) and error.kind == Refused.kind:
        return "refused"
    return "failed" if isinstance(error, Exception) else "cancelled"
