"""A menu bar's menus, which open in the tree only. Really opening one would take the user's keyboard."""

import math

import anyio

from cu_core.desktop.engine import Click, Node, Window
from cu_core.desktop.linux.atspi.element import Element, TreePlace
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.element_input import ElementInput
from cu_core.desktop.linux.waiting import wait_until
from cu_core.ui.keys import Chord

UPDATED_SECONDS = 1.5
"""A menu that was really opened this recently is not opened again."""


class Menus:
    """Keeps track of which menus the tree shows as open."""

    def __init__(self, atspi: AtspiSession, display: DisplaySystem, element_input: ElementInput) -> None:
        self._atspi = atspi
        self._display = display
        self._element_input = element_input
        self._updated: tuple[object, float] = (None, -math.inf)

    def toggle(self, menu: Element) -> bool:
        """Open or close a menu, and say whether it is now open."""
        opened = self._atspi.memory(menu.proxy).open_menus
        if not (menu.place.in_closed_menu or menu.ref in opened):
            opened.clear()
        opened ^= {menu.ref}
        return menu.ref in opened

    def close_all(self, window: Window) -> bool:
        """Say whether any were open."""
        frame = self._atspi.frame(window)
        opened = self._atspi.memory(frame[0]).open_menus if frame else set()
        were_open = bool(opened)
        opened.clear()
        return were_open

    async def update(self, window: Window, element: Element) -> bool:
        """LibreOffice enables and checks a menu's items only as it really opens, so open it for a moment."""
        top = element.place.top_menu or element.ref
        is_fresh = self._updated[0] == top and anyio.current_time() < self._updated[1] + UPDATED_SECONDS
        if is_fresh or not element.proxy.is_office or await self._display.windows.popups(window):
            return False

        async def has_closed() -> bool:
            return not await self._display.windows.popups(window)

        menu = Node(None, "menu", handle=Element(element.proxy, top, 0, element.interfaces, TreePlace()))
        async with self._display.focus.borrowed(window):
            await self._element_input.click(window, menu, Click())
            if await wait_until(lambda: self._display.windows.popups(window), 2):
                await self._display.input.press(window, Chord((), "Escape"))
                await wait_until(has_closed, 2)
        self._updated = top, anyio.current_time()
        return True
