"""Starting a process apart from this one, and ending it with all that it started."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_GROUP = "_CU_PROCESS_GROUP"
"""Windows has no groups that can be killed, so each process that is started apart gets a new value of this variable."""


def apart(environment: Mapping[str, str]) -> dict[str, Any]:
    """The `Popen` options for a process that neither Ctrl+C nor `kill_group` of its starter reaches."""
    if sys.platform == "win32":
        # Not DETACHED_PROCESS: the real Python behind a venv's launcher would then open a console window.
        flags = subprocess.CREATE_NO_WINDOW
        return {"env": {**environment, _GROUP: os.urandom(8).hex()}, "creationflags": flags}
    else:
        return {"env": environment, "start_new_session": True}


def kill_group(pid: int) -> None:
    """Kill a process that was started `apart`, and those that it started in the ordinary way."""
    if sys.platform == "win32":
        import psutil

        def with_descendants(process: psutil.Process, group: str | None) -> list[psutil.Process]:
            with suppress(psutil.Error, OSError):
                if process.environ().get(_GROUP, group) == group:
                    below = (with_descendants(child, group) for child in process.children())
                    return [process, *(each for members in below for each in members)]
            return []

        with suppress(psutil.Error, OSError):
            members = [leader := psutil.Process(pid)]
            with suppress(psutil.Error, OSError):
                members = with_descendants(leader, leader.environ().get(_GROUP)) or members
            for member in members:
                with suppress(psutil.Error, OSError):
                    member.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
