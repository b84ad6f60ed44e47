"""Sends one request to every relay. It imports little, since `cu hook` and `cu stop` must start quickly."""

import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from cu_core.system import paths
from cu_core.wire.address import Stream


def hook_prefix(harness: str) -> str:
    """Hooks have sockets of their own, so that one is not kept waiting by another harness's suspended relay."""
    return f"hook-{harness}"


def socket_path(prefix: str) -> Path:
    return paths.run_dir() / f"{prefix}-{os.getpid()}.sock"


def replies(request: bytes, seconds: float, prefix: str = "relay") -> Iterator[tuple[int, bytes | None]]:
    """Each relay's process id and its reply, which is None if it is alive and did not answer in time.

    All are asked before any is waited for, and replies come as they are ready, so a frozen relay delays no other.
    """
    deadline = time.monotonic() + seconds
    with ExitStack() as stack:
        asked = {}
        for path in (paths.state_dir() / "run").glob(f"{prefix}-[0-9]*.sock"):
            pid = int(path.stem.rpartition("-")[2])
            try:
                stream = stack.enter_context(closing(Stream(path, seconds)))
                stream.send(request)
                asked[pid] = stream
            except TimeoutError:
                yield pid, None
            except (ConnectionRefusedError, FileNotFoundError):  # Its relay was killed.
                for each in (path, *path.parent.glob(f"{hook_prefix('*')}-{pid}.sock")):
                    each.unlink(missing_ok=True)
            except OSError:
                continue  # Its relay is closing.
        while asked:
            pid = _first_ready(asked, max(0, deadline - time.monotonic()))
            stream = asked.pop(pid)
            stream.wait_at_most(max(0.05, deadline - time.monotonic()))
            try:
                if reply := stream.lines.readline():
                    yield pid, reply
            except TimeoutError:
                yield pid, None
            except OSError:
                continue


def _first_ready(asked: dict[int, Stream], seconds: float) -> int:
    """Windows cannot select among pipes, so there they are taken in order."""
    readers = [stream.lines for stream in asked.values()]
    ready = [] if sys.platform == "win32" else select.select(readers, [], [], seconds)[0]
    return next((pid for pid, stream in asked.items() if stream.lines in ready), next(iter(asked)))
