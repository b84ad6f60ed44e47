"""One finding of `cu doctor`."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    """One finding of `cu doctor`: what was checked, how it went, and how to fix it."""

    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    """What was seen. It goes into bug reports, so it must hold no secret."""
    fix: str | None = None
    """What the user should do. Required for a failure."""
    keeps_cu_off: bool = False
    """For a warning: whether the harness has no cu tools as things are, as in a folder that it does not trust."""


FULL_DISK_ACCESS_FIX = (
    "On macOS, turn on the app that runs the harness, usually the terminal, in System Settings > Privacy & Security > "
    "Full Disk Access, then reopen it."
)
"""From macOS 27, other apps' data is refused without a prompt."""
