"""GNOME Shell, through cu's extension. Without one it tells no program where windows are, or whose."""

import io

import msgspec
from PIL import Image

from cu_core.desktop.linux.display import ScreenPoint
from cu_core.desktop.linux.wayland.compositor import Compositor, DesktopScene, KeyboardState, ShownSurface
from cu_core.desktop.linux.wayland.keymap import MODIFIER_MASKS, XKB_OFFSET
from cu_core.errors import CuError
from cu_core.system.session_bus import EXTENSION, CallFailed, SessionBus
from cu_core.ui.keys import Chord


class GnomeShell(Compositor):
    """Each method is one call of `gnome_extension.js`."""

    lists_popups = True

    def __init__(self, bus: SessionBus) -> None:
        self._bus = bus

    def is_connected(self) -> bool:
        return self._bus.connection.connected

    async def scene(self) -> DesktopScene:
        try:
            return msgspec.json.decode(await self._bus.call(EXTENSION.message("Scene")), type=DesktopScene)
        except CallFailed as error:  # The shell turns extensions off while the screen is locked.
            raise CuError(f"the screen is locked, or cu's GNOME extension was turned off ({error})") from None

    async def surface_at(self, scene: DesktopScene, point: ScreenPoint) -> int | None:
        return await self._bus.call(EXTENSION.message("SurfaceAt", "ii", *point)) or None

    async def activate(self, surface: ShownSurface) -> None:
        await self._bus.call(EXTENSION.message("Activate", "u", surface.id))

    async def close(self, surface: ShownSurface) -> None:
        await self._bus.call(EXTENSION.message("Close", "u", surface.id))

    async def keep_drawing(self, surface: ShownSurface) -> bool:
        return bool(await self._bus.call(EXTENSION.message("KeepDrawing", "u", surface.id)))

    async def picture(self, surface: ShownSurface) -> Image.Image:
        return Image.open(io.BytesIO(await self._bus.call(EXTENSION.message("Picture", "u", surface.id))))

    async def keyboard_state(self) -> KeyboardState:
        return msgspec.json.decode(await self._bus.call(EXTENSION.message("Keyboard")), type=KeyboardState)

    async def claims(self, chord: Chord, code: int) -> bool:
        mask = sum(MODIFIER_MASKS[each] for each in chord.modifiers)
        return bool(await self._bus.call(EXTENSION.message("Claims", "uu", code + XKB_OFFSET, mask)))
