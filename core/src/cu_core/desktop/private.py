"""The private desktop: an X server that no person sees, with its own window manager and buses."""

import os
import random
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct

from cu_core.approvals.dialog import PRIVATE_DESKTOP_MARK
from cu_core.errors import CuError
from cu_core.system import paths
from cu_core.system.launching import clean_environment, spoken_command
from cu_core.system.processes import ProcessId
from cu_core.system.shared_files import locked, write_atomically
from cu_core.system.versioned_json import Versioned, VersionedFile

START_SECONDS = 20
STOP_SECONDS = 5
ACCESSIBILITY = {
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "ACCESSIBILITY_ENABLED": "1",
    "GNOME_ACCESSIBILITY": "1",
    "GTK_MODULES": "gail:atk-bridge",
}
"""Qt, Chromium, Firefox and GTK 2 publish a tree only when they are told to."""

_PACKAGES = {"Xvfb": "xvfb", "openbox": "openbox", "dbus-daemon": "dbus", "dbus-send": "dbus"}
_OF_THE_USERS_SCREEN = (
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "AT_SPI_BUS_ADDRESS",
    "SESSION_MANAGER",
    "XDG_CURRENT_DESKTOP",
)
_FOR_APPS = {
    **ACCESSIBILITY,
    PRIVATE_DESKTOP_MARK: "1",
    "XDG_SESSION_TYPE": "x11",
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    "GSK_RENDERER": "cairo",  # There is no GPU.
    "GTK_USE_PORTAL": "0",
    "GIO_USE_VFS": "local",
}
_FAMILY_LOCAL = 256
_REPORT_READY = """sh -c 'echo up >"$XDG_RUNTIME_DIR/ready"'"""


class PrivateDesktop(Struct):
    """A private desktop's processes, and the variables that put a program on it."""

    size: str
    folder: str
    variables: dict[str, str] = {}
    processes: list[ProcessId] = []

    def is_alive(self) -> bool:
        return all(process.is_alive() for process in self.processes)

    def has_display(self) -> bool:
        """Whether its X server runs. Its apps live as long as that does, even if the rest has died."""
        return bool(self.processes) and self.processes[0].is_alive()

    def environment(self, base: dict[str, str]) -> dict[str, str]:
        kept = {name: value for name, value in base.items() if name not in _OF_THE_USERS_SCREEN}
        return {**kept, **_FOR_APPS, **self.variables}


class _Record(Versioned):
    desktop: PrivateDesktop | None = None


@cache
def _store(folder: Path) -> VersionedFile[_Record]:
    return VersionedFile(folder / "desktop.json", _Record)


def recorded() -> PrivateDesktop | None:
    """The desktop that was started and not stopped, if any. It may have died since."""
    return _store(paths.state_dir()).read().desktop


def running() -> PrivateDesktop | None:
    """The private desktop, if any. A dead one raises, so that an agent is never moved to the user's screen unasked."""
    desktop = recorded()
    if desktop and not desktop.is_alive():
        raise CuError(
            "precondition failed: no Computer Use surface. The private desktop has died. The user can run "
            f"`{spoken_command('desktop', 'start')}`, or `{spoken_command('desktop', 'stop')}` to go back "
            "to their own screen."
        )
    return desktop


def how_to_start() -> str:
    return f"The user can run `{spoken_command('desktop', 'start')}` to give agents a private desktop."


def app_environment(desktop: PrivateDesktop | None) -> dict[str, str]:
    """The environment for an app that cu launches. It holds nothing of the harness's, and none of cu's own settings."""
    base = {name: value for name, value in clean_environment().items() if not name.startswith("CU_")}
    return desktop.environment(base) if desktop else {**base, **ACCESSIBILITY}


def unavailable() -> str | None:
    """Why the private desktop cannot run here, or None if it can."""
    if not sys.platform.startswith("linux"):
        return "the private desktop needs Linux"
    missing = " ".join(
        sorted({package for program, package in _PACKAGES.items() if not shutil.which(program)})
    )
    return (
        f"the private desktop needs more packages. On Debian: apt install {missing} at-spi2-core"
        if missing
        else None
    )


