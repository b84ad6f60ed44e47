"""One agent: its own runtimes, its turns, and its calls in order."""

import math
import os
import time
from collections import deque
from collections.abc import Callable
from functools import partial

import anyio
from msgspec.structs import replace

from cu_core.activity import log_activity
from cu_core.approvals.broker import Broker
from cu_core.contract.events import EndReason, Session, Turn
from cu_core.contract.harness import ToolCall
from cu_core.drivers.base import with_notes
from cu_core.drivers.browser_tool import BROWSER_TOOL
from cu_core.drivers.gate import ApprovalGate
from cu_core.drivers.link import RuntimeDied
from cu_core.errors import CuError
from cu_core.relay import open_turns
from cu_core.relay.context import RelayContext
from cu_core.relay.operation_hooks import OperationHooks
from cu_core.relay.overflow import unseen_text
from cu_core.relay.runtime_slot import RuntimeSlot
from cu_core.relay.turns import Change, Started, Turns
from cu_core.wire.mcp import RESET_REPLY, text_result

SHUTDOWN_SECONDS = 0.2
"""How long a closing relay waits for the runtime to confirm a turn's end."""


class Agent:
    """The main agent of a conversation, or one subagent."""

    def __init__(self, context: RelayContext, session: Session, name: str | None, broker: Broker) -> None:
        self.name = name
        self.turns = Turns(lambda: Turn(os.urandom(12).hex(), session, name))
        self.finished = False
        self.gate = ApprovalGate(broker)
        self._context = context
        self._session = session
        self._is_introduced = False
        self._operation_hooks = OperationHooks(context.plugins)
        self._slots = {
            tool: RuntimeSlot(
                context.runtime_tasks,
                partial(context.open_driver, self.gate, self._operation_hooks.handlers, tool),
            )
            for tool in ("js", BROWSER_TOOL)
        }
        self._changes: deque[Change] = deque()
        self._changes_applied: anyio.Event | None = None
        self._one_at_a_time = anyio.Lock(fast_acquire=True)
        self._running: anyio.CancelScope | None = None
        self._stop_message = ""
        self._wake = anyio.Event()
        self._wake_at = math.inf

    async def run(self) -> None:
        """Carry out the turn ends that come between calls, until the agent has finished."""
        try:
            while not (self.finished and self.turns.open is None and not self._changes):
                self._wake_at = self.turns.idle_at
                with anyio.CancelScope(deadline=self._wake_at):
                    await self._wake.wait()
                self._wake = anyio.Event()
                self._changes += self.turns.time_passed(anyio.current_time())
                async with self._one_at_a_time:
                    await self._apply_changes()
        finally:
            self.finished = True
            self.stop_call("cu is shutting down")
            with anyio.CancelScope(shield=True):
                async with self._one_at_a_time:
                    self._changes += self.turns.end("shutdown")
                    await self._apply_changes(hurried=True)
            for slot in self._slots.values():
                slot.release()

    async def call(self, call: ToolCall, harness_turn: str | None, admit: Callable[[], None]) -> object:
        """Run a call after the earlier ones have finished. `admit` is called at that point, and raises to refuse it."""
        since, outcome = time.monotonic(), "failed"
        try:
            result, failed = await self._call(call, harness_turn, admit)
            outcome = "failed" if failed else "ok"
            return result
        except anyio.get_cancelled_exc_class():
            outcome = "cancelled"
            raise
        finally:
            log_activity(
                "call", call.name, session=self._session.id, agent=self.name, since=since, outcome=outcome
            )

    async def _call(
        self, call: ToolCall, harness_turn: str | None, admit: Callable[[], None]
    ) -> tuple[object, bool]:
        if call.name == "js_reset" and self._running:
            self.turns.end("reset")
            self.stop_call("js execution reset")
        idle_seconds = self._context.idle_seconds()
        async with self._one_at_a_time:
            admit()
            if self.finished and self.turns.open is None:
                raise CuError("this agent had finished before its call could run")
            if call.name == "js_reset":
                return await self._reset(), False
            slot = self._slots[call.name]
            if restart_note := slot.restart_note():
                await self._end_turn_for_reset()
                slot.release()
                slot.owed_note = restart_note
            self._changes += self.turns.call_started(harness_turn)
            try:
                with anyio.CancelScope() as self._running:
                    await self._apply_changes()
                    result, failed = await self._forward(slot, replace(call, name="js"))
                    notes = await self._take_notes(slot)
                    return with_notes(result, notes) if notes else result, failed
                raise CuError(self._stop_message)
            finally:
                self._running = None
                self.gate.close()
                self._changes += self.turns.call_finished(anyio.current_time() + idle_seconds)
                if self._changes or self.turns.idle_at < self._wake_at:
                    self._wake.set()

    def stop_call(self, message: str) -> None:
        """Cancel the running call, which then fails with `message`."""
        if self._running:
            self._stop_message = message
            self._running.cancel()

    def harness_turn_started(self, harness_turn: str | None) -> None:
        self._changes += self.turns.harness_turn_started(harness_turn)
        self._wake.set()

    def end_turn(self, reason: EndReason, *, finish: bool = False) -> None:
        self.finished |= finish
        self._changes += self.turns.end(reason)
        self._wake.set()

    def pending_end(self) -> anyio.Event | None:
        """If a turn has just ended, an event that is set once the runtime and the plugins have been told."""
        if self._changes and not self.turns.running:
            self._changes_applied = self._changes_applied or anyio.Event()
        return self._changes_applied

    async def _take_notes(self, slot: RuntimeSlot) -> list[str]:
        """The notes to put in front of this result. They are kept until a call returns a result to carry them."""
        notes = [] if self._is_introduced else await unseen_text(self._context)
        notes += [slot.owed_note] if slot.owed_note else []
        self._is_introduced, slot.owed_note = True, None
        return notes

    async def _forward(self, slot: RuntimeSlot, call: ToolCall) -> tuple[object, bool]:
        assert self.turns.open
        self.gate.open(self.turns.open, call.arguments.get("title"))
        try:
            driver = await slot.driver()
            try:
                return await self._operation_hooks.call(driver, call, self.turns.open), driver.failed
            finally:
                if reason := driver.take_turn_end():
                    self.turns.end(reason)
        except RuntimeDied as error:
            slot.forget_variables()
            self.turns.end("reset")
            raise CuError(f"{error}. Variables are gone; the next call starts it again.") from None

    async def _reset(self) -> object:
        await self._end_turn_for_reset()
        results = [await slot.reset() for slot in self._slots.values()]
        return results[0] or text_result(RESET_REPLY)

    async def _end_turn_for_reset(self) -> None:
        """First, since a runtime's cleanup may live in the kernel that is about to be dropped."""
        self._changes += self.turns.end("reset")
        await self._apply_changes()

    async def _apply_changes(self, *, hurried: bool = False) -> None:
        while self._changes:
            change = self._changes.popleft()
            if isinstance(change, Started):
                open_turns.mark_open(change.turn)
                await self._context.plugins.turn_started(change.turn)
                continue
            self.gate.used.clear()
            try:
                for slot in self._slots.values():
                    driver, slot.turn_driver = slot.turn_driver, None
                    if driver:
                        with anyio.move_on_after(SHUTDOWN_SECONDS if hurried else math.inf):
                            await driver.end_turn(change.turn, change.reason, hurried=hurried)
            finally:
                open_turns.mark_ended(change.turn)
                await self._context.plugins.turn_ended(change.turn, change.reason)
        if self._changes_applied:
            self._changes_applied.set()
            self._changes_applied = None
