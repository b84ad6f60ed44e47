"""A child process in its own process group, with a channel on its stdin and stdout."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import cast

import anyio

from cu_core.errors import CuError
from cu_core.system.process_groups import apart, kill_group
from cu_core.wire.channel import Channel

STDERR_TAIL_BYTES = 4096
PIPE_BYTES = 2**18


class Child(asyncio.SubprocessProtocol):
    """A running child process, with its channel and the end of its stderr."""

    def __init__(self, delimiter: bytes, on_stderr: Callable[[bytes], object] | None) -> None:
        self.channel = Channel(delimiter)
        self.exited = anyio.Event()
        self._stderr = b""
        self._on_stderr = on_stderr
        self._transport: asyncio.SubprocessTransport

    @property
    def pid(self) -> int:
        return self._transport.get_pid()

    def kill(self) -> None:
        """End the child and whatever it started."""
        # Windows may at once give an ended process's id to another. A POSIX group keeps it while a member lives.
        if not (sys.platform == "win32" and self.exited.is_set()):
            kill_group(self.pid)

    async def last_words(self) -> str:
        """How a child whose channel has closed ended, for an error message."""
        with anyio.move_on_after(1):
            await self.exited.wait()
        code = self._transport.get_returncode()
        how = "no exit yet" if code is None else f"signal {-code}" if code < 0 else f"exit code {code}"
        lines = self._stderr.decode(errors="replace").strip().splitlines()[-3:]
        return f"{how}: {' '.join(lines)}" if lines else how

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self.channel.attach_transport(cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0)))
        if sys.platform == "linux" and (output := self._transport.get_pipe_transport(1)):
            import fcntl

            with suppress(OSError):  # Without a larger pipe, a screenshot just takes more reads.
                fcntl.fcntl(output.get_extra_info("pipe"), fcntl.F_SETPIPE_SZ, PIPE_BYTES)

    def pipe_data_received(self, fd: int, data: bytes | bytearray | str) -> None:
        assert not isinstance(data, str)
        data = bytes(data)  # On Windows, Python 3.11 delivers a bytearray.
        if fd == 1:
            self.channel.data_received(data)
        else:
            self._stderr = (self._stderr + data)[-STDERR_TAIL_BYTES:]
            if self._on_stderr:
                self._on_stderr(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.channel.connection_lost(exc)

    def process_exited(self) -> None:
        self.exited.set()
        self.kill()  # A grandchild could keep the pipe open, and the channel would never close.


@asynccontextmanager
async def spawn(
    command: Sequence[str],
    environment: Mapping[str, str],
    *,
    cwd: str | None = None,
    delimiter: bytes = b"\n",
    grace_seconds: float = 2.0,
    on_stderr: Callable[[bytes], object] | None = None,
) -> AsyncIterator[Child]:
    """On leaving, the child gets the end of its input and `grace_seconds` to exit before it is killed."""
    try:
        with anyio.CancelScope(shield=True):
            transport, child = await asyncio.get_running_loop().subprocess_exec(
                lambda: Child(delimiter, on_stderr),
                *command,
                cwd=cwd,
                **apart(environment),
            )
    except OSError as error:
        raise CuError(f"cannot start {command[0]}: {error.strerror}") from None
    try:
        yield child
    finally:
        child.channel.close()
        with anyio.move_on_after(grace_seconds, shield=True):
            await child.exited.wait()
        if not child.exited.is_set():
            child.kill()
            with anyio.move_on_after(1, shield=True):
                await child.exited.wait()
        transport.close()
