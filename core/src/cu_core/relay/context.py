"""What every part of one relay shares."""

import os

import anyio.abc

import cu_core
from cu_core.drivers.runtime import Runtime, choose_runtime
from cu_core.errors import CuError
from cu_core.plugins.manager import Plugins
from cu_core.relay.harness_connection import HarnessConnection
from cu_core.settings import watch_settings

BACKSTOP_FACTOR = 10
"""Where the harness reports turn ends, idle time only catches the reports that got lost."""


class RelayContext:
    def __init__(self, harness: str | None, plugins: Plugins, client: HarnessConnection) -> None:
        self.harness = harness
        self.plugins = plugins
        self.client = client
        self.settings = watch_settings()
        self.runtimes = plugins.runtimes()
        self.ends_are_reported = False
        self._installation = _installation()
        self.runtime_tasks: anyio.abc.TaskGroup
        """Outlives the agents, so that at shutdown their runtimes can still be told that turns have ended."""

    def runtime(self) -> Runtime:
        return choose_runtime(self.runtimes, self.settings.read())

    def idle_seconds(self) -> float:
        return self.settings.read().idle_turn_ms / 1000 * (BACKSTOP_FACTOR if self.ends_are_reported else 1)

    def refuse_if_updated(self) -> None:
        """This process would mix its old code with new modules and a new runtime."""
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
