"""A channel on this process's own stdin and stdout."""

import asyncio
import os
import stat
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import BinaryIO

import anyio

from cu_core.wire.channel import Channel

FLUSH_SECONDS = 0.3


def take_stdio() -> tuple[int, int]:
    """Keep the real streams for the protocol, so that a stray `print` or `input` cannot touch them."""
    source, sink = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return source, sink


class _Flushed(asyncio.Protocol):
    def __init__(self) -> None:
        self.done = anyio.Event()

    def connection_lost(self, exc: Exception | None) -> None:
        self.done.set()


@asynccontextmanager
async def stdio_channel(source: int, sink: int) -> AsyncIterator[Channel]:
    loop = asyncio.get_running_loop()
    channel, flushed = Channel(), _Flushed()
    if _suits_event_loop(source, sink):
        transport, _ = await loop.connect_write_pipe(lambda: flushed, os.fdopen(sink, "wb", 0))
        channel.attach_transport(transport)
        await loop.connect_read_pipe(lambda: channel, os.fdopen(source, "rb", 0))
    else:
        output = os.fdopen(sink, "wb")
        channel.attach(lambda data: _write_now(output, data), flushed.done.set)
        threading.Thread(target=_read_in_thread, args=(source, channel, loop), daemon=True).start()
    try:
        yield channel
    finally:
        channel.close()
        with anyio.move_on_after(FLUSH_SECONDS, shield=True):
            await flushed.done.wait()


def _suits_event_loop(source: int, sink: int) -> bool:
    """Whether asyncio can serve these streams. It cannot serve files, terminals, one two-way socket or Windows pipes."""
    ends = os.fstat(source), os.fstat(sink)
    streams = all(stat.S_ISFIFO(end.st_mode) or stat.S_ISSOCK(end.st_mode) for end in ends)
    return sys.platform != "win32" and streams and not os.path.samestat(*ends)


def _write_now(output: BinaryIO, data: bytes) -> None:
    with suppress(OSError):  # The reader has gone, and the end of input follows.
        output.write(data)
        output.flush()


def _read_in_thread(source: int, channel: Channel, loop: asyncio.AbstractEventLoop) -> None:
    with suppress(RuntimeError):  # The loop closed first.
        with suppress(OSError):
            while data := os.read(source, 2**18):
                loop.call_soon_threadsafe(channel.data_received, data)
        loop.call_soon_threadsafe(channel.connection_lost, None)
