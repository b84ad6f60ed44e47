"""Finds out which compositor this is, and opens its ways to windows and input."""

import shutil
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cu_core.contract.checks import Check
from cu_core.desktop.linux.wayland.compositor import Compositor
from cu_core.desktop.linux.wayland.gnome import GnomeShell
from cu_core.desktop.linux.wayland.kwin import KEY_STATES, KWIN, open_kwin
from cu_core.desktop.linux.wayland.portal_seat import REMOTE_DESKTOP, PortalSeat
from cu_core.desktop.linux.wayland.seat import Seat
from cu_core.desktop.linux.wayland.sway import NO_WINDOW_CAPTURE, Sway
from cu_core.desktop.linux.wayland.virtual_seat import KEYBOARDS, POINTERS, VirtualSeat
from cu_core.desktop.private import how_to_start
from cu_core.desktop.wayland_files import TO_ENABLE, is_extension_installed
from cu_core.errors import Unavailable
from cu_core.system.launching import spoken_command
from cu_core.system.session_bus import EXTENSION, CallFailed, SessionBus
from cu_core.system.wayland import WaylandConnection, program_of


class Route(NamedTuple):
    """All that is particular to one compositor."""

    compositor: Compositor
    seat: Seat
    checks: Callable[[], Awaitable[list[Check]]]


async def open_route(environment: Mapping[str, str], closing: AsyncExitStack) -> Route | Check:
    """Return the route, or else why there is none.

    The compositor is the program at the other end of the display's socket. Variables can name an outer session.
    """
    try:
        wayland = WaylandConnection(environment)
        closing.callback(wayland.close)
        program = program_of(wayland.server_pid) or "this compositor"
        if "sway" in program and {KEYBOARDS, POINTERS} <= wayland.globals.keys():
            sway = Sway(environment, wayland)
            return Route(sway, VirtualSeat(environment, sway), partial(_check_sway, sway))
        if "gnome-shell" in program or "kwin" in program:
            bus = await SessionBus.connect(environment)
            closing.callback(bus.close)
            return await (_kde if "kwin" in program else _gnome)(environment, wayland, bus, closing)
    except Unavailable as error:
        return Check("compositor", "fail", f"cu cannot work this Wayland session: {error}", how_to_start())
    return Check(
        "compositor",
        "warn",
        f"on Wayland cu has those in GNOME, KDE and sway, not in {program}",
        how_to_start(),
    )


async def _gnome(
    environment: Mapping[str, str], wayland: WaylandConnection, bus: SessionBus, closing: AsyncExitStack
) -> Route | Check:
    async def checks() -> list[Check]:
        route = "GNOME Shell: windows and screenshots through cu's extension"
        return [Check("compositor", "ok", route), await _check_portal(bus, "xdg-desktop-portal-gnome")]

    if await bus.pid_of(EXTENSION.name) != wayland.server_pid:
        fix = TO_ENABLE if is_extension_installed() else f"The user can run `{spoken_command('setup')}`."
        return Check("compositor", "fail", "cu's extension for GNOME Shell is not running", fix)
    shell = GnomeShell(bus)
    return Route(shell, PortalSeat(environment, wayland, shell, "xdg-desktop-portal-gnome"), checks)


async def _kde(
    environment: Mapping[str, str], wayland: WaylandConnection, bus: SessionBus, closing: AsyncExitStack
) -> Route:
    async def checks() -> list[Check]:
        found = Check(
            "compositor", "ok", "KWin: windows through a script, screenshots through its own service"
        )
        if KEY_STATES not in wayland.globals:
            found = Check(
                "compositor",
                "fail",
                "KWin does not let cu picture windows",
                f"Run: {spoken_command('setup')}",
            )
        return [found, await _check_portal(bus, "xdg-desktop-portal-kde")]

    # In a whole session the socket is made by a wrapper, which then starts KWin.
    if not (pid := await bus.pid_of(KWIN)) or wayland.server_pid not in (pid, _parent_of(pid)):
        raise Unavailable("its KWin is not on the session bus")
    kwin = await closing.enter_async_context(open_kwin(bus, wayland))
    return Route(kwin, PortalSeat(environment, wayland, kwin, "xdg-desktop-portal-kde"), checks)


def _parent_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/stat").read_text("utf-8").rpartition(")")[2].split()[1])


async def _check_portal(bus: SessionBus, package: str) -> Check:
    try:
        version = (await bus.call(REMOTE_DESKTOP.getting("version"))).value
    except CallFailed:
        fix = f"Install the packages xdg-desktop-portal and {package}, and log in again."
        return Check("keys and clicks", "fail", "the desktop has no remote desktop portal", fix)
    asking = "once" if version >= 2 else "in each turn"
    return Check("keys and clicks", "ok", f"through the remote desktop portal, which may ask you {asking}")


async def _check_sway(sway: Sway) -> list[Check]:
    found = Check("compositor", "ok", "sway: windows through its socket, screenshots through grim")
    if not sway.captures_windows:
        detail = f"sway: only apps under XWayland have screenshots, since {NO_WINDOW_CAPTURE}"
        found = Check("compositor", "warn", detail, how_to_start())
    elif not shutil.which("grim"):
        found = Check("compositor", "fail", "sway: screenshots need grim", "Install the package grim.")
    return [found, Check("keys and clicks", "ok", "through a virtual keyboard and pointer")]
