"""Clears the private desktop before it ends, so that no unsaved work ends with it."""

import time
from contextlib import closing, suppress
from typing import Any

import anyio
import psutil

from cu_core.browser.chromium import ownership
from cu_core.browser.clients.starting import socket_path
from cu_core.contract.approval import as_name
from cu_core.desktop.linux.x11.closing import OpenWindow, close_windows, connected, open_windows
from cu_core.desktop.private import PrivateDesktop
from cu_core.errors import CuError
from cu_core.system.launching import spoken_command
from cu_core.system.processes import ProcessId
from cu_core.wire import local
from cu_core.wire.codec import decode
from cu_core.wire.peer import Disconnected, Peer

BROWSER_SECONDS = 30
EXIT_SECONDS = 3


def clear_desktop(desktop: PrivateDesktop) -> list[str]:
    """Ask every window to close. Returns a line for each that stays."""
    if not desktop.has_display():
        return []
    with connected(desktop.variables) as server:
        pids = {window.pid for window in open_windows(server)}
        apps = list(filter(None, map(ProcessId.of, pids)))
        # Chrome closes a tab with a draft in it without asking, so the service is asked instead.
        browser = pids & _browser_processes()
        reason = anyio.run(_close_browser) if browser else None
        staying = close_windows(server, sparing=browser if reason else ())
    if not staying:
        _wait_for_exit(apps)
    listed = {window.id for window in staying}
    return [
        *([f"cu's browser: {reason}"] if reason else []),
        # Not the browser's titles, which may be those of sites that are not approved.
        *(_named(each) for each in staying if each.pid not in browser and each.owner not in listed),
        *(
            ["cu's browser: it did not close"]
            if not reason and any(each.pid in browser for each in staying)
            else []
        ),
    ]


def _browser_processes() -> set[int]:
    """The browsers that cu launched, with their children, since the program may be a script that starts Chrome."""
    found = set()
    for each in ownership.candidates():
        if each.reason == "current-runtime" or each.closeable:
            with suppress(psutil.Error):
                found |= {
                    each.pid,
                    *(child.pid for child in psutil.Process(each.pid).children(recursive=True)),
                }
    return found


async def _close_browser() -> str | None:
    """Close cu's browser, or say why it stays. This neither starts a service nor ends a frozen one."""
    with suppress(OSError, Disconnected, CuError), anyio.move_on_after(BROWSER_SECONDS):
        channel = await local.connect(socket_path())
        with closing(channel):
            async with Peer(channel, {}).serving() as peer:
                unsaved = await _command(peer, "unsaved")
                if unsaved["tabs"]:
                    tabs = ", ".join(f"{tab['id']} ({tab['origin']})" for tab in unsaved["tabs"])
                    return f"unsaved input in tab {tabs}"
                if unsaved["downloading"]:
                    return "a download is running"
                await _command(peer, "stop")
                return None
    return f"cu cannot tell whether a tab has unsaved input. To close it: {spoken_command('browser', 'stop')}"


async def _command(peer: Peer, name: str) -> dict[str, Any]:
    sent = {"command": name, "body": {}, "sender": {"interface": "cli", "session": "default"}}
    return dict(decode(await peer.request("command", sent))["fields"])


def _wait_for_exit(apps: list[ProcessId]) -> None:
    """An app may still be writing its files after its last window has gone."""
    deadline = time.monotonic() + EXIT_SECONDS
    while any(app.is_alive() for app in apps) and time.monotonic() < deadline:
        time.sleep(0.02)


def _named(window: OpenWindow) -> str:
    program = "a program"
    with suppress(psutil.Error):
        program = psutil.Process(window.pid).name()
    return f"{as_name(program)}: {as_name(window.title) or 'a window with no title'}"
