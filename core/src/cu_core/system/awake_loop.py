"""An event loop whose clock leaves out the time that the process was suspended.

Otherwise every time limit would run out at the moment that a stopped process group or a paused machine carries on.
"""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from typing import TypeVarTuple

import anyio

Arguments = TypeVarTuple("Arguments")
TICK_SECONDS = 1
MAX_GAP_SECONDS = 2
"""The clock is read at least once a tick, so a longer gap means that the process was not running."""

if sys.platform == "win32":
    _SystemLoop = asyncio.ProactorEventLoop
else:
    _SystemLoop = asyncio.SelectorEventLoop


class _AwakeLoop(_SystemLoop):
    def __init__(self) -> None:
        self._last_read, self._suspended = time.monotonic(), 0.0
        super().__init__()
        self._tick()

    def time(self) -> float:
        now = time.monotonic()
        if now - self._last_read > MAX_GAP_SECONDS:
            self._suspended += now - self._last_read
        self._last_read = now
        return now - self._suspended

    def _tick(self) -> None:
        self.call_later(TICK_SECONDS, self._tick)


def run_awake(main: Callable[[*Arguments], Awaitable[None]], *arguments: *Arguments) -> None:
    """As `anyio.run`, for cu's long-lived processes."""
    anyio.run(main, *arguments, backend_options={"loop_factory": _AwakeLoop})
