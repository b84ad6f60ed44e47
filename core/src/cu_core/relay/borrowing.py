"""Tells which harness a relay serves when one harness has started it from another's configuration."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cu_core.contract.harness import Harness
from cu_core.errors import CuError


def borrower_of(entry: str | None, client_name: str, harnesses: Mapping[str, Harness]) -> Harness | None:
    for harness in harnesses.values():
        if (
            entry in harness.loads_entries_of
            and harness.client_name
            and client_name.startswith(harness.client_name)
        ):
            return harness
    return None


def has_own_relay(harness: Harness) -> bool:
    """Whether its shim is set up here. Two MCP entries with one name need no such care: a harness keeps one."""
    from cu_core.setup.record import installations

    with suppress(CuError):
        contexts = [each.context for each in installations()] if harness.has_shim else []
        return any(each.harness == harness.name and each.project in (None, Path.cwd()) for each in contexts)
    return False
