"""A short-lived process that ends the turns which their own relays could not."""

import os
import sys
from contextlib import suppress

import anyio

from cu_core import CuError, ProcessId, Settings, kill_group, open_link
from cu_core.runtimes.codex import journal
from cu_core.runtimes.codex.discovery import discover
from cu_core.runtimes.codex.journal import OpenTurn
from cu_core.runtimes.codex.launching import launch_of
from cu_core.runtimes.codex.metadata import sandbox_state
from cu_core.runtimes.codex.turn_end import end_in_fresh_kernel, refuse, send_turn_end, tell_native_service

EXIT_SECONDS = 2
"""How long a runtime whose relay is closing may take to finish the turn's end by itself."""
TURN_SECONDS = 60


async def sweep(handed_over: str | None) -> None:
    claimed = journal.claim(handed_over)
    async with anyio.create_task_group() as tasks:
        for entry in claimed:
            if entry.runtime:
                tasks.start_soon(_stop, entry.runtime, EXIT_SECONDS if entry.turn.id == handed_over else 0)
    for entry in claimed:
        if any(each.turn.id == entry.turn.id for each in journal.open_turns()):
            with anyio.move_on_after(TURN_SECONDS), suppress(CuError):  # The next start tries again.
                await _end(entry)
                journal.remove(entry)


async def _stop(runtime: ProcessId, patience: float) -> None:
    """Kill the old runtime unless it exits within `patience`. Its cell would otherwise go on clicking with no relay."""
    with anyio.move_on_after(patience):
        while runtime.is_alive():
            await anyio.sleep(0.02)
    if runtime.is_alive():
        kill_group(runtime.pid)


async def _end(entry: OpenTurn) -> None:
    os.environ["CODEX_HOME"] = entry.codex_home
    install = discover().require()
    launch = launch_of(install, Settings(chrome=entry.chrome))
    try:
        async with open_link("codex", launch, {"elicitation/create": refuse}) as link:
            if entry.chrome:
                await end_in_fresh_kernel(link, install, entry.ids, "Interrupt", sandbox_state())
            else:
                await send_turn_end(link, install, entry.ids, "Interrupt")
    finally:
        telling = tell_native_service(install, entry.ids)
    if not await telling.succeeds():
        raise CuError("the native service was not told")


if __name__ == "__main__":
    anyio.run(sweep, next(iter(sys.argv[1:]), None))
