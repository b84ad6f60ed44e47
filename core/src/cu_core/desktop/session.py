"""The desktop that one agent uses: its engine, its apps and their windows."""

import os
import sys
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import cast

import anyio

from cu_core.clipboard.guard import ClipboardGuard
from cu_core.desktop import private
from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.engine import Advice, Engine, FocusNotice, Window
from cu_core.desktop.launching import Launcher, belongs_to, main_window
from cu_core.desktop.person import MaskingEngine
from cu_core.errors import CuError, Gone
from cu_core.system.installed_apps import InstalledApp, find_app, installed_apps
from cu_core.system.launching import clean_environment
from cu_core.system.tasks import background

ENGINE_VARIABLE = "CU_DESKTOP_ENGINE"
"""`cua-driver` runs the engine of macOS and Windows on Linux, which is how it is tested."""


class Desktop:
    """An open engine, and the windows that the agent has handles for."""

    def __init__(
        self, engine: Engine, private_desktop: private.PrivateDesktop | None, clipboard: ClipboardGuard | None
    ) -> None:
        self.engine = engine
        self.masking = MaskingEngine(engine)
        self.private = private_desktop
        self.clipboard = clipboard
        """None on the private desktop, whose clipboard is not the user's."""
        self.one_at_a_time = anyio.Lock(fast_acquire=True)
        self.launcher = Launcher(engine, private.app_environment(private_desktop))
        self._told: set[str] = set()
        self._bound: dict[str, AppWindow] = {}

    def is_current(self) -> bool:
        """False once the private desktop has been started or stopped, or the display has gone."""
        return self.engine.is_connected() and self.private == private.recorded()

    async def end_turn(self) -> None:
        await self.engine.end_turn()
        if self.clipboard:
            await self.clipboard.end_turn(str(os.getpid()))

    def bind(self, window: Window, vet: Callable[[Window], None]) -> str:
        """Return a handle for the window. It includes the pid, because X11 gives window ids out again."""
        handle = f"window:{window.id}:{window.pid}"
        if handle not in self._bound:
            self._bound[handle] = AppWindow(cast(Engine, self.masking), window, vet)
        return handle

    def bound(self, handle: str) -> AppWindow:
        if handle not in self._bound:
            raise Gone("that window is on a desktop that is no longer in use. Call cua.getApp() again.")
        return self._bound[handle]

    def handle_of(self, window_id: int) -> str | None:
        """The latest handle that was given for a window."""
        return next((each for each in reversed(self._bound) if each.startswith(f"window:{window_id}:")), None)

    def window_of(self, handle: str) -> Window | None:
        return self._bound[handle].window if handle in self._bound else None

    async def window(self, window_id: int) -> Window:
        for window in await self.engine.windows():
            if window.id == window_id:
                return window
        raise Gone(f"no window has the id {window_id}. cua.listWindows() shows those that are open.")

    async def find(self, name: str) -> tuple[InstalledApp, Window | None]:
        """The app, and its frontmost main window if it has one."""
        windows = await self.engine.windows()
        apps = {app.id: app for app in (*installed_apps(), *(window.app for window in windows))}
        try:
            app = find_app(name, list(apps.values()), by_word=True)
        except CuError as error:
            running = ", ".join(sorted({window.app.id for window in windows})) or "none"
            raise CuError(f"{error} Running apps: {running}.") from None
        return app, main_window([window for window in windows if belongs_to(window, app)])

    def untold(self, notes: Iterable[str]) -> list[str]:
        """The notes that are worth the agent's reading."""
        fresh = [
            note
            for note in dict.fromkeys(notes)
            if note not in self._told and not (self.private and isinstance(note, FocusNotice))
        ]
        self._told.update(note for note in fresh if isinstance(note, Advice))
        return fresh


def _open_engine(desktop: private.PrivateDesktop | None) -> AbstractAsyncContextManager[Engine]:
    if sys.platform == "linux" and os.environ.get(ENGINE_VARIABLE) != "cua-driver":
        from cu_core.desktop.linux.engine import open_linux_engine

        return open_linux_engine(private.app_environment(desktop))
    from cu_core.desktop.cua_driver.engine import open_driver_engine

    return open_driver_engine()


@asynccontextmanager
async def open_desktop() -> AsyncIterator[Desktop]:
    private_desktop = private.running()
    async with _open_engine(private_desktop) as engine, background() as tasks:
        guard = None if private_desktop else ClipboardGuard(tasks, clean_environment(), engine.notes.append)
        yield Desktop(engine, private_desktop, guard)
