"""A run of the real runtime, for doctor and for `auto`. Its cells only count apps and browsers, which asks nobody."""

import os
import time
from collections.abc import AsyncIterator

import anyio
from anyio import to_thread

from cu_core import TURN_END_SECONDS, Check, CuError, RuntimeLink, Settings, open_link
from cu_core.runtimes.codex import advice, choosing, service, turn_end
from cu_core.runtimes.codex.chrome import OR_BUILTIN
from cu_core.runtimes.codex.discovery import discover
from cu_core.runtimes.codex.host_guard import HostAllowed, refuse_if_host_is_allowed
from cu_core.runtimes.codex.install import Install
from cu_core.runtimes.codex.launching import launch_of
from cu_core.runtimes.codex.metadata import TurnIds, sandbox_state
from cu_core.runtimes.codex.results import Result
from cu_core.runtimes.codex.surface import live_surface

CELL_SECONDS = 90
"""A service that is not running yet can take a minute to start."""
_MARK = "cu-doctor:"
_COUNT_APPS = "(await cua.listApps({ emit: false })).length"
_COUNT_BROWSERS = "(await cua.listBrowsers({ emit: false })).length"
_RESTART = "Quit and reopen the ChatGPT app. If that does not help, report this output."


async def try_out(settings: Settings) -> list[Check]:
    """Try the runtime, and keep the verdict."""
    try:
        install = discover().require()
    except CuError as error:
        return [Check("runtime process", "fail", str(error), _RESTART)]
    found = await _try(install, settings)
    if any(advice.NO_SERVICE in check.detail for check in found) and await to_thread.run_sync(
        service.end_if_stale, install
    ):
        found = await _try(install, settings)
    failures = [check for check in found if check.status == "fail" and check.name != "browsers"]
    with choosing.revising(install) as verdict:
        verdict.tried_at = time.time()
        verdict.failure = next((f"{check.name}: {check.detail}" for check in failures), None)
        tabs = (check.status == "ok" for check in found if check.name == "browsers")
        verdict.has_chrome = next(tabs, verdict.has_chrome)
    return found


async def _try(install: Install, settings: Settings) -> list[Check]:
    found = [await _stored_approvals()]
    session = f"cu-doctor-{os.urandom(6).hex()}"
    ids = TurnIds(session, os.urandom(12).hex(), session)
    try:
        started = time.monotonic()
        launch = await to_thread.run_sync(launch_of, install, settings, abandon_on_cancel=True)
        async with open_link("codex", launch, {"elicitation/create": turn_end.refuse}) as link:
            with anyio.fail_after(CELL_SECONDS):
                tools = ", ".join(
                    tool["name"] for tool in (await live_surface(link, install, settings)).tools
                )
            found.append(Check("start", "ok", f"listed {tools} in {time.monotonic() - started:.1f} s"))
            try:
                async for check in _cells(link, install, settings, ids):
                    found.append(check)
            finally:
                turn_end.tell_native_service(install, ids)
    except (CuError, TimeoutError) as error:
        found.append(Check("runtime process", "fail", str(error) or "it stopped answering", _RESTART))
    return found


async def _stored_approvals() -> Check:
    try:
        await refuse_if_host_is_allowed()
    except CuError as error:
        fix = error.fix if isinstance(error, HostAllowed) else "No cell runs until cu can read that file."
        return Check("always-allowed apps", "fail", str(error), fix)
    return Check("always-allowed apps", "ok", "no terminal or agent host is among them")


async def _cells(
    link: RuntimeLink, install: Install, settings: Settings, ids: TurnIds
) -> AsyncIterator[Check]:
    trials = {"kernel": "6 * 7"}
    trials |= {"apps": _COUNT_APPS} if install.entry.has_desktop else {}
    trials |= {"browsers": _COUNT_BROWSERS} if settings.chrome and install.entry.has_browser else {}
    for name, expression in trials.items():
        with anyio.move_on_after(CELL_SECONDS) as waiting:
            code = f"nodeRepl.write('{_MARK}' + ({expression}))"
            result = Result(await turn_end.run_own_cell(link, code, ids, sandbox_state()), install)
        if waiting.cancelled_caught:
            link.kill()
            blocked, fix = (
                (f"{advice.APP_ACCESS_BLOCKED}: ", advice.PRIVACY_FIX) if name == "apps" else ("", _RESTART)
            )
            yield Check(name, "fail", f"{blocked}no answer in {CELL_SECONDS} s", fix)
            return
        yield _judged(name, result, install)
    with anyio.fail_after(TURN_END_SECONDS):
        await turn_end.send_turn_end(link, install, ids, "Stop")
    yield Check("turn end", "ok", "confirmed")


def _judged(name: str, result: Result, install: Install) -> Check:
    if result.error is not None:
        fix = " ".join(advice.advice_for(result.error)) or _RESTART
        detail = result.error.strip().partition("\n")[0][:300]
        return Check(name, "warn" if advice.ACCESS_REFUSED in detail else "fail", detail, fix)
    value = result.text.partition(_MARK)[2].partition("\n")[0]
    if not value.isdigit() or (name == "kernel" and value != "42"):
        return Check(name, "fail", install.unknown_reply("a cell's output is missing"), _RESTART)
    if name == "browsers" and value == "0":
        return Check(
            name, "fail", "none is connected", f"Open Chrome with the ChatGPT extension on. {OR_BUILTIN}"
        )
    return Check(name, "ok", "ran a cell" if name == "kernel" else f"{value} found")
