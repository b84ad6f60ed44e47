"""Runs cells and ends turns in a runtime that ignores cancellation, and whose turns outlive its process."""

import math
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import anyio
import anyio.to_thread
from msgspec import Raw

from cu_core import (
    INVALID_PARAMS,
    RESET_REPLY,
    TURN_END_SECONDS,
    ApprovalGate,
    CuError,
    Driver,
    EndReason,
    ProcessId,
    RpcError,
    RuntimeLink,
    Settings,
    Surface,
    Target,
    ToolCall,
    Turn,
    build_request,
    text_result,
    warn,
    with_notes,
)
from cu_core.runtimes.codex import advice, choosing, journal, locations, metadata, service, stores, turn_end
from cu_core.runtimes.codex.host_guard import refuse_if_host_is_allowed
from cu_core.runtimes.codex.install import Install
from cu_core.runtimes.codex.journal import OpenTurn
from cu_core.runtimes.codex.pasting import with_pasting
from cu_core.runtimes.codex.results import Result
from cu_core.runtimes.codex.surface import live_surface

T = TypeVar("T")
DEFAULT_TIMEOUT_MS = 30_000
FIRST_APP_CALL_SECONDS = 60
"""A service that is not running yet can take a minute to start."""
SILENCE_SECONDS = 300
"""Both limits are added to the cell's own. The runtime pauses that one in native calls, so it cannot catch a hang."""
STOP_SECONDS = 1
"""If a cell is still running this long after its reset, the runtime's process is killed."""
WATCH_SECONDS = 0.1
WHOLE_DESKTOP = Target("desktop", "codex-runtime")
_MAY_USE_APPS = re.compile(r"\bcua\s*\.\s*(getApp|listApps|listWindows|getState|initialize|computer)\b")
_STOPPED = (
    "The last cell was stopped by a kernel reset, so earlier variables are gone. Its actions are not undone."
)
_REVOKED = "The user took back a site's approval, which restarts the runtime, so earlier variables are gone."
_SERVICE_ENDED = (
    "The Computer Use service was left over from before an app update, so cu has ended it. "
    "Make the call that failed again, before you follow any advice below."
)


class _RunningCell:
    """A cell that has been sent. It runs on if its call is cancelled, so a task of its own waits for the reply."""

    def __init__(self, link: RuntimeLink, params: dict[str, Any]) -> None:
        self.done = anyio.Event()
        self.outcome: Raw | CuError = CuError("the runtime was closed")
        link.tasks.start_soon(self._run, link, params)

    async def _run(self, link: RuntimeLink, params: dict[str, Any]) -> None:
        try:
            self.outcome = await link.request("tools/call", params)
        except CuError as error:
            self.outcome = error
        finally:
            self.done.set()


async def _in_thread(work: Callable[[T], None], argument: T) -> None:
    """Run work that takes a file lock in a thread, since another process may hold the lock for long."""
    await anyio.to_thread.run_sync(work, argument, abandon_on_cancel=True)


