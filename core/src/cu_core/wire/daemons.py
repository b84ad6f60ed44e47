"""Starting a process that outlives its starter and serves a local socket."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from cu_core.errors import CuError, Unavailable
from cu_core.system import paths
from cu_core.system.launching import module_command
from cu_core.system.process_groups import apart
from cu_core.system.shared_files import locked
from cu_core.wire.address import Stream

CONNECT_SECONDS = 5
_READY = b"\0"


def _is_listening(socket: Path) -> bool:
    try:
        Stream(socket, CONNECT_SECONDS).close()
    except TimeoutError:
        return True  # It is frozen, which its clients deal with.
    except OSError:
        return False
    return True


def _is_complaint(line: bytes) -> bool:
    return not line.startswith(_READY)


def start_daemon(module: str, name: str, socket: Path, environment: Mapping[str, str]) -> None:
    """Returns once one listens, whoever started it."""
    with locked(f"{socket.stem}-start"):
        if _is_listening(socket):
            return
        daemon = subprocess.Popen(
            module_command(module),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=paths.run_dir(),
            # It serves everyone, so the settings in its starter's environment are not its own.
            **apart(
                {key: value for key, value in environment.items() if key == "CU_HOME" or key[:3] != "CU_"}
            ),
        )
        assert daemon.stdout
        with daemon.stdout:
            # Not to the end: on Windows a venv's launcher holds the pipe open for as long as the daemon lives.
            said = list(takewhile(_is_complaint, daemon.stdout))
        complaint = b"".join(said).decode(errors="replace").strip()
        if not _is_listening(socket):
            raise Unavailable(f"{name} did not start: {complaint or 'it gave no reason'}")


def run_daemon(socket: Path, serve: Callable[[], object]) -> None:
    """Serve, unless another does. That one may be on its way out, or still starting if its starter was killed."""
    try:
        with locked(socket.stem, unless=lambda: _is_listening(socket)):
            serve()
    except (CuError, OSError) as error:
        sys.exit(str(error))


def report_ready() -> None:
    """Tell the starter that this process is listening, and let go of the starter's pipe."""
    with suppress(OSError):  # The starter may have been killed.
        os.write(1, b"\n" + _READY + b"\n")
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), 1)
        os.dup2(nothing.fileno(), 2)
