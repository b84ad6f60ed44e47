"""Reports an operation to the process that has the plugins: the relay, or the sender of a command."""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import anyio
from msgspec.structs import replace

from cu_core.contract.approval import Target
from cu_core.contract.operation import Operation, outcome_of
from cu_core.errors import BadInput, CuError, Unavailable
from cu_core.ui.urls import destination

REPORT_SECONDS = 10
STARTS_METHOD, ENDED_METHOD = "cu/operationStarts", "cu/operationEnded"
_numbers = itertools.count(1)


class OperationReport:
    """One operation. It is reported once more for each further site that it needs, such as that of a frame."""

    def __init__(self, operation: Operation, request: Callable[[str, object], Awaitable[object]]) -> None:
        self.operation = operation
        self._request = request
        self._started: dict[Target | None, dict[str, object]] = {}
        self._refusals: dict[Target | None, CuError] = {}

    async def start(self, target: Target | None) -> None:
        """Raises if a plugin refuses."""
        if target in self._refusals:
            raise self._refusals[target]
        if target not in self._started:
            self._started[target] = {
                "number": next(_numbers),
                "operation": replace(self.operation, target=target),
            }
            try:
                await self._request(STARTS_METHOD, self._started[target])
            except CuError as refusal:
                self._refusals[target] = refusal
                raise

    @asynccontextmanager
    async def running(self, among: list["OperationReport"]) -> AsyncIterator[None]:
        """`among` holds it meanwhile, for whoever has sites approved."""
        failure = None
        among.append(self)
        try:
            await self.start(self.operation.target)
            yield
        except BaseException as error:
            failure = error
            raise
        finally:
            among.remove(self)
            with anyio.move_on_after(REPORT_SECONDS, shield=True), suppress(Unavailable):
                for params in self._started.values():
                    await self._request(
                        ENDED_METHOD, {"number": params["number"], "outcome": outcome_of(failure)}
                    )


def site_at(url: str) -> Target | None:
    """None for an address that has no site, or is not one that cu can use."""
    with suppress(BadInput):
        if url and (origin := destination(url)[1]):
            return Target("site", origin)
    return None
