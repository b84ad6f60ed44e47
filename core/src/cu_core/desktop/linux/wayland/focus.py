"""Borrows the user's focus and gives it back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import anyio.abc
from msgspec import Struct

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import DisplayFocus
from cu_core.desktop.linux.waiting import wait_until
from cu_core.desktop.linux.wayland.compositor import Compositor, DesktopScene
from cu_core.desktop.linux.wayland.seat import Seat
from cu_core.desktop.linux.wayland.windows import WaylandWindows
from cu_core.desktop.linux.x11.focus import (
    BORROWED,
    FOCUS_SECONDS,
    NOT_RETURNED,
    RAISING_SECONDS,
    STILL_BORROWED,
    WATCH_SECONDS,
)
from cu_core.errors import CuError

LOOK_SECONDS = 0.05
TAKEN = "a menu of another app, the desktop's overview or a screen lock has the keyboard"


class _Watch(Struct):
    """A period during which the focus is returned to the user if an app takes it."""

    pid: int | None
    user: int
    known: set[int]
    raising_until: float
    scope: anyio.CancelScope


def is_taken(scene: DesktopScene, window: Window) -> bool:
    """A menu gets the keys, whichever window is active."""
    return scene.is_taken or any(
        each.kind == "popup" and each.is_showing and each.pid != window.pid for each in scene.surfaces
    )


def has_focus(scene: DesktopScene, window: Window) -> bool:
    """Say whether keys would go to the window or to one of its popups."""
    focused = scene.find(scene.focus)
    is_ours = focused and focused.pid == window.pid and (focused.id == window.id or focused.kind == "popup")
    return bool(is_ours) and not is_taken(scene, window)


class WaylandFocus(DisplayFocus):
    """Moves the focus by asking the compositor, and remembers which window the user was in."""

    def __init__(
        self,
        compositor: Compositor,
        windows: WaylandWindows,
        seat: Seat,
        tasks: anyio.abc.TaskGroup,
        notes: list[str],
    ) -> None:
        self._compositor = compositor
        self._windows = windows
        self._seat = seat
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

    @asynccontextmanager
    async def borrowed(self, window: Window) -> AsyncIterator[None]:
        await self._seat.open()
        self.hovered = self.hovered if self._depth else None
        self._depth += 1
        try:
            if self._depth == 1:
                await self._take(window)
            yield
        finally:
            self._depth -= 1
            if not self._depth:
                with anyio.CancelScope(shield=True):
                    await self.give_back(window)

    async def _take(self, window: Window) -> None:
        async def is_in() -> bool:
            return has_focus((await self._windows.find(window))[0], window)

        await self._windows.wait_for_app(window)  # A frozen app would get the input whenever it woke.
        await self.return_if_taken()
        self._stop_watching()
        scene, surface = await self._windows.find(window)
        if scene.is_taken:
            raise CuError(f"{TAKEN}, so no input was sent")
        is_focused = has_focus(scene, window)
        if not (is_focused or self._user):
            self._user = scene.focus
        if not (is_focused and await self._windows.popups(window)):
            await self._compositor.activate(surface)
        await self._compositor.keep_drawing(surface)
        if not await wait_until(is_in, FOCUS_SECONDS):
            raise CuError(
                f"{TAKEN}, so no input was sent"
                if is_taken(self._windows.last_scene, window)
                else "the window did not get the focus, so no input was sent. A dialog of another app "
                "may be open over it (see cua.listWindows()), or the screen may be locked."
            )
        await self._windows.wait_for_app(window)

    async def give_back(self, window: Window) -> None:
        async def is_back() -> bool:
            return (await self._windows.scene()).focus == self._user

        self.with_menu = window if await self._windows.popups(window) else None
        if self.with_menu:
            self._notes.append(STILL_BORROWED)
        elif self._user and not self.hovered:
            scene = self._windows.last_scene
            user, now = scene.find(self._user), scene.find(scene.focus)
            # The user may have gone on to another app meanwhile.
            if user and not scene.is_taken and (now is None or now.pid in (window.pid, self.also_used)):
                await self._compositor.activate(user)
                if await wait_until(is_back, FOCUS_SECONDS):
                    self._notes.append(BORROWED)
                    self.keep_with_user(window.pid)
                else:
                    self._notes.append(NOT_RETURNED)
            self._user = None

    async def raise_window(self, window: Window) -> None:
        self._stop_watching()
        await self._compositor.activate((await self._windows.find(window))[1])

    def keep_with_user(self, pid: int | None) -> None:
        """The engine lists the windows before each action, so the last scene is the one that the action began in."""
        scene, earlier, now = self._windows.last_scene, self._stop_watching(), anyio.current_time()
        user, known = scene.find(scene.focus), {each.id for each in scene.surfaces}
        if earlier and earlier.pid == pid and now < earlier.scope.deadline:
            # Carry on from the earlier watch, or a window that opened during it would pass for the user's.
            known = earlier.known
            if user is None or (user.id not in known and pid in (None, user.pid)):
                user = scene.find(earlier.user)
        if user and not self._depth and user.pid != pid:
            scope = anyio.CancelScope(deadline=now + WATCH_SECONDS)
            self._watch = _Watch(pid, user.id, known, now + RAISING_SECONDS if pid else 0, scope)
            self._tasks.start_soon(self._keep_watch, scope)

    async def return_if_taken(self) -> None:
        if not (watch := self._watch) or anyio.current_time() > watch.scope.deadline:
            return
        scene = await self._windows.scene()
        user, focused = scene.find(watch.user), scene.find(scene.focus)
        if watch is not self._watch or not (user and focused) or focused == user or scene.is_taken:
            return
        if focused.kind != "window" or watch.pid not in (None, focused.pid):
            return
        if focused.id not in watch.known:
            watch.known.add(focused.id)  # If this window gets the focus again later, the user chose it.
            watch.raising_until = anyio.current_time() + RAISING_SECONDS
        if anyio.current_time() <= watch.raising_until:
            await self._compositor.activate(user)

    def _stop_watching(self) -> _Watch | None:
        watch, self._watch = self._watch, None
        return watch

    async def _keep_watch(self, scope: anyio.CancelScope) -> None:
        with scope, suppress(CuError):
            while self._watch and self._watch.scope is scope:
                await anyio.sleep(LOOK_SECONDS)
                await self.return_if_taken()
