"""Chooses, for each action, the way that disturbs the user least: AT-SPI where it can, real input where it must."""

from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

import anyio
from msgspec.structs import replace
from PIL.Image import Image

from cu_core.approvals.dialog import PRIVATE_DESKTOP_MARK
from cu_core.contract.checks import Check
from cu_core.desktop.cells import CellRange, Entry
from cu_core.desktop.engine import RAISED, Click, Drag, Node, Point, Scroll, TextRange, Tree, Window
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.atspi import controls
from cu_core.desktop.linux.atspi.constants import State
from cu_core.desktop.linux.atspi.element import PRESSABLE, UNREAD, Element, is_editable
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.trees import OPEN_TO_READ, TreeReader
from cu_core.desktop.linux.busy import FrameWaiter, wait_while_busy
from cu_core.desktop.linux.choice import open_display_system
from cu_core.desktop.linux.choices import Choices
from cu_core.desktop.linux.display import DisplaySystem
from cu_core.desktop.linux.element_input import ElementInput
from cu_core.desktop.linux.fields import FieldEditor
from cu_core.desktop.linux.menus import Menus
from cu_core.desktop.linux.sheets import Sheet
from cu_core.desktop.linux.waiting import AppNotResponding
from cu_core.errors import CuError
from cu_core.system.installed_apps import InstalledApp
from cu_core.ui.keys import Chord

P = ParamSpec("P")
T = TypeVar("T")
Method = Callable[Concatenate["LinuxEngine", Window, P], Coroutine[Any, Any, T]]

