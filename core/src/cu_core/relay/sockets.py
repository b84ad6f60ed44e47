"""Sends one request to every relay. It imports little, since `cu hook` and `cu stop` must start quickly."""

import io
import os
import select
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from cu_core.system import paths
from cu_core.wire.address import unix_socket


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
                asked[pid] = _send(path, request + b"\n", stack)
            except (ConnectionRefusedError, FileNotFoundError):  # Its relay was killed.
                for each in (path, *path.parent.glob(f"{hook_prefix('*')}-{pid}.sock")):
                    each.unlink(missing_ok=True)
            except OSError:
                continue  # Its relay is closing.
        while asked:
            connections = [each for each, _ in asked.values() if each]
            ready = connections and select.select(connections, [], [], max(0, deadline - time.monotonic()))[0]
            pid = next((pid for pid, (each, _) in asked.items() if each in ready), next(iter(asked)))
            connection, reader = asked.pop(pid)
            if connection:
                connection.settimeout(max(0.05, deadline - time.monotonic()))
            try:
                if reply := reader.readline():
                    yield pid, reply
            except TimeoutError:
                yield pid, None
            except OSError:
                continue


def _send(path: Path, line: bytes, stack: ExitStack) -> tuple[socket.socket | None, io.IOBase]:
    if sys.platform == "win32":
        pipe = stack.enter_context(io.FileIO(path.read_text(), "r+b"))
        pipe.write(line)
        return None, pipe
    connection = stack.enter_context(unix_socket(path, socket.socket.connect))
    connection.sendall(line)
    return connection, stack.enter_context(connection.makefile("rb"))
