"""Scrolls an element into view, so that the pointer can reach it."""

import math

import anyio

from cu_core.desktop.engine import Node, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.element import HEADER, Element
from cu_core.desktop.linux.atspi.tables import TableReader
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.locator import ElementLocator, OutOfSight
from cu_core.desktop.linux.waiting import wait_until
from cu_core.ui.pointer import Way

MAX_TURNS = 12
MAX_NOTCHES = 3000
GLIDE_SECONDS = 0.08
"""A view has stopped gliding once two looks this far apart agree."""


class Revealer:
    """Asks the app to scroll, and turns the wheel where it has no call for that."""

    def __init__(self, trees: TreeReader, display: DisplaySystem, locator: ElementLocator) -> None:
        self._trees = trees
        self._display = display
        self._locator = locator

    async def reveal(self, window: Window, node: Node) -> None:
        element: Element | None = node.handle
        if element is None or element.place.clip is None or await self._is_in_sight(window, node):
            return
        proxy, ref = element.proxy, element.ref
        if element.place.in_sheet:
            is_asked = await proxy.call(ref, "Component", "GrabFocus")
        elif element.place.in_writer:
            is_asked = await proxy.call(ref, "Text", "SetCaretOffset", "i", 0)
        else:
            is_asked = await controls.scroll_to(element)
        if is_asked and await wait_until(lambda: self._is_in_sight(window, node), 1):
            await self._gap_at_rest(window, node)
        else:
            await self._wheel_to(window, node)

    async def _wheel_to(self, window: Window, node: Node) -> None:
        """How far a notch goes differs everywhere, so it is learnt from the first."""
        view = await self._locator.screen_box(window, node.handle, node.handle.place.clip)
        view = view and view.within(await self._display.windows.box(window))
        gap, notch = await self._gap(window, node), math.inf
        async with self._display.focus.borrowed(window):
            for _ in range(MAX_TURNS):
                if not (view and gap):
                    return
                notches = min(MAX_NOTCHES, max(1, round(gap[1] / notch)))
                await self._display.input.wheel(window, view.middle, gap[0], notches)
                before, gap = gap, await self._gap_at_rest(window, node)
                if gap == before or await self._is_in_sight(window, node):
                    return
                if gap and gap[0] == before[0] and gap[1] < before[1]:
                    notch = (before[1] - gap[1]) / notches
                elif gap and {gap[0], before[0]} in ({"up", "down"}, {"left", "right"}):
                    notch = (before[1] + gap[1]) / notches
                else:
                    notch = math.inf

    async def _gap_at_rest(self, window: Window, node: Node) -> tuple[Way, float] | None:
        gap = await self._gap(window, node)
        for _ in range(MAX_TURNS):
            await anyio.sleep(GLIDE_SECONDS)
            before, gap = gap, await self._gap(window, node)
            if gap == before:
                break
        return gap

    async def _gap(self, window: Window, node: Node) -> tuple[Way, float] | None:
        """Which way the element is from the middle of its view, and how far, in rows or in pixels."""
        element: Element = (await self._trees.refresh(node) or node).handle
        if (cell := element.cell) and cell.row != HEADER and element.proxy.toolkit == "gtk3":
            # GTK 3 gives no position for a row that is out of sight.
            rows = await TableReader(element.proxy, whole=False).rows_in_sight(cell.table)
            distance = cell.row - (rows.start + rows.stop) / 2
            return "down" if distance > 0 else "up", abs(distance)
        view = element.place.clip and await self._locator.screen_box(window, element, element.place.clip)
        box = await self._locator.screen_box(window, element, element.ref)
        if not (view and box):
            return None
        across, down = (own - middle for own, middle in zip(box.middle, view.middle, strict=True))
        if abs(down) < view.height / 2 and abs(across) > view.width / 2:
            return "right" if across > 0 else "left", abs(across)
        return "down" if down > 0 else "up", abs(down)

    async def _is_in_sight(self, window: Window, node: Node) -> bool:
        try:
            await self._locator.visible_box(window, node)
        except OutOfSight:
            return False
        return True
