"""Waits for what an action set off: a change in the tree, a dialog, and the app's own work."""

import math
import re
from collections.abc import Hashable
from typing import NamedTuple

import anyio

from cu_core.desktop.engine import Engine, Node, Tree, Window, WindowGone
from cu_core.desktop.front import FrontFinder
from cu_core.desktop.masking import SecretFields

FILLING_SECONDS = 0.1
CHANGING_SECONDS = 3
BUSY_SECONDS = 8
RESTLESS_SECONDS = 0.3
"""The wait for an app that was still busy after the longer one, as one that plays a film always is."""
OPENING_SECONDS = 60
SEARCH_DELAY_SECONDS = 0.3
"""A search field sleeps before it searches, in case more is typed. GTK's sleeps for half as long as this."""
_SEARCH = re.compile("search|filter|find", re.IGNORECASE)
STILL_BUSY = "The app is still busy, so this may not be final. waitFor(text) waits for more."


class Effect(NamedTuple):
    """What an action is expected to do."""

    seconds: float
    """How long to wait for it, if nothing shows sooner."""
    sets_off_work: bool = True
    opens_window: bool = False
    """Other changes, such as a button that looks pressed, do not end the wait."""


ANY_EFFECT = Effect(0.5)
SMALL_EFFECT = Effect(0.05, sets_off_work=False)
"""Of keys that only move or edit. It shows as soon as the app has taken them."""
NO_EFFECT = Effect(0, sets_off_work=False)
JUST_OPENED = Effect(0)
PERHAPS_DIALOG = Effect(1.5, opens_window=True)
DIALOG = Effect(3, opens_window=True)


class _State(NamedTuple):
    windows: object
    fields: int
    elements: list[object]
    searches: dict[Hashable, str | None]
    """What each search field holds."""


class Settler:
    """Reads the window in front, after waiting for the last action's effect."""

    def __init__(self, engine: Engine, front: FrontFinder) -> None:
        self.acted_at = -math.inf
        self.is_busy = False
        """Whether the last wait ended with the app still at work."""
        self.secrets = SecretFields()
        self._engine = engine
        self._front = front
        self._awaited: Effect | None = None
        self._last_front = front.window.id
        self._question: Window | None = None
        """The window last read, if it was an alert."""
        self._state = _State(None, 0, [], {})

    def expect(self, effect: Effect) -> None:
        self.acted_at, self._awaited = anyio.current_time(), effect
        self._front.following_until = self.acted_at + OPENING_SECONDS

    async def settle(self, *, to_show: bool = False) -> tuple[Window, Tree] | None:
        """After an action, read until its effect shows, and then until a read after a rest finds nothing new.

        A small effect gets the second part only before it is shown, so that a run of keys stays quick.
        """
        effect, self._awaited = self._awaited, None
        if effect is None:
            return None
        searches, question = self._state.searches, self._question
        front, tree = await self._await_change(effect)
        # A dialog that asked, say, whether to replace a file is in sight again before it acts on the answer.
        if question and front.id == question.owner != self._front.window.id:
            front, tree = await self._await_change(PERHAPS_DIALOG)
        if not (effect.sets_off_work or (to_show and effect.seconds)):
            return front, tree
        if any(searches.get(key, value) != value for key, value in self._state.searches.items()):
            await anyio.sleep_until(self.acted_at + SEARCH_DELAY_SECONDS)
        front, tree, is_at_rest = await self._await_rest(front, tree)
        self.is_busy = not is_at_rest or (tree.is_changing and bool(tree.root.children))
        return front, tree

    async def _await_rest(self, front: Window, tree: Tree) -> tuple[Window, Tree, bool]:
        """Also says whether the app came to rest. A slow read that finds nothing new does not count against that."""
        deadline, idle_reads = anyio.current_time() + (RESTLESS_SECONDS if self.is_busy else BUSY_SECONDS), 0
        while True:
            limit = max(deadline, anyio.current_time() + RESTLESS_SECONDS)
            has_worked = await self._engine.wait_while_busy(front, limit - anyio.current_time())
            is_working = has_worked and anyio.current_time() >= limit
            if self._engine.awaits_effects and await self._front.find() == front:
                return front, tree, True
            previous, (front, tree) = self._state, await self._await_change(NO_EFFECT)
            idle_reads = (idle_reads + 1) * (self._state == previous)
            if is_working or (not idle_reads and anyio.current_time() >= deadline):
                return front, tree, False
            # A read is work for the app too, so two that find nothing new end the wait even if it has worked.
            if idle_reads > has_worked:
                return front, tree, True

    async def _await_change(self, effect: Effect) -> tuple[Window, Tree]:
        before, shown, pause = self._state, self._last_front, 0.004
        limit = max(anyio.current_time(), self.acted_at + effect.seconds) + CHANGING_SECONDS
        while True:
            started, previous = anyio.current_time(), self._state
            front, tree = await self.read(whole=False)
            # A dialog goes on filling itself in after it opens.
            is_filling = front.id not in (shown, self._front.window.id) and self._state != previous
            has_shown = self._state[:2] != before[:2] if effect.opens_window else self._state != before
            is_over = has_shown or started >= self.acted_at + effect.seconds
            if started >= limit or (is_over and not tree.is_changing and not is_filling):
                return front, tree
            await anyio.sleep(FILLING_SECONDS if is_filling else pause)
            pause = min(2 * pause, 0.05)

    async def read(self, *, whole: bool) -> tuple[Window, Tree]:
        front = await self._front.find()
        try:
            tree = await self._engine.read(front, whole=whole)
        except WindowGone:  # A dialog may have just closed, so read the window behind it.
            await anyio.sleep(FILLING_SECONDS)
            front = await self._front.find()
            tree = await self._engine.read(front, whole=whole)
        self.secrets.mask(tree.root)
        if not whole:
            self._last_front, self._question = front.id, front if tree.root.role == "alert" else None
            self._state = _state_of((front.id, front.title, len(self._front.others)), tree.root)
        return front, tree


def _state_of(windows: object, root: Node) -> _State:
    """The parts of a tree that show an action's effect. Focus and menus change before it, so they are left out."""
    elements: list[object] = []
    searches: dict[Hashable, str | None] = {}
    pending, fields = [root], 0
    while pending:
        node = pending.pop()
        if node.role != "menu bar":
            elements.append(
                (node.key, node.name, node.value, [flag for flag in node.flags if flag != "focused"])
            )
            if "settable" in node.flags:
                fields += 1
                if _SEARCH.search(node.name):
                    searches[node.key] = node.value
            pending += node.children
    return _State(windows, fields, elements, searches)
