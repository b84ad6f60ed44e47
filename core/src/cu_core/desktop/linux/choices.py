"""Combo boxes: their options, and choosing one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from cu_core.desktop.engine import Click, Node, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import ROLES, ROOT, Ref, State, state_bits
from cu_core.desktop.linux.atspi.element import UNREAD, Element
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.element_input import ElementInput
from cu_core.desktop.linux.waiting import wait_until
from cu_core.desktop.names import plain
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

OPENING_SECONDS = 15
"""A browser builds its first list slowly. Only a list that never opens takes this long."""


class Choices:
    """Reads and sets combo boxes, in the way that each toolkit allows."""

    def __init__(self, atspi: AtspiSession, display: DisplaySystem, element_input: ElementInput) -> None:
        self._atspi = atspi
        self._display = display
        self._element_input = element_input

    async def options(self, window: Window, node: Node) -> list[str]:
        element: Element = node.handle
        if not element.opener:
            return await controls.options_of(element.proxy, element.ref)
        await self.read_value(window, node)
        return await controls.options_of(element.proxy, self._atspi.memory(element.proxy).lists[element.ref])

    async def read_value(self, window: Window, node: Node) -> None:
        """Open one of LibreOffice's drop-downs for a moment. From then on its list tells the value, even when closed."""
        if UNREAD in node.flags:
            async with self._opened(window, node.handle) as table:
                node.value = await controls.selected_row(node.handle.proxy, table)
            node.flags = tuple(flag for flag in node.flags if flag != UNREAD)

    async def pick(self, window: Window, node: Node, label: str) -> None:
        element: Element = node.handle
        proxy, ref = element.proxy, element.ref
        if element.opener:
            async with self._opened(window, element) as table:
                row = position(label, await controls.options_of(proxy, table))
                cell = await proxy.call(table, "Table", "GetAccessibleAt", "ii", row, 0) or table
                await proxy.call(cell, "Component", "GrabFocus")
                await self._display.input.press(window, Chord((), "Return"))
            return
        options = await controls.options_of(proxy, ref)
        if options and proxy.toolkit == "gtk3":
            await proxy.call(ref, "Selection", "SelectChild", "i", position(label, options))
            return
        if options:
            position(label, options)  # A wrong label fails here, before the list is opened.
        # Other toolkits take a choice only from the open list, and GTK 4 has no list until it opens.
        async with self._display.focus.borrowed(window):
            await self._element_input.click(window, node, Click())
            if not await wait_until(lambda: self._display.windows.popups(window), OPENING_SECONDS):
                raise CuError("the combo box did not open")
            keys = ["Escape"]
            try:
                await self._display.windows.wait_for_app(window)
                steps = position(label, options or await controls.options_of(proxy, ref))
                keys = ["Home", *["Down"] * steps, "Return"]
            finally:
                for key in keys:
                    await self._display.input.press(window, Chord((), key))
            await wait_until(lambda: self._has_closed(window), 1)

    @asynccontextmanager
    async def _opened(self, window: Window, element: Element) -> AsyncIterator[Ref]:
        """Gives the list of one of LibreOffice's drop-downs, which is a window of its own."""
        proxy, opener, lists = (
            element.proxy,
            element.opener or element.ref,
            self._atspi.memory(element.proxy).lists,
        )
        before = await proxy.children((proxy.name, ROOT))

        async def has_opened() -> bool:
            for popup in await proxy.children((proxy.name, ROOT)):
                if popup not in before and (table := await _table_in(proxy, popup)):
                    lists[element.ref] = table
                    return bool(await self._display.windows.popups(window))
            return False

        async with self._display.focus.borrowed(window):
            try:
                if not (await proxy.act(opener, 0) and await wait_until(has_opened, OPENING_SECONDS)):
                    raise CuError("the drop-down did not open")
                yield lists[element.ref]
            finally:
                with anyio.CancelScope(shield=True):
                    if state_bits(await proxy.call(opener, "Accessible", "GetState")) & State.CHECKED:
                        await proxy.act(opener, 0)
                    await wait_until(lambda: self._has_closed(window), 1)

    async def _has_closed(self, window: Window) -> bool:
        return not await self._display.windows.popups(window)


async def _table_in(proxy: AppProxy, ref: Ref, depth: int = 0) -> Ref | None:
    if ROLES.get(await proxy.call(ref, "Accessible", "GetRole")) in ("table", "tree table"):
        return ref
    for child in await proxy.children(ref) if depth < 4 else ():
        if found := await _table_in(proxy, child, depth + 1):
            return found
    return None


def position(label: str, options: list[str]) -> int:
    for spelling in (str.strip, plain):
        if spelling(label) in (spelled := [spelling(option) for option in options]):
            return spelled.index(spelling(label))
    # Of a long list, those that hold the label are the ones worth naming.
    listed = sorted(filter(None, options), key=lambda option: plain(label) not in plain(option))[:30]
    raise CuError(
        f"there is no option {label!r}. The options: {', '.join(repr(each[:60]) for each in listed)}."
    )
