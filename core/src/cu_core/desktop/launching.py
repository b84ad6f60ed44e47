"""Starts an installed app, perhaps with a file, and waits for its window."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import anyio
import psutil

from cu_core.approvals.private_files import forbidden_by_name, forbidden_on_disk
from cu_core.desktop.engine import Engine, Tree, Window
from cu_core.errors import BadInput, CuError, Refused, TimedOut
from cu_core.system.installed_apps import InstalledApp
from cu_core.system.process_groups import apart

LAUNCH_SECONDS = 25
WORKING_SECONDS = 120
"""The longer wait for an app that is seen to be at work, as on its first start."""
TREE_SECONDS = 3
"""How long to wait for a launched app's tree, which can come after its window."""
PAGE_SECONDS = 15
HANDOVER_SECONDS = 2
"""How long to wait for a window after the launcher has exited. It may have asked a running instance for one."""
CHROMIUM_TREE = "--force-renderer-accessibility"


class Launcher:
    """Launches apps for one agent."""

    def __init__(self, engine: Engine, environment: Mapping[str, str]) -> None:
        self._engine = engine
        self._environment = environment
        self._starting: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        """Launches whose window has not come. Trying one again waits on, and opens no second document."""

    async def launch(self, app: InstalledApp, file: str | None = None) -> Window:
        command = tuple(launch_command(app, file))
        before = {(window.id, window.pid): window.title for window in await self._engine.windows()}
        self._engine.expect(app)
        self._engine.keep_focus(None)
        if command not in self._starting or self._starting[command].poll() is not None:
            self._starting[command] = self._start(app, command)
        while True:
            window = await self._window_of(app, self._starting[command], before, file)
            await self._await_content(window, is_page=bool(file) and "WebBrowser" in app.categories)
            # A splash screen can pass for a window if it does not say what it is.
            if window.id in [each.id for each in await self._engine.windows(window.pid)]:
                del self._starting[command]
                return window

    async def _await_content(self, window: Window, *, is_page: bool) -> None:
        """A browser's window comes with an empty page, or none, before the file's."""
        started, is_loading = anyio.current_time(), False
        with suppress(CuError):
            while True:
                tree = await self._engine.read(window, whole=False)
                is_loading = is_page and not _has_page(tree)
                is_late = anyio.current_time() > started + (PAGE_SECONDS if is_loading else TREE_SECONDS)
                if is_late or (tree.root.children and not is_loading):
                    break
                await anyio.sleep(0.05)
        if is_loading:
            self._engine.notes.append("The page has not loaded yet. waitFor(text) waits for more.")

    def _start(self, app: InstalledApp, command: Sequence[str]) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                command,
                cwd=Path.home(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **apart(self._environment),
            )
        except OSError as error:
            raise CuError(f"{app.id} could not be launched: {error.filename}: {error.strerror}") from None

    async def _window_of(
        self,
        app: InstalledApp,
        child: subprocess.Popen[bytes],
        before: dict[tuple[int, int], str],
        file: str | None,
    ) -> Window:
        """A new window, or one that has taken the file into a tab and so changed its title."""
        own: list[Window] = []
        latest = anyio.current_time() + WORKING_SECONDS
        with anyio.move_on_after(LAUNCH_SECONDS) as waiting:
            while True:
                self._engine.keep_focus(None)
                windows = await self._engine.windows()
                own = [each for each in windows if _is_of(each, app) or _descends(each.pid, child.pid)]
                new = [each for each in own if (each.id, each.pid) not in before]
                retitled = [each for each in own if file and before.get((each.id, each.pid)) != each.title]
                if window := main_window(new or retitled):
                    return next((each for each in own if each.id == window.owner), window)
                if child.poll():
                    raise CuError(f"{app.id} exited with code {child.returncode} and opened no window")
                if waiting.deadline < anyio.current_time() + HANDOVER_SECONDS and _is_working(child.pid):
                    waiting.deadline = min(latest, waiting.deadline + HANDOVER_SECONDS)
                if child.returncode == 0 and own and not await self._engine.wait_while_busy(own[0], 1):
                    waiting.deadline = min(waiting.deadline, anyio.current_time() + HANDOVER_SECONDS)
                await anyio.sleep(0.05)
        showing = [each for each in own if file and Path(file).stem in each.title]
        if window := main_window(showing or [each for each in own if each.app.id == app.id]):
            if file and not showing:
                self._engine.notes.append(
                    "The app was given the file, but no window says that it has opened it."
                )
            return window
        raise TimedOut(f"{app.id} has opened no window yet. The same call waits on for it.")


