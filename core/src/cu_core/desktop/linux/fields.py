"""Typing, pasting and setting values: which field they go to, and whether over AT-SPI or as keys."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import anyio

from cu_core.desktop.engine import Click, Node, TextRange, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.element import Element, is_editable
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.display import DisplaySystem, UnsupportedByDisplay
from cu_core.desktop.linux.element_input import ElementInput
from cu_core.desktop.linux.waiting import wait_until
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

GTK_CHOOSER_SECONDS = 0.2
"""GTK's file chooser ignores Return for 150 ms after the file name has changed."""


class FieldEditor:
    """Changes the text and values of fields, without taking the focus where the field allows that."""

    def __init__(self, trees: TreeReader, display: DisplaySystem, element_input: ElementInput) -> None:
        self._trees = trees
        self._windows = display.windows
        self._focus = display.focus
        self._input = display.input
        self._element_input = element_input
        self._chosen: dict[tuple[int, int], Node | None] = {}

    def choose(self, window: Window, node: Node | None) -> None:
        """Remember which element later text and keys are for.

        Focusing it now would take the focus from the user, so that waits until keys have to be sent.
        """
        self._chosen[window.id, window.pid] = node

    async def type_text(self, window: Window, text: str) -> None:
        async with AsyncExitStack() as borrowing:
            while text:
                field = await self._field(window, borrowing)
                if field is None:
                    await borrowing.enter_async_context(self.keyboard(window))
                    await self._input.type(window, text)
                    return
                # In a field of one line, Return submits and Tab goes on to the next.
                part = text if field.handle.takes_line_breaks else re.split("(?=[\n\t])", text, maxsplit=1)[0]
                if part:
                    await self._edit(window, field, controls.insert, part)
                else:
                    part = text[0]
                    await borrowing.enter_async_context(self.keyboard(window))
                    await self._input.type(window, part)
                text = text[len(part) :]

    async def paste(self, window: Window, text: str) -> None:
        async with AsyncExitStack() as borrowing:
            field = await self._field(window, borrowing)
            if field and not (field.handle.place.office_pane and "\n" in text):
                await self._edit(window, field, controls.insert, text)
            else:
                await borrowing.enter_async_context(self.keyboard(window))
                await self._element_input.paste(window, text)

    async def set_value(self, window: Window, node: Node, value: str) -> None:
        element: Element | None = node.handle
        field = next((each for each in node.walk() if each.handle and each.handle.takes_text), None)
        if element and "Value" in element.interfaces and node.role in ("slider", "spin button", "dial"):
            await controls.set_number(element, value)
        elif field and (field is node or node.role == "combo box"):
            await self._edit(window, field, controls.replace_text, value)
            self.choose(window, field)
        elif node.role == "combo box":
            await self._pick(window, node, value)
        elif element and element.place.in_sheet and node.role == "cell":
            if "\n" in value or "\t" in value:
                raise CuError(
                    "a cell's value cannot hold a tab or a line break. Use typeText for several cells."
                )
            self.choose(window, node)
            async with self.keyboard(window):
                if value:
                    await self._input.type(window, value)
                # Delete removes the completion that the sheet suggests. With nothing typed, it empties the cell.
                await self._input.press(window, Chord((), "Delete"))
                if value:
                    await self._input.press(window, Chord((), "Return"))
        elif element and is_editable(element.state):
            self.choose(window, node)
            async with self.keyboard(window):
                await self._input.press(window, Chord(("ctrl",), "a"))
                if "\n" in value or "\t" in value:
                    await self._element_input.paste(window, value)
                elif value:
                    await self._input.type(window, value)
                else:
                    await self._input.press(window, Chord((), "BackSpace"))
        else:
            raise CuError(f"this {node.role} has no value that can be set")

    async def select_text(self, window: Window, node: Node, part: TextRange) -> None:
        element, content = node.handle, node.value or ""
        offsets = (controls.offset_after(element, content[:end]) for end in (part.start, part.end))
        if not await controls.select(element, TextRange(*offsets)):
            raise CuError("the app did not let that text be selected")
        self.choose(window, node)

    async def _edit(
        self, window: Window, field: Node, change: Callable[[Element, str], Awaitable[None]], text: str
    ) -> None:
        async with AsyncExitStack() as borrowing:
            # Qt's file dialog saves over the selected file unless the name is changed while it has the focus.
            if window.owner and field.handle.proxy.toolkit == "qt":
                self.choose(window, field)
                await borrowing.enter_async_context(self.keyboard(window))
            await change(field.handle, text)
        if window.owner and field.handle.proxy.toolkit.startswith("gtk"):
            await anyio.sleep(GTK_CHOOSER_SECONDS)

    async def _pick(self, window: Window, node: Node, label: str) -> None:
        """Choose the option of a combo box that has this label."""
        proxy, ref = node.handle.proxy, node.handle.ref
        options = await controls.options_of(proxy, ref)
        if options and proxy.toolkit == "gtk3":
            await proxy.call(ref, "Selection", "SelectChild", "i", _position(label, options))
            return
        if options:
            _position(label, options)  # A wrong label fails here, before the list is opened.

        async def has_closed() -> bool:
            return not await self._windows.popups(window)

        # Other toolkits take a choice only from the open list, and GTK 4 has no list until it opens.
        async with self._focus.borrowed(window):
            await self._element_input.click(window, node, Click())
            if not await wait_until(lambda: self._windows.popups(window), 3):
                raise CuError("the combo box did not open")
            keys = ["Escape"]
            try:
                await self._windows.wait_for_app(window)
                keys = [
                    "Home",
                    *["Down"] * _position(label, options or await controls.options_of(proxy, ref)),
                    "Return",
                ]
            finally:
                for key in keys:
                    await self._input.press(window, Chord((), key))
            await wait_until(has_closed, 1)

    async def _field(self, window: Window, borrowing: AsyncExitStack) -> Node | None:
        """Return the field that typed text would go to, or None if the text has to be sent as keys."""
        if chosen := self._chosen.get((window.id, window.pid)):
            if (fresh := await self._trees.refresh(chosen)) is None:
                self.choose(window, None)
                raise CuError(
                    "the field that you chose has gone, so nothing was typed. Read again with getAXState()."
                )
            return fresh if fresh.handle.takes_text else None
        if await self._windows.popups(window):
            return None
        nodes = [node for node in (await self._trees.read(window, whole=False)).root.walk() if node.handle]
        fields = [node for node in nodes if node.handle.takes_text and "disabled" not in node.flags]
        if not fields:
            return None
        if focused := next((node for node in fields if "focused" in node.flags), None):
            return focused
        # The only field of an editor or a prompt is the one that is meant.
        if (
            len(fields) == 1
            and not any("focused" in node.flags and node.role != "page tab" for node in nodes)
            and (window.is_modal or fields[0].handle.takes_line_breaks)
        ):
            return fields[0]
        # Most toolkits say which element has the focus only while their window has it.
        try:
            await borrowing.enter_async_context(self._focus.borrowed(window))
        except UnsupportedByDisplay:
            raise CuError("cu cannot tell which field has the focus. Click one by its index first.") from None
        for field in fields:
            if (fresh := await self._trees.refresh(field)) and "focused" in fresh.flags:
                return fresh
        return None

    @asynccontextmanager
    async def keyboard(self, window: Window) -> AsyncIterator[None]:
        """Borrow the focus for the window, and move it to the chosen element so that keys go there."""
        async with self._focus.borrowed(window):
            if (chosen := self._chosen.pop((window.id, window.pid), None)) and (
                fresh := await self._trees.refresh(chosen)
            ):
                await self._element_input.give_focus(window, fresh)
            yield


def _position(label: str, options: list[str]) -> int:
    for spelling in (str.strip, lambda text: text.strip().casefold()):
        if spelling(label) in (spelled := [spelling(option) for option in options]):
            return spelled.index(spelling(label))
    raise CuError(
        f"there is no option {label!r}. The options: {', '.join(repr(each[:60]) for each in options[:30])}."
    )
