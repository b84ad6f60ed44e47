"""Starting, stopping and choosing the browser, and finding those that cu launched and lost."""

import os
import shutil
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
import msgspec
from msgspec.structs import replace

from cu_core.browser.chromium import ownership
from cu_core.browser.chromium.options import AttachChoice, AttachOptions, attach_choice, attach_options
from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.spelling import Answer, Port, done
from cu_core.browser.errors import BrowserUnavailable
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, Switch, operation
from cu_core.operations.parameters import (
    Mark,
)
from cu_core.settings import save_settings
from cu_core.system import paths
from cu_core.system.artifacts import delete_artifacts
from cu_core.ui.urls import shown_origin

Force = Annotated[bool, "confirm it"]
AnyPort = Port | None
for_the_user = partial(
    operation, not_in_js="the user manages the browser, and an agent's first call starts it"
)
at_a_terminal = partial(
    for_the_user, not_in_http="it changes what the user has stored, so it is not offered over a port"
)


def timestamp(loop_time: float) -> str:
    moment = time.time() - (anyio.current_time() - loop_time)
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def port_of(shared: SharedBrowser) -> int | None:
    return urlsplit(shared.browser.identity.endpoint or "").port if shared.browser else None


def _runtime(shared: SharedBrowser) -> dict[str, Any]:
    identity = shared.browser.identity if shared.browser else None
    is_ours = bool(identity and identity.is_ours)
    return {
        "ownership": "cu-owned" if is_ours else "external" if identity else "none",
        "pid": identity and identity.pid,
        "port": port_of(shared),
        "userDataDir": identity.profile if identity and os.path.isabs(identity.profile) else None,
        "startedAt": shared.browser and timestamp(shared.browser.started_at),
        "lastUsedAt": identity and timestamp(shared.last_used),
        "headless": identity and identity.headless,
        "idleTimeoutMs": round(shared.idle_seconds * 1000) if is_ours else None,
        "autoCloseEnabled": is_ours,
        "verified": is_ours and any(each.reason == "current-runtime" for each in ownership.candidates()),
        "activeCommandCount": shared.commands - 1,
    }


@for_the_user("browser.status", "read")
async def status(request: CommandRequest, *, port: AnyPort = None) -> Answer:
    """Say which browser is in use.

    Gives `running`, `tabs` (a count), `cdpUrl` and `runtime`.
    """
    if request.shared.browser:
        with suppress(BrowserUnavailable):  # It is closing, which is then the answer.
            await request.shared.browser.pages()
    browser, runtime = request.shared.browser, _runtime(request.shared)
    fields = {
        "running": browser is not None,
        "tabs": len(browser.known) if browser else 0,
        "cdpUrl": browser and browser.identity.endpoint,
    }
    lines = [
        f"running: {str(fields['running']).lower()}",
        f"tabs: {fields['tabs']}",
        f"cdpUrl: {fields['cdpUrl'] or 'none'}",
        f"owner: {runtime['ownership']}",
        f"idleClose: {f'after {request.shared.idle_seconds:g} s' if runtime['autoCloseEnabled'] else 'off'}",
        f"profile: {browser.identity.profile_name if browser else 'none'}",
    ]
    return Answer({**fields, "runtime": runtime}, "\n".join(lines))


@for_the_user("browser.start", "act", Command(switches=(Switch("--agent", "mode", "agent"),)))
async def start(
    request: CommandRequest,
    *,
    port: AnyPort = None,
    headless: Annotated[bool, "show no window"] = False,
    mode: Annotated[Literal["manual", "agent"], "agent is headless"] = "manual",
) -> Answer:
    """Start the browser, which other commands do by themselves. It has a debugging port only if one is given.

    Gives the status.
    """
    options, headless = await request.browser_options(), headless or mode == "agent"
    if not isinstance(options, AttachOptions):
        options = replace(options, port=port, headless=headless or options.headless)
    elif port or headless:
        raise CuError(
            "cu is set to use your own browser, which it does not start. Run `cu browser detach` first."
        )
    browser = await request.tabs.browser(options)
    if (port and port != port_of(request.shared)) or (headless and not browser.identity.headless):
        raise CuError("the browser is already running, and was started another way. Stop it first.")
    return await status(request)


@for_the_user("browser.stop", "act")
async def stop(request: CommandRequest) -> Answer:
    """Close cu's own browser, or disconnect from yours."""
    browser = request.shared.browser
    await request.shared.close_browser()
    return done("not running" if not browser else "stopped" if browser.identity.is_ours else "disconnected")


@for_the_user(
    "browser.unsaved", "read", not_in_http="it is for whoever is about to end the browser's desktop"
)
async def unsaved(request: CommandRequest) -> Answer:
    """List the tabs of cu's own browser that hold unsaved input.

    Gives `tabs`, each with its `id` and `origin`, and `downloading`.
    """
    browser, tabs, downloading = request.shared.browser, [], False
    if browser and browser.identity.is_ours:
        downloading = bool(browser.downloads.running)
        for tab, page in (await browser.pages()).items():
            if await browser.has_unsaved_input(tab):
                tabs.append({"id": tab, "origin": shown_origin(page["url"])})
    lines = [f"{tab['id']} {tab['origin']}" for tab in tabs] + ["a download is running"] * downloading
    return Answer({"tabs": tabs, "downloading": downloading}, "\n".join(lines) or "nothing is unsaved")


