"""One finding of `cu doctor`."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    """What was seen. It goes into bug reports, so it must hold no secret."""
    fix: str | None = None
    """Required for a failure."""
