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
FRAME_GAP_SECONDS = 0.035
"""Two frames. A toolkit sleeps until its next frame before it lays out what an action has changed."""
ANIMATION_SECONDS = 0.4


class FrameWaiter:
    """Waits for an app's next frame, and for an animation to end. A frame is too little work to be sampled."""

    def __init__(self) -> None:
        self._restless: set[int] = set()
        """The processes that were last seen to draw without end, as GTK 4 does for a caret."""

    async def wait(self, pid: int) -> None:
        started = woke_at = anyio.current_time()
        limit = FRAME_GAP_SECONDS if pid in self._restless else ANIMATION_SECONDS
        thread, run_time = f"/proc/{pid}/task/{pid}", None
        while True:
            now, earlier, run_time = anyio.current_time(), run_time, _read(f"{thread}/schedstat")
            if run_time != earlier or _is_running(thread):
                woke_at = now
            if now - woke_at >= FRAME_GAP_SECONDS:
                return self._restless.discard(pid)
            if now - started >= limit:
                return self._restless.add(pid)
            await anyio.sleep(2 * SAMPLE_SECONDS)


async def wait_while_busy(pid: int, seconds: float) -> bool:
    deadline, quiet, working = anyio.current_time() + seconds, 0, 0
    while quiet < (QUIET_SAMPLES_AFTER_WORK if working >= WORK_SAMPLES else QUIET_SAMPLES):
        is_running = is_at_work(pid)
        quiet, working = 0 if is_running else quiet + 1, working + is_running
        if anyio.current_time() > deadline:
            break
        await anyio.sleep(SAMPLE_SECONDS * (1 if working < WORK_SAMPLES else 2))
    return working >= WORK_SAMPLES


def is_at_work(pid: int) -> bool:
    return any(map(_is_running, _threads(pid)))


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
