"""One window as an agent uses it: indexes, points, actions and reading them back."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Literal

import anyio

from cu_core.clipboard.uses import NO_USE, Use, use_of_button, use_of_chord, use_of_control
from cu_core.desktop.cells import CellRange, Entry
from cu_core.desktop.describing import aim_at, is_secret_focused, takes_secret
from cu_core.desktop.engine import (
    MASK,
    Click,
    Drag,
    Engine,
    Node,
    Point,
    Scroll,
    TextRange,
    Tree,
    Window,
    menu_titles,
)
from cu_core.desktop.front import FrontFinder, HandleClosed
from cu_core.desktop.input_queue import input_turn
from cu_core.desktop.lines import WindowIndexes, one_line
from cu_core.desktop.names import Purpose, plain
from cu_core.desktop.pixels import Clip, WindowPixels
from cu_core.desktop.settling import (
    ANY_EFFECT,
    DIALOG,
    NO_EFFECT,
    PERHAPS_DIALOG,
    SMALL_EFFECT,
    STILL_BUSY,
    Effect,
    Settler,
)
from cu_core.errors import BadInput, Blocked, CuError, Gone
from cu_core.flows.trace import Aim, current_trace, note_secret
from cu_core.operations.parameters import At
from cu_core.ui.keys import Chord, Modifier, desktop_chord, is_desktop_chord
from cu_core.ui.views import View

RECLICK_SECONDS = 0.2
READ_BACK_SECONDS = 2
TOOL_TIP = Effect(1.2, sets_off_work=False)
OPEN_LIST = Effect(5)
"""Of a click on a web page's drop-down. A browser builds its first list slowly."""
Placement = Literal["text", "cursor_before", "cursor_after"]
_OPENS_DIALOG = re.compile(r"(\.\.\.|…)\s*$")
"""By a convention of every desktop, a command that will ask for more ends in an ellipsis."""


