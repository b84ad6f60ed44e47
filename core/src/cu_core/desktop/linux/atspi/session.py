"""What one engine keeps of the accessibility bus from one call to the next."""

import os
from collections.abc import Callable, Mapping

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.atspi.bus import AccessibilityBus
from cu_core.desktop.linux.atspi.constants import Ref
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.atspi.walker import AppMemory


class AtspiSession:
    """Holds the bus connection, what has been learnt about each app, and which element is which window."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._bus: AccessibilityBus | None = None
        self._frames: dict[tuple[int, int], tuple[AppProxy, Ref]] = {}
        self._memories: dict[AppProxy, AppMemory] = {}

    def close(self) -> None:
        if self._bus:
            self._bus.close()

    async def bus(
        self, announced_address: Callable[[], str | None] = lambda: None
    ) -> AccessibilityBus | None:
        """Return the bus, connecting again if it was lost. None means that this desktop has none."""
        if not (self._bus and self._bus.is_connected):
            self._frames.clear()
            announced = announced_address()
            folder = self._environment.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
            self._bus = await AccessibilityBus.connect(
                self._environment.get("AT_SPI_BUS_ADDRESS") or announced,
                self._environment.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={folder}/bus",
            )
        return self._bus

    def memory(self, proxy: AppProxy) -> AppMemory:
        return self._memories.setdefault(proxy, AppMemory())

    def frame(self, window: Window) -> tuple[AppProxy, Ref] | None:
        """Return the window's app and its top element, which AT-SPI calls a frame, once they are known."""
        return self._frames.get((window.id, window.pid))

    def set_frame(self, window: Window, proxy: AppProxy, ref: Ref) -> None:
        self._frames[window.id, window.pid] = (proxy, ref)
