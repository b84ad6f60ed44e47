"""Captures a window from its own buffer, so that nothing that covers it is in the picture."""

from contextlib import suppress
from typing import Any

import anyio
from PIL import Image
from Xlib import X, error

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import DisplayCapture
from cu_core.desktop.linux.x11.server import XServer
from cu_core.errors import CuError

FRAME_SECONDS = 0.04
REPAINT_TRIES = 10
NO_PIXELS = (
    "the window is minimised or on another workspace, so it has no pixels. Its tree still works, "
    'and performSecondaryAction(0, "raise") shows it.'
)


class X11Capture(DisplayCapture):
    """Takes pictures of windows through the Composite extension."""

    def __init__(self, server: XServer) -> None:
        self.server = server
        self._captured: set[tuple[int, int]] = set()

    async def capture(self, window: Window) -> Image.Image:
        self._refuse_if_unseen(window)
        return self._with_popups(await self._repainted(window), window)

    async def glimpse(self, window: Window) -> Image.Image:
        """It sends the app nothing. An app that is kept awake looks busy to an agent, which then waits for it."""
        if (window.id, window.pid) not in self._captured:
            return await self.capture(window)
        self._refuse_if_unseen(window)
        return self._with_popups(self._own_pixels(window.id), window)

    def _refuse_if_unseen(self, window: Window) -> None:
        if not self.server.is_viewable(window.id):
            raise CuError(NO_PIXELS)
        if not self.server.display.has_extension("Composite"):
            raise CuError("this X server lacks the Composite extension, so a capture could show other apps")

    def _with_popups(self, image: Image.Image, window: Window) -> Image.Image:
        server = self.server
        origin = server.box(window.id)
        for popup, box in server.popups(window.pid, with_tool_tips=True).items():
            with suppress(error.XError):
                pixels = self._pixels(server.window(popup), box.width, box.height)
                image.paste(
                    pixels, (box.x - origin.x, box.y - origin.y), pixels if pixels.mode == "RGBA" else None
                )
        return image

    async def _repainted(self, window: Window) -> Image.Image:
        """Capture the window once it has redrawn itself. The first time, wait until two pictures agree."""
        is_new = (window.id, window.pid) not in self._captured
        self.server.draw_offscreen(window)
        await self.server.wait_for_app(window.id)
        image = self._own_pixels(window.id)
        for _ in range(REPAINT_TRIES if is_new else 1):
            await anyio.sleep(FRAME_SECONDS if is_new else FRAME_SECONDS / 2)
            await self.server.wait_for_app(window.id)
            image, before = self._own_pixels(window.id), image
            if is_new and image == before:
                break
        self._captured.add((window.id, window.pid))
        return image

    def _own_pixels(self, window_id: int) -> Image.Image:
        target = self.server.window(window_id)
        size, buffer = target.get_geometry(), target.composite_name_window_pixmap()
        try:
            return self._pixels(buffer, size.width, size.height).convert("RGB")
        finally:
            buffer.free()

    def _pixels(self, drawable: Any, width: int, height: int) -> Image.Image:
        raw = drawable.get_image(0, 0, width, height, X.ZPixmap, 0xFFFFFFFF)
        if raw.depth not in (24, 32):
            raise CuError(f"cu captures windows of 24 or 32 bits a pixel, and this one has {raw.depth}")
        mode, layout = ("RGBA", "BGRa") if raw.depth == 32 else ("RGB", "BGRX")
        return Image.frombytes(mode, (width, height), raw.data, "raw", layout)
