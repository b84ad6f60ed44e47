"""Real input aimed at elements and points: where they are on the screen, and how to give one the focus."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import anyio
import anyio.abc

from cu_core.desktop.engine import Click, Node, Point, Scroll, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.bus import AppProxy
from cu_core.desktop.linux.atspi.constants import (
    ROOT,
    SCREEN_COORDINATES,
    WINDOW_COORDINATES,
    Ref,
    State,
    state_bits,
)
from cu_core.desktop.linux.atspi.element import Element, PixelBox, box_of, is_editable
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.atspi.walker import MAX_DEPTH
from cu_core.desktop.linux.x11.capture import X11Capture
from cu_core.desktop.linux.x11.clipboard import X11Clipboard
from cu_core.desktop.linux.x11.focus import X11Focus
from cu_core.desktop.linux.x11.guard import InputGuard
from cu_core.desktop.linux.x11.input import ScreenPoint, X11Input
from cu_core.desktop.linux.x11.server import XServer, wait_until
from cu_core.desktop.private import how_to_start
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

PAGE_SHARE = 0.8
"""Of the visible height, so that the last lines of one page are the first of the next."""
NOTCH_PIXELS = 60
PASTE_SECONDS = 3
OFFICE_TRIES = 20


class ElementInput:
    def __init__(
        self,
        environment: Mapping[str, str],
        screen: XServer,
        trees: TreeReader,
        tasks: anyio.abc.TaskGroup,
        notes: list[str],
    ) -> None:
        self._environment = environment
        self._trees = trees
        self._guard = InputGuard(environment)
        self._clipboard: X11Clipboard | None = None
        self.screen = screen
        self.camera = X11Capture(screen)
        self.focus = X11Focus(screen, self._guard, tasks, notes)
        self.devices = X11Input(screen, self.focus, self._guard, notes)

    def close(self) -> None:
        self._guard.close()
        if self._clipboard:
            self._clipboard.close()

    async def click(self, window: Window, at: Node | Point, click: Click) -> None:
        async with self._aiming(window, at) as point:
            await self.devices.click(window, point, click)

    async def drag(self, window: Window, start: Point, end: Point) -> None:
        async with self.focus.borrowed(window):
            await self.devices.drag(
                window, _middle(await self.box(window, start)), _middle(await self.box(window, end))
            )

    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None:
        area, frame = self.screen.box(window.id), self._trees.frame(window)
        if isinstance(at, Node) and at.handle:
            area = await self._on_screen(window, at.handle, at.handle.place.clip or at.handle.ref) or area
        page = area.height if scroll.way in ("up", "down") else area.width
        toolkit = frame[0].toolkit if frame else ""
        # A wheel has only notches, and each toolkit has its own idea of one.
        notch = (
            page ** (2 / 3)
            if toolkit.startswith("gtk")
            else 2 * NOTCH_PIXELS
            if toolkit == "chromium"
            else NOTCH_PIXELS
        )
        pixels = scroll.amount * (page * PAGE_SHARE if scroll.unit == "pages" else 1)
        async with self._aiming(window, at) as point:
            await self.devices.wheel(window, point, scroll.way, max(1, round(pixels / notch)))

    async def paste(self, window: Window, text: str) -> None:
        self._clipboard = self._clipboard or X11Clipboard(self._environment)

        async def values() -> list[str | None]:
            return [node.value for node in (await self._trees.read(window, whole=False)).root.walk()]

        before = await values()
        async with self._clipboard.holding(text) as requestors:
            await self.devices.press(window, Chord(("ctrl",), "v"))
            # A clipboard manager asks too, and Chromium asks before it pastes as well as when it does.
            if not await wait_until(
                lambda: window.pid in map(self.screen.owners(), requestors), PASTE_SECONDS
            ):
                raise CuError("the app did not take the paste. Click a field first.")
            deadline = anyio.current_time() + PASTE_SECONDS / 2
            while await values() == before and anyio.current_time() < deadline:
                await anyio.sleep(0.02)

    async def give_focus(self, window: Window, node: Node) -> None:
        """Within a window that has the focus. A field keeps its caret and selection."""
        element: Element = node.handle
        proxy, ref = element.proxy, element.ref

        async def has_focus() -> bool:
            return bool(state_bits(await proxy.call(ref, "Accessible", "GetState")) & State.FOCUSED)

        if await has_focus():
            return
        needs_keys = is_editable(element.state) and not element.takes_text and "Text" in element.interfaces
        selection = await controls.selection_of(element) if element.takes_text else None
        if not await proxy.call(ref, "Component", "GrabFocus"):
            await self.click(window, node, Click())
        for _ in range(50 if needs_keys else 3):  # Chromium moves it in another process.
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
        await self.box(window, at)  # What is out of sight fails before the focus is taken.
        async with self.focus.borrowed(window):
            if isinstance(at, Node) and at.handle and at.handle.place.office_pane:
                yield _middle(await self._office_box(window, at))
            else:
                yield _middle(await self.box(window, at))

    async def _office_box(self, window: Window, node: Node) -> PixelBox:
        """LibreOffice is a row of a sheet out about where its window is, until it has seen the pointer move there."""

        async def knows_its_place() -> bool:
            whole, shadow = self.screen.box(window.id), self._shadow(window)[3]
            pane = await self._on_screen(window, node.handle, node.handle.place.office_pane)
            return bool(pane and abs(pane.y + pane.height + shadow - whole.y - whole.height) <= 2)

        for _ in range(OFFICE_TRIES):
            if await knows_its_place() or self.screen.popups(window.pid):
                box = await self.box(window, node)
                if await knows_its_place() or self.screen.popups(window.pid):
                    return box
            async with self.devices.hovering(window, _middle(self.screen.box(window.id))):
                await anyio.sleep(0.05)  # GTK holds motion back until its next frame.
        raise CuError("the app cannot say where that element is, so no input was sent. Use a point.")

    def _shadow(self, window: Window) -> list[int]:
        """Left, right, top and bottom: what a window that draws its own frame has around that."""
        return [*self.screen.property(window.id, "_GTK_FRAME_EXTENTS"), 0, 0, 0, 0][:4]

    async def box(self, window: Window, at: Node | Point) -> PixelBox:
        """On the screen: the part of it that is in sight."""
        whole = self.screen.box(window.id)
        if isinstance(at, Point):
            return PixelBox(whole.x + at.x, whole.y + at.y, 1, 1)
        element: Element | None = at.handle
        if element is None:
            return whole
        box = (
            None
            if element.place.in_closed_menu and not element.state & State.SHOWING
            else await self._on_screen(window, element, element.ref)
        )
        if (
            box
            and element.place.clip
            and (clip := await self._on_screen(window, element, element.place.clip))
        ):
            box = box.within(clip)
        for area in [*reversed(self.screen.popups(window.pid).values()), whole]:
            if box and (part := box.within(area)):
                return part
        raise CuError("that element is out of sight, and this needs the pointer. Scroll to it first.")

    async def _on_screen(self, window: Window, element: Element, ref: Ref) -> PixelBox | None:
        proxy, frame, whole = element.proxy, self._trees.frame(window), self.screen.box(window.id)
        is_gtk4 = proxy.toolkit == "gtk4"
        box = await box_of(proxy, ref, WINDOW_COORDINATES if is_gtk4 else SCREEN_COORDINATES)
        outer = frame and await box_of(proxy, frame[1])
        if not (box and outer):
            return None
        left, right, top, _ = self._shadow(window)
        # On a dense screen, toolkits give sizes in larger units than the X server's pixels.
        ratio = (whole.width - left - right) / outer.width
        scale = max(1, round(ratio) if proxy.toolkit.startswith("gtk") else round(ratio * 4) / 4)
        box = box.scaled(scale)
        if not is_gtk4:
            return box
        # GTK 4 knows only where it is in its window, inside a shadow or a border, and misplaces its popovers.
        border = (whole.width - outer.scaled(scale).width) // 2
        x, y = await self._popover_origin(window, proxy, ref, scale) or (
            whole.x + (left or border),
            whole.y + (top if left else border),
        )
        return box._replace(x=box.x + x, y=box.y + y)

    async def _popover_origin(
        self, window: Window, proxy: AppProxy, ref: Ref, scale: float
    ) -> ScreenPoint | None:
        """By the ancestor that has the size of one of the app's popups."""
        popups = {box[2:]: box for box in self.screen.popups(window.pid).values()}
        for _ in range(MAX_DEPTH if popups else 0):
            if (said := await box_of(proxy, ref)) and (real := popups.get((said := said.scaled(scale))[2:])):
                return real.x - said.x, real.y - said.y
            parent = await proxy.get(ref, "Accessible", "Parent")
            if not parent or parent[1] == ROOT:
                break
            ref = tuple(parent)
        return None


def needed(hands: ElementInput | None) -> ElementInput:
    if hands is None:
        raise CuError(
            "this needs keys, the pointer or pixels, which Wayland does not let cu have. Elements and text "
            f"work by index. {how_to_start()}"
        )
    return hands


def _middle(box: PixelBox) -> ScreenPoint:
    return box.x + box.width // 2, box.y + box.height // 2
