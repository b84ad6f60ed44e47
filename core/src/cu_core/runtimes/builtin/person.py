"""Stops an agent while a person has its tab or window, whether they took over or `cua.askUser` asked them to."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

import anyio

from cu_core.browser.chromium.changes import Changes
from cu_core.contract.operation import Effect

if TYPE_CHECKING:
    from cu_core.runtimes.builtin.cell import Cell

T = TypeVar("T")
CAME_BACK = (
    "The {0} was handed to the user, and is yours again. It may have changed, so read it again before you go on. "
    "What they typed is masked."
)
_enclosing: ContextVar[anyio.CancelScope | None] = ContextVar("enclosing", default=None)


class Visit:
    """One time that a person had a tab or a window. Nothing is kept of what they did there."""

    def __init__(self, handle: str, request: str | None) -> None:
        self.handle = handle
        self.request = request
        """The words of `cua.askUser`, or None if the person took over unasked."""
        self.is_ready = False
        self.is_void = False
        """Whether it turned out that nobody could be asked, so that nobody had it."""
        self.over = anyio.Event()


def is_window(handle: str) -> bool:
    return handle.startswith("window:")


class Person:
    """During a visit all of the agent's operations wait, since another tab or window could show what is typed."""

    def __init__(self) -> None:
        self.visit: Visit | None = None
        self.visits: list[Visit] = []
        """Every visit so far, added as it begins. Whatever replays operations must allow for these."""
        self._untold: list[Visit] = []
        self._running: dict[anyio.CancelScope | None, Effect] = {}
        self._changed = Changes()
        self._one_visit = anyio.Lock()

    async def between_visits(self, cell: "Cell", effect: Effect, work: Callable[[], Awaitable[T]]) -> T:
        """Run an operation once nobody is there. A read or a wait that a visit cuts short is done again after it."""
        self.step_aside()
        while True:
            while self.visit:
                with cell.deadline.paused():
                    await self.visit.over.wait()
            while self._untold:
                if not (past := self._untold.pop()).is_void:
                    cell.output.advise(CAME_BACK.format("window" if is_window(past.handle) else "tab"))
            with anyio.CancelScope() as scope:
                self._running[scope], token = effect, _enclosing.set(scope)
                try:
                    return await work()
                finally:
                    _enclosing.reset(token)
                    self._running.pop(scope, None)
                    self._changed.notify()

    @asynccontextmanager
    async def visiting(self, visit: Visit, handing_over: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
        """The block begins once the agent's running actions have ended."""
        self.step_aside()
        async with self._one_visit:
            self.visit = visit
            try:
                for scope, effect in self._running.items():
                    if scope and effect != "act":
                        scope.cancel()
                await self._changed.until(lambda: not self._running, float("inf"))
                async with handing_over as place:
                    visit.is_ready = True
                    self.visits.append(visit)
                    self._untold.append(visit)
                    try:
                        yield place
                    finally:
                        visit.is_ready = False
            finally:
                self.visit = None
                visit.over.set()

    def step_aside(self) -> None:
        """An operation that runs others, or that asks for a person, is not one for a visit to wait for."""
        if self._running.pop(_enclosing.get(), None):
            self._changed.notify()
