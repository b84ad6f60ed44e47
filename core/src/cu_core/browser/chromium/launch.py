"""Launches the browser on cu's own profile. CDP runs over pipes: a port would be open to every local user."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Protocol

import anyio
import anyio.to_thread

from cu_core.browser.chromium import ownership
from cu_core.browser.chromium.browser import Browser, Identity
from cu_core.browser.chromium.cdp import CdpConnection
from cu_core.browser.chromium.confinement import clear_copies, confined_folder
from cu_core.browser.chromium.mac_launch import keychain_flags
from cu_core.browser.chromium.options import LaunchOptions
from cu_core.browser.chromium.profile import make_profile, quieten
from cu_core.browser.chromium.stray_links import StrayLinks
from cu_core.browser.errors import PAGE_OUT_OF_REACH, BrowserUnavailable
from cu_core.errors import CuError
from cu_core.system.ports import listen_on_loopback
from cu_core.system.tasks import background
from cu_core.wire.channel import Channel
from cu_core.wire.child import spawn

START_SECONDS = 60
CLOSE_SECONDS = 5
MAX_TMPDIR_BYTES = 55
"""Chrome makes a socket about 50 bytes further down, and a socket's path may have only 104 or 108."""
_FLAGS = (
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-hang-monitor",
    "--disable-search-engine-choice-screen",
    "--allow-pre-commit-input",
    "--enable-features=WebMCP",  # Pages can then offer tools.
    # Agents work in tabs that nobody is looking at.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-features=Translate,OptimizationHints,MediaRouter,BackForwardCache,RenderDocument,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,"
    "DeferRendererTasksAfterInput",  # It holds a page's work until the next frame, which each key would wait for.
)
_HEADLESS_FLAGS = ("--headless", "--hide-scrollbars", "--disable-component-extensions-with-background-pages")
# Chrome reads CDP from descriptor 3 and writes it to 4.
_ON_DESCRIPTORS_3_AND_4 = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh")


class Process(Protocol):
    """A launched browser's process, on any system."""

    channel: Channel
    exited: anyio.Event

    @property
    def pid(self) -> int: ...

    def kill(self) -> None: ...

    async def last_words(self) -> str: ...


def _has_only_wayland(options: LaunchOptions) -> bool:
    variables = options.environment
    return not (options.headless or variables.get("DISPLAY")) and bool(variables.get("WAYLAND_DISPLAY"))


def browser_command(options: LaunchOptions, profile: Path) -> list[str]:
    return [
        options.program,
        f"--user-data-dir={profile}",
        *_FLAGS,
        *(keychain_flags(profile) if sys.platform == "darwin" else ()),
        *(_HEADLESS_FLAGS if options.headless else ("--window-size=1280,900",)),
        # Before version 140, Chrome takes X11 even where there is none.
        *(("--ozone-platform=wayland",) if _has_only_wayland(options) else ()),
        *(() if options.sandbox else ("--no-sandbox",)),
        *((f"--remote-debugging-port={options.port}",) if options.port else ()),
    ]


@asynccontextmanager
async def launch(options: LaunchOptions) -> AsyncIterator[Browser]:
    """Run the browser for this block. It exits when its pipe closes, so it outlives the service only if it is hung."""
    confined = confined_folder(options.program)
    profile = await anyio.to_thread.run_sync(_prepare, confined)
    if options.port:
        _refuse_if_taken(options.port)
    async with (
        _spawn(browser_command(options, profile), _with_usable_tmpdir(options.environment)) as child,
        background() as tasks,
    ):
        connection = CdpConnection(child.channel)
        tasks.start_soon(connection.serve)
        async with ownership.recorded(child.pid, profile, options):
            try:
                await connection.browser.call("Browser.getVersion", START_SECONDS)
            except CuError:
                how = await child.last_words()
                hint = (
                    " If this machine cannot sandbox it, set chrome_sandbox = false."
                    if "sandbox" in how
                    else ""
                )
                raise BrowserUnavailable(f"{options.program} did not start ({how}).{hint}") from None
            endpoint = f"http://127.0.0.1:{options.port}" if options.port else None
            browser = Browser(
                connection,
                Identity(True, str(profile), endpoint, child.pid, options.headless, confined),
                tasks,
                options.environment,
            )
            # A debugger on the port opens tabs in the same way as another app does.
            if options.link_opener and not options.port:
                StrayLinks(browser, connection, tasks, options.link_opener)
            yield browser
            with anyio.move_on_after(CLOSE_SECONDS), suppress(*PAGE_OUT_OF_REACH):
                await browser.keep_session_cookies()
            with anyio.move_on_after(0 if connection.browser.ended else CLOSE_SECONDS):
                connection.browser.send("Browser.close")  # Unlike a kill, this lets it save its cookies.
                await child.exited.wait()
            if not child.exited.is_set():
                child.kill()
                with anyio.move_on_after(CLOSE_SECONDS):
                    await child.exited.wait()
            if confined:
                await anyio.to_thread.run_sync(clear_copies, confined)


def _prepare(confined: Path | None) -> Path:
    profile = make_profile(confined)
    ownership.clear_the_way(profile)
    quieten(profile)
    if confined:
        clear_copies(confined)
    return profile


def _with_usable_tmpdir(environment: dict[str, str]) -> dict[str, str]:
    """Without `TMPDIR` if Chrome could not start with it. It then uses the system's folder."""
    folder = environment.get("TMPDIR", "")
    is_usable = os.path.isabs(folder) and os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)
    if is_usable and len(os.fsencode(folder)) <= MAX_TMPDIR_BYTES:
        return environment
    return {name: value for name, value in environment.items() if name != "TMPDIR"}


def _spawn(command: list[str], environment: dict[str, str]) -> AbstractAsyncContextManager[Process]:
    if sys.platform == "win32":
        from cu_core.browser.chromium.launch_windows import spawn_with_pipes

        return spawn_with_pipes(command, environment, CLOSE_SECONDS)
    else:
        return spawn(
            [*_ON_DESCRIPTORS_3_AND_4, *command], environment, delimiter=b"\0", grace_seconds=CLOSE_SECONDS
        )


def _refuse_if_taken(port: int) -> None:
    """Raise if the port is in use. Chrome would start without it, and the port would lead to another program."""
    try:
        listen_on_loopback(port).close()
    except CuError as error:
        raise CuError(
            f"{error}. To use a browser that listens there, run: cu browser attach http://127.0.0.1:{port}"
        ) from None
