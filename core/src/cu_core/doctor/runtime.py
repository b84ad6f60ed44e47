"""Which runtime is in use, and whether it works."""

from collections.abc import AsyncIterator, Mapping

from cu_core.contract.checks import Check
from cu_core.drivers.browser_tool import needs_with_tabs
from cu_core.drivers.runtime import Runtime, explain_choice, hold_trials
from cu_core.drivers.trial import try_a_cell
from cu_core.errors import CuError
from cu_core.settings import Settings

_TRIAL_OF = {"browser": "page", "display": "desktop"}
"""The trial that fails when a need is not met. The need has said so already, in words for the user."""


async def runtime_checks(runtimes: Mapping[str, Runtime], settings: Settings) -> AsyncIterator[Check]:
    await hold_trials(runtimes, settings)
    try:
        choice = explain_choice(runtimes, settings)
    except CuError as error:
        yield Check("runtime", "fail", str(error), "Choose one with: cu setup --runtime NAME")
        return
    yield Check("runtime", "ok", f"{choice.runtime} ({choice.reason})")
    runtime = runtimes[choice.runtime]
    needs = needs_with_tabs(runtimes, runtime, settings)
    for check in needs:
        yield check
    try:
        runtime.launch(settings)
    except CuError as error:
        if not any(check.status == "fail" for check in needs):  # A failed check has already said why.
            yield Check("start", "fail", str(error), "Repair that, then run cu doctor again.")
        return
    explained = [_TRIAL_OF.get(check.name, check.name) for check in needs if check.status != "ok"]
    for check in await runtime.live_checks(settings) or [await try_a_cell(runtime)]:
        if check not in needs and (check.status == "ok" or check.name not in explained):
            yield check
