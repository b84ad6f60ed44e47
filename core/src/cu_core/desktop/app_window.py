"""One window as an agent uses it: indexes, points, waiting for effects and reading them back."""

import io
import math
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Literal

import anyio

from cu_core.clipboard.uses import NO_USE, Use, use_of_button, use_of_chord, use_of_control
from cu_core.desktop.engine import (
    MASK,
    Click,
    Engine,
    Node,
    Point,
    Scroll,
    TextRange,
    Tree,
    Window,
    WindowGone,
    menu_titles,
)
from cu_core.desktop.input_queue import input_turn
from cu_core.desktop.lines import WindowIndexes, one_line
from cu_core.errors import BadInput, Blocked, CuError, Gone
from cu_core.operations.parameters import At
from cu_core.ui.images import fitting_scale
from cu_core.ui.keys import Chord, desktop_chord, is_desktop_chord
from cu_core.ui.views import View

EFFECT_SECONDS = 0.5
"""How long a read waits for an action's effect, if none shows sooner."""
SMALL_EFFECT_SECONDS = 0.05
"""The shorter wait for keys that only move or edit, whose effect shows as soon as the app has taken them."""
RECLICK_SECONDS = 0.2
FILLING_SECONDS = 0.1
CHANGING_SECONDS = 3
OPENING_SECONDS = 60
Placement = Literal["text", "cursor_before", "cursor_after"]


