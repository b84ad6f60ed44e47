"""Starting a process that outlives its starter and serves a local socket."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from cu_core.errors import Unavailable
from cu_core.system import paths
from cu_core.system.launching import module_command
from cu_core.system.shared_files import locked
from cu_core.wire.address import open_stream

CONNECT_SECONDS = 5


def start_daemon(module: str, name: str, socket: Path, environment: Mapping[str, str]) -> None:
    """Returns once one listens, whoever started it."""

    def is_listening() -> bool:
        try:
            open_stream(socket, CONNECT_SECONDS).close()
        except OSError:
            return False
        return True

    with locked(f"{socket.stem}-start"):
        if is_listening():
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
        if not is_listening():
            raise Unavailable(f"{name} did not start: {complaint or 'it gave no reason'}")


def report_ready() -> None:
    """Close stdout and stderr, which tells the starter that this process is listening."""
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), 1)
        os.dup2(nothing.fileno(), 2)
