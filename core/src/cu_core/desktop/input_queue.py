"""There is one keyboard and one pointer, so the agents of every relay take turns."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from cu_core.errors import Blocked
from cu_core.system import paths

WAIT_SECONDS = 20


@asynccontextmanager
async def input_turn(app_id: str) -> AsyncIterator[None]:
    """Hold the keyboard and pointer for this block. The system frees them if this process dies."""
    import filelock

    folder = paths.run_dir()
    lock, holder = filelock.FileLock(folder / "input.lock", thread_local=False), folder / "input.holder"
    deadline = anyio.current_time() + WAIT_SECONDS
    while True:
        with suppress(filelock.Timeout):
            lock.acquire(blocking=False)
            break
        if anyio.current_time() > deadline:
            raise Blocked(f"busy: another agent ({holder.read_text('utf-8')}) has the keyboard and pointer")
        await anyio.sleep(0.005)
    try:
        holder.write_text(f"process {os.getpid()}, in {app_id}", "utf-8")
        yield
    finally:
        lock.release()
