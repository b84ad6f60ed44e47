"""Starting a process that outlives its starter and serves a local socket."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from cu_core.errors import CuError, Unavailable
from cu_core.system import paths
from cu_core.system.launching import module_command
from cu_core.system.shared_files import locked
from cu_core.wire.address import open_stream

CONNECT_SECONDS = 5


def _is_listening(socket: Path) -> bool:
    try:
        open_stream(socket, CONNECT_SECONDS).close()
    except OSError:
        return False
    return True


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
            # It serves everyone, so the settings in its starter's environment are not its own.
            env={key: value for key, value in environment.items() if key == "CU_HOME" or key[:3] != "CU_"},
            cwd=paths.run_dir(),
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        assert daemon.stdout
        with daemon.stdout:  # It closes its output once it listens.
            complaint = daemon.stdout.read().decode(errors="replace").strip()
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
    """Close stdout and stderr, which tells the starter that this process is listening."""
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), 1)
        os.dup2(nothing.fileno(), 2)
