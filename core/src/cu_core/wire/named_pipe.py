"""A blocking connection to a Windows named pipe, with the time limits that a socket has and `open` lacks."""

import io
import sys
from typing import Any

assert sys.platform == "win32"

import _winapi  # noqa: E402

BUSY_MS = 1000
"""A server that is running takes the next connection well within this."""


class NamedPipe(io.RawIOBase):
    """The part of a socket's interface that cu's blocking clients use."""

    def __init__(self, name: str) -> None:
        self._seconds = 5.0
        self._handle: int | None = None
        self._handle = _connect(name)

    def settimeout(self, seconds: float) -> None:
        self._seconds = seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        assert self._handle
        try:
            reading, _ = _winapi.ReadFile(self._handle, len(buffer), overlapped=True)
            count = self._finish(reading)
        except BrokenPipeError:
            return 0
        buffer[:count] = reading.getbuffer()
        return count

    def sendall(self, data: bytes) -> None:
        assert self._handle
        self._finish(_winapi.WriteFile(self._handle, data, overlapped=True)[0])

    def close(self) -> None:
        if handle := self._handle:
            self._handle = None
            _winapi.CloseHandle(handle)
        super().close()

    def _finish(self, transfer: "_winapi.Overlapped") -> int:
        try:
            # Unlike WaitForSingleObject, this lets Ctrl+C through.
            _winapi.WaitForMultipleObjects([transfer.event], False, int(self._seconds * 1000))
        finally:
            transfer.cancel()
            count, error = transfer.GetOverlappedResult(True)
        if error == _winapi.ERROR_OPERATION_ABORTED:
            raise TimeoutError
        return count


def _connect(name: str) -> int:
    """Raises `TimeoutError` if the server is alive but takes no connection, as a frozen one does not."""
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    while True:
        try:
            _winapi.WaitNamedPipe(name, BUSY_MS)
            return _winapi.CreateFile(
                name, access, 0, 0, _winapi.OPEN_EXISTING, _winapi.FILE_FLAG_OVERLAPPED, 0
            )
        except OSError as error:
            if error.winerror == _winapi.ERROR_SEM_TIMEOUT:
                raise TimeoutError from None
            if error.winerror != _winapi.ERROR_PIPE_BUSY:  # Otherwise another client came first.
                raise
