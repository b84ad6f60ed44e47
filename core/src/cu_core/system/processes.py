"""Tells a process from a later one that was given the same id, and finds the one that started this one."""

import os
import sys
from contextlib import suppress

from msgspec import Struct


class ProcessId(Struct, frozen=True):
    """A process id with its start time, which tells the process from a later one that is given the same id."""

    pid: int
    started: float

    @classmethod
    def of(cls, pid: int) -> "ProcessId | None":
        """The process that has this id now, or None if it has ended."""
        import psutil

        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return None
            if psutil.LINUX or psutil.MACOS:
                # The public figure moves whenever the clock is set. psutil tells processes apart by this one.
                return cls(pid, process._proc.create_time(monotonic=True))  # type: ignore[attr-defined]
            return cls(pid, process.create_time())
        except psutil.Error:
            return None

    def is_alive(self) -> bool:
        return ProcessId.of(self.pid) == self


def starter_pid() -> int:
    """The process that started this program. On Windows, `cu.exe` and a venv's `python.exe` stand in between."""
    if sys.platform == "win32":
        import psutil

        process = psutil.Process()
        with suppress(psutil.Error):
            launchers = [] if os.path.samefile(process.exe(), sys.executable) else [sys.executable]
            for launcher in map(os.path.basename, [*launchers, "cu.exe"]):
                if (parent := process.parent()) and parent.name().lower() == launcher.lower():
                    process = parent
            return process.ppid()
    return os.getppid()
