"""Sockets in a folder that only this user can enter. On Windows, the file there holds the name of a named pipe."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, cast

from cu_core.system.tasks import background
from cu_core.wire.address import unix_socket
from cu_core.wire.channel import Channel


class _SocketChannel(Channel):
    def __init__(self, connected: Callable[[Channel], object] = id) -> None:
        super().__init__()
        self._connected = connected

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.attach_transport(cast(asyncio.WriteTransport, transport))
        self._connected(self)


async def connect(path: Path) -> Channel:
    """Raises `OSError` if nothing listens there."""
    loop, attached = asyncio.get_running_loop(), asyncio.Event()
    channel = _SocketChannel(lambda _: attached.set())
    if sys.platform == "win32":
        await cast(Any, loop).create_pipe_connection(lambda: channel, path.read_text())
        await (
            attached.wait()
        )  # That call returns before the channel can send, and a first message would be lost.
    else:
        await loop.create_unix_connection(lambda: channel, sock=unix_socket(path, socket.socket.connect))
    return channel


@asynccontextmanager
async def listening(path: Path, serve: Callable[[Channel], Awaitable[None]]) -> AsyncIterator[None]:
    """Run `serve` for each connection. The caller must be the only process that may own `path`."""
    loop = asyncio.get_running_loop()

    async def serve_and_close(channel: Channel) -> None:
        try:
            await serve(channel)
        finally:
            channel.close()

    async with background() as tasks:

        def accept() -> Channel:
            return _SocketChannel(lambda channel: tasks.start_soon(serve_and_close, channel))

        path.unlink(missing_ok=True)
        if sys.platform == "win32":
            pipe_name = rf"\\.\pipe\cu-{os.urandom(16).hex()}"
            [server] = await cast(Any, loop).start_serving_pipe(accept, pipe_name)
            path.write_text(pipe_name)
        else:
            server = await loop.create_unix_server(accept, sock=unix_socket(path, socket.socket.bind))
            path.chmod(0o600)
        try:
            yield
        finally:
            server.close()
            path.unlink(missing_ok=True)
