"""Reading and writing a pipe that another program holds the other end of, without blocking the event loop."""

import os
import socket
import struct
from contextlib import suppress

import anyio

CHUNK_BYTES = 1 << 20
_CREDENTIALS = struct.Struct("iII")


async def read_to_end(descriptor: int, limit: int | None = None) -> bytes:
    """Raises OverflowError beyond `limit` bytes."""
    os.set_blocking(descriptor, False)
    data = bytearray()
    while limit is None or len(data) <= limit:
        try:
            if not (chunk := os.read(descriptor, CHUNK_BYTES)):
                return bytes(data)
            data += chunk
        except BlockingIOError:
            await anyio.wait_readable(descriptor)
    raise OverflowError


async def writer_of(reading: socket.socket, limit: int) -> int:
    """The process that wrote to a socket that has `SO_PASSCRED`, or 0. All is read, so that the writer gets no SIGPIPE."""
    await anyio.wait_readable(reading)
    data, attached, _, _ = reading.recvmsg(1, socket.CMSG_LEN(_CREDENTIALS.size))
    await read_to_end(reading.fileno(), limit)
    return int(_CREDENTIALS.unpack(attached[0][2])[0]) if data else 0


async def write_and_close(descriptor: int, data: bytes) -> None:
    """The reader may stop early."""
    os.set_blocking(descriptor, False)
    left = memoryview(data)
    try:
        with suppress(BrokenPipeError):
            while left:
                await anyio.wait_writable(descriptor)
                left = left[os.write(descriptor, left) :]
    finally:
        os.close(descriptor)
