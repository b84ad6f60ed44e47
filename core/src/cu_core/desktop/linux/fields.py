"""Typing, pasting and setting values: which field they go to, and whether over AT-SPI or as keys."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import anyio

from cu_core.desktop.engine import MASK, Click, Node, TextRange, Window
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import State, state_bits
from cu_core.desktop.linux.atspi.element import Element, is_editable
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.busy import wait_while_busy
from cu_core.desktop.linux.choices import Choices
from cu_core.desktop.linux.display import DELETE, DisplaySystem, UnsupportedByDisplay
from cu_core.desktop.linux.element_input import ElementInput
from cu_core.desktop.linux.sheets import without_completions
from cu_core.desktop.linux.waiting import wait_until
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

ARRIVING_SECONDS = 2
MAX_TYPED = 2000
"""Longer text is pasted."""
PATH_STARTS = "/~"
GTK_CHOOSER_SECONDS = 0.2
"""GTK's file chooser ignores Return for 150 ms after the file name has changed."""


class FieldEditor:
    """Changes the text and values of fields, without taking the focus where the field allows that."""

    def __init__(
        self, trees: TreeReader, display: DisplaySystem, element_input: ElementInput, choices: Choices
    ) -> None:
        self._choices = choices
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
                if field is None or field.handle.place.in_sheet:
                    await borrowing.enter_async_context(self.keyboard(window))
                    if field or not (window.owner or window.is_dialog) or text[0] not in PATH_STARTS:
                        await self._type_blind(window, field, text)
                        return
                    # That key opens a file chooser's field, which drops the keys that come while it loads.
                    await self._input.type(window, text[0])
                    await wait_while_busy(window.pid, ARRIVING_SECONDS)
                    text = text[1:]
                    continue
                # In a field of one line, Return submits and Tab goes on to the next.
                part = text if field.handle.takes_line_breaks else re.split("(?=[\n\t])", text, maxsplit=1)[0]
                if not (part and await self._edit(window, field, controls.insert, part)):
                    await borrowing.enter_async_context(self.keyboard(window))
                    if part:
                        await self._type_into(window, field, part)
                    else:
                        await self._input.type(window, part := text[0])
                        await self._wait_for_browser(window, field)
                text = text[len(part) :]

    async def paste(self, window: Window, text: str) -> None:
        async with AsyncExitStack() as borrowing:
            field = await self._field(window, borrowing)
            needs_clipboard = field is None or (field.handle.place.office_pane and "\n" in text)
            if needs_clipboard or not (field and await self._edit(window, field, controls.insert, text)):
                await borrowing.enter_async_context(self.keyboard(window))
                await self._element_input.paste(window, text)

    async def set_value(self, window: Window, node: Node, value: str) -> None:
        element: Element | None = node.handle
        field = next((each for each in node.walk() if each.handle and each.handle.takes_text), None)
        is_range = (
            element and "Value" in element.interfaces and node.role in ("slider", "spin button", "dial")
        )
        # A spin button that shows a unit, such as "2.00 cm", counts its number in another.
        is_plain = not (field and re.search(r"[^-+\d.,\s]", node.value or ""))
        if element and is_range and is_plain and await controls.set_number(element, value):
            return
        if field and (field is node or node.role == "combo box"):
            self.choose(window, field)
            if not await self._edit(window, field, controls.replace_text, value):
                await self._replace_by_keys(window, field, value)
            # These take a value only when it is entered, and show it before that all the same.
            if is_range or (field.handle.place.office_pane and field.handle.place.in_tool_bar):
                async with self.keyboard(window):
                    await self._input.press(window, Chord((), "Tab" if is_range else "Return"))
        elif node.role == "combo box" and not (
            element and is_editable(element.state) and element.proxy.toolkit != "qt"
        ):
            await self._choices.pick(window, node, value)
        elif element and element.cell and node.role == "cell":
            await self._edit_cell(window, node, value)
        elif element and is_editable(element.state):
            await self._replace_by_keys(window, node, value)
        else:
            raise CuError(f"this {node.role} has no value that can be set")

    async def _replace_by_keys(self, window: Window, field: Node, value: str) -> None:
        self.choose(window, field)
        async with self.keyboard(window):
            await self._input.press(window, Chord(("ctrl",), "a"))
            if value:
                await self._type_into(window, field, value)
            else:
                await self._input.press(window, Chord((), "BackSpace"))

    async def _type_into(self, window: Window, field: Node, text: str) -> None:
        """Send text as keys to the field that has the focus, and check that it arrived."""
        if "\t" in text or len(text) > MAX_TYPED or ("\n" in text and not field.handle.takes_line_breaks):
            await self._element_input.paste(window, text)
            return
        await self._input.type(window, text)
        now: Node | None = field

        async def has_arrived() -> bool:
            nonlocal now
            now = await self._trees.refresh(field)
            return now is None or now.value in (None, MASK) or text.strip() in (now.value or "")

        if not await wait_until(has_arrived, ARRIVING_SECONDS) and now and now.value == field.value:
            raise CuError("the field did not take the text")
        await self._wait_for_browser(window, field)
        await self._refuse_completion(window, field)

    async def _type_blind(self, window: Window, field: Node | None, text: str) -> None:
        """Send keys where no field can be read back: to a sheet, or to whatever has the focus."""
        keys = without_completions(text) if field else text
        # In a cell that is being edited, Delete would hit any text after the caret. Nothing is suggested there.
        if field and field.role == "paragraph" and text[0] not in "\t\n":
            caret = (await controls.selection_of(field.handle)).end
            keys = keys if caret >= len(field.value or "") else keys.replace(DELETE, "", 1)
        await self._input.type(window, keys)

    async def _refuse_completion(self, window: Window, field: Node) -> None:
        """Typing leaves nothing selected, unless the app has suggested an ending. Return would accept that."""
        part = await controls.selection_of(field.handle)
        if part.start != part.end:
            await self._input.type(window, DELETE)

    async def _wait_for_browser(self, window: Window, field: Node) -> None:
        """A browser handles keys in another process, which its window's answer says nothing of."""
        if field.handle.proxy.toolkit in ("gecko", "chromium"):
            await wait_while_busy(window.pid, ARRIVING_SECONDS)

    async def _edit_cell(self, window: Window, cell: Node, value: str) -> None:
        """Edit a table's cell in place. Keys are sent only once an editor is seen, since a list would act on them."""
        proxy = cell.handle.proxy

        async def is_editing() -> bool:
            states = [
                state_bits(await proxy.call(ref, "Accessible", "GetState")) for ref in list(proxy.shown)
            ]
            return any(is_editable(state) and state & State.FOCUSED for state in states)

        if proxy.toolkit != "qt" or "\n" in value or "\t" in value:
            raise CuError(
                "this cell has no value that can be set. Double-click it, and type if it opens a field."
            )
        async with self._focus.borrowed(window):
            await self._element_input.click(window, cell, Click())
            proxy.shown.clear()
            await self._input.press(window, Chord((), "F2"))
            if not await wait_until(is_editing, ARRIVING_SECONDS):
                raise CuError("this cell opened no editor, so it has no value that can be set")
            await self._input.press(window, Chord(("ctrl",), "a"))
            await self._input.type(window, f"{value}{DELETE}\n")

    async def select_text(self, window: Window, node: Node, part: TextRange) -> None:
        element, content = node.handle, node.value or node.name
        offsets = (controls.offset_after(element, content[:end]) for end in (part.start, part.end))
        if not await controls.select(element, TextRange(*offsets)):
            raise CuError("the app did not let that text be selected")
        self.choose(window, node)

    async def _edit(
        self, window: Window, field: Node, change: Callable[[Element, str], Awaitable[bool]], text: str
    ) -> bool:
        """Change a field over AT-SPI. Return False if that did nothing, and choose the field for keys."""
        async with AsyncExitStack() as borrowing:
            # Qt's file dialog saves over the selected file unless the name is changed while it has the focus.
            if window.owner and field.handle.proxy.toolkit == "qt":
                self.choose(window, field)
                await borrowing.enter_async_context(self.keyboard(window))
            if not (field.handle.takes_text and await change(field.handle, text)):
                if "focused" not in field.flags and not field.handle.place.in_sheet:
                    self.choose(window, field)
                return False
        if window.owner and field.handle.proxy.toolkit.startswith("gtk"):
            await anyio.sleep(GTK_CHOOSER_SECONDS)
        return True

    async def _field(self, window: Window, borrowing: AsyncExitStack) -> Node | None:
        """Return the field or the part of a sheet that typed text would go to, or None if there is no such thing."""
        if chosen := self._chosen.get((window.id, window.pid)):
            if (fresh := await self._trees.refresh(chosen)) is None:
                self.choose(window, None)
                raise CuError(
                    "the field that you chose has gone, so nothing was typed. Read again with getAXState()."
                )
            return fresh if _is_field(fresh) else None
        if await self._windows.popups(window):
            return None
        nodes = [node for node in (await self._trees.read(window, whole=False)).root.walk() if node.handle]
        fields = [node for node in nodes if _is_field(node) and not node.handle.cell]
        if not fields:
            return None
        if focused := [node for node in fields if "focused" in node.flags]:
            # A sheet says that it has the focus even while a field beside it does.
            return min(focused, key=lambda node: node.role == "table")
        # The only field of an editor or a prompt is the one that is meant.
        if (
            len(fields) == 1
            and fields[0].handle.takes_text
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


def _is_field(node: Node) -> bool:
    element: Element = node.handle
    if element.place.in_sheet:
        return node.role in ("table", "cell", "paragraph")
    return "settable" in node.flags and "Text" in element.interfaces
