"""A window's pixels: screenshots, the points in them, and whether anything was redrawn."""

import io
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from cu_core.desktop.engine import Engine, Point, Window
from cu_core.errors import BadInput, Blocked, CuError
from cu_core.ui.images import fitting_scale

if TYPE_CHECKING:
    from PIL.Image import Image

CARET_WIDTH = 3
"""A change that is no wider than this is a blinking caret."""
MAX_ZOOM = 3
ZOOMED_SIDE = 800


class Clip(Struct, frozen=True, forbid_unknown_fields=True):
    """Part of a window, in the pixels of its screenshot."""

    x: Annotated[float, Meta(ge=0)]
    y: Annotated[float, Meta(ge=0)]
    width: Annotated[float, Meta(ge=1)]
    height: Annotated[float, Meta(ge=1)]


class WindowPixels:
    """What one handle has captured of its window and that window's dialogs."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._pictured: tuple[int, tuple[int, int]] | None = None
        """The id and the size of the window in the last screenshot."""
        self._before: tuple[int, Image] | None = None

    async def screenshot(self, front: Window, clip: Clip | None) -> bytes:
        image = await self._engine.capture(front)
        self._pictured, self._before = (front.id, image.size), None
        scale = fitting_scale(*image.size)
        if clip:
            corner = _point(image.size, (clip.x, clip.y))
            right, bottom = (clip.x + clip.width) / scale, (clip.y + clip.height) / scale
            image = image.crop((corner.x, corner.y, min(right, image.width), min(bottom, image.height)))
            scale = min(MAX_ZOOM, ZOOMED_SIDE // max(image.size)) or fitting_scale(*image.size)
        if scale != 1:
            image = image.resize((round(image.width * scale), round(image.height * scale)))
        encoded = io.BytesIO()
        image.save(encoded, "PNG", compress_level=1)
        return encoded.getvalue()

    async def point(self, front: Window, at: tuple[float, float], last_read: int | None) -> Point:
        """The place that a point of the last screenshot stands for. With none yet, the window last read counts."""
        size = await self._engine.size(front)
        meant = self._pictured or (last_read or front.id, size)
        if meant != (front.id, size):
            change = (
                "the window has changed its size" if meant[0] == front.id else "another window is in front"
            )
            raise Blocked(
                f"{change} since the last {'screenshot' if self._pictured else 'read'}, so the point was not used. "
                "Take a new one with getScreenshot()."
            )
        return _point(size, at)

    async def remember(self, front: Window) -> None:
        """Keep the pixels as they are before an action, unless earlier ones are still waiting to be compared."""
        if not (self._before and self._before[0] == front.id):
            with suppress(CuError):
                self._before = front.id, await self._engine.capture(front)

    async def verdict(self, front: Window, *, has_tree: bool) -> str | None:
        """What to say if the tree has not changed. None if the tree tells all that there is."""
        from PIL import ImageChops  # Imported late, so that browser tasks never load it.

        before, self._before = self._before, None
        if has_tree and not (before and before[0] == front.id):
            return None
        await self.remember(front)
        now, self._before = self._before, None if has_tree else self._before
        if not (before and now and before[0] == now[0]):
            return "cu cannot tell whether anything changed. Take a screenshot."
        scale, box = fitting_scale(*now[1].size), (0, 0, *now[1].size)
        changed = ImageChops.difference(before[1], now[1]).getbbox() if before[1].size == now[1].size else box
        if not changed or changed[2] - changed[0] <= CARET_WIDTH:
            return "Its pixels have not changed since the last read."
        x, y, right, bottom = (round(each * scale) for each in changed)
        return f"Its pixels changed, within {{x: {x}, y: {y}, width: {right - x}, height: {bottom - y}}}."


def _point(size: tuple[int, int], at: tuple[float, float]) -> Point:
    (width, height), scale = size, fitting_scale(*size)
    x, y = at[0] / scale, at[1] / scale
    if not (0 <= x < width and 0 <= y < height):
        raise BadInput(
            f"the point [{at[0]:g}, {at[1]:g}] is outside the window, whose screenshot is "
            f"{round(width * scale)}x{round(height * scale)}"
        )
    return Point(int(x), int(y))
