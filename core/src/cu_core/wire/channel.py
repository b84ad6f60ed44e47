"""Splits a byte stream into messages."""

import asyncio
from collections.abc import Callable

import anyio

MAX_MESSAGE_BYTES = 64 * 2**20

Receiver = Callable[[bytes | None], None]
"""Takes each message, or None in place of one that was too long."""


class Channel(asyncio.Protocol):
    """A two-way stream of messages. Each is handed over from the loop's read callback, which saves a task switch."""

    def __init__(self, delimiter: bytes = b"\n") -> None:
        self.closed = anyio.Event()
        self._delimiter = delimiter
        self._write: Callable[[bytes], object] | None = None
        self._close: Callable[[], object] | None = None
        self._early: list[bytes | None] = []
        self._receive: Receiver = self._early.append
        self._pieces: list[bytes] = []
        self._size = 0

    def attach(self, write: Callable[[bytes], object], close: Callable[[], object]) -> None:
        self._write, self._close = write, close

    def attach_transport(self, transport: asyncio.WriteTransport) -> None:
        self.attach(lambda data: None if transport.is_closing() else transport.write(data), transport.close)

    def start(self, receive: Receiver) -> None:
        self._receive = receive
        for message in self._early:
            receive(message)
        self._early.clear()

    def stop(self) -> None:
        self._receive = lambda message: None

    def send(self, message: bytes) -> None:
        if self._write:
            self._write(message + self._delimiter)

    def close(self) -> None:
        if self._close:
            self._close()
        self._write = self._close = None
        self.closed.set()

    def data_received(self, data: bytes) -> None:
        start = 0
        while (end := data.find(self._delimiter, start)) >= 0:
            self._keep(data[start:end])
            self._deliver()
            start = end + 1
        if start < len(data):
            self._keep(data[start:])

    def connection_lost(self, exc: Exception | None) -> None:
        if self._size:
            self._deliver()
        self.closed.set()

    def _keep(self, piece: bytes) -> None:
        self._size += len(piece)
        if self._size <= MAX_MESSAGE_BYTES:
            self._pieces.append(piece)

    def _deliver(self) -> None:
        message = b"".join(self._pieces) if self._size <= MAX_MESSAGE_BYTES else None
        self._pieces, self._size = [], 0
        self._receive(message)
