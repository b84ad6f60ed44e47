"""A connection to another cu process. It starts none, since watching must not."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import anyio.abc
from msgspec import Raw

from cu_core.errors import Unavailable
from cu_core.system.tasks import OnDemand
from cu_core.wire import local
from cu_core.wire.peer import Peer


class Link:
    def __init__(self, tasks: anyio.abc.TaskGroup, path: Path, whose: str) -> None:
        self._path = path
        self._whose = whose
        self._peer: OnDemand[Peer] = OnDemand(tasks, lambda peer: not peer.channel.closed.is_set())

    async def request(self, method: str, params: object) -> Raw:
        return await (await self._peer.get(self._connected)).request(method, params)

    def close(self) -> None:
        self._peer.release()

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Peer]:
        try:
            channel = await local.connect(self._path)
        except OSError:
            raise Unavailable(f"{self._whose} is not running") from None
        with closing(channel):
            async with Peer(channel, {}).serving() as peer:
                yield peer
