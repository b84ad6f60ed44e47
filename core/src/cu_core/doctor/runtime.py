"""Which runtime is in use, and whether it works."""

import os
import time
from collections.abc import AsyncIterator, Mapping

import anyio

from cu_core.contract.checks import Check
from cu_core.drivers.runtime import Runtime, explain_choice
from cu_core.errors import CuError
from cu_core.settings import Settings
from cu_core.system.launching import module_command

CELL_SECONDS = 60


async def runtime_checks(runtimes: Mapping[str, Runtime], settings: Settings) -> AsyncIterator[Check]:
    try:
        choice = explain_choice(runtimes, settings)
    except CuError as error:
        yield Check("runtime", "fail", str(error), "Choose one with: cu setup --runtime NAME")
        return
    yield Check("runtime", "ok", f"{choice.runtime} ({choice.reason})")
    runtime = runtimes[choice.runtime]
    needs = runtime.checks(settings)
    for check in needs:
        yield check
    try:
        runtime.launch(settings)
    except CuError as error:
        if not any(check.status == "fail" for check in needs):  # Or it has been said already.
            yield Check("start", "fail", str(error), "Repair that, then run cu doctor again.")
        return
    for check in await runtime.live_checks(settings) or [await run_cell(runtime)]:
        if check not in needs:
            yield check


async def run_cell(runtime: Runtime) -> Check:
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
