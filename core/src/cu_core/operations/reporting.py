"""Reports an operation to the process that has the plugins: the relay, or the sender of a command."""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import anyio

from cu_core.contract.approval import Target
from cu_core.contract.operation import Operation, outcome_of
from cu_core.errors import BadInput, Unavailable
from cu_core.ui.urls import destination

REPORT_SECONDS = 10
STARTS_METHOD, ENDED_METHOD = "cu/operationStarts", "cu/operationEnded"
_numbers = itertools.count(1)


@asynccontextmanager
async def reported(
    operation: Operation, request: Callable[[str, object], Awaitable[object]]
) -> AsyncIterator[None]:
    """An error reply to the first request refuses the operation."""
    params, failure = {"number": next(_numbers), "operation": operation}, None
    try:
        await request(STARTS_METHOD, params)
        yield
    except BaseException as error:
        failure = error
        raise
    finally:
        with anyio.move_on_after(REPORT_SECONDS, shield=True), suppress(Unavailable):
            await request(ENDED_METHOD, {**params, "outcome": outcome_of(failure)})


def site_at(url: str) -> Target | None:
    """None for an address that has no site, or is not one that cu can use."""
    with suppress(BadInput):
        if url and (origin := destination(url)[1]):
            return Target("site", origin)
    return None
