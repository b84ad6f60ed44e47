"""A connection to one runtime process."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import anyio
import anyio.abc
from msgspec import Raw

from cu_core import __version__
from cu_core.drivers.runtime import Launch, Runtime
from cu_core.errors import CuError, Unavailable, warn
from cu_core.system.tasks import background
from cu_core.wire.child import Child, spawn
from cu_core.wire.peer import Disconnected, Handler, Peer, answer_ping

PING_EVERY_SECONDS = 3
FROZEN_SECONDS = 12
MAX_STDERR_BYTES = 2**20
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"elicitation": {"form": {}}},
    "clientInfo": {"name": "cu", "version": __version__},
}


class RuntimeDied(Unavailable):
    """The runtime's process ended, or was killed as frozen, before it answered."""


class RuntimeLink:
    """The JSON-RPC connection to one running runtime process."""

    def __init__(
        self, name: str, child: Child, peer: Peer, client: Peer | None, tasks: anyio.abc.TaskGroup
    ) -> None:
        self.child = child
        self.client = client
        self.tasks = tasks
        """A task group for work that outlives a call. It is cancelled when the link closes."""
        self.greeting = Raw(b"{}")
        """Its answer to `initialize`."""
        self._name = name
        self._peer = peer
        self._unanswered = 0
        self._was_frozen = False

    def is_alive(self) -> bool:
        return not self.child.channel.closed.is_set()

    def kill(self) -> None:
        self.child.kill()
        self.child.channel.close()

    async def request(self, method: str, params: object) -> Raw:
        """Send a request, and return its result undecoded. An error reply, or the process's death, raises `CuError`."""
        self._unanswered += 1
        try:
            return await self._peer.request(method, params)
        except Disconnected:
            if self._was_frozen:
                raise RuntimeDied(f"the {self._name} runtime had stopped answering, and was ended") from None
            how = await self.child.last_words()
            raise RuntimeDied(f"the {self._name} runtime ended ({how})") from None
        finally:
            self._unanswered -= 1

    async def kill_if_frozen(self) -> None:
        while self.is_alive():
            await anyio.sleep(PING_EVERY_SECONDS)
            if self._unanswered:
                with anyio.move_on_after(FROZEN_SECONDS) as waiting, suppress(CuError):
                    await self._peer.request("ping", {})
                if waiting.cancelled_caught:
                    self._was_frozen = True
                    self.kill()


def _append(path: Path, data: bytes) -> None:
    """Append to a stderr file. A full one is emptied first, since the latest output is the most useful."""
    with suppress(OSError), open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if file.tell() > MAX_STDERR_BYTES:
            file.truncate(0)
        file.write(data)


@asynccontextmanager
async def open_link(
    name: str, launch: Launch, handlers: Mapping[str, Handler], client: Peer | None = None
) -> AsyncIterator[RuntimeLink]:
    """Start a runtime, send it `initialize`, and yield the link. The process ends with the block.

    `handlers` answer the runtime's requests, by method. Other requests, and all notifications, go on to `client`.
    """
    on_stderr = partial(_append, launch.stderr_file) if launch.stderr_file else None
    async with spawn(launch.command, launch.environment, cwd=launch.cwd, on_stderr=on_stderr) as child:
        peer = Peer(
            child.channel,
            {"ping": answer_ping, **handlers},
            other_request=client.request if client else None,
            notification=client.notify if client else None,
        )
        async with background() as tasks:
            tasks.start_soon(peer.serve)
            link = RuntimeLink(name, child, peer, client, tasks)
            with anyio.move_on_after(launch.start_seconds) as waiting:
                try:
                    link.greeting = await link.request("initialize", _HELLO)
                except anyio.get_cancelled_exc_class():
                    link.kill()  # It has nothing to clean up, so nobody should wait for its exit.
                    raise
            if waiting.cancelled_caught:
                raise CuError(f"the {name} runtime did not answer within {launch.start_seconds:g} s")
            peer.notify("notifications/initialized", {})
            if launch.answers_pings:
                tasks.start_soon(link.kill_if_frozen)
            yield link


async def recover_runtimes(runtimes: Mapping[str, Runtime]) -> None:
    for runtime in runtimes.values():
        if type(runtime).recover is not Runtime.recover:
            try:
                await anyio.to_thread.run_sync(runtime.recover, abandon_on_cancel=True)
            except Exception as error:
                warn(f"the {runtime.name} runtime could not clean up after earlier relays: {error}")
