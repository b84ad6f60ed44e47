"""Tells the runtime, and its native service, that a turn is over."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import msgspec
from msgspec import Raw

from cu_core import CuError, RuntimeLink, Settings
from cu_core.runtimes.codex.install import Install
from cu_core.runtimes.codex.journal import start_detached
from cu_core.runtimes.codex.launching import environment_of
from cu_core.runtimes.codex.metadata import TurnIds, stamped
from cu_core.runtimes.codex.results import Result

COMMAND_SECONDS = 10
RESET = {"name": "js_reset", "arguments": {}}
_MAC_CLIENT = "Contents/SharedSupport/SkyComputerUseClient.app/Contents/MacOS/SkyComputerUseClient"
_WINDOWS_CLIENT = "node_modules/@oai/sky/bin/windows/codex-computer-use.exe"
# The app's own browser, "iab", serves only the app's conversations, so its failure means nothing.
_TOUCH_BROWSERS = """let failure
for (const { id, type } of await cua.listBrowsers({ emit: false })) {
  try { await (await cua.getBrowser({ id })).tabs.list() } catch (error) { if (type !== "iab") failure = error }
}
if (failure) throw failure"""


async def refuse(params: Raw) -> object:
    """Refuse an approval request. This is the handler wherever only cu's own cells run."""
    return {"action": "cancel"}


async def run_own_cell(link: RuntimeLink, code: str, ids: TurnIds, sandbox: Mapping[str, Any]) -> Raw:
    meta = stamped({}, ids.holder, ids.turn, sandbox)
    return await link.request("tools/call", {"name": "js", "arguments": {"code": code}, "_meta": meta})


async def send_turn_end(link: RuntimeLink, install: Install, ids: TurnIds, event: str) -> None:
    arguments = {"hook_event_name": event, "session_id": ids.holder, "turn_id": ids.turn}
    reply = await link.request("tools/call", {"name": "turn_ended", "arguments": arguments})
    if (error := Result(reply, install).error) is not None:
        raise CuError(f"turn_ended failed: {error}")


async def end_in_fresh_kernel(
    link: RuntimeLink, install: Install, ids: TurnIds, event: str, sandbox: Mapping[str, Any]
) -> None:
    """End a turn whose kernel was lost.

    The runtime's code for freeing tabs was in that kernel. A browser call under the turn's ids sets it up again.
    """
    touched = Result(await run_own_cell(link, _TOUCH_BROWSERS, ids, sandbox), install)
    await send_turn_end(link, install, ids, event)
    if touched.error is not None:  # `turn_ended` reports success whether or not it freed anything.
        raise CuError(f"the turn's tabs may still be held: {touched.error}")
    await link.request("tools/call", RESET)  # The model needs the guide, which only a first cell gets.


def native_client(install: Install) -> Path | None:
    service = install.entry.env.get("SKY_CUA_SERVICE_PATH")
    client = Path(service, _MAC_CLIENT) if service else Path(install.entry.node).parent / _WINDOWS_CLIENT
    return client if client.is_file() else None


def tell_native_service(install: Install, ids: TurnIds) -> "Telling":
    """Have the native service remove the turn's input taps. That can take five seconds, so this does not wait."""
    client = native_client(install)
    notice = {"type": "agent-turn-complete", "thread-id": ids.holder, "turn-id": ids.turn}
    command = [str(client), "turn-ended", msgspec.json.encode(notice).decode()] if client else None
    return Telling(command, environment_of(install.entry, Settings()))


class Telling:
    """The app's turn-end command, which has been started and runs on if this process ends."""

    def __init__(self, command: list[str] | None, environment: dict[str, str]) -> None:
        self._start = partial(start_detached, command, environment) if command else None
        self._process = self._start() if self._start else None

    @property
    def has_succeeded(self) -> bool:
        return self._start is None or (self._process is not None and self._process.returncode == 0)

    async def succeeds(self) -> bool:
        """Wait for it. One that fails or hangs is run once more."""
        if self._start is None or await self._exits_well():
            return True
        self._process = self._start()
        return await self._exits_well()

    async def _exits_well(self) -> bool:
        if (process := self._process) is None:
            return False
        with anyio.move_on_after(COMMAND_SECONDS):
            while process.returncode is None:
                await anyio.sleep(0.01)
            return process.returncode == 0
        process.kill()
        self._process = None
        return False
