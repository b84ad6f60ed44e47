"""The one place that chooses a display system."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager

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
    return open_atspi_only(atspi, identities)
