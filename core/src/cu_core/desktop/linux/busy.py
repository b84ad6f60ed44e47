"""Whether an app is at work, judged by the scheduler. A toolkit says nothing while it builds a dialog or saves."""

import os
from contextlib import suppress

import anyio

SAMPLE_SECONDS = 0.002
QUIET_SAMPLES = 6
"""An app is at rest once this many samples in a row find nothing running. Its steps are parted by short waits."""
WORK_SAMPLES = 3
"""Fewer than this is the tail of an answer to cu, or one frame of a blinking caret."""
QUIET_SAMPLES_AFTER_WORK = 25


async def wait_while_busy(pid: int, seconds: float) -> bool:
    deadline, quiet, working = anyio.current_time() + seconds, 0, 0
    while quiet < (QUIET_SAMPLES_AFTER_WORK if working >= WORK_SAMPLES else QUIET_SAMPLES):
        is_running = any(map(_is_running, _threads(pid)))
        quiet, working = 0 if is_running else quiet + 1, working + is_running
        if anyio.current_time() > deadline:
            break
        await anyio.sleep(SAMPLE_SECONDS * (1 if working < WORK_SAMPLES else 2))
    return working >= WORK_SAMPLES


def _threads(pid: int) -> list[str]:
    """The main thread of the process and of each that descends from it. Other threads do much that nobody waits for."""
    found = [f"/proc/{pid}/task/{pid}"]
    for child in _read(f"{found[0]}/children").split():
        found += _threads(int(child))
    return found


def _is_running(thread: str) -> bool:
    """R is running or waiting for a processor, and D is waiting for the disk."""
    return _read(f"{thread}/stat").rpartition(b")")[2][1:2] in (b"R", b"D")


def _read(path: str) -> bytes:
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 4096)
        finally:
            os.close(descriptor)
    return b""