WORKING_SECONDS = 25
SLOW_ANSWER_SECONDS = 0.1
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

    reads_checks = True
    awaits_effects = False

    def __init__(
        self,
        atspi: AtspiSession,
        display: DisplaySystem,
        identities: Identities,
        notes: list[str],
        *,
        is_shared: bool = True,
    ) -> None:
        self._is_shared = is_shared
        self._identities = identities
        self.notes = notes
        self._atspi = atspi
        self._display = display
        self._frames = FrameWaiter()
        self._trees = TreeReader(atspi, display, identities)
        self._element_input = ElementInput(atspi, self._trees, display)
        self._menus = Menus(atspi, display, self._element_input)
        self._choices = Choices(atspi, display, self._element_input)
        self._fields = FieldEditor(self._trees, display, self._element_input, self._choices)

    def is_connected(self) -> bool:
        return self._display.is_connected()

    async def windows(self, pid: int | None = None) -> Sequence[Window]:
        with self._display.translating_errors(None):
            await self._display.focus.return_if_taken()
            return await self._display.windows.listed(pid)

    async def checks(self) -> Sequence[Check]:
        return await self._display.checks()

    def keep_focus(self, pid: int | None) -> None:
        self._display.focus.keep_with_user(pid)

    def expect(self, app: InstalledApp) -> None:
        self._identities.expect(app)

    async def wait_while_busy(self, window: Window, seconds: float) -> bool:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._frames.wait, window.pid)
            has_worked = await wait_while_busy(self._identities.host_of(window.pid) or window.pid, seconds)
        # An app that is waiting for another process uses no processor, but is slow to answer.
        asked_at = anyio.current_time()
        with anyio.move_on_after(seconds), suppress(CuError), self._display.translating_errors(window):
            await self._display.windows.wait_for_app(window)
        return has_worked or anyio.current_time() > asked_at + SLOW_ANSWER_SECONDS

    async def end_turn(self) -> None:
        await self._display.end_turn()
        self.notes.clear()

    async def read(self, window: Window, *, whole: bool) -> Tree:
        deadline = anyio.current_time() + WORKING_SECONDS
        while True:
            try:
                return await self._read(window, whole=whole)
            except AppNotResponding:  # One that is hard at work, as on a large file, is not frozen.
                left = deadline - anyio.current_time()
                if left < 0 or not await wait_while_busy(window.pid, min(left, 2)):
                    raise

    @_on_window
    async def _read(self, window: Window, *, whole: bool) -> Tree:
        tree = await self._trees.read(window, whole=whole)
        # Opening a drop-down takes the keyboard for a moment, which a mere read must not do to a person.
        if OPEN_TO_READ in tree.advice and not self._is_shared and (window.owner or window.is_dialog):
            return replace(tree, advice=(), has_unread_choices=True)
        return tree

    @_on_window
    async def read_choices(self, window: Window, tree: Tree) -> None:
        with suppress(CuError):  # Those that are left stay marked as unread.
            if await self._display.windows.popups(window):
                return
            async with self._display.focus.borrowed(window):
                nodes = list((await self._trees.read(window, whole=False)).root.walk())
                for node in tree.root.walk():
                    if UNREAD in node.flags:
                        await self._choices.read_value(window, node)
                # A drop-down keeps the focus as it closes.
                for node in [each for each in nodes if "focused" in each.flags and not each.handle.opener][
                    -1:
                ]:
                    await self._element_input.give_focus(window, node, may_click=False)

    @_on_window
    async def read_within(self, window: Window, node: Node) -> Tree:
        if node.key == ("window", window.id):
            return await self._trees.read(window, whole=True)
        if node.role == "combo box":
            node.children = [
                Node(None, "list item", each) for each in await self._choices.options(window, node)
            ]
            return Tree(node)
        return await self._trees.read_within(node)

    @_on_window
    async def cells(self, window: Window, area: CellRange, *, formulas: bool) -> list[list[str]]:
        return await (await self._sheet(window)).read(area, formulas=formulas)

    @_on_window
    async def set_cells(self, window: Window, area: CellRange, rows: Sequence[Sequence[Entry]]) -> None:
        self._fields.choose(window, None)
        self._menus.close_all(window)
        if reformed := await (await self._sheet(window)).write(area, rows):
            self.notes.append(
                f"The sheet took {', '.join(reformed[:10])}{' and more' * (len(reformed) > 10)} for numbers or dates, "
                "and shows them in its own format."
            )

    @_on_window
    async def select_cells(self, window: Window, area: CellRange) -> None:
        self._fields.choose(window, None)
        self._menus.close_all(window)
        await (await self._sheet(window)).select(area)

    async def _sheet(self, window: Window) -> Sheet:
        return Sheet(window, (await self._trees.read(window, whole=False)).root, self._display)

    @_on_window
    async def refresh(self, window: Window, node: Node) -> Node | None:
        fresh = node if node.key == ("window", window.id) else await self._trees.refresh(node)
        if (
            fresh
            and "disabled" in fresh.flags
            and fresh.handle.place.in_closed_menu
            and await self._menus.update(window, fresh.handle)
        ):
            return await self._trees.refresh(node)
        return fresh

    @_on_window
    async def size(self, window: Window) -> tuple[int, int]:
        return (await self._display.windows.box(window))[2:]

    @_on_window
    async def capture(self, window: Window) -> Image:
        return await self._display.capture.capture(window)

    @_on_window
    async def glimpse(self, window: Window) -> Image:
        return await self._display.capture.glimpse(window)

    @_on_window
    async def click(self, window: Window, at: Node | Point, click: Click) -> bool:
        self._fields.choose(window, None)
        if isinstance(at, Node) and at.handle and click == Click() and await at.handle.proxy.can_act():
            element: Element = at.handle
            # An open popup closes only on a real click, except in GTK 4, and it has the user's pointer anyway.
            has_popup = element.state & State.SHOWING and await self._display.windows.popups(window)
            if has_popup and await self._press_in_unplaced_popup(window, at):
                return False
            if not has_popup or (element.proxy.toolkit == "gtk4" and at.role in PRESSABLE):
                if element.is_menu:
                    if self._menus.toggle(element) and not (self._is_shared or element.place.top_menu):
                        await self._menus.update(window, element)
                    return True
                if is_editable(element.state) and not element.cell:
                    # A command acts where the document's caret is, and not on what was chosen.
                    if element.place.in_writer and element.takes_text and "focused" not in at.flags:
                        self._before_action(window)
                        await controls.select(element, TextRange(*[len(at.value or "")] * 2))
                    self._fields.choose(window, at)
                    return True
                if element.cell and element.place.in_sheet:
                    self._fields.choose(window, at)
                    async with self._fields.keyboard(window):
                        return False
                self._before_action(window)
                if element.place.clip and not element.state & State.SHOWING:
                    await controls.scroll_to(element)
                if await controls.press(at):
                    if at.role in ("row", "cell"):
                        self._fields.choose(window, at)
                    await self._display.focus.give_back(window)
                    return False
        self._menus.close_all(window)
        await self._element_input.click(window, at, click)
        return False

    async def _press_in_unplaced_popup(self, window: Window, item: Node) -> bool:
        """Where nobody knows a menu's place, a click could hit another item. So its own action is used."""
        windows = self._display.windows
        if not item.role.endswith("menu item") or await windows.who_places_popups(window) != "nobody":
            return False
        async with self._display.focus.borrowed(window):
            was_pressed = await controls.press(item)
            await wait_while_busy(window.pid, 1)
            if was_pressed and not item.handle.is_menu and await windows.popups(window):
                await self._display.input.press(window, Chord((), "Escape"))
        return was_pressed

    @_on_window
    async def hover(self, window: Window, at: Node | Point) -> None:
        await self._element_input.hover(window, at)

    @_on_window
    async def drag(self, window: Window, drag: Drag) -> None:
        self._fields.choose(window, None)
        await self._element_input.drag(window, drag)

    @_on_window
    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None:
        await self._element_input.scroll(window, at, scroll)

    @_on_window
    async def press_key(self, window: Window, chord: Chord, seconds: float) -> None:
        if self._menus.close_all(window) and chord == Chord((), "Escape"):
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
        if node.handle and node.handle.place.in_sheet and (cell := node.handle.cell) and node.role == "cell":
            if "\n" in value or "\t" in value:
                raise CuError(
                    "a cell's value cannot hold a tab or a line break. Use setRange for several cells."
                )
            area = CellRange(range(cell.row, cell.row + 1), range(cell.column, cell.column + 1))
            await self.set_cells(window, area, [[value]])
        else:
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
            self.notes.append(RAISED)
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
            self._menus.toggle(node.handle)
        elif {"expand": "collapsed", "collapse": "expanded"}.get(wanted) in node.flags:
            await self.click(window, node, Click())
            # The click only selects a row. Anything else it opens, and the key would go into a field.
            if node.role in ("row", "cell", "tree item"):
                await self.press_key(window, Chord((), "+" if wanted == "expand" else "-"), 0)
        elif wanted in _AS_CLICKS and not is_window:
            await self.click(window, node, _AS_CLICKS[wanted])
        else:
            listed = ", ".join(repr(name[:60]) for name in [*_WINDOW_ACTIONS * is_window, *names]) or "none"
            raise CuError(f"this {node.role} has no action {action!r}. Its actions: {listed}.")

    def _before_action(self, window: Window) -> None:
        self._menus.close_all(window)
        self.keep_focus(window.pid)


@asynccontextmanager
async def open_linux_engine(environment: Mapping[str, str]) -> AsyncIterator[LinuxEngine]:
    identities, notes = Identities(), list[str]()
    with closing(AtspiSession(environment)) as atspi:
        async with open_display_system(environment, atspi, identities, notes) as display:
            yield LinuxEngine(
                atspi, display, identities, notes, is_shared=PRIVATE_DESKTOP_MARK not in environment
            )
