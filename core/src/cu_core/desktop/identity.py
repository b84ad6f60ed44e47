"""Which app a window belongs to, judged by its process and never by what the window says of itself."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from cu_core.approvals.protected import is_protected
from cu_core.system.installed_apps import InstalledApp, app_of_program, installed_apps, program_of

_LIBRARIES = r"(?:lib|lib64|libexec|share)(?:/\w+-linux-\w+)?"
_OWN_FOLDER = r"(?:/opt|/usr(?:/local)?/lib(?:64)?|\w:/Program Files[^/]*)/(?!\w+-linux-)[^/]+/"


class Identities:
    """Finds the app of each process, and caches the answer."""

    def __init__(self) -> None:
        self._known: dict[tuple[psutil.Process, str, int], InstalledApp] = {}
        self._hosts: dict[psutil.Process, int | None] = {}
        self._expected = ""

    def expect(self, app: InstalledApp) -> None:
        """See `Engine.expect`."""
        self._expected = app.id

    def of(self, pid: int, window_class: str = "", window_id: int = 0) -> InstalledApp | None:
        """The app that the process belongs to, or None if it has ended or is another user's."""
        try:
            process = psutil.Process(pid)  # Equal only to one with the same start time.
            if (key := (process, window_class, window_id)) not in self._known:
                host = self.host_of(pid)
                own = psutil.Process(host) if host else process
                self._known[key] = _identify(own, window_class, self._expected)
            return self._known[key]
        except psutil.Error:
            return None

    def host_of(self, pid: int) -> int | None:
        """The app's own process, if this one is a helper that it started."""
        try:
            process = psutil.Process(pid)
        except psutil.Error:
            return None
        if process not in self._hosts:
            self._hosts[process] = None
            with suppress(psutil.Error):
                parent = process.parent()
                host = parent and psutil.Process(self.host_of(parent.pid) or parent.pid)
                self._hosts[process] = host.pid if host and _helps(process, host) else None
        return self._hosts[process]


def _program(process: psutil.Process) -> str:
    return program_of([process.exe(), *process.cmdline()[1:]], process.cwd)


def _identify(process: psutil.Process, window_class: str = "", expected: str = "") -> InstalledApp:
    apps, flatpak = installed_apps(), flatpak_id(process.pid)
    if flatpak:  # Its executable's path means something only inside its sandbox.
        return next((app for app in apps if app.id == flatpak), InstalledApp(flatpak, flatpak, ""))
    return app_of_program(_program(process), apps, window_class, expected)


def _helps(process: psutil.Process, host: psutil.Process) -> bool:
    """Whether the process is a part of the installed app that started it, and no app in its own right.

    Being its child is not enough, since a file manager or a panel starts all kinds of programs.
    """
    program, host_program = _program(process), _program(host)
    if program == host_program or not is_in_folder_of(program, host_program):
        return False
    is_installed = _identify(host).id != host_program
    return is_installed and _identify(process).id == program and not is_protected(program)


def is_in_folder_of(program: str, host: str) -> bool:
    """Whether the program is in a folder that is the host's own: /usr/lib/gimp for /usr/bin/gimp-2.10, or /opt/x."""
    name = re.escape(re.sub(r"[-.\d]*(\.bin|-bin|\.exe)?$", "", Path(host).name))
    named = rf"(/usr|/usr/local|{re.escape(Path.home().as_posix())}/\.local)/{_LIBRARIES}/{name}[-.\d]*/"
    plugins = rf"{re.escape(Path.home().as_posix())}/\.config/{name}/"
    own = re.match(_OWN_FOLDER, Path(host).as_posix(), re.IGNORECASE)
    folders = [named, plugins, *([re.escape(own[0])] if own else [])]
    return bool(name and re.match("|".join(folders), Path(program).as_posix(), re.IGNORECASE))


def flatpak_id(pid: int) -> str | None:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/root/.flatpak-info").read_text("utf-8").splitlines():
            if line.startswith("name="):
                return line.removeprefix("name=")
    return None
