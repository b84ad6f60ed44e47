"""Borrows the user's focus and gives it back, on any display system that lets a program move it."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

import anyio
import anyio.abc
from msgspec import Struct

from cu_core.desktop.engine import FocusNotice, Window
from cu_core.desktop.linux.display import DisplayFocus
from cu_core.desktop.linux.waiting import wait_until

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
NO_FOCUS = (
    "the window did not get the focus, so no input was sent. A dialog of another app "
    "may be open over it (see cua.listWindows()), or the screen may be locked."
)


class _Watch(Struct):
    """A period during which the focus is returned to the user if an app takes it."""

    pid: int | None
    user: int
    """The window that the user is in."""
    known: set[int]
    raising_until: float
    scope: anyio.CancelScope


class FocusBorrower(DisplayFocus):
    """Remembers which window the user was in. A subclass sees and moves the focus."""

    _look_seconds: float
    """How often the focus is polled during a watch."""
    _connection_errors: tuple[type[Exception], ...]

    def __init__(self, tasks: anyio.abc.TaskGroup, notes: list[str]) -> None:
        self._tasks = tasks
        self._notes = notes
        self._depth = 0
        self._user: int | None = None
        self._watch: _Watch | None = None
        self.also_used = -1
        """The process of the window that the last drag ended in, which took the focus from the borrower."""
        self.with_menu: Window | None = None
        """The window whose menu the agent has left open."""
        self.hovered: Window | None = None
        """The window that the pointer was left in. Giving the focus back could cover it."""

    @abstractmethod
    async def has_menu(self, window: Window) -> bool:
        """This also does what `_look` does."""

    @abstractmethod
    async def _take(self, window: Window) -> None:
        """Give the window the focus, or raise. `_note_user` comes first."""

    @abstractmethod
    async def _activate(self, window_id: int) -> None: ...

    async def _look(self) -> None:
        """Bring the answers of the methods below up to date."""

    @abstractmethod
    def _focused(self) -> int | None: ...

    @abstractmethod
    def _open_windows(self) -> Collection[int]: ...

    @abstractmethod
    def _pid_of(self, window_id: int) -> int | None: ...

    def _is_held_by_desktop(self) -> bool:
        return False

    def _remember(self, user: int | None) -> None:
        self._user = user

    @asynccontextmanager
    async def borrowed(self, window: Window) -> AsyncIterator[None]:
        self._depth += 1
        try:
            if self._depth == 1:
                self.hovered = None
                await self._take(window)
            yield
        finally:
            self._depth -= 1
            if not self._depth:
                with anyio.CancelScope(shield=True):
                    await self.give_back(window)

    def _note_user(self, window: Window) -> None:
        before = self._stop_watching() or self._focused()
        if before and before != window.id and not self._user:
            self._remember(before)

    async def give_back(self, window: Window) -> None:
        async def is_back() -> bool:
            await self._look()
            return self._focused() == user

        self.with_menu = window if await self.has_menu(window) else None
        if self.with_menu:
            self._notes.append(STILL_BORROWED)
        elif (user := self._user) and not self.hovered:
            now = self._focused()
            # The user may have gone on to another app meanwhile.
            if self._can_return_to(user) and (
                now is None or self._pid_of(now) in (window.pid, self.also_used)
            ):
                await self._activate(user)
                if await wait_until(is_back, RETURN_SECONDS):
                    self._notes.append(BORROWED)
                    self.keep_with_user(window.pid)
                else:
                    self._notes.append(NOT_RETURNED)
            self._remember(None)

    async def raise_window(self, window: Window) -> None:
        self._stop_watching()
        await self._activate(window.id)

    def keep_with_user(self, pid: int | None) -> None:
        """A window manager focuses each dialog as it opens, so the focus is polled for a while and moved back."""
        earlier, now = self._watch, anyio.current_time()
        user = self._stop_watching() or self._focused()
        known, raising_until = set(self._open_windows()), now + RAISING_SECONDS if pid else 0
        if earlier and earlier.pid == pid and now < earlier.scope.deadline:
            # Carry on from the earlier watch, or a window that opened during it would pass for the user's.
            known, raising_until = earlier.known, max(raising_until, earlier.raising_until)
            if user is None or (user not in known and pid in (None, self._pid_of(user))):
                user = earlier.user
        if user and not self._depth and self._pid_of(user) != pid:
            scope = anyio.CancelScope(deadline=now + WATCH_SECONDS)
            self._watch = _Watch(pid, user, known, raising_until, scope)
            self._tasks.start_soon(self._keep_watch, self._watch)

    async def return_if_taken(self) -> None:
        if self._watch and anyio.current_time() <= self._watch.scope.deadline:
            await self._look()
            if user := self._robbed_window():
                await self._activate(user)

    def _can_return_to(self, user: int) -> bool:
        return user in self._open_windows() and not self._is_held_by_desktop()

    def _stop_watching(self) -> int | None:
        """End the watch. Return the user's window if the focus is still owed to it."""
        user, self._watch = self._robbed_window(), None
        return user

    async def _keep_watch(self, watch: _Watch) -> None:
        with watch.scope, suppress(*self._connection_errors):
            while self._watch is watch:
                await anyio.sleep(self._look_seconds)
                await self.return_if_taken()

    def _robbed_window(self) -> int | None:
        """The user's window, if the watched app has just taken the focus from it."""
        watch, now = self._watch, anyio.current_time()
        if not watch or now > watch.scope.deadline:
            return None
        focused = self._focused()
        if not focused or focused == watch.user or not self._is_window_of(focused, watch.pid):
            return None
        if focused not in watch.known:
            watch.known.add(focused)  # If this window gets the focus again later, the user chose it.
            watch.raising_until = now + RAISING_SECONDS
        return watch.user if now <= watch.raising_until and self._can_return_to(watch.user) else None

    def _is_window_of(self, window_id: int, pid: int | None) -> bool:
        return pid in (None, self._pid_of(window_id))
