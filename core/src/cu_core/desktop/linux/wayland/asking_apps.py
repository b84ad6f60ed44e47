"""What the compositor does not tell of a Wayland window, and its app does over AT-SPI."""

from contextlib import suppress

from cu_core.desktop.engine import Window
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi.constants import SCREEN_COORDINATES, State
from cu_core.desktop.linux.atspi.element import box_of
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.toplevels import ToplevelLister, is_popup, visible_toplevels
from cu_core.desktop.linux.atspi.walker import TreeWalker
from cu_core.desktop.linux.display import PixelBox, ScreenPoint
from cu_core.desktop.linux.waiting import SILENCE_SECONDS
from cu_core.errors import CuError


class AppQuestions:
    """Each has a plain answer for an app with no tree."""

    def __init__(self, atspi: AtspiSession, identities: Identities) -> None:
        self._atspi = atspi
        self._lister = ToplevelLister(atspi, identities)

    async def ping(self, window: Window, seconds: float = SILENCE_SECONDS) -> None:
        if frame := self._atspi.frame(window):
            with frame[0].responding(seconds):
                await frame[0].call(frame[1], "Accessible", "GetState")

    async def toplevels(self, pid: int) -> list[Window]:
        """Wayland has no word for a modal dialog, so they are told by this list."""
        with suppress(CuError):
            return await self._lister.windows(pid)
        return []

    async def corner(self, window: Window, width: int, height: int, inset: ScreenPoint | None) -> ScreenPoint:
        """Where the content's top left corner is, in the coordinates that the app gives its elements."""
        frame = self._atspi.frame(window)
        if not frame or frame[0].toolkit == "gtk4":
            return 0, 0
        proxy, ref = frame
        if not (outer := await box_of(proxy, ref, SCREEN_COORDINATES)):
            return inset or (0, 0)
        if proxy.toolkit == "qt":  # It counts from inside the title bar and the border that it draws.
            outer = outer.scaled(max(1, round(4 * width / outer.width) / 4))
            border = (width - outer.width) // 2
            return outer.x - border, outer.y - (height - outer.height - border)
        if inset is None and outer.width > width:
            inset = (outer.width - width) // 2, (outer.height - height) // 2
            # A shadow is deeper below than above. The title bar, which is as wide as the content, says by how much.
            parts = [await box_of(proxy, child, SCREEN_COORDINATES) for child in await proxy.children(ref)]
            if wide := [part for part in parts if part and part.width == width]:
                inset = wide[0].x - outer.x, min(part.y for part in wide) - outer.y
        left, top = inset or (0, 0)
        return outer.x + left, outer.y + top

    async def popups(self, window: Window) -> list[PixelBox]:
        if not (frame := self._atspi.frame(window)):
            return []
        proxy = frame[0]
        walker = TreeWalker(proxy, self._atspi.memory(proxy))
        found = [ref for ref, facts in (await visible_toplevels(proxy, walker)).items() if is_popup(facts)]
        for ref in dict.fromkeys(proxy.shown):  # Qt lists no menu among its top elements.
            if (facts := await walker.facts(ref, State.SHOWING)) and facts.role == "popup menu":
                found.append(ref)
        boxes = [await box_of(proxy, ref, SCREEN_COORDINATES) for ref in dict.fromkeys(found)]
        return [box for box in boxes if box and box.width > 1]
