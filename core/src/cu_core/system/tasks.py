"""Ownership of background work, and time limits that wait for a person."""

import asyncio
import math
import signal
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import Generic, TypeVar

import anyio
import anyio.abc

T = TypeVar("T")


@asynccontextmanager
async def background() -> AsyncIterator[anyio.abc.TaskGroup]:
    """A task group whose tasks are cancelled when the block ends. A single error is raised as itself."""
    try:
        async with anyio.create_task_group() as tasks:
            yield tasks
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        if len(group.exceptions) == 1:
            raise group.exceptions[0] from group.exceptions[0].__cause__
        raise


class OnDemand(Generic[T]):
    """Something opened at its first use and again after it has died, and held by a task of `tasks`."""

    def __init__(self, tasks: anyio.abc.TaskGroup, is_alive: Callable[[T], bool]) -> None:
        self._tasks = tasks
        self._is_alive = is_alive
        self._opening = anyio.Lock(fast_acquire=True)
        self._held: tuple[T, anyio.Event, anyio.Event] | None = None

    @property
    def current(self) -> T | None:
        return self._held[0] if self._held and self._is_alive(self._held[0]) else None

    async def get(self, open_it: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        if (value := self.current) is not None:
            return value
        async with self._opening:
            if (value := self.current) is None:
                await self.close()
                self._held = await self._tasks.start(self._hold, open_it)
                assert self._held
                value = self._held[0]
            return value

    def release(self) -> anyio.Event | None:
        """Start closing it. The event is set once it has closed."""
        if not self._held:
            return None
        (_, release, released), self._held = self._held, None
        release.set()
        return released

    async def close(self) -> None:
        if released := self.release():
            await released.wait()

    async def _hold(
        self,
        open_it: Callable[[], AbstractAsyncContextManager[T]],
        task_status: anyio.abc.TaskStatus[tuple[T, anyio.Event, anyio.Event]],
    ) -> None:
        release, released = anyio.Event(), anyio.Event()
        try:
            async with open_it() as value:
                task_status.started((value, release, released))
                await release.wait()
        finally:
            released.set()


class PausableDeadline:
    """Cancels `scope` after so many seconds, not counting the time inside `paused()`."""

    def __init__(self, seconds: float) -> None:
        self.scope = anyio.CancelScope(deadline=anyio.current_time() + seconds)
        self._pauses = 0
        self._left = seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        if not self._pauses:
            self._left = self.scope.deadline - anyio.current_time()
            self.scope.deadline = math.inf
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self.scope.deadline = anyio.current_time() + self._left


def on_exit_signal(stop: Callable[[], object]) -> None:
    """Call `stop` at each exit signal. Harnesses use any of these, and may send a second during the cleanup."""
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop)
