"""Waiting for state that events keep up to date."""

from collections.abc import Callable

import anyio


class Changes:
    """Lets tasks wait for a condition. Whatever changes the state calls `notify`, and they test it again."""

    def __init__(self) -> None:
        self._next: anyio.Event | None = None

    def notify(self) -> None:
        if self._next:
            self._next.set()
            self._next = None

    async def until(self, reached: Callable[[], object], seconds: float) -> bool:
        if reached():
            return True
        with anyio.move_on_after(seconds):
            while not reached():
                self._next = self._next or anyio.Event()
                await self._next.wait()
        return bool(reached())
