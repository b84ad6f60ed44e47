"""Puts a Wayland session's windows, input and capture together."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

import anyio.abc
from Xlib import error

from cu_core.clipboard.wayland.choice import open_wayland_board
from cu_core.contract.checks import Check
from cu_core.desktop.engine import Window, WindowGone
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.pasting import BoardClipboard
from cu_core.desktop.linux.wayland.asking_apps import AppQuestions
from cu_core.desktop.linux.wayland.capture import WaylandCapture
from cu_core.desktop.linux.wayland.focus import WaylandFocus
from cu_core.desktop.linux.wayland.input import WaylandInput
from cu_core.desktop.linux.wayland.routes import Route
from cu_core.desktop.linux.wayland.windows import WaylandWindows
from cu_core.errors import CuError
from cu_core.system.tasks import background


class WaylandSystem(DisplaySystem):
    """The display system of GNOME, KDE or sway."""

    def __init__(
        self,
        route: Route,
        environment: Mapping[str, str],
        atspi: AtspiSession,
        identities: Identities,
        tasks: anyio.abc.TaskGroup,
        notes: list[str],
    ) -> None:
        self._route = route
        compositor, seat = route.compositor, route.seat
        windows = WaylandWindows(compositor, AppQuestions(atspi, identities), identities, environment)
        self.windows = windows
        self.focus = focus = WaylandFocus(compositor, windows, seat, tasks, notes)
        self.clipboard = self._clipboard = BoardClipboard(partial(open_wayland_board, environment))
        self.input = self._input = WaylandInput(compositor, windows, focus, seat, self.clipboard, notes)
        self.capture = WaylandCapture(compositor, windows)

    async def close(self) -> None:
        self._clipboard.close()
        await self._route.seat.close()

    def is_connected(self) -> bool:
        return self._route.compositor.is_connected()

    def accessibility_bus_address(self) -> None:
        return None

    @contextmanager
    def translating_errors(self, window: Window | None) -> Iterator[None]:
        try:
            yield
        except (error.XError, error.ConnectionClosedError):
            if window is None:
                raise CuError("XWayland closed while its windows were being listed. Try again.") from None
            raise WindowGone(window.id) from None

    async def checks(self) -> list[Check]:
        return await self._route.checks()

    async def end_turn(self) -> None:
        with suppress(CuError), self.translating_errors(None):
            await self._input.tidy_up()
        await self._route.seat.close()


@asynccontextmanager
async def open_wayland(
    route: Route,
    environment: Mapping[str, str],
    atspi: AtspiSession,
    identities: Identities,
    notes: list[str],
) -> AsyncIterator[WaylandSystem]:
    async with background() as tasks:
        system = WaylandSystem(route, environment, atspi, identities, tasks, notes)
        try:
            yield system
        finally:
            await system.close()
