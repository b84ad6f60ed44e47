"""Sees the focus in the compositor's scenes, and moves it by asking the compositor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio.abc

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.borrowing import FOCUS_SECONDS, NO_FOCUS, FocusBorrower
from cu_core.desktop.linux.waiting import wait_until
from cu_core.desktop.linux.wayland.compositor import Compositor, DesktopScene
from cu_core.desktop.linux.wayland.seat import Seat
from cu_core.desktop.linux.wayland.windows import WaylandWindows
from cu_core.errors import CuError

TAKEN = "a menu of another app, the desktop's overview or a screen lock has the keyboard"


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


class WaylandFocus(FocusBorrower):
    """The engine lists the windows before each action, so the last scene is the one that the action began in."""

    _look_seconds, _connection_errors = 0.05, (CuError,)

    def __init__(
        self,
        compositor: Compositor,
        windows: WaylandWindows,
        seat: Seat,
        tasks: anyio.abc.TaskGroup,
        notes: list[str],
    ) -> None:
        super().__init__(tasks, notes)
        self._compositor = compositor
        self._windows = windows
        self._seat = seat

    @asynccontextmanager
    async def borrowed(self, window: Window) -> AsyncIterator[None]:
        await self._seat.open()
        async with super().borrowed(window):
            yield

    async def has_menu(self, window: Window) -> bool:
        return bool(await self._windows.popups(window))

    async def raise_window(self, window: Window) -> None:
        await self._windows.find(window)
        await super().raise_window(window)

    async def _take(self, window: Window) -> None:
        async def is_in() -> bool:
            return has_focus((await self._windows.find(window))[0], window)

        await self._windows.wait_for_app(window)  # A frozen app would get the input whenever it woke.
        scene, surface = await self._windows.find(window)
        if scene.is_taken:
            raise CuError(f"{TAKEN}, so no input was sent")
        self._note_user(window)
        if not (has_focus(scene, window) and await self.has_menu(window)):
            await self._compositor.activate(surface)
        await self._compositor.keep_drawing(surface)
        if not await wait_until(is_in, FOCUS_SECONDS):
            is_blocked = is_taken(self._windows.last_scene, window)
            raise CuError(f"{TAKEN}, so no input was sent" if is_blocked else NO_FOCUS)
        await self._windows.wait_for_app(window)

    async def _activate(self, window_id: int) -> None:
        if surface := self._windows.last_scene.find(window_id):
            await self._compositor.activate(surface)

    async def _look(self) -> None:
        await self._windows.scene()

    def _focused(self) -> int | None:
        scene = self._windows.last_scene
        return focused.id if (focused := scene.find(scene.focus)) else None

    def _open_windows(self) -> list[int]:
        return [each.id for each in self._windows.last_scene.surfaces]

    def _pid_of(self, window_id: int) -> int:
        return surface.pid if (surface := self._windows.last_scene.find(window_id)) else 0

    def _is_held_by_desktop(self) -> bool:
        return self._windows.last_scene.is_taken

    def _is_window_of(self, window_id: int, pid: int | None) -> bool:
        surface = self._windows.last_scene.find(window_id)
        return bool(surface and surface.kind == "window" and pid in (None, surface.pid))