def launch_command(app: InstalledApp, file: str | None = None) -> Sequence[str]:
    """The command that starts an installed app, as its entry gives it. The agent never chooses a command line.

    `file` is an absolute path, so no app can take it for an option.
    """
    files, flags = [file] if file else [], [CHROMIUM_TREE] * _is_chromium(app)
    if app.path.endswith(".app") and app.is_installed:
        return ["/usr/bin/open", "-g", "-a", app.path, *files, *["--args", *flags] * len(flags)]
    if not (app.command and app.is_installed):
        raise CuError(f"{app.id} has no window and is not an installed app, so cu does not launch it")
    if file and app.file_place is None and os.name != "nt":
        raise BadInput(f"{app.id} is not started with a file. Open it from inside the app.")
    place = len(app.command) if app.file_place is None else app.file_place
    flag_place = app.command.index("--") if "--" in app.command[:place] else place
    return [*app.command[:flag_place], *flags, *app.command[flag_place:place], *files, *app.command[place:]]


def checked_file(app: InstalledApp, typed: str) -> str:
    """The absolute path of a file that the app may be given. This looks at the disk, so the app is approved first."""
    if "\0" in typed:
        raise BadInput("a path cannot hold a NUL")
    path = os.path.abspath(os.path.expanduser(typed))
    if part_of := forbidden_by_name(path) or forbidden_on_disk(os.path.realpath(path)):
        raise Refused(f"not approved: that file is part of {part_of}, which cu does not open.")
    if not (os.path.isfile(path) or os.path.isdir(path)):
        raise BadInput(f"there is no file or folder {path!r}")
    if "FileManager" in app.categories and not os.path.isdir(path):
        raise BadInput(
            "a file manager would run the file or pass it to another app. Give it the file's folder."
        )
    return path


def main_window(windows: Sequence[Window]) -> Window | None:
    return min(
        windows,
        key=lambda window: (window.owner is not None or window.is_modal, window.is_dialog),
        default=None,
    )


def _has_page(tree: Tree) -> bool:
    pages = (node for node in tree.root.walk() if node.role.startswith("document") or node.role == "web area")
    return not tree.is_changing and any(page.children or page.value for page in pages)


def _is_of(window: Window, app: InstalledApp) -> bool:
    """An office suite has one program for several entries, and opens a file in whichever suits it."""
    return belongs_to(window, app) or bool(app.command and window.app.executable == app.executable)


def belongs_to(window: Window, app: InstalledApp) -> bool:
    """On Windows, calc.exe and notepad.exe only start a Store app, whose program has a name that begins the same."""
    program = Path(window.app.id.lower())
    is_stub = app.path.endswith(".exe") and program.name.startswith(Path(app.path).stem.lower())
    return window.app.id == app.id or (is_stub and "windowsapps" in program.parts)


def _is_chromium(app: InstalledApp) -> bool:
    """Whether it is a Chromium browser or an Electron app, which is told by a resource file that they all ship."""
    if app.path.endswith(".app"):
        return any(Path(app.path).glob("Contents/Frameworks/*.framework/Resources/resources.pak"))
    if not app.executable:
        return False
    launcher = Path(app.executable)
    folders = [launcher.parent, launcher.parent.parent]
    folders += [launcher.parent.parent / kind / launcher.name for kind in ("lib", "lib64", "share")]
    versioned = launcher.parent.glob("[0-9]*.*") if os.name == "nt" else ()
    return any((folder / "resources.pak").is_file() for folder in (*folders, *versioned))


def _is_working(pid: int) -> bool:
    with suppress(psutil.Error):
        family = [process := psutil.Process(pid), *process.children(recursive=True)]
        return any(each.status() == psutil.STATUS_RUNNING for each in family)
    return False


def _descends(pid: int, ancestor: int) -> bool:
    with suppress(psutil.Error):
        return pid == ancestor or any(parent.pid == ancestor for parent in psutil.Process(pid).parents())
    return False