class CodexDriver(Driver):
    """Drives one Codex runtime process. It stops a cell by resetting the kernel, and keeps each open turn in the journal."""

    def __init__(
        self,
        install: Install,
        settings: Settings,
        listed: Surface | None,
        used_turn_ids: set[str],
        link: RuntimeLink,
        gate: ApprovalGate,
    ) -> None:
        super().__init__(link, gate)
        self._install, self._settings = install, settings
        self._listed = listed
        self._used_turn_ids = used_turn_ids
        self._sandbox = metadata.sandbox_state()
        self._revocations = stores.revocations()
        self._revoked_before = self._revocations.read().count
        self._sites: set[Target] = set()
        """The process remembers these as allowed, and will not ask again."""
        self._open: OpenTurn | None = None
        self._holders: set[str] = set()
        self._cleaned_up = anyio.Event()
        self._cleaned_up.set()
        self._kernel_lost = False
        self._must_tell_of_stop = False
        self._reached_an_app = False

    async def start(self) -> None:
        with anyio.move_on_after(self._install.entry.startup_timeout_sec):
            surface = await live_surface(self.link, self._install, self._settings)
            if surface != self._listed and self.link.client:
                self.link.client.notify("notifications/tools/list_changed", {})
            return
        raise CuError(self._install.unknown_reply("it did not list its tools"))

    def restart_note(self) -> str | None:
        if not self._settings.chrome:
            return None
        is_stale = self._revocations.read().count != self._revoked_before
        return None if not is_stale and all(map(self._is_allowed, self._sites)) else _REVOKED

    async def call(self, call: ToolCall, turn: Turn) -> object:
        await self._cleaned_up.wait()
        await refuse_if_host_is_allowed()
        if metadata.IS_UNGATED:
            await self.gate.broker.require(build_request(WHOLE_DESKTOP, "the Codex runtime", turn=turn))
        arguments = {**call.arguments, "code": await with_pasting(call.arguments["code"])}
        ids = (self._open or await self._open_turn(call, turn)).ids
        meta = metadata.stamped(call.meta, ids.session, ids.turn, self._sandbox)
        cell = _RunningCell(self.link, {"name": call.name, "arguments": arguments, "_meta": meta})
        is_app_call = bool(_MAY_USE_APPS.search(call.arguments["code"]))
        try:
            await self._watch(cell, call, is_app_call=is_app_call)
        finally:
            if not cell.done.is_set():
                self._stop(cell)
            self._note_approvals()
        result = self._result(cell.outcome)
        self.failed = result.error is not None
        self._reached_an_app |= is_app_call and not self.failed
        if result.app:  # The gate is never asked about an app that the runtime always allows.
            self.gate.used.setdefault(Target("app", result.app), result.app)
        if result.error and advice.LOST_KERNEL.match(result.error):
            self._kernel_lost, self.turn_end = True, "reset"
        elif result.error and advice.SPOILT_TURN.match(result.error):
            self.turn_end = "reset"
        notes = [_STOPPED] if self._must_tell_of_stop else []
        self._must_tell_of_stop = False
        return with_notes(result.for_the_model(self.gate.refusals), [*notes, *await self._mend(result)])

    async def _mend(self, result: Result) -> list[str]:
        """Act on a failure that cu can do something about. Returns notes for the model."""
        if (
            self._settings.chrome
            and advice.NO_CHROME.search(result.text)
            and choosing.has_tabs(self._settings)
        ):
            with choosing.revising(self._install) as verdict:
                verdict.has_chrome = False
            if self.link.client:
                self.link.client.notify("notifications/tools/list_changed", {})
        if advice.NO_SERVICE in result.text and await anyio.to_thread.run_sync(
            service.end_if_stale, self._install
        ):
            return [_SERVICE_ENDED]
        return []

    async def reset(self) -> object:
        await self._cleaned_up.wait()
        self._must_tell_of_stop = False
        with anyio.move_on_after(TURN_END_SECONDS):
            return self._result(await self.link.request("tools/call", turn_end.RESET)).for_the_model()
        self.link.kill()
        return text_result(RESET_REPLY)

    async def end_turn(self, turn: Turn, reason: EndReason, *, hurried: bool = False) -> None:
        entry, self._open = self._open, None
        if entry is None:
            return
        if hurried:
            journal.start_sweeper(entry)  # First, since this process may not live to see the end confirmed.
        self._clean_up(partial(self._end_or_hand_over, entry, reason, handed_over=hurried))
        await self._cleaned_up.wait()

    def _clean_up(self, work: Callable[[], Awaitable[None]]) -> None:
        """Run `work` in a task of its own, so that an Esc cannot leave it half done. The next cell waits for it."""
        earlier, self._cleaned_up = self._cleaned_up, anyio.Event()

        async def run(done: anyio.Event) -> None:
            try:
                # Do not yield needlessly: a reset must be sent before the refusals, which let the cell run on.
                if not earlier.is_set():
                    with anyio.CancelScope(shield=True):  # At shutdown `work` must still begin, to hand over.
                        await earlier.wait()
                await work()
            finally:
                done.set()

        self.link.tasks.start_soon(run, self._cleaned_up)

    async def _end_or_hand_over(self, entry: OpenTurn, reason: EndReason, *, handed_over: bool) -> None:
        ended = False
        try:
            with anyio.move_on_after(TURN_END_SECONDS), suppress(CuError):
                await self._end(entry, reason)
                ended = True
            if not ended:
                self.link.kill()
        finally:
            telling = turn_end.tell_native_service(self._install, entry.ids)
            if ended:
                self.link.tasks.start_soon(self._close_entry, entry, telling, handed_over)
            elif not handed_over:
                journal.start_sweeper(entry)

    async def _close_entry(self, entry: OpenTurn, telling: turn_end.Telling, handed_over: bool) -> None:
        """The turn stays in the journal until the native service has been told. The next cell does not wait for that."""
        is_told = False
        try:
            is_told = await telling.succeeds()
        except anyio.get_cancelled_exc_class():
            # The runtime is closing. The sweeper starts before the write below, which this process may not outlive.
            is_told = telling.has_succeeded
            if not (is_told or handed_over):
                journal.start_sweeper(entry)
            raise
        finally:
            with anyio.move_on_after(TURN_END_SECONDS, shield=True):
                if is_told:
                    await _in_thread(journal.remove, entry)
                elif not handed_over:
                    await _in_thread(journal.leave_for_later, entry)

    async def _end(self, entry: OpenTurn, reason: EndReason) -> None:
        event = "Interrupt" if reason == "interrupt" else "SubagentStop" if entry.turn.agent else "Stop"
        kernel_lost, self._kernel_lost = self._kernel_lost, False
        if kernel_lost and entry.chrome:
            await turn_end.end_in_fresh_kernel(self.link, self._install, entry.ids, event, self._sandbox)
        else:
            await turn_end.send_turn_end(self.link, self._install, entry.ids, event)

    async def _open_turn(self, call: ToolCall, turn: Turn) -> OpenTurn:
        ids = metadata.new_ids(call.meta, turn, self._used_turn_ids)
        if self._settings.chrome and ids.holder not in self._holders:
            try:
                await _in_thread(stores.forget_session_sites, ids.holder)
            except CuError as error:
                warn(str(error))
            self._holders.add(ids.holder)
        runtime, relay = ProcessId.of(self.link.child.pid), ProcessId.of(os.getpid())
        self._open = OpenTurn(turn, ids, str(locations.codex_home()), self._settings.chrome, runtime, relay)
        await _in_thread(journal.add, opened := self._open)
        return opened

    def _is_allowed(self, target: Target) -> bool:
        return self.gate.broker.ruling(target) == "allow"

    def _note_approvals(self) -> None:
        used = self.gate.used.keys() - self._sites
        self._reached_an_app |= any(target.kind == "app" for target in used)
        self._sites |= {target for target in used if target.kind == "site" and self._is_allowed(target)}

    async def _watch(self, cell: _RunningCell, call: ToolCall, *, is_app_call: bool) -> None:
        """Returns once the cell has replied. Raises if it must be stopped. Time spent asking does not count."""
        tool_limit = self._install.entry.tool_timeout_sec or math.inf
        cell_limit = (call.arguments.get("timeout_ms") or DEFAULT_TIMEOUT_MS) / 1000
        running, silent, answered = 0.0, 0.0, self.gate.answered
        while True:
            with anyio.move_on_after(WATCH_SECONDS):
                return await cell.done.wait()
            step = 0 if self.gate.is_asking else WATCH_SECONDS
            running += step
            silent = silent + step if answered == self.gate.answered else 0
            answered = self.gate.answered
            self._note_approvals()
            if note := self.restart_note():
                raise CuError(f"The cell was stopped. {note}")
            if is_app_call and not self._reached_an_app and silent > cell_limit + FIRST_APP_CALL_SECONDS:
                self.turn_end = "reset"
                raise CuError(
                    f"{advice.APP_ACCESS_BLOCKED}: the first app call gave no answer in {silent:.0f} s. "
                    f"{advice.PRIVACY_FIX}"
                )
            if silent > cell_limit + SILENCE_SECONDS or running > tool_limit:
                self.turn_end = "reset"
                raise CuError(f"The runtime gave no answer in {running:.0f} s, so the cell was stopped.")

    def _stop(self, cell: _RunningCell) -> None:
        self._kernel_lost = self._must_tell_of_stop = True
        self.turn_end = self.turn_end or "interrupt"
        self._clean_up(partial(self._reset_or_kill, cell))

    async def _reset_or_kill(self, cell: _RunningCell) -> None:
        with anyio.move_on_after(STOP_SECONDS), suppress(CuError):
            await self.link.request("tools/call", turn_end.RESET)
            await cell.done.wait()
            return
        self.link.kill()

    def _result(self, outcome: Raw | CuError) -> Result:
        if isinstance(outcome, RpcError) and outcome.code == INVALID_PARAMS:
            raise CuError(f"invalid arguments for js, says ChatGPT {self._install.version}: {outcome}")
        if isinstance(outcome, RpcError):
            raise CuError(self._install.unknown_reply(f"error {outcome.code}: {outcome}"))
        if isinstance(outcome, CuError):
            raise outcome
        return Result(outcome, self._install)
