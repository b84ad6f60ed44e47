"""Finds the way in which this compositor shares its clipboard."""

from collections.abc import Mapping

from cu_core.clipboard.wayland.board import WaylandBoard
from cu_core.clipboard.wayland.data_control import MANAGERS, DataControlBoard
from cu_core.clipboard.wayland.mutter import MUTTER, MutterBoard
from cu_core.errors import Unavailable
from cu_core.system.session_bus import SessionBus
from cu_core.system.wayland import WaylandConnection


async def open_wayland_board(environment: Mapping[str, str]) -> WaylandBoard:
    wayland = WaylandConnection(environment)
    for manager in MANAGERS:
        if manager in wayland.globals:
            return DataControlBoard(environment, wayland, manager)
    wayland.close()
    bus = await SessionBus.connect(environment)
    try:
        if await bus.pid_of(MUTTER.name) != wayland.server_pid:
            raise Unavailable("this compositor does not share its clipboard")
        return await MutterBoard.open(environment, bus)
    except BaseException:
        bus.close()
        raise
