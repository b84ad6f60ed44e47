"""Sees the focus, and moves it by asking the window manager."""

import anyio.abc

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.borrowing import FOCUS_SECONDS, NO_FOCUS, FocusBorrower
from cu_core.desktop.linux.waiting import wait_until
from cu_core.desktop.linux.x11.guard import InputGuard
from cu_core.desktop.linux.x11.server import XServer
from cu_core.errors import CuError
from cu_core.system.x11 import CONNECTION_ERRORS


class X11Focus(FocusBorrower):
    """The input guard is told of the user's window, so that the focus goes back even after a kill."""

    _look_seconds, _connection_errors = 0.02, CONNECTION_ERRORS

    def __init__(
        self, server: XServer, guard: InputGuard, tasks: anyio.abc.TaskGroup, notes: list[str]
    ) -> None:
        super().__init__(tasks, notes)
        self._server = server
        self._guard = guard

    def is_in(self, window: Window) -> bool:
        """Say whether keys would go to the window or to one of its popups."""
        ancestry = self._server.ancestry(self._server.display.get_input_focus().focus)
        return window.id in ancestry or bool(ancestry and ancestry[-1] in self._server.popups(window.pid))

    async def has_menu(self, window: Window) -> bool:
        return bool(self._server.popups(window.pid))

    async def _take(self, window: Window) -> None:
        await self._server.wait_for_app(window.id)  # A frozen app would get the input whenever it woke.
        self._note_user(window)
        if not (self.is_in(window) and await self.has_menu(window)):
            self._server.activate(window.id)
        if not await wait_until(lambda: self.is_in(window), FOCUS_SECONDS):
            raise CuError(NO_FOCUS)
        await self._server.wait_for_app(window.id)

    async def _activate(self, window_id: int) -> None:
        self._server.activate(window_id)

    def _focused(self) -> int | None:
        return self._server.focused()

    def _open_windows(self) -> list[int]:
        return self._server.managed()

    def _pid_of(self, window_id: int) -> int:
        return self._server.owners()(window_id)

    def _remember(self, user: int | None) -> None:
        self._user = self._guard.held.focus = user
        self._guard.save()
