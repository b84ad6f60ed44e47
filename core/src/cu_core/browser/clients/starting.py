"""Finds the browser service and starts it. Every `cu browser` command imports this, so it imports little."""

import io
import socket
import sys
from pathlib import Path

from cu_core.errors import CuError, Unavailable
from cu_core.system import paths

SILENCE_SECONDS = 12
"""A service that is silent for this long is frozen, since a busy one sends `alive` every second."""


def socket_path() -> Path:
    return paths.run_dir() / "browser.sock"


def open_stream(seconds: float = SILENCE_SECONDS) -> io.BufferedRWPair:
    """A blocking connection. Raises `OSError` if no service listens."""
    if sys.platform == "win32":
        pipe = io.FileIO(socket_path().read_text(), "r+b")
        return io.BufferedRWPair(pipe, pipe)
    else:  # noqa: RET505
        from cu_core.wire.address import unix_socket

        with unix_socket(socket_path(), socket.socket.connect) as connection:
            connection.settimeout(seconds)
            return connection.makefile("rwb")


def outdated_service() -> CuError:
    """The error for a service that does not know a request."""
    from cu_core.system.launching import spoken_command

    return Unavailable(
        "the browser service that is running is from another version of cu. Its tabs are still open. "
        f"To restart it, the user can run: {spoken_command('browser', 'stop')}"
    )


def end_frozen_service() -> CuError:
    """Kill the service, so that the next call starts another. Returns the error for this call."""
    from cu_core.browser.chromium.ownership import kill_service

    socket_path().unlink(missing_ok=True)  # A killed process accepts connections until it has quite gone.
    kill_service()
    return Unavailable(
        f"the browser service did not answer for {SILENCE_SECONDS} s, so cu ended it, and its tabs with it. "
        "Open a new tab."
    )


def start_service() -> None:
    """Returns once a service listens, whoever started it."""
    import subprocess

    from cu_core.system.launching import clean_environment, module_command
    from cu_core.system.shared_files import locked

    def is_listening() -> bool:
        try:
            open_stream().close()
        except OSError:
            return False
        return True

    with locked("browser-start"):
        if is_listening():
            return
        # It serves everyone, so the settings in its starter's environment are not its own.
        environment = {
            name: value
            for name, value in clean_environment().items()
            if name == "CU_HOME" or name[:3] != "CU_"
        }
        service = subprocess.Popen(
            module_command("cu_core.browser.service"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            cwd=paths.run_dir(),
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        assert service.stdout
        with service.stdout:  # It closes its output once it listens.
            complaint = service.stdout.read().decode(errors="replace").strip()
        if not is_listening():
            raise Unavailable(f"the browser service did not start: {complaint or 'it gave no reason'}")
