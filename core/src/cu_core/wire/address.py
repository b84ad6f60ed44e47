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


def open_stream(path: Path, seconds: float) -> io.BufferedRWPair:
    """A blocking connection. Raises `OSError` if nothing listens. On Windows the file names a pipe."""
    if sys.platform == "win32":
        pipe = io.FileIO(path.read_text(), "r+b")
        return io.BufferedRWPair(pipe, pipe)
    else:  # noqa: RET505
        with unix_socket(path, socket.socket.connect) as connection:
            connection.settimeout(seconds)
            return connection.makefile("rwb")
