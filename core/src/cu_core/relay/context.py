"""What every part of one relay shares."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import anyio.abc
import anyio.to_thread

import cu_core
from cu_core.contract.harness import Harness
from cu_core.drivers import browser_tool
from cu_core.drivers.base import Driver
from cu_core.drivers.gate import ApprovalGate
from cu_core.drivers.link import open_link
from cu_core.drivers.runtime import Runtime, Surface, choose_runtime, hold_trials
from cu_core.errors import CuError, warn
from cu_core.plugins.manager import Plugins
from cu_core.relay.harness_connection import HarnessConnection
from cu_core.settings import watch_settings
from cu_core.wire.peer import Handler

BACKSTOP_FACTOR = 10
"""Multiplies the idle time where the harness reports turn ends, since it then only has to catch lost reports."""
_PLAIN_CLIENT = Harness("", "This MCP client", bool)


class RelayContext:
    """The plugins, settings, runtimes and harness connection of one relay."""

    def __init__(self, harness: str | None, plugins: Plugins, client: HarnessConnection) -> None:
        self.harness = harness
        self.plugins = plugins
        self.client = client
        self.settings = watch_settings()
        self.runtimes = plugins.runtimes()
        self.ends_are_reported = False
        self._installation = _installation()
        self._has_offered_browser_tool = False
        self.runtime_tasks: anyio.abc.TaskGroup
        """Outlives the agents, so that at shutdown their runtimes can still be told that turns have ended."""

    @property
    def traits(self) -> Harness:
        """What the adapter says of the harness. A plain MCP client has the defaults."""
        return self.plugins.harnesses().get(self.harness or "", _PLAIN_CLIENT)

    def runtime(self) -> Runtime:
        return choose_runtime(self.runtimes, self.settings.read())

    async def surface(self) -> Surface:
        # A runtime is a plugin's code, and may be slow.
        return await anyio.to_thread.run_sync(
            lambda: self.runtime().surface(self.settings.read()), abandon_on_cancel=True
        )

    async def offers_browser_tool(self) -> bool:
        """Once it has been offered it stays, since an agent may have tabs in it."""
        if not self._has_offered_browser_tool:
            with suppress(CuError):  # Broken settings, which a call of js reports.
                self._has_offered_browser_tool = await anyio.to_thread.run_sync(
                    lambda: not self.runtime().has_tabs(self.settings.read()), abandon_on_cancel=True
                )
        return self._has_offered_browser_tool

    async def hold_trials(self) -> None:
        """Try the runtimes for the sake of later sessions. This one's choice is made first, and stands."""
        try:
            await anyio.to_thread.run_sync(self.runtime, abandon_on_cancel=True)
            await hold_trials(self.runtimes, self.settings.read(), afresh=False)
        except CuError:
            pass  # Broken settings, which a call reports.
        except Exception as error:
            warn(f"a runtime's trial failed: {error}")

    @asynccontextmanager
    async def open_driver(
        self, gate: ApprovalGate, handlers: Mapping[str, Handler], tool: str = "js"
    ) -> AsyncIterator[Driver]:
        """Start the tool's runtime. Its requests go to `handlers`, then the gate, and otherwise the harness."""
        # In threads, because finding an app and checking its signature can take seconds.
        if tool == browser_tool.BROWSER_TOOL:
            runtime = self.runtimes["builtin"]
            launch = browser_tool.launch(self.runtimes, self.settings.read())
        else:
            runtime = await anyio.to_thread.run_sync(self.runtime, abandon_on_cancel=True)
            launch = await anyio.to_thread.run_sync(
                runtime.launch, self.settings.read(), abandon_on_cancel=True
            )
        async with open_link(runtime.name, launch, {**gate.handlers, **handlers}, self.client.peer) as link:
            driver = (launch.driver or Driver)(link, gate)
            await driver.start()
            yield driver

    def idle_seconds(self) -> float:
        return self.settings.read().idle_turn_ms / 1000 * (BACKSTOP_FACTOR if self.ends_are_reported else 1)

    def refuse_if_updated(self) -> None:
        """Raise if cu was updated after this relay started, which would mix old code with new modules and a new runtime."""
        if _installation() != self._installation:
            raise CuError(
                "cu has been updated since this session began. Ask the user to restart the harness."
            )


def _installation() -> object:
    try:
        status = os.stat(cu_core.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
