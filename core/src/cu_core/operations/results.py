"""Results that a cell prints by itself, unless it passes `{emit: false}`. Any other result is only returned.

`ui.views.View` is one too: a cell prints it as the changes since the last one.
"""

from typing import Any, Literal

from msgspec import Struct


class Matches(Struct, frozen=True):
    """Lines of a tree, with their indexes."""

    value: str


class Picture(Struct, frozen=True):
    """A cell gets its bytes."""

    value: str
    """Base64."""


class Listing(Struct, frozen=True):
    """Data, printed as JSON."""

    value: Any
    note: str = ""
    """cu's own words, printed with it."""
    summary: str = ""
    """Printed in place of the JSON."""


class Opened(Struct, frozen=True):
    """A tab or an app, whose tree is printed. The cell gets an object with its operations as methods."""

    kind: Literal["tab", "app"]
    handle: str
    properties: dict[str, Any]
    note: str = ""