class AppWindow:
    """One window of an app. While it has a modal dialog, or one that the agent opened, reads and actions go to that."""

    reach: Callable[[int], Awaitable["AppWindow"]]
    """Gives another window by its id, once its app is approved. The runtime sets it before each operation."""

    def __init__(self, engine: Engine, window: Window, vet: Callable[[Window], None]) -> None:
        self.guarding: Callable[[Window, Use], AbstractAsyncContextManager[None]] = lambda *_: nullcontext()
        """What goes around each action, to keep the user's clipboard out of it."""
        self.front = FrontFinder(engine, window, vet)
        self.settler = Settler(engine, self.front)
        self.indexes = WindowIndexes()
        self._engine = engine
        self._pixels = WindowPixels(engine)
        self._nodes: dict[int, tuple[int, Node]] = {}
        """The elements by index, each with the id of the window that it is in."""
        self._in_view: dict[int, set[int]] = {}
        self._trees: dict[bool, tuple[int, Node]] = {}
        """The latest read of what is in sight and of the whole, each with its window's id."""
        self._last_clicked: At | None = None
        self._last_read: int | None = None
        self._has_unread_action = False

    @property
    def window(self) -> Window:
        return self.front.window

    async def look(self, *, whole: bool = False, to_show: bool = False) -> tuple[Window, Tree]:
        """The tree of the window in front, once the last action has had its effect. Its elements get indexes."""
        front, tree = await self._settled(whole=whole, to_show=to_show)
        self._index(front, tree, whole=whole)
        return front, tree

    async def read(self, *, whole: bool = False, around: str = "") -> View:
        has_acted, self._has_unread_action = self._has_unread_action, False
        try:
            front, tree = await self._settled(whole=whole, to_show=True)
        except HandleClosed as closed:
            if has_acted:
                return View(f"The {closed}", "", place="/closed")
            raise
        if tree.has_unread_choices:
            async with input_turn(front.app.id):
                await self._engine.read_choices(front, tree)
        body = self._index(front, tree, whole=whole, around=around)
        self._last_read = front.id
        is_busy = (has_acted and self.settler.is_busy) or (tree.is_changing and bool(tree.root.children))
        self._engine.notes.extend([*tree.advice, *[STILL_BUSY] * is_busy])
        kind = "Window" if front.id == self.window.id else "Modal dialog" if front.is_modal else "Dialog"
        others = ", ".join(f'{other.id} "{one_line(other.title)}"' for other in self.front.others)
        footer = [tree.remark, others and f"Other windows of this app, by windowId: {others}"]
        header = f'{kind}: "{one_line(front.title)}", App: {one_line(front.app.name)}.'
        verdict = None if whole else await self._pixels.verdict(front, has_tree=bool(tree.root.children))
        place = f"/{self.front.opening_of(front)}"
        return View(header, body, "\n".join(filter(None, footer)), whole, place=place, if_same=verdict)

    async def read_within(self, index: int) -> Tree:
        """All of one element, also what is out of sight."""
        front = await self.front.find()
        node = await self.node(front, index, may_be_disabled=True)
        may_open = node.role == "combo box"
        async with input_turn(front.app.id) if may_open else nullcontext():
            tree = await self._engine.read_within(front, node)
        self.settler.secrets.mask(tree.root)
        return tree

    async def screenshot(self, clip: Clip | None) -> bytes:
        await self.settler.settle(to_show=True)
        return await self._pixels.screenshot(await self.front.find(), clip)

    async def click(self, at: At, click: Click) -> None:
        await self._await_release(at, RECLICK_SECONDS if isinstance(at, int) else ANY_EFFECT.seconds)
        self._last_clicked = at
        use = use_of_button(click.button) if click.button == "middle" else use_of_control(self._command(at))
        async with self._acting(at, self._effect_of_click(at), use) as front:
            is_done = await self._engine.click(front, await self._target(front, at), click)
        if is_done:
            self.settler.expect(NO_EFFECT)

    async def _await_release(self, at: At, seconds: float) -> None:
        """Two presses in one place must not become a double click, or one press of a button that is still down."""
        if at == self._last_clicked:
            await anyio.sleep_until(self.settler.acted_at + seconds)

    async def hover(self, at: At) -> None:
        async with self._acting(at, TOOL_TIP) as front:
            await self._pixels.remember(front)  # No tree has tool tips.
            await self._engine.hover(front, await self._target(front, at))

    async def drag(self, start: At, end: At, into: "AppWindow", modifiers: tuple[Modifier, ...]) -> None:
        await self._await_release(start, ANY_EFFECT.seconds)
        await into.settler.settle()
        async with self._acting(start) as front:
            other = front if into is self else await into.front.find()
            drag = Drag(await self._target(front, start), await into._target(other, end), other, modifiers)
            await self._engine.drag(front, drag)
        into.settler.expect(ANY_EFFECT)

    async def scroll(self, at: At, scroll: Scroll) -> None:
        async with self._acting(at) as front:
            await self._engine.scroll(front, await self._target(front, at), scroll)

    async def press_key(self, chord: Chord, seconds: float) -> None:
        if is_desktop_chord(chord):
            raise desktop_chord()
        async with self._acting(None, _effect_of(chord), use_of_chord(chord)) as front:
            if len(chord.key) == 1 and set(chord.modifiers) <= {"shift"}:
                await self._note_if_secret(front, "")
            await self._engine.press_key(front, chord, seconds)

    async def type_text(self, text: str) -> None:
        # A final Return is a separate action, so that the wait for its effect does not end when the text appears.
        for part in filter(None, (text[:-1], "\n") if text.endswith("\n") else (text,)):
            async with self._acting() as front:
                await self._note_if_secret(front, part)
                await self._engine.type_text(front, part)

    async def paste(self, text: str) -> None:
        async with self._acting() as front:
            await self._note_if_secret(front, "")
            await self._engine.paste(front, text)

    async def set_value(self, index: int, value: str) -> None:
        async with self._acting(index, SMALL_EFFECT) as front:
            node = await self.node(front, index)
            if takes_secret(node):
                note_secret()
            await self._engine.set_value(front, node, value)
            deadline = anyio.current_time() + READ_BACK_SECONDS
            while (now := await self._refresh(front, node)) and not _holds(now, value):
                if _shown(now) not in (_shown(node), ""):
                    self._engine.notes.append(f"The app changed the value that element {index} was given.")
                    break
                if anyio.current_time() > deadline:
                    advice = ". For an option that is a command, click the box and then the option."
                    raise CuError(
                        f"element {index} did not take that value{advice * (node.role == 'combo box')}"
                    )
                await anyio.sleep(0.02)

    async def set_checked(self, index: int, wanted: bool) -> None:
        async def is_as_wanted() -> bool:
            front, _ = await self.look()
            node = await self.node(front, index)
            return ("checked" in node.flags) == wanted

        if not self._engine.reads_checks:
            raise CuError("setting a check box works only on Linux, where its state is known. Click it.")
        if not await is_as_wanted():
            await self.click(index, Click())
            if not await is_as_wanted():
                raise CuError(f"element {index} is still {'not ' * wanted}checked after a click")

    async def select_text(
        self, index: int, text: str, prefix: str, suffix: str, placement: Placement
    ) -> None:
        async with self._acting(index, NO_EFFECT) as front:
            node = await self.node(front, index)
            content, wanted = node.value or node.name, prefix + text + suffix
            found = content.find(wanted)
            if found < 0 or content == MASK:
                raise CuError(f"element {index} does not hold that text")
            if content.find(wanted, found + 1) >= 0:
                raise CuError(f"element {index} holds that text more than once. Give a prefix or a suffix.")
            start = found + len(prefix)
            end = start + len(text)
            part = {"text": (start, end), "cursor_before": (start, start), "cursor_after": (end, end)}[
                placement
            ]
            await self._engine.select_text(front, node, TextRange(*part))

    async def perform(self, index: int, action: str) -> None:
        titles = menu_titles(action)
        async with self._acting(
            index, use=use_of_control(titles[-1] if titles else self._command(index))
        ) as front:
            await self._engine.perform(front, await self.node(front, index), action)

    async def close(self) -> None:
        _, tree = await self.look()
        async with self._acting(None, DIALOG) as front:
            await self._engine.perform(front, tree.root, "close")

    async def cells(self, area: CellRange, *, formulas: bool) -> list[list[str]]:
        await self.settler.settle()
        # Some formulas can be read only by moving the sheet's cursor, which must not happen under another's keys.
        async with input_turn(self.window.app.id) if formulas else nullcontext():
            return await self._engine.cells(await self.front.find(), area, formulas=formulas)

    async def set_cells(self, area: CellRange, rows: Sequence[Sequence[Entry]]) -> None:
        async with self._acting(None, SMALL_EFFECT) as front:
            await self._engine.set_cells(front, area, rows)

    async def select_cells(self, area: CellRange) -> None:
        async with self._acting(None, SMALL_EFFECT) as front:
            await self._engine.select_cells(front, area)

    async def node(self, front: Window, index: int, *, may_be_disabled: bool = False) -> Node:
        """The element as it is now. It is an error if it cannot be used."""
        if not self.indexes.was_given(index):
            raise BadInput(f"{index} is not an element of this window. Read it with getAXState().")
        place, known = self._nodes.get(index, (None, None))
        if place == self.window.id != front.id:
            raise Blocked(f"element {index} is behind a modal dialog. Read the dialog with getAXState().")
        node = await self._refresh(front, known) if known and place == front.id else None
        # Apps enable a button a moment after its form has been filled in.
        while node and "disabled" in node.flags and anyio.current_time() < self.settler.acted_at + 1:
            await anyio.sleep(0.02)
            node = await self._refresh(front, node)
        if node is None:
            raise Gone(f"element {index} is stale: it has gone or changed. Read again with getAXState().")
        if "disabled" in node.flags and not may_be_disabled:
            raise Blocked(f"element {index} is disabled")
        return node

    async def _refresh(self, front: Window, node: Node) -> Node | None:
        if fresh := await self._engine.refresh(front, node):
            self.settler.secrets.mask(fresh)
        return fresh

    def _effect_of_click(self, at: At) -> Effect:
        if isinstance(at, int) and at in self._nodes and self._nodes[at][1].options:
            return OPEN_LIST
        return DIALOG if _OPENS_DIALOG.search(self._command(at)) else ANY_EFFECT

    async def note_aim(self, index: int, purpose: Purpose) -> None:
        """Name an element for a flow, from the reads that there are already."""
        if (trace := current_trace()) is None:
            return
        if settled := await self.settler.settle():
            self._index(*settled, whole=False)
        if index in self._nodes:
            key = self._nodes[index][1].key
            aims = (aim_at(root, key, purpose) for _, (_, root) in sorted(self._trees.items()))
            trace.aims[index] = next((aim for aim in aims if aim is not None), Aim())

    async def _note_if_secret(self, front: Window, text: str) -> None:
        if current_trace() is None or text == "\n":
            return
        place, root = self._trees.get(False, (None, None))
        # The last read may be of another window, or from before the focus moved.
        if root is None or place != front.id or any(map(takes_secret, root.walk())):
            root = (await self._engine.read(front, whole=False)).root
        if is_secret_focused(root, text):
            note_secret()

    def _command(self, at: At) -> str:
        """The name of the button or menu item, if that is what `at` is."""
        node = self._nodes[at][1] if isinstance(at, int) and at in self._nodes else None
        return node.name if node and re.search("button|menu item", node.role) else ""

    async def _settled(self, *, whole: bool, to_show: bool = False) -> tuple[Window, Tree]:
        settled = await self.settler.settle(to_show=to_show)
        return settled if settled and not whole else await self.settler.read(whole=whole)

    @asynccontextmanager
    async def _acting(
        self, at: At | None = None, effect: Effect = ANY_EFFECT, use: Use = NO_USE
    ) -> AsyncIterator[Window]:
        # The last action may be opening the dialog that this one is meant for.
        if settled := await self.settler.settle():
            self._index(*settled, whole=False)
        if isinstance(at, int) and at in self._nodes and self._nodes[at][0] == self.window.id:
            self.front.leave_dialogs()
        async with self.guarding(await self.front.find(), use), input_turn(self.window.app.id):
            front = await self.front.find()
            # What a point does, no tree may show.
            if isinstance(at, tuple) or len(self._in_view.get(front.id, ())) == 1:
                await self._pixels.remember(front)
            yield front
        self._has_unread_action = True
        self.settler.expect(effect)

    def _index(self, front: Window, tree: Tree, *, whole: bool, around: str = "") -> str:
        body, nodes = self.indexes.render(tree.root, around, may_fold=not whole)
        self._trees[whole] = front.id, tree.root
        if not whole:
            for gone in self._in_view.get(front.id, set()) - nodes.keys():
                self._nodes.pop(gone, None)
            # What is in a menu bar can be used whether or not its menu is open.
            menus = {each.key for node in nodes.values() if node.role == "menu bar" for each in node.walk()}
            self._in_view[front.id] = {index for index, node in nodes.items() if node.key not in menus}
        self._nodes.update((index, (front.id, node)) for index, node in nodes.items())
        return body

    async def _target(self, front: Window, at: At) -> Node | Point:
        if isinstance(at, int):
            return await self.node(front, at)
        return await self._pixels.point(front, at, self._last_read)


def _effect_of(chord: Chord) -> Effect:
    held, key = set(chord.modifiers), chord.key.lower()
    if held & {"ctrl", "super"} and key in (("s", "e") if "shift" in held else ("o", "p")):
        return DIALOG
    if held & {"ctrl", "super"} and key == "s":
        return PERHAPS_DIALOG
    is_command = held - {"shift"} or re.fullmatch(r"Return|KP_Enter|Escape|Menu|F\d+| ", chord.key)
    return ANY_EFFECT if is_command else SMALL_EFFECT


def _shown(node: Node) -> str:
    """A list's cell has its content as its name."""
    return node.name if node.value is None and node.role == "cell" else node.value or ""


def _holds(node: Node, value: str) -> bool:
    shown = _shown(node)
    if shown in (value, MASK) or (node.role == "combo box" and plain(shown) == plain(value)):
        return True
    try:
        return float(shown) == float(value)
    except ValueError:
        return False
