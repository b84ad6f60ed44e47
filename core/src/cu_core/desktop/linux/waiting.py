"""Waiting for an app or the desktop, and the error for an app that never answers."""

from collections.abc import Awaitable, Callable

import anyio

from cu_core.errors import Unavailable

SILENCE_SECONDS = 5
"""How long an app may take to answer before it counts as frozen."""


class AppNotResponding(Unavailable):
    """The app has not answered in time, over AT-SPI or through the display system."""

    def __init__(self) -> None:
        super().__init__("the app is not responding. It may be busy or frozen: try again later.")


async def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Poll a condition, which may be async, until it is true. Return False if the time runs out first."""
    deadline, pause = anyio.current_time() + seconds, 0.001
    while not (await met if isinstance(met := condition(), Awaitable) else met):
        if anyio.current_time() > deadline:
            return False
        await anyio.sleep(pause)
        pause = min(pause * 1.5, 0.02)
    return True
