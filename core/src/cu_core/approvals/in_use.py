"""Finds what the user means among the apps, sites and tabs that agents are using."""

from collections.abc import Mapping
from contextlib import suppress

from cu_core.approvals.sites import parse_site
from cu_core.contract.approval import Target, as_name
from cu_core.errors import BadInput, CuError


def find_in_use(typed: str, in_use: Mapping[Target, str]) -> set[Target]:
    """The targets whose id or name the user typed. `in_use` maps targets to names. Raises `CuError` if none fits."""
    names = {typed.casefold()}
    with suppress(BadInput):
        names.add(parse_site(typed))
    found = {target for target, name in in_use.items() if names & {target.id.casefold(), name.casefold()}}
    if not found:
        listed = ", ".join(sorted({as_name(target.id) for target in in_use})) or "nothing"
        raise CuError(f"no agent is using {typed!r}. In use: {listed}.")
    return found