class AppWindow:
    """One window of an app. While it has a modal dialog, or one that the agent opened, reads and actions go to that."""

    def __init__(self, engine: Engine, window: Window, vet: Callable[[Window], None]) -> None:
        self.window = window
        self.guarding: Callable[[Window, Use], AbstractAsyncContextManager[None]] = lambda *_: nullcontext()
        """What goes around each action, to keep the user's clipboard out of it."""
        self._engine = engine
        self._vet = vet
        self._indexes = WindowIndexes()
        self._nodes: dict[int, tuple[int, Node]] = {}
        """The elements by index, each with the id of the window that it is in."""
        self._in_view: dict[int, set[int]] = {}
        self._others: list[Window] = []
        self._known: set[int] = set()
        self._opened: set[int] = set()
        self._last_clicked: At | None = None
        self._last_front = window.id
        self._last_state: object = None
        self._acted_at = -math.inf
        self._awaited_until: float | None = None

    def leave_dialogs(self) -> None:
        """Go back to the window itself, unless a modal dialog is in the way."""
        self._opened.clear()

    async def read(self, *, whole: bool = False, around: str = "") -> View:
        settled = await self._settle()
        front, tree = settled if settled and not whole else await self._read(whole=whole)
        body = self._index(front, tree, whole=whole, around=around)
        kind = "Window" if front.id == self.window.id else "Modal dialog" if front.is_modal else "Dialog"
        others = ", ".join(f'{other.id} "{one_line(other.title)}"' for other in self._others)
        footer = [tree.remark, others and f"Other windows of this app, by windowId: {others}"]
        header = f'{kind}: "{one_line(front.title)}", App: {one_line(front.app.name)}.'
        return View(header, body, "\n".join(filter(None, footer)), whole)

    async def screenshot(self) -> bytes:
        await self._settle()
        image = await self._engine.capture(await self._front())
        if (scale := fitting_scale(*image.size)) < 1:
            image = image.resize((round(image.width * scale), round(image.height * scale)))
        encoded = io.BytesIO()
        image.save(encoded, "PNG", compress_level=1)
        return encoded.getvalue()

    async def click(self, at: At, click: Click) -> None:
        # Two clicks in one place must not become a double click, or one press of a button that is still down.
        if at == self._last_clicked:
            await anyio.sleep_until(
                self._acted_at + (RECLICK_SECONDS if isinstance(at, int) else EFFECT_SECONDS)
            )
        self._last_clicked = at
        use = use_of_button(click.button) if click.button == "middle" else self._use_of(at)
        async with self._acting(at, use=use) as front:
            is_done = await self._engine.click(front, await self._target(front, at), click)
        if is_done:
            self._awaited_until = 0

    async def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        async with self._acting() as front:
            await self._engine.drag(front, await self._point(front, start), await self._point(front, end))

    async def scroll(self, at: At, scroll: Scroll) -> None:
        async with self._acting(at) as front:
            await self._engine.scroll(front, await self._target(front, at), scroll)

    async def press_key(self, chord: Chord, seconds: float) -> None:
        if is_desktop_chord(chord):
            raise desktop_chord()
        is_command = {*chord.modifiers} - {"shift"} or re.fullmatch(
            r"Return|KP_Enter|Escape|Menu|F\d+| ", chord.key
        )
        patience = EFFECT_SECONDS if is_command else SMALL_EFFECT_SECONDS
        async with self._acting(None, patience, use_of_chord(chord)) as front:
            await self._engine.press_key(front, chord, seconds)

    async def type_text(self, text: str) -> None:
        # A final Return is a separate action, so that the wait for its effect does not end when the text appears.
        for part in filter(None, (text[:-1], "\n") if text.endswith("\n") else (text,)):
            async with self._acting() as front:
                await self._engine.type_text(front, part)

    async def paste(self, text: str) -> None:
        async with self._acting() as front:
            await self._engine.paste(front, text)

    async def set_value(self, index: int, value: str) -> None:
        async with self._acting(index, SMALL_EFFECT_SECONDS) as front:
            node = await self._node(front, index)
            await self._engine.set_value(front, node, value)
            deadline = anyio.current_time() + 4 * EFFECT_SECONDS
            while (now := await self._engine.refresh(front, node)) and not _holds(now, value):
                if now.value != node.value:
                    self._engine.notes.append(f"The app changed the value that element {index} was given.")
                    break
                if anyio.current_time() > deadline:
                    raise CuError(f"element {index} did not take that value")
                await anyio.sleep(0.02)

    async def select_text(
        self, index: int, text: str, prefix: str, suffix: str, placement: Placement
    ) -> None:
        async with self._acting(index, 0) as front:
            node = await self._node(front, index)
            content, wanted = node.value or "", prefix + text + suffix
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
        use = use_of_control(titles[-1]) if (titles := menu_titles(action)) else self._use_of(index)
        async with self._acting(index, use=use) as front:
            await self._engine.perform(front, await self._node(front, index), action)

    def _use_of(self, at: At) -> Use:
        node = self._nodes[at][1] if isinstance(at, int) and at in self._nodes else None
        return use_of_control(node.name) if node and re.search("button|menu item", node.role) else NO_USE

    @asynccontextmanager
    async def _acting(
        self, at: At | None = None, patience: float = EFFECT_SECONDS, use: Use = NO_USE
    ) -> AsyncIterator[Window]:
        # The last action may be opening the dialog that this one is meant for.
        if settled := await self._settle():
            self._index(*settled, whole=False)
        if isinstance(at, int) and at in self._nodes and self._nodes[at][0] == self.window.id:
            self.leave_dialogs()
        async with self.guarding(self.window, use), input_turn(self.window.app.id):
            yield await self._front()
        self._acted_at = anyio.current_time()
        self._awaited_until = self._acted_at + patience

    async def _settle(self) -> tuple[Window, Tree] | None:
        """After an action, read until something has changed."""
        if self._awaited_until is None:
            return None
        before, pause, limit = self._last_state, 0.004, anyio.current_time() + CHANGING_SECONDS
        until, self._awaited_until = self._awaited_until, None
        shown = self._last_front
        while True:
            started, previous = anyio.current_time(), self._last_state
            front, tree = await self._read(whole=False)
            # A dialog goes on filling itself in after it opens.
            is_filling = front.id not in (shown, self.window.id) and self._last_state != previous
            has_ended = self._last_state != before or started >= until
            if started >= limit or (has_ended and not tree.is_changing and not is_filling):
                return front, tree
            await anyio.sleep(FILLING_SECONDS if is_filling else pause)
            pause = min(2 * pause, 0.05)

    async def _read(self, *, whole: bool) -> tuple[Window, Tree]:
        front = await self._front()
        try:
            tree = await self._engine.read(front, whole=whole)
        except WindowGone:  # A dialog may have just closed, so read the window behind it.
            await anyio.sleep(FILLING_SECONDS)
            front = await self._front()
            tree = await self._engine.read(front, whole=whole)
        if not whole:
            self._last_front = front.id
            self._last_state = (front.id, front.title, len(self._others), _state(tree.root))
        return front, tree

    async def _front(self) -> Window:
        windows = await self._engine.windows(self.window.pid)
        front = next(
            (each for each in windows if (each.id, each.app) == (self.window.id, self.window.app)), None
        )
        if front is None:
            raise Gone(f"window {self.window.id} has closed. cua.listWindows() shows those that are open.")
        self.window, passed = front, {front.id}
        if anyio.current_time() < self._acted_at + OPENING_SECONDS:
            self._opened |= {each.id for each in windows if each.owner} - self._known
        self._known = {each.id for each in windows}
        self._opened &= self._known
        dialogs = [each for each in windows if each.is_modal or each.id in self._opened]
        while dialog := next(
            (each for each in dialogs if each.id not in passed and each.owner in (front.id, None)), None
        ):
            front = dialog
            passed.add(front.id)
        self._others = [each for each in windows if each.id not in passed and each.app == self.window.app]
        self._vet(front)
        return front

    def _index(self, front: Window, tree: Tree, *, whole: bool, around: str = "") -> str:
        body, nodes = self._indexes.render(tree.root, around)
        if not whole:
            for gone in self._in_view.get(front.id, set()) - nodes.keys():
                self._nodes.pop(gone, None)
            # What is in a menu bar can be used whether or not its menu is open.
            menus = {each.key for node in nodes.values() if node.role == "menu bar" for each in node.walk()}
            self._in_view[front.id] = {index for index, node in nodes.items() if node.key not in menus}
        self._nodes.update((index, (front.id, node)) for index, node in nodes.items())
        return body

    async def _target(self, front: Window, at: At) -> Node | Point:
        return await (self._node(front, at) if isinstance(at, int) else self._point(front, at))

    async def _node(self, front: Window, index: int) -> Node:
        if not self._indexes.was_given(index):
            raise BadInput(f"{index} is not an element of this window. Read it with getAXState().")
        place, known = self._nodes.get(index, (None, None))
        if place == self.window.id != front.id:
            raise Blocked(f"element {index} is behind a modal dialog. Read the dialog with getAXState().")
        node = await self._engine.refresh(front, known) if known and place == front.id else None
        # Apps enable a button a moment after its form has been filled in.
        while (
            node and "disabled" in node.flags and anyio.current_time() < self._acted_at + 2 * EFFECT_SECONDS
        ):
            await anyio.sleep(0.02)
            node = await self._engine.refresh(front, node)
        if node is None:
            raise Gone(f"element {index} is stale: it has gone or changed. Read again with getAXState().")
        if "disabled" in node.flags:
            raise Blocked(f"element {index} is disabled")
        return node

    async def _point(self, front: Window, at: tuple[float, float]) -> Point:
        width, height = await self._engine.size(front)
        scale = fitting_scale(width, height)
        x, y = at[0] / scale, at[1] / scale
        if not (0 <= x < width and 0 <= y < height):
            raise BadInput(
                f"the point [{at[0]:g}, {at[1]:g}] is outside the window, whose screenshot is "
                f"{round(width * scale)}x{round(height * scale)}"
            )
        return Point(int(x), int(y))


def _state(root: Node) -> list[object]:
    """The parts of a tree that show an action's effect. Focus and menus change before it, so they are left out."""
    state: list[object] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.role != "menu bar":
            state.append(
                (node.key, node.name, node.value, [flag for flag in node.flags if flag != "focused"])
            )
            pending += node.children
    return state


def _holds(node: Node, value: str) -> bool:
    shown = node.value or ""
    if shown in (value, MASK) or (node.role == "combo box" and shown.casefold() == value.strip().casefold()):
        return True
    try:
        return float(shown) == float(value)
    except ValueError:
        return False
