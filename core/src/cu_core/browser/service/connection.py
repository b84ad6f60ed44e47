"""The service's side of one connection: the requests that it takes, and what it asks in return."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import msgspec
from msgspec import Raw

from cu_core import __version__
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.options import Options
from cu_core.browser.tabs.leased_tabs import ACTIONS, READS, WAITS, LeasedTabs, Operation
from cu_core.browser.tabs.leases import LeaseHolder
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.operations.arguments import call_checked
from cu_core.system.tasks import background
from cu_core.wire.channel import Channel
from cu_core.wire.codec import decode
from cu_core.wire.peer import Peer, parse_params

_OWN: list[Operation] = [
    LeasedTabs.open,
    LeasedTabs.tabs,
    LeasedTabs.locate,
    LeasedTabs.close,
    LeasedTabs.release,
]


class ClientConnection:
    dialog_hint = "(await tab.getJsDialog()).accept() or .dismiss()"

    def __init__(self, channel: Channel, shared: SharedBrowser) -> None:
        self._shared = shared
        self._holder = LeaseHolder("unnamed")
        self._peer = Peer(
            channel,
            {
                "report": self._report,
                "stop": self._stop,
                "api": self._api,
                **{each.__name__: partial(self._perform, each) for each in _OWN + READS + ACTIONS + WAITS},
            },
            notification=self._on_hello,
        )

    async def serve(self) -> None:
        try:
            await self._peer.serve()
        finally:
            self._shared.release(self._holder)

    def show_pulse(self) -> None:
        """So that a client can tell a slow command from a frozen service."""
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

    def _on_hello(self, method: str, params: Raw) -> None:
        self._holder.name = str(decode(params).get("name"))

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

    async def _api(self, params: Raw) -> object:
        from cu_core.browser.commands.dispatch import dispatch

        return await dispatch(self._shared, self._peer, params)

    async def _perform(self, operation: Operation, params: Raw) -> object:
        agent, arguments = LeasedTabs(self._shared, self._holder, self), parse_params(params, dict)
        with self._shared.command():
            if operation in _OWN:
                result = await call_checked(operation.__name__, operation, [agent], arguments)
            else:
                result = await agent.run(operation, str(arguments.pop("tab", "")), **arguments)
        return result, agent.notices
