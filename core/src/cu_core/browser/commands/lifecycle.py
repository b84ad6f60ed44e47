"""Starting, stopping and choosing the browser, and finding those that cu launched and lost."""

import os
import shutil
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
import msgspec
from msgspec.structs import replace

from cu_core.browser.chromium import ownership
from cu_core.browser.chromium.options import AttachChoice, AttachOptions, attach_choice, attach_options
from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.routes import Answer, Body, done, route
from cu_core.browser.errors import BrowserUnavailable
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.errors import CuError
from cu_core.settings import save_settings
from cu_core.system import paths


class Start(Body):
    headless: bool = False
    mode: Literal["manual", "agent"] = "manual"


class Attach(Body):
    url: str | None = None
    folder: str | None = None


class Cleanup(Body):
    close: bool = False
    force: bool = False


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


@route("GET", "status")
async def status(door: CommandRequest, body: Body) -> Answer:
    """Whether a browser is in use: `running`, `tabs` (a count), `cdpUrl` and `runtime`."""
    if door.shared.browser:
        with suppress(BrowserUnavailable):  # It is closing, which is then the answer.
            await door.shared.browser.pages()
    browser, runtime = door.shared.browser, _runtime(door.shared)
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
        f"idleClose: {f'after {door.shared.idle_seconds:g} s' if runtime['autoCloseEnabled'] else 'off'}",
        f"profile: {browser.identity.profile_name if browser else 'none'}",
    ]
    return Answer({**fields, "runtime": runtime}, "\n".join(lines))


@route("POST", "start")
async def start(door: CommandRequest, body: Start) -> Answer:
    """Start the browser, with a debugging port only if `port` is given.

    Mode `agent` is headless. Gives the status.
    """
    options, headless = await door.browser_options(), body.headless or body.mode == "agent"
    if not isinstance(options, AttachOptions):
        options = replace(options, port=body.port, headless=headless or options.headless)
    elif body.port or headless:
        raise CuError(
            "cu is set to use your own browser, which it does not start. Run `cu browser detach` first."
        )
    browser = await door.agent.browser(options)
    if (body.port and body.port != port_of(door.shared)) or (headless and not browser.identity.headless):
        raise CuError("the browser is already running, and was started another way. Stop it first.")
    return await status(door, body)


@route("POST", "stop")
async def stop(door: CommandRequest, body: Body) -> Answer:
    """Close cu's own browser, or let go of another. Gives `ok`."""
    browser = door.shared.browser
    await door.shared.close_browser()
    return done("not running" if not browser else "stopped" if browser.identity.is_ours else "disconnected")


@route(None, "attach")
async def attach(door: CommandRequest, body: Attach) -> Answer:
    choice, shared = AttachChoice(url=body.url, folder=body.folder), door.shared
    options = attach_options(choice)
    if shared.browser and (shared.browser.identity.is_ours or choice != attach_choice().read()):
        await shared.make_way()
    await door.agent.browser(options)
    with attach_choice().editing() as stored:
        stored.url, stored.folder = choice.url, choice.folder
    save_settings({"chrome": True})
    return await status(door, body)


@route(None, "detach")
async def detach(door: CommandRequest, body: Body) -> Answer:
    save_settings({"chrome": False})
    attach_choice().path.unlink(missing_ok=True)
    if door.shared.browser and not door.shared.browser.identity.is_ours:
        await door.shared.close_browser()
    return done("cu will use its own profile")


@route(None, "reset")
async def reset(door: CommandRequest, body: Body) -> Answer:
    if door.shared.browser and door.shared.browser.identity.is_ours:
        await door.shared.close_browser()
    await anyio.to_thread.run_sync(ownership.clear_the_way)
    for folder in (ownership.profile_dir(), paths.private_dir("screenshots")):
        await anyio.to_thread.run_sync(shutil.rmtree, folder)
    return done("deleted cu's own browser profile and its screenshots")


@route("POST", "cleanup-runtimes")
async def cleanup(door: CommandRequest, body: Cleanup) -> Answer:
    """List the browsers that cu launched; with `close` and `force`, end the lost ones.

    Gives `dryRun`, `closed`, `pruned` and `candidates`.
    """
    if body.close and not body.force:
        raise CuError("cleanup-runtimes close requires force=true")
    found = ownership.candidates()
    pruned = ownership.prune() if body.close else 0
    closed = await anyio.to_thread.run_sync(ownership.close_orphans) if body.close else 0
    if closed:
        ownership.prune()
    lines = [f"pid {each.pid}: {each.reason}, action: {each.action}" for each in found]
    summary = f"closed: {closed}, pruned: {pruned}" if body.close else "dry run: add --close --force to act"
    candidates = msgspec.to_builtins(found)
    return done(
        "\n".join([*lines, summary]),
        dryRun=not body.close,
        closed=closed,
        pruned=pruned,
        candidates=candidates,
    )


@route("GET", "doctor")
async def doctor(door: CommandRequest, body: Body) -> Answer:
    """Look for lost browsers and locks.

    Gives `ok`, `status`, `runtime`, `cleanup`, `orphanCandidates`, `issues` and `recommendations`.
    """
    state, found = await status(door, body), ownership.candidates()
    orphans = [each for each in found if each.reason != "current-runtime"]
    issues = _issues(door.shared, orphans)
    fixes = list(dict.fromkeys(fix for *_, fix in issues if fix))
    is_ok = all(severity != "warn" for _, severity, _, _ in issues)
    fields = {
        "ok": is_ok,
        "port": body.port or port_of(door.shared),
        "status": state.fields,
        "runtime": state.fields["runtime"],
        "cleanup": (await cleanup(door, Cleanup())).fields,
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
    holder = None if is_running else ownership.lock_holder()
    if holder == "stale":
        issues.append(
            ("stale-singleton-lock", "info", "the profile's lock has no owner; the next start clears it", "")
        )
    elif holder or (
        sys.platform == "win32" and not is_running and (ownership.profile_dir() / "lockfile").exists()
    ):
        words = "a browser that cu did not start has cu's profile open"
        issues.append(("chrome-singleton-risk", "warn", words, "close that browser"))
    if shared.browser and not shared.browser.identity.is_ours:
        issues.append(
            ("external-runtime-not-autoclosed", "info", "cu never closes a browser that it did not start", "")
        )
    return issues
