"""The service's side of one connection: the requests that it takes, and what it asks in return."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

import anyio
import msgspec
from msgspec import Raw

from cu_core import __version__
from cu_core.browser import operations
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.options import Options
from cu_core.browser.clients.starting import PROTOCOL
from cu_core.browser.operations.describing import run_traced
from cu_core.browser.service.person import PersonRequests
from cu_core.browser.tabs.leased_tabs import LeasedTabs
from cu_core.browser.tabs.leases import LeaseHolder
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.contract.approval import Target
from cu_core.errors import CuError, Refused, Unavailable
from cu_core.flows.trace import Trace, tracing
from cu_core.operations.declaration import Function, declared_in
from cu_core.system.tasks import background
from cu_core.wire.channel import Channel
from cu_core.wire.codec import decode
from cu_core.wire.peer import UNKNOWN_METHOD, Peer, RpcError, parse_params

_TAB_OPERATIONS = {each.name: each for each in declared_in(operations)}
_OUTDATED_CLIENT = (
    "cu has been updated since this program began. Ask the user to restart the harness or the HTTP server."
)
_cut_short: WeakKeyDictionary[object, dict[str, Trace]] = WeakKeyDictionary()
"""By client and tab: the trace of a `fill` that failed after some of its fields."""


class _Hello(msgspec.Struct):
    name: str
    protocol: int


async def run_operation(
    tabs: LeasedTabs, name: str, tab: str, fields: dict[str, object], trace: object = None
) -> tuple[object, Trace | None]:
    if (declared := _TAB_OPERATIONS.get(name)) is None:
        raise RpcError(f"unknown operation {name!r}", UNKNOWN_METHOD)
    work = partial(run_traced, declared, **declared.parameters.check(fields))
    with tracing(noted := msgspec.convert(trace, Trace | None)):
        try:
            return await tabs.run(tab, declared.effect, work), noted
        except CuError:
            if noted and noted.fields_set:
                _cut_short.setdefault(tabs.requester, {})[tab] = noted
            raise


async def trace_cut_short(tabs: LeasedTabs, tab: str) -> Trace | None:
    return _cut_short.get(tabs.requester, {}).pop(tab, None)


_FOR_RUNTIMES: list[Function] = [
    run_operation, LeasedTabs.open, LeasedTabs.tabs, LeasedTabs.locate, LeasedTabs.site_of, LeasedTabs.close,
    LeasedTabs.release, LeasedTabs.drop_routes, trace_cut_short,
]  # fmt: skip


class ClientConnection:
    """One connected client. The tabs that it holds are released when it disconnects."""

    dialog_hint = "(await tab.getJsDialog()).accept() or .dismiss()"

    def __init__(self, channel: Channel, shared: SharedBrowser) -> None:
        self._shared = shared
        self._holder = LeaseHolder("unnamed")
        self._is_greeted = False
        self._person = PersonRequests(shared, self._holder)
        self._peer = Peer(
            channel,
            {
                "hello": self._hello,
                "report": self._report,
                "stop": self._stop,
                "command": self._command,
                "stop_commands": self._stop_commands,
                **self._person.handlers,
                **{each.__name__: partial(self._perform, each) for each in _FOR_RUNTIMES},
            },
            other_request=self._unknown,
        )

    async def serve(self) -> None:
        try:
            await self._peer.serve()
        finally:
            self._shared.release(self._holder)
            await self._person.close()

    def show_pulse(self) -> None:
        """Send `alive` while a command runs, so that the client can tell a slow command from a frozen service."""
        if self._shared.commands:
            self._peer.notify("alive", {})

    async def require(self, target: Target, name: str, tab: str | None) -> None:
        await self._peer.request("require", {"target": target, "name": name, "tab": tab})

    async def granted(self, origins: list[str]) -> list[bool]:
        return list(decode(await self._peer.request("granted", {"origins": origins}))) if origins else []

    async def browser_options(self) -> Options:
        options: Options = msgspec.json.decode(await self._peer.request("options", {}), type=Options)
        return options

    async def await_consent(self, connecting: Callable[[], Awaitable[Browser]]) -> Browser:
        async def stop_the_clock() -> None:
            with suppress(CuError):
                await self._peer.request("consent", {})

        async with background() as tasks:
            tasks.start_soon(stop_the_clock)
            return await connecting()

    async def _hello(self, params: Raw) -> None:
        client = parse_params(params, _Hello)
        if client.protocol > PROTOCOL:
            raise RpcError(f"unknown protocol {client.protocol}", UNKNOWN_METHOD)
        if client.protocol < PROTOCOL:
            raise Unavailable(_OUTDATED_CLIENT)
        self._holder.name, self._is_greeted = client.name, True

    async def _unknown(self, method: str, params: Raw) -> None:
        """A newer client words this failure itself, so the message is for an older one."""
        raise RpcError(_OUTDATED_CLIENT, UNKNOWN_METHOD)

    async def _report(self, params: Raw) -> object:
        browser = self._shared.browser
        return {
            "version": __version__,
            "pid": os.getpid(),
            "profile": browser and browser.identity.profile_name,
            "tabs": len(browser.opened if not browser.identity.is_ours else await browser.pages())
            if browser
            else 0,
            "leases": {tab: holder.name for tab, holder in self._shared.leases.holders.items()},
        }

    async def _stop(self, params: Raw) -> None:
        with self._shared.command():
            await self._shared.close_browser()
        self._shared.stop.set()

    async def _command(self, params: Raw) -> object:
        from cu_core.browser.commands.dispatch import dispatch

        with anyio.CancelScope() as scope:
            self._shared.stoppable.add(scope)
            try:
                return await dispatch(self._shared, self._peer, params)
            finally:
                self._shared.stoppable.discard(scope)
        raise RpcError(
            "The user stopped this command. Do not try again: ask them what to do.", 403, Refused.kind
        )

    async def _stop_commands(self, params: Raw) -> int:
        for scope in self._shared.stoppable:
            scope.cancel()
        return len(self._shared.stoppable)

    async def _perform(self, function: Function, params: Raw) -> object:
        if not self._is_greeted:
            raise Unavailable(_OUTDATED_CLIENT)
        tabs = LeasedTabs(self._shared, self._holder, self)
        with self._shared.command():
            result = await function(tabs, **parse_params(params, dict))
        return result, [notice.text for notice in tabs.notices]
