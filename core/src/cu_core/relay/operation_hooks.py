"""Tells the plugins about one agent's operations, as its runtime reports them."""

from contextlib import suppress

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from cu_core.contract.events import Turn
from cu_core.contract.harness import ToolCall
from cu_core.contract.operation import Operation, Outcome, outcome_of
from cu_core.drivers.base import Driver
from cu_core.errors import Refused
from cu_core.operations.reporting import ENDED_METHOD, STARTS_METHOD
from cu_core.plugins.manager import Plugins
from cu_core.wire.codec import decode
from cu_core.wire.mcp import REPORTS_OPERATIONS, Initialize
from cu_core.wire.peer import parse_params


class _Start(Struct):
    number: int
    operation: Operation


class _End(Struct):
    number: int
    outcome: Outcome


class OperationHooks:
    """Calls the operation hooks for one agent. If its runtime reports no operations, each cell counts as one."""

    def __init__(self, plugins: Plugins) -> None:
        self.handlers = {STARTS_METHOD: self._on_start, ENDED_METHOD: self._on_end}
        self._plugins = plugins
        self._turn: Turn | None = None
        self._running: dict[int, Operation] = {}

    async def call(self, driver: Driver, call: ToolCall, turn: Turn) -> object:
        """Run one cell. Every operation that starts in it has been reported as ended by the time it returns."""
        if not self._plugins.watches_operations:
            return await driver.call(call, turn)
        self._turn = turn
        unfinished: Outcome = "cancelled"
        try:
            if _reports_operations(driver):
                return await driver.call(replace(call, meta={**call.meta, REPORTS_OPERATIONS: True}), turn)
            await self._start(0, Operation(call.name, "act"))
            result = await driver.call(call, turn)
            unfinished = "failed" if driver.failed else "ok"
            return result
        except BaseException as error:
            unfinished = outcome_of(error)
            raise
        finally:
            self._turn = None
            for number in list(self._running):
                await self._end(number, unfinished)

    async def _start(self, number: int, operation: Operation) -> None:
        if self._turn is None:
            raise Refused(f"{operation.name} was refused: its cell has ended")
        self._running[number] = replace(operation, turn=self._turn)
        await self._plugins.before_operation(self._running[number])

    async def _end(self, number: int, outcome: Outcome) -> None:
        if operation := self._running.pop(number, None):
            await self._plugins.after_operation(operation, outcome)

    async def _on_start(self, params: Raw) -> None:
        start = parse_params(params, _Start)
        await self._start(start.number, start.operation)

    async def _on_end(self, params: Raw) -> None:
        end = parse_params(params, _End)
        await self._end(end.number, end.outcome)


def _reports_operations(driver: Driver) -> bool:
    with suppress(msgspec.DecodeError):
        return REPORTS_OPERATIONS in (
            decode(driver.link.greeting, Initialize).capabilities.get("experimental") or ()
        )
    return False
