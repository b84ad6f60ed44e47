"""Starts Chrome on Windows, where it takes the handles of its two CDP pipes from a flag, as ChromeDriver
gives them.
"""

import asyncio
import os
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from queue import SimpleQueue

import anyio

from cu_core.errors import CuError
from cu_core.wire.channel import Channel


class PipedProcess:
    """Chrome's process on Windows. Anonymous pipes cannot join the event loop there, so a thread serves each."""

    def __init__(self, process: "subprocess.Popen[bytes]", to_child: int, from_child: int) -> None:
        self.pid = process.pid
        self.channel = Channel(b"\0")
        self.exited = anyio.Event()
        self._process = process
        self._loop = asyncio.get_running_loop()
        outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self.channel.attach(outgoing.put, lambda: outgoing.put(None))
        threading.Thread(target=self._write, args=(to_child, outgoing), daemon=True).start()
        threading.Thread(target=self._read, args=(from_child,), daemon=True).start()

    def kill(self) -> None:
        self._process.kill()

    async def last_words(self) -> str:
        with anyio.move_on_after(1):
            await self.exited.wait()
        return "no exit yet" if self._process.poll() is None else f"exit code {self._process.returncode}"

    def _write(self, descriptor: int, outgoing: "SimpleQueue[bytes | None]") -> None:
        with suppress(OSError), open(descriptor, "wb") as pipe:
            for message in iter(outgoing.get, None):
                pipe.write(message)
                pipe.flush()

    def _read(self, descriptor: int) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError), open(descriptor, "rb", buffering=0) as pipe:
                while data := pipe.read(2**20):
                    self._loop.call_soon_threadsafe(self.channel.data_received, data)
            self._loop.call_soon_threadsafe(self.channel.connection_lost, None)
            self._process.wait()
            self._loop.call_soon_threadsafe(self.exited.set)


@asynccontextmanager
async def spawn_with_pipes(
    command: list[str], environment: dict[str, str], grace_seconds: float
) -> AsyncIterator[PipedProcess]:
    (child_reads, to_child), (from_child, child_writes) = os.pipe(), os.pipe()
    try:
        process = _start(command, environment, (child_reads, child_writes))
    except OSError as error:
        os.close(to_child)
        os.close(from_child)
        raise CuError(f"cannot start {command[0]}: {error.strerror}") from None
    finally:
        os.close(child_reads)
        os.close(child_writes)
    child = PipedProcess(process, to_child, from_child)
    try:
        yield child
    finally:
        child.channel.close()
        with anyio.move_on_after(grace_seconds, shield=True):
            await child.exited.wait()
        process.kill()


def _start(
    command: list[str], environment: dict[str, str], ends: tuple[int, int]
) -> "subprocess.Popen[bytes]":
    if sys.platform != "win32":
        raise OSError(0, "handles can be passed only on Windows")
    import msvcrt

    handles = [msvcrt.get_osfhandle(end) for end in ends]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    return subprocess.Popen(
        [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
    )
