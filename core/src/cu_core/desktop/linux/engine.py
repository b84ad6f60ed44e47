"""Chooses, for each action, the way that disturbs the user least: AT-SPI where it can, real input where it must."""

from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager, closing, nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar

from PIL.Image import Image

from cu_core.desktop.engine import Click, Node, Point, Scroll, TextRange, Tree, Window
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import State
from cu_core.desktop.linux.atspi.element import PRESSABLE, Element, is_editable
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.choice import open_display_system
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.element_input import ElementInput
from cu_core.desktop.linux.fields import FieldEditor
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

P = ParamSpec("P")
T = TypeVar("T")
Method = Callable[Concatenate["LinuxEngine", Window, P], Coroutine[Any, Any, T]]

_WINDOW_ACTIONS = ("raise", "close")
_SYNONYMS = {"expand": "expandorcontract", "collapse": "expandorcontract", "open": "activate"}
_AS_CLICKS = {"activate": Click(count=2), "showmenu": Click("right")}
"""The clicks that stand in for these actions on an element that does not offer them."""


def _on_window(method: Method[P, T]) -> Method[P, T]:
    """Give a method the app's deadline, and turn the display system's errors into ones that say what happened."""

    async def wrapped(self: "LinuxEngine", window: Window, /, *arguments: P.args, **named: P.kwargs) -> T:
        frame = self._atspi.frame(window)
        with self._display.translating_errors(window), frame[0].responding() if frame else nullcontext():
            return await method(self, window, *arguments, **named)

    return wrapped


