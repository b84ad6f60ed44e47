"""The site that plugins are told an operation is about."""

from contextlib import suppress

from cu_core.contract.approval import Target
from cu_core.errors import BadInput
from cu_core.ui.urls import destination


def site_at(url: str) -> Target | None:
    """None for an address that has no site, or is not one that cu can use."""
    with suppress(BadInput):
        if url and (origin := destination(url)[1]):
            return Target("site", origin)
    return None
