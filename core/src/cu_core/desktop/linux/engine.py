"""Chooses, for each action, the way that disturbs the user least: D-Bus where it can, real input where it must."""

import os
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from PIL.Image import Image
from Xlib import X, error

from cu_core.desktop.engine import NO_SURFACE, Click, Node, Point, Scroll, TextRange, Tree, Window, WindowGone
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import State
from cu_core.desktop.linux.atspi.element import PRESSABLE, Element, is_editable
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.element_input import ElementInput, needed
from cu_core.desktop.linux.fields import FieldEditor
from cu_core.desktop.linux.x11.server import CONNECTION_ERRORS, FROM_A_PAGER, XServer
from cu_core.desktop.private import how_to_start
from cu_core.errors import CuError
from cu_core.system.tasks import background
from cu_core.ui.keys import Chord

P = ParamSpec("P")
T = TypeVar("T")
Method = Callable[Concatenate["LinuxEngine", Window, P], Coroutine[Any, Any, T]]

_WINDOW_ACTIONS = ("raise", "close")
_SYNONYMS = {"expand": "expandorcontract", "collapse": "expandorcontract", "open": "activate"}
_AS_CLICKS = {"activate": Click(count=2), "showmenu": Click("right")}
"""For elements that have no action of that name."""


def _on_window(method: Method[P, T]) -> Method[P, T]:
    """Gives a method the app's deadline, and turns X11's errors into ones that say what happened."""

    async def guarded(self: "LinuxEngine", window: Window, /, *arguments: P.args, **named: P.kwargs) -> T:
        frame = self.trees.frame(window)
        try:
            with frame[0].responding() if frame else nullcontext():
                return await method(self, window, *arguments, **named)
        except error.XError:
            raise WindowGone(window.id) from None
        except error.ConnectionClosedError:
            raise CuError(f"{NO_SURFACE} The display has closed.") from None

    return guarded


