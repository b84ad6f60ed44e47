"""Works out where an element is on the screen, which each toolkit reports in its own way."""

from cu_core.desktop.engine import Node, Point, Window
from cu_core.desktop.linux.atspi.constants import ROOT, SCREEN_COORDINATES, WINDOW_COORDINATES, Ref, State
from cu_core.desktop.linux.atspi.element import Element, box_of
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.tables import TableReader
from cu_core.desktop.linux.atspi.walker import MAX_DEPTH
from cu_core.desktop.linux.display import DisplayWindows, PixelBox, ScreenPoint
from cu_core.errors import CuError


class OutOfSight(CuError):
    """No part of an element can be reached with the pointer."""

    def __init__(self) -> None:
        super().__init__("that element is out of sight, and cu could not scroll it into view for the pointer")


class ElementLocator:
    """Combines an element's position from AT-SPI with its window's position from the display system."""

    def __init__(self, atspi: AtspiSession, windows: DisplayWindows) -> None:
        self._atspi = atspi
        self._windows = windows

    async def visible_box(self, window: Window, at: Node | Point) -> PixelBox:
        """Return the part of an element that is in sight. It is an error if none is."""
        whole = await self._windows.box(window)
        if isinstance(at, Point):
            return PixelBox(whole.x + at.x, whole.y + at.y, 1, 1)
        element: Element | None = at.handle
        if element is None:
            return whole
        box = (
            None
            if element.place.in_closed_menu and not element.state & State.SHOWING
            else await self.screen_box(window, element, element.ref)
        )
        if box and box.width == box.height == 1:  # What GTK 3 and Writer give for an element with no place.
            raise OutOfSight
        if (
            box
            and element.place.clip
            and (clip := await self.screen_box(window, element, element.place.clip))
        ):
            if element.cell:
                clip = await TableReader(element.proxy, whole=False).body_of(element.cell.table, clip)
            box = box.within(clip)
        for area in [*reversed(await self._windows.popups(window)), whole]:
            if box and (part := box.within(area)):
                return part
        raise OutOfSight

    async def screen_box(self, window: Window, element: Element, ref: Ref) -> PixelBox | None:
        """Return the whole box of `ref`, which is the element or an ancestor, or None if it has no size."""
        proxy, frame, whole = element.proxy, self._atspi.frame(window), await self._windows.box(window)
        is_gtk4 = proxy.toolkit == "gtk4"
        box = await box_of(proxy, ref, WINDOW_COORDINATES if is_gtk4 else SCREEN_COORDINATES)
        outer = frame and await box_of(proxy, frame[1])
        if not (box and outer):
            return None
        left, right, top, _ = await self._windows.shadow(window)
        # On a scaled screen, toolkits give sizes in larger units than the display's pixels.
        ratio = (whole.width - left - right) / outer.width
        scale = max(1, round(ratio) if proxy.toolkit.startswith("gtk") else round(ratio * 4) / 4)
        box = box.scaled(scale)
        if not is_gtk4:
            is_guess = await self._windows.who_places_popups(window) == "display"
            origin = is_guess and await self._popover_origin(window, proxy, ref, scale)
            if origin and (inside := await box_of(proxy, ref)):
                inside = inside.scaled(scale)
                return inside._replace(x=inside.x + origin[0], y=inside.y + origin[1])
            return box
        # GTK 4 gives positions from inside the window's shadow or border, and wrong ones in a popover.
        border = (whole.width - outer.scaled(scale).width) // 2
        x, y = await self._popover_origin(window, proxy, ref, scale) or (
            whole.x + (left or border),
            whole.y + (top if left else border),
        )
        return box._replace(x=box.x + x, y=box.y + y)

    async def _popover_origin(
        self, window: Window, proxy: AppProxy, ref: Ref, scale: float
    ) -> ScreenPoint | None:
        """Return the offset of a popover's or a menu's content, or None if the element is not in one.

        The popover is recognised as the ancestor that has the same size as one of the app's popups.
        """
        popups = {box[2:]: box for box in await self._windows.popups(window)}
        for _ in range(MAX_DEPTH if popups else 0):
            if (said := await box_of(proxy, ref)) and (real := popups.get((said := said.scaled(scale))[2:])):
                return real.x - said.x, real.y - said.y
            parent = await proxy.get(ref, "Accessible", "Parent")
            if not parent or parent[1] == ROOT:
                break
            ref = tuple(parent)
        return None
