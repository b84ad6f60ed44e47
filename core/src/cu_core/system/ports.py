"""Listening on a port that only this machine can reach."""

import errno
import os
import socket

from cu_core.errors import CuError

_ON_WINDOWS = {10048: "Address already in use", 10013: os.strerror(errno.EACCES)}
"""`os.strerror` has no words for Winsock's codes."""


def listen_on_loopback(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        code = error.errno or 0
        raise CuError(f"port {port} cannot be used: {_ON_WINDOWS.get(code) or os.strerror(code)}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
