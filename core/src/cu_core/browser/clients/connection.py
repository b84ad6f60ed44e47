"""An agent's connection to the browser service, which it starts when needed."""

import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, closing, nullcontext, suppress
from pathlib import Path
from typing import Any, Protocol

import anyio
import anyio.abc
import anyio.to_thread
from msgspec import Raw

from cu_core.browser.chromium.options import Options, browser_options
from cu_core.browser.clients.starting import (
    PROTOCOL,
    SILENCE_SECONDS,
    end_frozen_service,
    outdated_service,
    socket_path,
    start_service,
)
from cu_core.contract.approval import Target
from cu_core.errors import CuError, Unavailable
from cu_core.settings import load_settings
from cu_core.system.tasks import OnDemand, background
from cu_core.wire import local
from cu_core.wire.channel import Channel
from cu_core.wire.codec import decode
from cu_core.wire.peer import UNKNOWN_METHOD, Disconnected, Handler, Peer, RpcError

REPORT_SECONDS = 5


class Approver(Protocol):
    """Answers the service's questions about what an agent may use."""

    async def require(self, target: Target, name: str, tab: str | None = None) -> None:
        """Raise `CuError` unless the target may be used. It may ask a person."""

    async def granted(self, targets: list[Target]) -> list[bool]:
        """Which of them may be used without asking anyone."""


class ServiceLink:
    """A connection that is made when needed, and that gives up a service which has frozen."""

    def __init__(self, tasks: anyio.abc.TaskGroup, handlers: Mapping[str, Handler]) -> None:
        self._handlers = handlers
        self._peer: OnDemand[Peer] = OnDemand(tasks, lambda peer: not peer.channel.closed.is_set())
        self._greeted: Peer | None = None
        self._calls = 0
        self._silent_seconds = 0
        self._failure: CuError | None = None

    @property
    def is_open(self) -> bool:
        return self._greeted is not None and self._greeted is self._peer.current

    async def request(self, method: str, params: object) -> Raw:
        peer = await self._peer.get(self._connected)
        self._calls += 1
        try:
            if peer is not self._greeted:
                await peer.request("hello", {"name": f"cu-{os.getpid()}", "protocol": PROTOCOL})
                self._greeted = peer
            return await peer.request(method, params)
        except RpcError as error:
            raise outdated_service() if error.code == UNKNOWN_METHOD else error from None
        except Disconnected:
            ended = Unavailable("the browser service has ended, and its tabs with it. Open a new tab.")
            raise self._failure or ended from None
        finally:
            self._calls -= 1
            self._silent_seconds = 0

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Peer]:
        try:
            channel = await local.connect(socket_path())
        except OSError:
            await anyio.to_thread.run_sync(start_service, abandon_on_cancel=True)
            channel = await local.connect(socket_path())
        self._failure = None
        with closing(channel):
            async with (
                Peer(channel, self._handlers, notification=self._on_pulse).serving() as peer,
                background() as tasks,
            ):
                tasks.start_soon(self._watch, channel)
                yield peer

    def _on_pulse(self, method: str, params: Raw) -> None:
        self._silent_seconds = 0

    async def _watch(self, channel: Channel) -> None:
        # Counted in steps, so that a pause of this process is not blamed on the service.
        self._silent_seconds = 0
        while self._silent_seconds < SILENCE_SECONDS:
            await anyio.sleep(2)
            self._silent_seconds += 2 * bool(self._calls)
        self._failure = end_frozen_service()
        channel.close()


class BrowserClient:
    """A runtime's client of the service. Its tab leases last until `release`, or until this process ends."""

    def __init__(self, tasks: anyio.abc.TaskGroup, approver: Approver) -> None:
        self.waiting_for_person: Callable[[], AbstractContextManager[object]] = nullcontext
        """Entered while Chrome asks its user for consent."""
        self.notices: list[str] = []
        """Events such as new tabs and downloads. The caller shows them and clears the list."""
        self._approver = approver
        handlers = {
            "require": self._require,
            "granted": self._granted,
            "options": _options,
            "consent": self._consent,
        }
        self._link = ServiceLink(tasks, handlers)

    async def call(self, operation: str, /, **arguments: object) -> Any:
        result, notices = decode(await self._link.request(operation, arguments))
        self.notices += notices
        return result

    async def look_up(self, operation: str, /, **arguments: object) -> Any:
        """Ask about the open tabs, or return None if there is no service. It launches no browser, though it does
        connect to the user's own if the settings choose that.
        """
        connect = load_settings().chrome
        is_worth_asking = connect or self._link.is_open or socket_path().exists()
        return await self.call(operation, connect=connect, **arguments) if is_worth_asking else None

    async def release(self) -> None:
        if self._link.is_open:
            await self.call("release")

    async def drop_routes(self) -> None:
        with suppress(CuError):  # A service that has gone has none.
            if self._link.is_open:
                await self.call("drop_routes")

    async def _require(self, params: Raw) -> None:
        asked = decode(params)
        await self._approver.require(Target(**asked["target"]), asked["name"], asked["tab"])

    async def _granted(self, params: Raw) -> list[bool]:
        return await self._approver.granted([Target("site", origin) for origin in decode(params)["origins"]])

    async def _consent(self, params: Raw) -> None:
        """Pause the cell's clock while Chrome asks its user. The service cancels this request once it is connected."""
        with self.waiting_for_person():
            await anyio.sleep_forever()


async def _options(params: Raw) -> Options:
    return browser_options(load_settings())


async def service_report(socket: Path | None = None) -> dict[str, Any] | None:
    """The running service's `version`, `pid`, `profile`, count of `tabs` and `leases`, a map of tab to holder.

    None if none answers.
    """
    with suppress(OSError, Disconnected), anyio.move_on_after(REPORT_SECONDS):
        channel = await local.connect(socket or socket_path())
        with closing(channel):
            async with Peer(channel, {}).serving() as peer:
                return dict(decode(await peer.request("report", {})))
    return None


async def stop_service(socket: Path) -> None:
    """Close the browser and the service, if they are running."""
    with suppress(OSError, Disconnected):
        channel = await local.connect(socket)
        async with Peer(channel, {}).serving() as peer:
            await peer.request("stop", {})
            await channel.closed.wait()
