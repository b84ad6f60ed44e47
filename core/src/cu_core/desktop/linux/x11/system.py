"""Opens an X display, and puts its windows, input and capture together."""

import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, closing, contextmanager, suppress

import anyio.abc
from Xlib import error

from cu_core.clipboard.x11 import X11Board
from cu_core.desktop.engine import NO_SURFACE, Window, WindowGone
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.pasting import BoardClipboard
from cu_core.desktop.linux.x11.capture import X11Capture
from cu_core.desktop.linux.x11.focus import X11Focus
from cu_core.desktop.linux.x11.guard import InputGuard
from cu_core.desktop.linux.x11.input import X11Input
from cu_core.desktop.linux.x11.server import XServer
from cu_core.desktop.linux.x11.windows import X11Windows
from cu_core.desktop.private import how_to_start
from cu_core.errors import CuError
from cu_core.system.tasks import background
from cu_core.system.x11 import CONNECTION_ERRORS


class X11System(DisplaySystem):
    """The display system of an X server."""

    def __init__(
        self,
        server: XServer,
        environment: Mapping[str, str],
        identities: Identities,
        tasks: anyio.abc.TaskGroup,
        notes: list[str],
    ) -> None:
        async def open_board() -> X11Board:
            return X11Board(environment)

        self._server = server
        self._guard = InputGuard(environment)
        self.windows = X11Windows(server, identities)
        self.focus = focus = X11Focus(server, self._guard, tasks, notes)
        self.input = self._input = X11Input(server, focus, self._guard, notes)
        self.clipboard = self._clipboard = BoardClipboard(open_board)
        self.capture = X11Capture(server)

    def close(self) -> None:
        self._guard.close()
        self._clipboard.close()

    def is_connected(self) -> bool:
        return self._server.is_connected()

    def accessibility_bus_address(self) -> str | None:
        return self._server.text(self._server.root.id, "AT_SPI_BUS") or None

    @contextmanager
    def translating_errors(self, window: Window | None) -> Iterator[None]:
        try:
            yield
        except error.XError:
            if window is None:
                raise
            raise WindowGone(window.id) from None
        except error.ConnectionClosedError:
            raise CuError(f"{NO_SURFACE} The display has closed.") from None

    async def end_turn(self) -> None:
        with suppress(CuError, error.XError, *CONNECTION_ERRORS):
            await self._input.tidy_up()


def connect_server(environment: Mapping[str, str]) -> XServer:
    if not environment.get("DISPLAY"):
        raise CuError(f"{NO_SURFACE} There is no display: DISPLAY is not set. {how_to_start()}")
    try:
        return XServer(environment)
    except CONNECTION_ERRORS as cause:
        raise CuError(f"{NO_SURFACE} The display cannot be opened ({cause}). {how_to_start()}") from None


@asynccontextmanager
async def open_x11(
    server: XServer, environment: Mapping[str, str], identities: Identities, notes: list[str]
) -> AsyncIterator[X11System]:
    # Approval is by process, and a server in another container or machine numbers processes differently.
    if not (server.display.has_extension("X-Resource") and server.owners()(server.own_id) == os.getpid()):
        raise CuError(f"{NO_SURFACE} This display cannot say which app owns a window. {how_to_start()}")
    async with background() as tasks:
        with closing(X11System(server, environment, identities, tasks, notes)) as system:
            yield system