def start(size: str) -> tuple[PrivateDesktop, bool]:
    """Start the desktop unless it is running. Returns it, and whether it was started now."""
    if lack := unavailable():
        raise CuError(lack)
    with locked("desktop"):
        if desktop := recorded():
            if desktop.is_alive():
                return desktop, False
            _end(desktop)
        # Not under the state folder, whose path can be too long for a socket.
        desktop = PrivateDesktop(size, tempfile.mkdtemp(prefix="cu-desktop-"))
        try:
            _start_programs(desktop)
            _record(desktop)
        except BaseException:
            _end(desktop)
            raise
        return desktop, True


def stop() -> bool:
    """End the desktop and whatever is open on it. Returns whether there was one."""
    with locked("desktop"):
        if desktop := recorded():
            _end(desktop)
            _record(None)
        return desktop is not None


def _record(desktop: PrivateDesktop | None) -> None:
    with _store(paths.state_dir()).editing() as record:
        record.desktop = desktop


def _start_programs(desktop: PrivateDesktop) -> None:
    # The authority file goes in the state folder, which is how approval dialogs know to keep off this display.
    number = _unused_display()
    authority, cookie = paths.run_dir() / "Xauthority", os.urandom(16)
    desktop.variables.update(XAUTHORITY=str(authority), XDG_RUNTIME_DIR=desktop.folder)
    write_atomically(authority, _authority_entry(number, cookie))
    server = ["-auth", str(authority), "-screen", "0", f"{desktop.size}x24", "-nolisten", "tcp", "-noreset"]
    _start(desktop, lambda pipe: ["Xvfb", f":{number}", "-displayfd", str(pipe), *server])
    desktop.variables["DISPLAY"] = f":{number}"
    bus = ["--session", "--nofork", f"--address=unix:dir={desktop.folder}"]
    desktop.variables["DBUS_SESSION_BUS_ADDRESS"] = _start(
        desktop, lambda pipe: ["dbus-daemon", *bus, f"--print-address={pipe}"]
    )
    _start(desktop, lambda pipe: ["openbox", "--sm-disable", "--startup", _REPORT_READY])
    # Asking starts the accessibility bus, wherever this system keeps its launcher.
    question = ["--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"]
    asked = subprocess.run(
        ["dbus-send", "--session", *question], env=app_environment(desktop), capture_output=True, text=True
    )
    if asked.returncode:
        raise CuError(f"the accessibility bus did not start. Install at-spi2-core. ({asked.stderr.strip()})")


def _start(desktop: PrivateDesktop, command_for: Callable[[int], list[str]]) -> str:
    """Start a program, and give the line that it writes to the pipe once it is ready."""
    fifo, log = Path(desktop.folder, "ready"), Path(desktop.folder, "log")
    os.mkfifo(fifo)
    with fifo.open("r+b", buffering=0) as pipe, log.open("ab") as output:
        command = command_for(pipe.fileno())
        child = subprocess.Popen(
            command,
            env=app_environment(desktop),
            cwd=Path.home() if Path.home().is_dir() else "/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[pipe.fileno()],
            start_new_session=True,
        )
        desktop.processes.extend(filter(None, [ProcessId.of(child.pid)]))
        line, deadline = b"", time.monotonic() + START_SECONDS
        while not line.endswith(b"\n"):
            if child.poll() is not None or time.monotonic() > deadline:
                said = " ".join(log.read_text(errors="replace").splitlines()[-3:])
                raise CuError(f"{command[0]} did not start: {said}")
            if select.select([pipe], [], [], 0.1)[0]:
                line += pipe.read(4096)
    fifo.unlink()
    return line.decode().strip()


def _unused_display() -> str:
    """Pick a display number. Xvfb's own choice can be the :0 of a server in another namespace, as in WSL, and break it."""
    numbers = random.sample(range(100, 5000), 4900)
    return next(str(number) for number in numbers if not os.path.lexists(f"/tmp/.X11-unix/X{number}"))


def _authority_entry(number: str, cookie: bytes) -> bytes:
    fields = (socket.gethostname().encode(), number.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
    return struct.pack(">H", _FAMILY_LOCAL) + b"".join(struct.pack(">H", len(each)) + each for each in fields)


def _end(desktop: PrivateDesktop) -> None:
    """End the desktop's process groups, which hold the services that its bus started. Apps exit with the X server."""
    for ending in (signal.SIGTERM, signal.SIGKILL):
        for process in desktop.processes:
            if process.is_alive():
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, ending)
        deadline = time.monotonic() + STOP_SECONDS
        while any(process.is_alive() for process in desktop.processes) and time.monotonic() < deadline:
            time.sleep(0.01)
    shutil.rmtree(desktop.folder, ignore_errors=True)