@at_a_terminal("browser.attach", "act")
async def attach(
    request: CommandRequest,
    address: str | None = None,
    *,
    user_data_dir: Annotated[str | None, Mark.PATH, "where it keeps DevToolsActivePort"] = None,
) -> Answer:
    """Use your own Chrome, or the browser at a CDP address, from now on."""
    choice, shared = AttachChoice(url=address, folder=user_data_dir), request.shared
    options = attach_options(choice)
    if shared.browser and (shared.browser.identity.is_ours or choice != attach_choice().read()):
        await shared.make_way()
    await request.tabs.browser(options)
    await anyio.to_thread.run_sync(_remember, choice)
    return await status(request)


def _remember(choice: AttachChoice) -> None:
    with attach_choice().editing() as stored:
        stored.url, stored.folder = choice.url, choice.folder
    save_settings({"chrome": True})


@at_a_terminal("browser.detach", "act")
async def detach(request: CommandRequest) -> Answer:
    """Go back to cu's own profile."""
    await anyio.to_thread.run_sync(save_settings, {"chrome": False})
    attach_choice().path.unlink(missing_ok=True)
    if request.shared.browser and not request.shared.browser.identity.is_ours:
        await request.shared.close_browser()
    return done("cu will use its own profile")


@at_a_terminal("browser.reset", "act")
async def reset(request: CommandRequest, *, force: Force = False) -> Answer:
    """Delete cu's own profile, with its logins, and the screenshots."""
    if not force:
        raise BadInput("reset requires force=true")
    if request.shared.browser and request.shared.browser.identity.is_ours:
        await request.shared.close_browser()
    for profile in paths.browser_profiles():
        await anyio.to_thread.run_sync(ownership.clear_the_way, profile)
        await anyio.to_thread.run_sync(shutil.rmtree, profile)
    await anyio.to_thread.run_sync(delete_artifacts, "screenshots")
    return done("deleted cu's own browser profile and its screenshots")


@for_the_user("browser.cleanupRuntimes", "act")
async def cleanup(
    request: CommandRequest,
    *,
    close: Annotated[bool, "close the lost ones; needs force"] = False,
    force: Force = False,
) -> Answer:
    """List the browsers that cu launched, and close the lost ones.

    Gives `dryRun`, `closed`, `pruned` and `candidates`.
    """
    if close and not force:
        raise CuError("cleanup-runtimes close requires force=true")
    found = ownership.candidates()
    pruned = await anyio.to_thread.run_sync(ownership.prune) if close else 0
    closed = await anyio.to_thread.run_sync(ownership.close_orphans) if close else 0
    if closed:
        await anyio.to_thread.run_sync(ownership.prune)
    lines = [f"pid {each.pid}: {each.reason}, action: {each.action}" for each in found]
    summary = f"closed: {closed}, pruned: {pruned}" if close else "dry run: add --close --force to act"
    candidates = msgspec.to_builtins(found)
    return done(
        "\n".join([*lines, summary]),
        dryRun=not close,
        closed=closed,
        pruned=pruned,
        candidates=candidates,
    )


@for_the_user("browser.doctor", "read")
async def doctor(request: CommandRequest, *, port: AnyPort = None) -> Answer:
    """Look for lost browsers and stale locks. A warning makes it fail.

    Gives `ok`, `status`, `runtime`, `cleanup`, `orphanCandidates`, `issues` and `recommendations`.
    """
    state, found = await status(request), ownership.candidates()
    orphans = [each for each in found if each.reason != "current-runtime"]
    issues = _issues(request.shared, orphans)
    fixes = list(dict.fromkeys(fix for *_, fix in issues if fix))
    is_ok = all(severity != "warn" for _, severity, _, _ in issues)
    fields = {
        "ok": is_ok,
        "port": port or port_of(request.shared),
        "status": state.fields,
        "runtime": state.fields["runtime"],
        "cleanup": (await cleanup(request)).fields,
        "orphanCandidates": msgspec.to_builtins(orphans),
        "issues": [
            {"code": code, "severity": severity, "message": words} for code, severity, words, _ in issues
        ],
        "recommendations": fixes,
    }
    lines = [f"{severity}: {code}: {words}" for code, severity, words, _ in issues]
    text = "\n".join([state.text, *lines, *(f"fix: {fix}" for fix in fixes), f"ok: {str(is_ok).lower()}"])
    return Answer(fields, text, failed=not is_ok)


def _issues(shared: SharedBrowser, orphans: list[ownership.Candidate]) -> list[tuple[str, str, str, str]]:
    clean, issues = "run cu browser cleanup-runtimes --close --force", []
    for each in orphans:
        if each.closeable:
            issues.append(
                ("orphan-runtime-candidate", "warn", f"cu launched pid {each.pid} and lost it", clean)
            )
        else:
            issues.append(
                (
                    "stale-cu-owned-runtime",
                    "warn",
                    f"the record of pid {each.pid} names no browser of cu's",
                    clean,
                )
            )
    is_running = bool(shared.browser and shared.browser.identity.is_ours) or any(
        each.closeable for each in orphans
    )
    profiles = [] if is_running else paths.browser_profiles()
    holder = next(filter(None, map(ownership.lock_holder, profiles)), None)
    if holder == "stale":
        issues.append(
            ("stale-singleton-lock", "info", "the profile's lock has no owner; the next start clears it", "")
        )
    elif holder or (sys.platform == "win32" and any((each / "lockfile").exists() for each in profiles)):
        words = "a browser that cu did not start has cu's profile open"
        issues.append(("chrome-singleton-risk", "warn", words, "close that browser"))
    if shared.browser and not shared.browser.identity.is_ours:
        issues.append(
            ("external-runtime-not-autoclosed", "info", "cu never closes a browser that it did not start", "")
        )
    return issues
