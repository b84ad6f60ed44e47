"""Unix socket addresses, which the system limits to about a hundred bytes."""

import io
import os
import socket
import sys
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

MAX_ADDRESS_BYTES = 100


def unix_socket(path: Path, action: Callable[[socket.socket, str], None]) -> socket.socket:
    """A socket that `action` has bound or connected, also where `path` is too long for an address."""
    if sys.platform == "win32":
        raise OSError("on Windows cu uses named pipes")
    opened = socket.socket(socket.AF_UNIX)
    try:
        opened.settimeout(5)
        if len(os.fsencode(path)) <= MAX_ADDRESS_BYTES:
            action(opened, str(path))
        else:
            with chdir(path.parent):
                action(opened, path.name)
    except OSError:
        opened.close()
        raise
    return opened


class Stream:
    """A blocking connection that carries lines. On Windows the file at `path` names a pipe.

    Raises `OSError` if nothing listens, and `TimeoutError` whenever the other end is silent for `seconds`.
    """

    def __init__(self, path: Path, seconds: float) -> None:
        if sys.platform == "win32":
            from cu_core.wire.named_pipe import NamedPipe

            self._connection = NamedPipe(path.read_text())
            self.lines = io.BufferedReader(self._connection)
        else:
            self._connection = unix_socket(path, socket.socket.connect)
            self.lines = self._connection.makefile("rb")
        self.wait_at_most(seconds)

    def wait_at_most(self, seconds: float) -> None:
        self._connection.settimeout(seconds)

    def send(self, line: bytes) -> None:
        self._connection.sendall(line + b"\n")

    def close(self) -> None:
        self.lines.close()
        self._connection.close()
