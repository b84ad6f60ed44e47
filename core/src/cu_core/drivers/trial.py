"""The check that any runtime can be given: one cell, through a real relay."""

import os
import time

import anyio

from cu_core.contract.checks import Check
from cu_core.drivers.runtime import Runtime
from cu_core.errors import CuError
from cu_core.system.launching import module_command

CELL_SECONDS = 60


async def try_a_cell(runtime: Runtime) -> Check:
    """Run a trivial cell on this runtime through a real relay, and report the result as a check for doctor."""
    from cu_core.wire.sdk_client import open_relay, texts_of

    started, problem = time.monotonic(), f"no answer in {CELL_SECONDS} s"
    environment = {**os.environ, "CU_RUNTIME": runtime.name}
    try:
        with anyio.move_on_after(CELL_SECONDS):
            async with open_relay(module_command("cu_core", "serve"), environment) as relay:
                texts = texts_of(await relay.call_tool("js", {"code": "nodeRepl.write(6 * 7)"}))
            if "42" in map(str.strip, texts):
                return Check("cell", "ok", f"ran through a relay in {time.monotonic() - started:.1f} s")
            problem = "".join(texts[:1])[:500] or "it printed nothing"
    except CuError as error:
        problem = str(error)
    return Check("cell", "fail", problem, "If that does not name the cause, report this output as a bug.")
