"""Pictures of windows. They pass through memory and pipes, never a file."""

import anyio
from msgspec.structs import replace
from PIL import Image

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.busy import wait_while_busy
from cu_core.desktop.linux.display import DisplayCapture, PixelBox
from cu_core.desktop.linux.wayland.compositor import Compositor, ShownSurface
from cu_core.desktop.linux.wayland.windows import WaylandWindows, WindowPlace
from cu_core.desktop.linux.x11.capture import FRAME_SECONDS, NO_PIXELS, X11Capture
from cu_core.errors import CuError

REDRAW_SECONDS = 0.5


class WaylandCapture(DisplayCapture):
    """A picture has one pixel for each of the app's units, whatever the monitor's scale."""

    def __init__(self, compositor: Compositor, windows: WaylandWindows) -> None:
        self._compositor = compositor
        self._windows = windows
        self._x11: X11Capture | None = None

    async def capture(self, window: Window) -> Image.Image:
        _, surface = await self._windows.find(window)
        if not surface.is_showing:
            raise CuError(NO_PIXELS)
        if await self._compositor.keep_drawing(surface):
            await self._redrawn(window)
            await anyio.sleep(FRAME_SECONDS)
        if surface.is_x11:
            if not (self._x11 and self._x11.server is self._windows.server):
                self._x11 = X11Capture(self._windows.server)
            return await self._x11.capture(replace(window, id=surface.x11_id))
        place = await self._redrawn(window)
        image = Image.new("RGB", place.box[2:])
        for each in (place.surface, *place.own("popup", "tip")):
            area = place.in_picture(each.content)
            layer = await self._picture(each, area)
            image.paste(layer, area[:2], layer if layer.mode == "RGBA" else None)
        return image

    async def _redrawn(self, window: Window) -> WindowPlace:
        await self._windows.wait_for_app(window)
        await wait_while_busy(window.pid, REDRAW_SECONDS)
        return await self._windows.place(window)

    async def _picture(self, surface: ShownSurface, area: PixelBox) -> Image.Image:
        picture = await self._compositor.picture(surface)
        return (
            picture if picture.size == area[2:] else picture.resize((max(1, area.width), max(1, area.height)))
        )
