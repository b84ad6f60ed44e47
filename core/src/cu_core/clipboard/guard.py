"""Goes around each action on the user's own desktop. It asks the keeper what is at stake, and then the user."""

import os
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path

import anyio
import anyio.abc
import anyio.to_thread
from msgspec.structs import replace

from cu_core.clipboard.uses import Action
from cu_core.contract.approval import Target
from cu_core.errors import CuError, Refused, Unavailable
from cu_core.system import paths
from cu_core.system.tasks import OnDemand
from cu_core.wire import local
from cu_core.wire.codec import decode
from cu_core.wire.peer import Disconnected, Peer

ANSWER_SECONDS = 15
WITHHELD = "The app asked for what the user has copied, and was given nothing. To paste that, press ctrl+v."
UNHELD = (
    "What the user has copied is too large or slow for cu to hold back, so any action in an app counts as a paste. "
    "That ends when they copy something else."
)


def socket_path(environment: Mapping[str, str]) -> Path:
    desktop = f"{environment.get('DISPLAY')} {environment.get('WAYLAND_DISPLAY')}"
    return paths.run_dir() / f"clipboard-{zlib.crc32(desktop.encode()):x}.sock"


class ClipboardGuard:
    """A connection to the keeper of the desktop that `environment` names."""

    def __init__(
        self, tasks: anyio.abc.TaskGroup, environment: Mapping[str, str], tell: Callable[[str], object] = id
    ) -> None:
        self._environment = environment
        self._tell = tell
        self._keeper: OnDemand[Peer] = OnDemand(tasks, lambda peer: not peer.channel.closed.is_set())
        tasks.start_soon(self._warm_up)

    @asynccontextmanager
    async def around(
        self,
        action: Action,
        place: str,
        require: Callable[[Target, str], Awaitable[None]],
        is_granted: Callable[[Target], Awaitable[bool]] | None = None,
    ) -> AsyncIterator[None]:
        """`place` is the app or the site that gets the action."""
        need = await self._begin(action)
        if need in ("paste", "overwrite", "unheld"):
            try:
                await require(Target("overwrite" if need == "overwrite" else "paste", place), place)
            except Refused:
                if need == "unheld":
                    self._tell(UNHELD)
                raise
            await self._begin(replace(action, is_approved=True))
        elif need == "withheld" and is_granted and await is_granted(Target("paste", place)):
            await self._begin(replace(action, is_approved=True))
        try:
            yield
        finally:
            if keeper := self._keeper.current:
                keeper.notify("end", {"agent": action.agent})

    async def end_turn(self, agent: str) -> None:
        """Returns once what the user had copied is back."""
        if keeper := self._keeper.current:
            with anyio.move_on_after(ANSWER_SECONDS), suppress(CuError):
                await keeper.request("end_turn", {"agent": agent})

    def end_turn_after(self, agent: str, seconds: float) -> None:
        """Unless the agent acts again first."""
        if keeper := self._keeper.current:
            keeper.notify("end_turn", {"agent": agent, "after": seconds})

    async def _begin(self, action: Action) -> str:
        with anyio.move_on_after(ANSWER_SECONDS):
            for _ in range(2):  # An idle keeper may be exiting just as it is reached.
                with suppress(Disconnected):
                    return str(
                        decode(await (await self._keeper.get(self._connected)).request("begin", action))
                    )
        raise Unavailable("cu's clipboard keeper does not answer, so nothing was sent. Try again.")

    async def _warm_up(self) -> None:
        with suppress(CuError, OSError):  # The first action will say why.
            await self._keeper.get(self._connected)

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Peer]:
        from cu_core.wire.daemons import start_daemon

        path = socket_path(self._environment)
        try:
            channel = await local.connect(path)
        except OSError:
            start = partial(
                start_daemon, "cu_core.clipboard", "the clipboard keeper", path, self._environment
            )
            await anyio.to_thread.run_sync(start, abandon_on_cancel=True)
            channel = await local.connect(path)
        with closing(channel):
            async with Peer(channel, {}, notification=lambda *_: self._withheld()).serving() as peer:
                await peer.request("hello", {"pid": os.getpid()})
                yield peer

    def _withheld(self) -> None:
        self._tell(WITHHELD)
