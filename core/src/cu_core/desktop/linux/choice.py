"""The one place that chooses a display system."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from cu_core.contract.checks import Check
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi_only import open_atspi_only
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.x11.system import connect_server, open_x11
from cu_core.system.launching import is_wayland


def open_display_system(
    environment: Mapping[str, str], atspi: AtspiSession, identities: Identities, notes: list[str]
) -> AbstractAsyncContextManager[DisplaySystem]:
    if not is_wayland(environment):
        server = connect_server(environment)
        # Under Wayland, X11 reaches only some windows and cannot tell where its input goes.
        if not server.is_xwayland():
            return open_x11(server, environment, identities, notes)
    return _open_for_compositor(environment, atspi, identities, notes)


@asynccontextmanager
async def _open_for_compositor(
    environment: Mapping[str, str], atspi: AtspiSession, identities: Identities, notes: list[str]
) -> AsyncIterator[DisplaySystem]:
    from cu_core.desktop.linux.wayland.routes import open_route
    from cu_core.desktop.linux.wayland.system import open_wayland

    async with AsyncExitStack() as closing:
        route = await open_route(environment, closing)
        if isinstance(route, Check):
            yield await closing.enter_async_context(open_atspi_only(atspi, identities, route))
        else:
            yield await closing.enter_async_context(
                open_wayland(route, environment, atspi, identities, notes)
            )
