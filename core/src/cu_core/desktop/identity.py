"""Which app a window belongs to, judged by its process and never by what the window says of itself."""

from contextlib import suppress
from pathlib import Path

import psutil

from cu_core.system.installed_apps import InstalledApp, app_of_program, installed_apps, program_of


class Identities:
    """Finds the app of each process, and caches the answer."""

    def __init__(self) -> None:
        self._known: dict[tuple[psutil.Process, str], InstalledApp] = {}

    def of(self, pid: int, window_class: str = "") -> InstalledApp | None:
        """The app that the process belongs to, or None if it has ended or is another user's."""
        try:
            process = psutil.Process(pid)  # Equal only to one with the same start time.
            if (process, window_class) not in self._known:
                self._known[process, window_class] = _identify(process, window_class)
            return self._known[process, window_class]
        except psutil.Error:
            return None


def _identify(process: psutil.Process, window_class: str) -> InstalledApp:
    apps, flatpak = installed_apps(), flatpak_id(process.pid)
    if flatpak:  # Its executable's path means something only inside its sandbox.
        return next((app for app in apps if app.id == flatpak), InstalledApp(flatpak, flatpak, ""))
    program = program_of([process.exe(), *process.cmdline()[1:]], process.cwd)
    return app_of_program(program, apps, window_class)


def flatpak_id(pid: int) -> str | None:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/root/.flatpak-info").read_text("utf-8").splitlines():
            if line.startswith("name="):
                return line.removeprefix("name=")
    return None
