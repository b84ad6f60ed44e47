"""Decides which calls are refused because the user stopped the turn, or its parent's has ended. No I/O and no clock."""

from typing import Literal

from cu_core.contract.events import Caller

Refusal = Literal["stopped", "parent ended"]


class Admission:
    """One conversation's stops and turn ends.

    Only a report from the harness ends a parent's turn here. Idle time and resets do not.
    """

    def __init__(self) -> None:
        self._main_turns_ended = 0
        self._main_is_between_turns = False
        self._parent_of: dict[str, int] = {}
        """For each subagent, how many main turns had ended before the one that started it."""
        self._turn_of: dict[str | None, str | None] = {}
        self._stopped_until: dict[str | None, float] = {}
        self._all_stopped_until = 0.0

    def turn_started(self, caller: Caller) -> None:
        if caller.agent is None:
            if caller.turn is not None and self._turn_of.get(None) not in (None, caller.turn):
                self.turn_ended(Caller(caller.session))  # Its end may have gone unreported, as after Esc.
            self._main_is_between_turns = False
        else:
            self._parent_of[caller.agent] = self._current_parent()
        self._saw_turn(caller)

    def turn_ended(self, caller: Caller) -> None:
        if caller.turn is not None and self._turn_of.get(caller.agent) not in (None, caller.turn):
            return  # A late report about an earlier turn.
        self._lift(caller.agent)
        if caller.agent is not None:
            self._parent_of.pop(caller.agent, None)
            self._turn_of.pop(caller.agent, None)
        elif not self._main_is_between_turns:
            self._main_turns_ended += 1
            self._main_is_between_turns = True

    def stop(self, agent: str | None, until: float, *, everyone: bool) -> None:
        """With `everyone`, the stop also holds for agents that have made no call yet."""
        self._stopped_until[agent] = until
        if everyone:
            self._all_stopped_until = until

    def is_stopped(self, now: float) -> bool:
        return now < max([self._all_stopped_until, *self._stopped_until.values()])

    def resume(self) -> None:
        self._stopped_until.clear()
        self._all_stopped_until = 0.0

    def refusal(self, caller: Caller, now: float, *, subagents_may_outlast: bool) -> Refusal | None:
        self._saw_turn(caller)
        if now < max(self._stopped_until.get(caller.agent, 0), self._all_stopped_until):
            return "stopped"
        if caller.agent is None:
            return None
        parent = self._parent_of.setdefault(caller.agent, self._current_parent())
        return "parent ended" if parent < self._main_turns_ended and not subagents_may_outlast else None

    def _current_parent(self) -> int:
        return self._main_turns_ended - self._main_is_between_turns

    def _saw_turn(self, caller: Caller) -> None:
        if caller.turn is not None and caller.turn != self._turn_of.get(caller.agent):
            self._turn_of[caller.agent] = caller.turn
            self._lift(caller.agent)

    def _lift(self, agent: str | None) -> None:
        self._stopped_until.pop(agent, None)
        if agent is None:
            self._all_stopped_until = 0.0
