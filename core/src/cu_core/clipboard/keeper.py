"""Who put what is on the clipboard there, and what the user had on it before.

A change is the agent's if it comes from an app that the agent has acted on in this turn, and the user has not been at
work in that app since. Where the system does not name the app, it must come within a second of an action. Any other
change is the user's.
"""

import math
from collections.abc import Callable, Iterator
from typing import Literal

import anyio
import anyio.abc

from cu_core.clipboard.board import NOBODY, SELECTIONS, UNNAMED, Board, Copied, Selection
from cu_core.clipboard.uses import NO_USE, Action

AFTER_SECONDS = 1.0
"""How long after an action its effects may still come."""
SETTLE_SECONDS = 0.1
Need = Literal["", "paste", "overwrite", "withheld", "unheld"]
"""`paste` and `overwrite` need approval first. With `withheld` the action may go on, and the app can paste nothing.
With `unheld` nothing would stop the app from pasting, so the action needs approval as a paste.
"""


class _Slot:
    """One selection."""

    def __init__(self) -> None:
        self.users: Copied | None = None
        """What the user has in it. None until it is read, and again after each copy of theirs."""
        self.is_agents = False
        self.is_displaced = False
        self.agents_text: object = None
        self.is_in_doubt = False
        """The agent's copy has a new owner, which may be only a clipboard manager that took it over."""
        self.suspects: list[_Running] = []
        """The actions that may have made the last change, until the board has found out who did."""
        self.naming = anyio.Lock(fast_acquire=True)


class _Running:
    def __init__(self, action: Action, tell_withheld: Callable[[], None], before: "_Running | None") -> None:
        self.began = anyio.current_time()
        self.has_copied = False
        self.by_app: dict[int | None, _Running] = before.by_app if before else {}
        """The agent's last action on each process."""
        self.by_app[action.pid] = self
        self.action = action
        self.tell_withheld = tell_withheld
        self.until = math.inf

    def explains(self, pid: int | None) -> bool:
        """Whether that process's copy is this action's. If either is unknown, the action must have been meant to copy."""
        return pid == self.action.pid if pid and self.action.pid else self.action.use.copies