class LinuxEngine:
    """The `Engine` of Linux, on AT-SPI and any display system."""

    def __init__(
        self, atspi: AtspiSession, display: DisplaySystem, identities: Identities, notes: list[str]
    ) -> None:
        self.notes = notes
        self._atspi = atspi
        self._display = display
        self._trees = TreeReader(atspi, display, identities)
        self._element_input = ElementInput(atspi, self._trees, display)
        self._fields = FieldEditor(self._trees, display, self._element_input)

    def is_connected(self) -> bool:
        return self._display.is_connected()

    async def windows(self, pid: int | None = None) -> Sequence[Window]:
        with self._display.translating_errors(None):
            await self._display.focus.return_if_taken()
            return await self._display.windows.listed(pid)

    def keep_focus(self, pid: int | None) -> None:
        self._display.focus.keep_with_user(pid)

    async def end_turn(self) -> None:
        await self._display.end_turn()
        self.notes.clear()

    @_on_window
    async def read(self, window: Window, *, whole: bool) -> Tree:
        return await self._trees.read(window, whole=whole)

    @_on_window
    async def refresh(self, window: Window, node: Node) -> Node | None:
        return node if node.key == ("window", window.id) else await self._trees.refresh(node)

    @_on_window
    async def size(self, window: Window) -> tuple[int, int]:
        return (await self._display.windows.box(window))[2:]

    @_on_window
    async def capture(self, window: Window) -> Image:
        return await self._display.capture.capture(window)

    @_on_window
    async def click(self, window: Window, at: Node | Point, click: Click) -> bool:
        self._fields.choose(window, None)
        if isinstance(at, Node) and at.handle and click == Click() and await at.handle.proxy.can_act():
            element: Element = at.handle
            # An open popup closes only on a real click, except in GTK 4, and it has the user's pointer anyway.
            if not (element.state & State.SHOWING and await self._display.windows.popups(window)) or (
                element.proxy.toolkit == "gtk4" and at.role in PRESSABLE
            ):
                if element.is_menu:
                    self._toggle_menu(element)
                    return True
                if is_editable(element.state) and not element.cell:
                    self._fields.choose(window, at)
                    return True
                if element.cell and element.place.in_sheet:
                    self._fields.choose(window, at)
                    async with self._fields.keyboard(window):
                        return False
                self._before_action(window)
                if await controls.press(at):
                    if at.role in ("row", "cell"):
                        self._fields.choose(window, at)
                    await self._display.focus.give_back(window)
                    return False
        self._close_menus(window)
        await self._element_input.click(window, at, click)
        return False

    @_on_window
    async def drag(self, window: Window, start: Point, end: Point) -> None:
        self._fields.choose(window, None)
        await self._element_input.drag(window, start, end)

    @_on_window
    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None:
        await self._element_input.scroll(window, at, scroll)

    @_on_window
    async def press_key(self, window: Window, chord: Chord, seconds: float) -> None:
        if self._close_menus(window) and chord == Chord((), "Escape"):
            return
        async with self._fields.keyboard(window):
            await self._display.input.press(window, chord, seconds)

    @_on_window
    async def type_text(self, window: Window, text: str) -> None:
        await self._fields.type_text(window, text)

    @_on_window
    async def paste(self, window: Window, text: str) -> None:
        await self._fields.paste(window, text)

    @_on_window
    async def set_value(self, window: Window, node: Node, value: str) -> None:
        await self._fields.set_value(window, node, value)

    @_on_window
    async def select_text(self, window: Window, node: Node, part: TextRange) -> None:
        await self._fields.select_text(window, node, part)

    @_on_window
    async def perform(self, window: Window, node: Node, action: str) -> None:
        names = await controls.actions_of(node.handle) if node.handle else []
        wanted, known = controls.normal_name(action), [controls.normal_name(name) for name in names]
        is_window = node.key == ("window", window.id)
        if is_window and wanted == "raise":
            await self._display.focus.raise_window(window)
            self.notes.append("The window was raised, and has the user's focus.")
        elif is_window and wanted == "close":
            self.keep_focus(window.pid)
            await self._display.windows.close(window)
        elif {"expand": "expanded", "collapse": "collapsed"}.get(wanted) in node.flags:
            return
        elif found := next((name for name in (wanted, _SYNONYMS.get(wanted)) if name in known), None):
            self._fields.choose(window, None)
            self._before_action(window)
            if (cell := node.handle.cell) and found == "activate":  # Apps open the selected row.
                await controls.select_row(node.handle.proxy, cell.table, cell.row)
            await controls.act(node, known.index(found))
            await self._display.focus.give_back(window)
        elif node.handle and node.handle.is_menu and wanted in ("expand", "collapse"):
            self._toggle_menu(node.handle)
        elif {"expand": "collapsed", "collapse": "expanded"}.get(wanted) in node.flags:
            await self.click(window, node, Click())
            await self.press_key(window, Chord((), "+" if wanted == "expand" else "-"), 0)
        elif wanted in _AS_CLICKS and not is_window:
            await self.click(window, node, _AS_CLICKS[wanted])
        else:
            listed = ", ".join(repr(name[:60]) for name in [*_WINDOW_ACTIONS * is_window, *names]) or "none"
            raise CuError(f"this {node.role} has no action {action!r}. Its actions: {listed}.")

    def _toggle_menu(self, element: Element) -> None:
        """Open or close a menu in the tree only. Really opening it would take the user's keyboard."""
        opened = self._atspi.memory(element.proxy).open_menus
        if not (element.place.in_closed_menu or element.ref in opened):
            opened.clear()
        opened ^= {element.ref}

    def _close_menus(self, window: Window) -> bool:
        """Close the menus that are open only in the tree, and say whether there were any."""
        frame = self._atspi.frame(window)
        opened = self._atspi.memory(frame[0]).open_menus if frame else set()
        were_open = bool(opened)
        opened.clear()
        return were_open

    def _before_action(self, window: Window) -> None:
        self._close_menus(window)
        self.keep_focus(window.pid)


@asynccontextmanager
async def open_linux_engine(environment: Mapping[str, str]) -> AsyncIterator[LinuxEngine]:
    identities, notes = Identities(), list[str]()
    with closing(AtspiSession(environment)) as atspi:
        async with open_display_system(environment, atspi, identities, notes) as display:
            yield LinuxEngine(atspi, display, identities, notes)
