"""Borrows the user's focus and gives it back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import anyio.abc
from msgspec import Struct

from cu_core.desktop.engine import FocusNotice, Window
from cu_core.desktop.linux.display import DisplayFocus
from cu_core.desktop.linux.waiting import wait_until
from cu_core.desktop.linux.x11.guard import InputGuard
from cu_core.desktop.linux.x11.server import XServer
from cu_core.errors import CuError
from cu_core.system.x11 import CONNECTION_ERRORS

FOCUS_SECONDS = 5
RETURN_SECONDS = 15
"""This is long because a window manager is slow to answer after spare keys have been mapped."""
WATCH_SECONDS = 5
"""For this long after an action, a new window that takes the focus counts as opened by that action."""
RAISING_SECONDS = 0.3
"""The same for a window that was already open. It is shorter, since the user may well choose such a window."""
BORROWED = FocusNotice("Focus was borrowed for this input, and given back.")
NOT_RETURNED = FocusNotice("Focus was borrowed for this input, and could not be given back.")
STILL_BORROWED = FocusNotice(
    "A menu is open, and has the user's keyboard until you choose from it or press Escape."
)


class _Watch(Struct):
    """A period during which the focus is returned to the user if an app takes it."""

    pid: int | None
    user: int
    """The window that the user is in."""
    known: set[int]
    raising_until: float
    scope: anyio.CancelScope


class X11Focus(DisplayFocus):
    """Moves the focus by asking the window manager, and remembers which window the user was in."""

    def __init__(
        self, server: XServer, guard: InputGuard, tasks: anyio.abc.TaskGroup, notes: list[str]
    ) -> None:
        self._server = server
        self._guard = guard
        self._tasks = tasks
        self._notes = notes
        self._depth = 0
        self.also_used = -1
        """The process of the window that the last drag ended in, which took the focus from the borrower."""
        self._watch: _Watch | None = None
        self.with_menu: Window | None = None
        """The window whose menu the agent has left open."""
        self.hovered: Window | None = None
        """The window that the pointer was left in. Giving the focus back could cover it."""

    def is_in(self, window: Window) -> bool:
        """Say whether keys would go to the window or to one of its popups."""
        ancestry = self._server.ancestry(self._server.display.get_input_focus().focus)
        return window.id in ancestry or bool(ancestry and ancestry[-1] in self._server.popups(window.pid))

    @asynccontextmanager
    async def borrowed(self, window: Window) -> AsyncIterator[None]:
        server, held = self._server, self._guard.held
        self._depth += 1
        try:
            if self._depth == 1:
                self.hovered = None
                await server.wait_for_app(window.id)  # A frozen app would get the input whenever it woke.
                before = self._stop_watching() or server.focused()
                if before and before != window.id and not held.focus:
                    held.focus = before
                    self._guard.save()
                if not (self.is_in(window) and server.popups(window.pid)):
                    server.activate(window.id)
                if not await wait_until(lambda: self.is_in(window), FOCUS_SECONDS):
                    raise CuError(
                        "the window did not get the focus, so no input was sent. A dialog of another app "
                        "may be open over it (see cua.listWindows()), or the screen may be locked."
                    )
                await server.wait_for_app(window.id)
            yield
        finally:
            self._depth -= 1
            if not self._depth:
                with anyio.CancelScope(shield=True):
                    await self.give_back(window)

    async def give_back(self, window: Window) -> None:
        server, held = self._server, self._guard.held
        self.with_menu = window if server.popups(window.pid) else None
        if self.with_menu:
            self._notes.append(STILL_BORROWED)
        elif (user := held.focus) and not self.hovered:
            now = server.focused()
            # The user may have gone on to another app meanwhile.
            if user in server.managed() and (
                now is None or server.owners()(now) in (window.pid, self.also_used)
            ):
                server.activate(user)
                if await wait_until(lambda: server.focused() == user, RETURN_SECONDS):
                    self._notes.append(BORROWED)
                    self.keep_with_user(window.pid)
                else:
                    self._notes.append(NOT_RETURNED)
            held.focus = None
            self._guard.save()

    async def raise_window(self, window: Window) -> None:
        self._stop_watching()
        self._server.activate(window.id)

    async def return_if_taken(self) -> None:
        self._return_to_user()

    def keep_with_user(self, pid: int | None) -> None:
        """A window manager focuses each dialog as it opens, so the focus is polled for a while and moved back."""
        earlier, now = self._watch, anyio.current_time()
        user = self._stop_watching() or self._server.focused()
        known, raising_until = set(self._server.managed()), now + RAISING_SECONDS if pid else 0
        if earlier and earlier.pid == pid and now < earlier.scope.deadline:
            # Carry on from the earlier watch, or a window that opened during it would pass for the user's.
            known, raising_until = earlier.known, max(raising_until, earlier.raising_until)
            if user is None or (user not in known and pid in (None, self._server.owners()(user))):
                user = earlier.user
        if user and not self._depth and self._server.owners()(user) != pid:
            scope = anyio.CancelScope(deadline=now + WATCH_SECONDS)
            self._watch = _Watch(pid, user, known, raising_until, scope)
            self._tasks.start_soon(self._keep_watch, scope)

    def _stop_watching(self) -> int | None:
        """End the watch. Return the user's window if the focus is still on its way back there."""
        user, watch, self._watch = self._return_to_user(), self._watch, None
        if watch:
            watch.scope.cancel()
        return user

    async def _keep_watch(self, scope: anyio.CancelScope) -> None:
        with scope, suppress(*CONNECTION_ERRORS):
            while True:
                await anyio.sleep(0.02)
                self._return_to_user()

    def _return_to_user(self) -> int | None:
        """If the watched app has just taken the focus, activate the user's window and return its id."""
        watch, now = self._watch, anyio.current_time()
        if not watch or now > watch.scope.deadline:
            return None
        focused = self._server.focused()
        if not focused or focused == watch.user or watch.pid not in (None, self._server.owners()(focused)):
            return None
        if focused not in watch.known:
            watch.known.add(focused)  # If this window gets the focus again later, the user chose it.
            watch.raising_until = now + RAISING_SECONDS
        if now > watch.raising_until:
            return None
        self._server.activate(watch.user)
        return watch.user