class Keeper:
    """The rules, for all the agents on one desktop."""

    def __init__(self, board: Board, tasks: anyio.abc.TaskGroup) -> None:
        self.own_pids: list[int] = []
        """cu's processes. One takes the clipboard to paste text, and then offers again what was there."""
        self._board = board
        self._tasks = tasks
        self._slots = {selection: _Slot() for selection in SELECTIONS}
        self._latest: dict[str, _Running] = {}
        """For each agent whose turn has not ended, its last action."""
        self._in_order = anyio.Lock(fast_acquire=True)
        board.on_change, board.may_have = self._on_change, self._may_have

    @property
    def is_needed(self) -> bool:
        return bool(self._latest) or any(map(self._board.is_serving, SELECTIONS))

    async def begin(self, action: Action, tell_withheld: Callable[[], None]) -> Need:
        if self._board.is_obtrusive and action.use == NO_USE:
            return ""
        async with self._in_order:
            if action.use.pastes:
                await self._await_copies()
            await self._look()
            at_stake = {
                name: slot.users for name, slot in self._slots.items() if slot.users and not slot.is_agents
            }
            at_stake = {
                name: users for name, users in at_stake.items() if not (users.is_empty or action.is_approved)
            }
            users = at_stake.get("CLIPBOARD")
            if at_stake.keys() & action.use.pastes:
                return "paste"
            if users and action.use.copies and not users.is_whole:
                return "overwrite"
            # An app can paste from a menu or by any key. It has to ask for the clipboard, though, if cu holds that.
            exposed = users if action.is_on_app and self._board.can_withhold else None
            if exposed and not exposed.is_whole:
                return "unheld"
            self._latest[action.agent] = _Running(action, tell_withheld, self._latest.get(action.agent))
            if exposed and not self._board.is_serving("CLIPBOARD"):
                self._board.write("CLIPBOARD", exposed)
            await self._board.settle()
            return "withheld" if exposed else ""

    async def end(self, agent: str) -> None:
        if (running := self._latest.get(agent)) and running.until == math.inf:
            running.until = anyio.current_time() + AFTER_SECONDS
            if not self._board.can_withhold:  # Such a board tells of a change only when it is asked.
                await anyio.sleep_until(running.until - SETTLE_SECONDS)
                self._board.catch_up()

    async def end_turn(self, agent: str, after: float = 0) -> None:
        """Once no agent is left, put back what the user had."""
        if (running := self._latest.get(agent)) is None:
            return
        running.until = min(running.until, anyio.current_time() + AFTER_SECONDS)
        await self._await_copies()
        await anyio.sleep(after)
        if self._latest.get(agent) is running and len(self._latest) == 1:
            await self._restore()
        self._tasks.start_soon(self._forget, agent, running)

    async def _forget(self, agent: str, running: _Running) -> None:
        """A slow app may still copy after the turn has ended."""
        await anyio.sleep_until(running.until)
        if self._latest.get(agent) is running:
            if len(self._latest) == 1:
                await self._restore()
            if self._latest.get(agent) is running:
                del self._latest[agent]

    async def _await_copies(self) -> None:
        """An app takes the clipboard a moment after the key that copies."""
        for running in self._acting():
            while running.action.use.copies and anyio.current_time() < running.until < math.inf:
                self._board.catch_up()
                if running.has_copied:
                    break
                await anyio.sleep(SETTLE_SECONDS / 10)

    async def _restore(self) -> None:
        async with self._in_order:
            await self._board.settle()
            await self._settle_doubts()
            for selection, slot in self._slots.items():
                if slot.is_displaced and slot.users and not slot.users.is_empty:
                    slot.users = Copied({}) if slot.users.is_secret and slot.is_agents else slot.users
                    self._board.write(selection, slot.users)
                    slot.is_agents = slot.is_displaced = False

    async def _look(self) -> None:
        await self._settle_doubts()
        for selection, slot in self._slots.items():
            while slot.users is None:
                slot.users = unread = Copied({}, is_whole=False)
                copied = await self._board.read(selection)
                if slot.users is unread:  # Otherwise the user has copied again meanwhile.
                    slot.users = copied

    async def _settle_doubts(self) -> None:
        self._board.catch_up()
        for selection, slot in self._slots.items():
            await self._name_copier(selection)
            if slot.is_in_doubt:
                slot.is_in_doubt = False
                if not slot.agents_text or await self._board.read_text(selection) != slot.agents_text:
                    slot.users, slot.is_agents, slot.is_displaced = None, False, False

    def _acting(self) -> list[_Running]:
        return [each for each in self._latest.values() if anyio.current_time() < each.until]

    def _on_change(self, selection: Selection, pid: int | None) -> None:
        slot = self._slots[selection]
        if slot.suspects and pid in self.own_pids:  # It will offer again a copy that now cannot be traced.
            self._credit(selection, None)
        slot.suspects = []
        if pid in self.own_pids or (pid == NOBODY and (slot.is_agents or self._acting())):
            slot.is_displaced = True
        elif pid != UNNAMED:
            self._credit(selection, next(self._copiers(pid), None))
        elif suspects := list(self._copiers(None)):
            slot.suspects = suspects
            self._tasks.start_soon(self._name_copier, selection)
        else:
            self._credit(selection, None)

    async def _name_copier(self, selection: Selection) -> None:
        slot = self._slots[selection]
        async with slot.naming:
            while suspects := slot.suspects:
                pid = await self._board.owner(selection)
                if slot.suspects is suspects:  # Otherwise there has been another change meanwhile.
                    slot.suspects = []
                    self._credit(selection, next((each for each in suspects if each.explains(pid)), None))

    def _credit(self, selection: Selection, copier: _Running | None) -> None:
        """Put a change down to that action, or else to the user."""
        slot = self._slots[selection]
        if copier and not slot.is_in_doubt:
            copier.has_copied |= selection == "CLIPBOARD"
            slot.is_agents = slot.is_displaced = True
            self._tasks.start_soon(self._note_text, selection)
        elif slot.is_agents:
            slot.is_in_doubt = True
        else:
            slot.users, slot.is_displaced = None, False

    def _copiers(self, pid: int | None) -> Iterator[_Running]:
        """The actions that can have made that process copy just now."""
        now = anyio.current_time()
        for running in (each for latest in self._latest.values() for each in latest.by_app.values()):
            action, is_recent = running.action, now < running.until
            if not (pid == action.pid if pid and action.pid else is_recent):
                continue
            # cu's input to an app is the system's own, like the user's. Its input to a tab is not.
            since = running.until - AFTER_SECONDS if action.is_on_app else running.began - SETTLE_SECONDS
            is_awaited = is_recent and action.use.copies and not running.has_copied
            if is_awaited or since == math.inf or not self._board.was_used_within(now - since, pid):
                yield running

    async def _note_text(self, selection: Selection) -> None:
        self._slots[selection].agents_text = await self._board.read_text(selection)

    def _may_have(self, pid: int | None) -> bool:
        refusing = [
            each
            for each in self._acting()
            if each.action.is_on_app and pid in (None, each.action.pid) and not each.action.is_approved
        ]
        for running in refusing:
            running.tell_withheld()
        return not refusing
