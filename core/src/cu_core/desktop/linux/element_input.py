"""Real keys and clicks, aimed at an element or at a point of a window."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from cu_core.desktop.engine import Click, Drag, Node, Point, Scroll, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import State, state_bits
from cu_core.desktop.linux.atspi.element import Element, is_editable
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.display import DisplaySystem, PixelBox, ScreenDrag, ScreenPoint
from cu_core.desktop.linux.locator import ElementLocator
from cu_core.desktop.linux.revealing import Revealer
from cu_core.desktop.linux.waiting import wait_until
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

PAGE_SHARE = 0.8
"""A page scrolls this share of the view, so that its last lines are the first of the next."""
NOTCH_PIXELS = 60
ROWS_A_NOTCH = 3
PASTE_SECONDS = 3
OFFICE_TRIES = 20
DOUBLE_CLICK_SECONDS, DOUBLE_CLICK_PIXELS = 0.5, 8


class ElementInput:
    """Turns an action on an element or a point into the display system's keys and clicks."""

    def __init__(self, atspi: AtspiSession, trees: TreeReader, display: DisplaySystem) -> None:
        self._atspi = atspi
        self._trees = trees
        self._display = display
        self._locator = ElementLocator(atspi, display.windows)
        self._revealer = Revealer(trees, display, self._locator)
        self._last_click: tuple[ScreenPoint, float] | None = None

    async def click(self, window: Window, at: Node | Point, click: Click) -> None:
        async with self._aiming(window, at) as point:
            await self._await_single_press(point)
            await self._display.input.click(window, point, click)
            self._last_click = point, anyio.current_time()

    async def _await_single_press(self, point: ScreenPoint) -> None:
        """A press that soon follows a click in the same place would make a double click of it."""
        if self._last_click and math.dist(self._last_click[0], point) <= DOUBLE_CLICK_PIXELS:
            await anyio.sleep_until(self._last_click[1] + DOUBLE_CLICK_SECONDS)

    async def hover(self, window: Window, at: Node | Point) -> None:
        async with self._aiming(window, at) as point:
            await self._display.input.rest_pointer(window, point)

    async def drag(self, window: Window, drag: Drag) -> None:
        async with self._aiming(drag.into, drag.end) as end:
            pass
        async with self._aiming(window, drag.start) as start:
            if drag.into.id == window.id:  # Scrolling to the start may have moved the end.
                end = (await self._locator.visible_box(window, drag.end)).middle
            await self._await_single_press(start)
            carries = isinstance(drag.start, Node) or drag.into.id != window.id
            await self._display.input.drag(window, ScreenDrag(start, end, drag.into, drag.modifiers, carries))

    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None:
        area, frame = await self._display.windows.box(window), self._atspi.frame(window)
        if isinstance(at, Node) and at.handle:
            area = (
                await self._locator.screen_box(window, at.handle, at.handle.place.clip or at.handle.ref)
                or area
            )
        page = area.height if scroll.way in ("up", "down") else area.width
        pixels = scroll.amount * (page * PAGE_SHARE if scroll.unit == "pages" else 1)
        row_height = await self._row_height(window, at) if scroll.way in ("up", "down") else None
        notch = (
            ROWS_A_NOTCH * row_height
            if row_height
            else _notch_pixels(frame[0].toolkit if frame else "", page)
        )
        notches = max(1, round(pixels / notch))
        async with self._aiming(window, at) as point:
            await self._display.input.wheel(window, point, scroll.way, notches)

    async def _row_height(self, window: Window, at: Node | Point) -> int | None:
        """Qt's tables and a sheet scroll by rows, however high those are."""
        cells = (
            [each.handle for each in at.walk() if each.handle and each.handle.cell]
            if isinstance(at, Node)
            else []
        )
        if cells and (cells[-1].proxy.toolkit == "qt" or cells[-1].place.in_sheet):
            box = await self._locator.screen_box(window, cells[-1], cells[-1].ref)
            return box and box.height
        return None

    async def paste(self, window: Window, text: str) -> None:
        """Paste through the clipboard into whatever has the focus."""

        async def values() -> list[str | None]:
            return [node.value for node in (await self._trees.read(window, whole=False)).root.walk()]

        before = await values()
        async with self._display.clipboard.offering(window, text) as was_requested:
            await self._display.input.press(window, Chord(("ctrl",), "v"))
            if not await wait_until(was_requested, PASTE_SECONDS):
                raise CuError("the app did not take the paste. Click a field first.")
            # Chromium asks once before it pastes and again when it does, so also wait for a value to change.
            deadline = anyio.current_time() + PASTE_SECONDS / 2
            while await values() == before and anyio.current_time() < deadline:
                await anyio.sleep(0.02)

    async def give_focus(self, window: Window, node: Node, *, may_click: bool = True) -> None:
        """Focus an element of a window that has the focus already. A field keeps its caret and selection."""
        element: Element = node.handle
        proxy, ref = element.proxy, element.ref

        async def has_focus() -> bool:
            return bool(state_bits(await proxy.call(ref, "Accessible", "GetState")) & State.FOCUSED)

        if element.cell and element.place.in_sheet:  # As a click would.
            await proxy.call(element.cell.table, "Selection", "ClearSelection")
        if await has_focus():
            return
        needs_keys = is_editable(element.state) and not element.takes_text and "Text" in element.interfaces
        selection = await controls.selection_of(element) if element.takes_text else None
        if not await proxy.call(ref, "Component", "GrabFocus") and may_click:
            await self.click(window, node, Click())
        for _ in range(50 if needs_keys else 3):  # Chromium moves the focus late, in another process.
            if element.cell or await has_focus():
                break
            await anyio.sleep(0.02)
        else:
            if needs_keys:
                raise CuError("that field did not take the focus, so no keys were sent")
        if selection:
            await controls.select(element, selection)

    @asynccontextmanager
    async def _aiming(self, window: Window, at: Node | Point) -> AsyncIterator[ScreenPoint]:
        """Borrow the focus, and give the point on the screen at which to aim."""
        if isinstance(at, Node):
            await self._revealer.reveal(window, at)
        # If the element is still out of sight, fail before taking the user's focus.
        await self._locator.visible_box(window, at)
        async with self._display.focus.borrowed(window):
            if isinstance(at, Node) and at.handle and at.handle.place.office_pane:
                yield (await self._office_box(window, at)).middle
            else:
                yield (await self._locator.visible_box(window, at)).middle

    async def _office_box(self, window: Window, node: Node) -> PixelBox:
        """Locate an element of LibreOffice.

        Its positions are off by about one row of a sheet until it has seen the pointer move in its window. So
        the pointer hovers there until the bottom of its pane agrees with the bottom of the window.
        """

        windows = self._display.windows

        async def positions_are_right() -> bool:
            whole, shadow = await windows.box(window), (await windows.shadow(window)).bottom
            pane = await self._locator.screen_box(window, node.handle, node.handle.place.office_pane)
            return bool(pane and abs(pane.y + pane.height + shadow - whole.y - whole.height) <= 2)

        for _ in range(OFFICE_TRIES):
            if await positions_are_right() or await windows.popups(window):
                box = await self._locator.visible_box(window, node)
                if await positions_are_right() or await windows.popups(window):
                    return box
            async with self._display.input.hovering(window, (await windows.box(window)).middle):
                await anyio.sleep(0.05)  # GTK holds motion back until its next frame.
        raise CuError("the app cannot say where that element is, so no input was sent. Use a point.")


def _notch_pixels(toolkit: str, page: int) -> float:
    """Return how far one notch of the wheel scrolls a view that is `page` pixels long."""
    if toolkit.startswith("gtk"):
        return float(page ** (2 / 3))
    return 2 * NOTCH_PIXELS if toolkit in ("chromium", "gecko") else NOTCH_PIXELS