class LinuxEngine:
    def __init__(self, trees: TreeReader, hands: ElementInput | None, notes: list[str]) -> None:
        self.notes = notes
        self.trees = trees
        self._x11 = hands
        self._fields = FieldEditor(trees, hands)

    @property
    def _hands(self) -> ElementInput:
        return needed(self._x11)

    def is_connected(self) -> bool:
        return self._x11 is None or self._x11.screen.is_connected()

    async def windows(self, pid: int | None = None) -> Sequence[Window]:
        if self._x11 is None:
            return await self.trees.windows(pid)
        try:
            self._x11.focus.return_if_taken()
            return self._x11.screen.windows(pid)
        except error.ConnectionClosedError:
            raise CuError(f"{NO_SURFACE} The display has closed.") from None

    def keep_focus(self, pid: int | None) -> None:
        if self._x11:
            self._x11.focus.watch(pid)

    async def end_turn(self) -> None:
        with suppress(CuError, error.XError, *CONNECTION_ERRORS):
            for _ in range(4):  # One for each level of submenu.
                if self._x11 and (window := self._x11.focus.with_menu):
                    if self._x11.screen.popups(window.pid):
                        await self._x11.devices.press(window, Chord((), "Escape"))
                    else:
                        await self._x11.focus.give_back(window)
        self.notes.clear()

    @_on_window
    async def read(self, window: Window, *, whole: bool) -> Tree:
        return await self.trees.read(window, whole=whole)

    @_on_window
    async def refresh(self, window: Window, node: Node) -> Node | None:
        return node if node.key == ("window", window.id) else await self.trees.refresh(node)

    @_on_window
    async def size(self, window: Window) -> tuple[int, int]:
        return self._hands.screen.box(window.id)[2:]

    @_on_window
    async def capture(self, window: Window) -> Image:
        return await self._hands.camera.capture(window)

    @_on_window
    async def click(self, window: Window, at: Node | Point, click: Click) -> bool:
        self._fields.choose(window, None)
        if isinstance(at, Node) and at.handle and click == Click() and await at.handle.proxy.can_act():
            element: Element = at.handle
            # An open popup has the pointer already, and outside GTK 4 it closes only on a real click.
            if not (element.state & State.SHOWING and self._fields.has_popup(window)) or (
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
                    await self._after_action(window)
                    return False
        self._close_menus(window)
        await self._hands.click(window, at, click)
        return False

    @_on_window
    async def drag(self, window: Window, start: Point, end: Point) -> None:
        self._fields.choose(window, None)
        await self._hands.drag(window, start, end)

    @_on_window
    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None:
        await self._hands.scroll(window, at, scroll)

    @_on_window
    async def press_key(self, window: Window, chord: Chord, seconds: float) -> None:
        if self._close_menus(window) and chord == Chord((), "Escape"):
            return
        async with self._fields.keyboard(window) as hands:
            await hands.devices.press(window, chord, seconds)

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
            self._hands.focus.stop_watching()
            self._hands.screen.activate(window.id)
            self.notes.append("The window was raised, and has the user's focus.")
        elif is_window and wanted == "close":
            self.keep_focus(window.pid)
            self._hands.screen.ask_manager(window.id, "_NET_CLOSE_WINDOW", X.CurrentTime, FROM_A_PAGER)
        elif {"expand": "expanded", "collapse": "collapsed"}.get(wanted) in node.flags:
            return
        elif found := next((name for name in (wanted, _SYNONYMS.get(wanted)) if name in known), None):
            self._fields.choose(window, None)
            self._before_action(window)
            if (cell := node.handle.cell) and found == "activate":  # Apps open what is selected.
                await controls.select_row(node.handle.proxy, cell.table, cell.row)
            await controls.act(node, known.index(found))
            await self._after_action(window)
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
        opened = self.trees.memory(element.proxy).open_menus
        if not (element.place.in_closed_menu or element.ref in opened):
            opened.clear()
        opened ^= {element.ref}

    def _close_menus(self, window: Window) -> bool:
        """Those that are open only to the agent. True if there were any."""
        frame = self.trees.frame(window)
        opened = self.trees.memory(frame[0]).open_menus if frame else set()
        were_open = bool(opened)
        opened.clear()
        return were_open

    def _before_action(self, window: Window) -> None:
        self._close_menus(window)
        self.keep_focus(window.pid)

    async def _after_action(self, window: Window) -> None:
        if self._x11:
            await self._x11.focus.give_back(window)


def _open_screen(environment: Mapping[str, str], identities: Identities) -> XServer | None:
    """None on Wayland, where X11 reaches only some windows and cannot tell where its input goes."""
    if environment.get("WAYLAND_DISPLAY") or environment.get("XDG_SESSION_TYPE") == "wayland":
        return None
    if not environment.get("DISPLAY"):
        raise CuError(f"{NO_SURFACE} There is no display: DISPLAY is not set. {how_to_start()}")
    try:
        screen = XServer(environment, identities)
    except CONNECTION_ERRORS as cause:
        raise CuError(f"{NO_SURFACE} The display cannot be opened ({cause}). {how_to_start()}") from None
    if screen.display.query_extension("XWAYLAND"):
        return None
    # Approval is by process, and a server in another container or machine numbers them differently.
    if not (screen.display.has_extension("X-Resource") and screen.owners()(screen.own_id) == os.getpid()):
        raise CuError(f"{NO_SURFACE} This display cannot say which app owns a window. {how_to_start()}")
    return screen


@asynccontextmanager
async def open_linux_engine(environment: Mapping[str, str]) -> AsyncIterator[LinuxEngine]:
    identities, notes = Identities(), list[str]()
    screen = _open_screen(environment, identities)
    with closing(TreeReader(environment, screen, identities)) as trees:
        if screen is None:
            if await trees.bus() is None:
                raise CuError(f"{NO_SURFACE} This Wayland session has no accessibility bus. {how_to_start()}")
            yield LinuxEngine(trees, None, notes)
        else:
            async with background() as tasks:
                with closing(ElementInput(environment, screen, trees, tasks, notes)) as hands:
                    yield LinuxEngine(trees, hands, notes)
