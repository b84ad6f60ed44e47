"""The desktop that one agent uses: its engine, its apps and their windows."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

import anyio
import psutil

from cu_core.clipboard.guard import ClipboardGuard
from cu_core.desktop import private
from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.engine import Engine, Window
from cu_core.errors import CuError, Gone, TimedOut
from cu_core.system.installed_apps import InstalledApp, find_app, installed_apps
from cu_core.system.launching import clean_environment
from cu_core.system.process_groups import apart
from cu_core.system.tasks import background

LAUNCH_SECONDS = 25
TREE_SECONDS = 3
"""How long to wait for a launched app's tree, which can come after its window."""
HANDOVER_SECONDS = 2
"""How long to wait for a window after the launcher has exited. It may have asked a running instance for one."""
ENGINE_VARIABLE = "CU_DESKTOP_ENGINE"
"""`cua-driver` runs the engine of macOS and Windows on Linux, which is how it is tested."""


class Desktop:
    """An open engine, and the windows that the agent has handles for."""

    def __init__(
        self, engine: Engine, private_desktop: private.PrivateDesktop | None, clipboard: ClipboardGuard | None
    ) -> None:
        self.engine = engine
        self.private = private_desktop
        self.clipboard = clipboard
        """None on the private desktop, whose clipboard is not the user's."""
        self.one_at_a_time = anyio.Lock(fast_acquire=True)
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
            self._bound[handle] = AppWindow(self.engine, window, vet)
        self._bound[handle].leave_dialogs()
        return handle

    def bound(self, handle: str) -> AppWindow:
        if handle not in self._bound:
            raise Gone("that window is on a desktop that is no longer in use. Call cua.getApp() again.")
        return self._bound[handle]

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
            app = find_app(name, list(apps.values()))
        except CuError as error:
            running = ", ".join(sorted({window.app.id for window in windows})) or "none"
            raise CuError(f"{error} Running apps: {running}.") from None
        return app, _main([window for window in windows if _is_of(window, app)])

    async def launch(self, app: InstalledApp) -> Window:
        window = await self._start(app)
        with anyio.move_on_after(TREE_SECONDS), suppress(CuError):
            while not (await self.engine.read(window, whole=False)).root.children:
                await anyio.sleep(0.05)
        return window

    async def _start(self, app: InstalledApp) -> Window:
        before = {(window.id, window.pid) for window in await self.engine.windows()}
        self.engine.keep_focus(None)
        try:
            child = subprocess.Popen(
                launch_command(app),
                cwd=Path.home(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **apart(private.app_environment(self.private)),
            )
        except OSError as error:
            raise CuError(f"{app.id} could not be launched: {error.filename}: {error.strerror}") from None
        with anyio.move_on_after(LAUNCH_SECONDS) as waiting:
            while True:
                self.engine.keep_focus(None)
                windows = await self.engine.windows()
                own = [each for each in windows if _is_of(each, app) or _descends(each.pid, child.pid)]
                if window := _main([each for each in own if (each.id, each.pid) not in before]):
                    return window
                if child.poll():
                    raise CuError(f"{app.id} exited with code {child.returncode} and opened no window")
                if child.returncode == 0 and own:
                    waiting.deadline = min(waiting.deadline, anyio.current_time() + HANDOVER_SECONDS)
                await anyio.sleep(0.05)
        if window := _main([each for each in await self.engine.windows() if each.app.id == app.id]):
            return window
        raise TimedOut(
            f"{app.id} opened no window within {LAUNCH_SECONDS} s. Look again with cua.listWindows()."
        )


def launch_command(app: InstalledApp) -> Sequence[str]:
    """The command that starts an installed app, as its entry gives it. The agent never chooses a command line."""
    if app.path.endswith(".app") and app.is_installed:
        return ["/usr/bin/open", "-g", app.path]
    if app.command and app.is_installed:
        return app.command
    raise CuError(f"{app.id} has no window and is not an installed app, so cu does not launch it")


def _main(windows: Sequence[Window]) -> Window | None:
    return min(windows, key=lambda window: window.owner is not None or window.is_modal, default=None)


def _is_of(window: Window, app: InstalledApp) -> bool:
    """On Windows, calc.exe and notepad.exe only start a Store app, whose program has a name that begins the same."""
    program = Path(window.app.id.lower())
    is_stub = app.path.endswith(".exe") and program.name.startswith(Path(app.path).stem.lower())
    return window.app.id == app.id or (is_stub and "windowsapps" in program.parts)


def _descends(pid: int, ancestor: int) -> bool:
    with suppress(psutil.Error):
        return pid == ancestor or any(parent.pid == ancestor for parent in psutil.Process(pid).parents())
    return False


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
