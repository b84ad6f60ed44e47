"""Runs cells in the kernel's process, carries out what they ask for, and kills it when it must."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
import anyio.abc
import msgspec

from cu_core.activity import log_activity
from cu_core.errors import CuError, Refused, report_fault
from cu_core.operations.results import Opened, Picture
from cu_core.runtimes.builtin.calls import OPERATIONS, call
from cu_core.runtimes.builtin.cell import Cell
from cu_core.runtimes.builtin.lost_values import Path, refuse_lost
from cu_core.runtimes.builtin.progress import Progress
from cu_core.system.launching import clean_environment, module_command
from cu_core.system.tasks import PausableDeadline, background
from cu_core.wire.channel import MAX_MESSAGE_BYTES
from cu_core.wire.child import Child, spawn
from cu_core.wire.codec import decode, encode

START_SECONDS = 30
YIELD_SECONDS = 0.1
"""How long a cancelled cell has to stop. After that it must be busy in JavaScript, so its kernel is killed."""
TIMEOUT_YIELD_SECONDS = 1
"""The same after a timeout, where nobody is in a hurry."""
READ_SECONDS = 30
LATE_READ_SECONDS = 3
"""For the read that ends a cell, and for the same after a timeout."""
_TOO_LARGE = f"a value was too large to leave the kernel (over {MAX_MESSAGE_BYTES >> 20} MiB)"


class KernelLost(CuError):
    """The kernel's process was ended or has died, and the variables with it."""


class Kernel:
    """The runtime's end of one kernel process."""

    def __init__(self, child: Child) -> None:
        self._child = child
        self._death: str | None = None
        self._cell: Cell | None = None
        self._tasks: anyio.abc.TaskGroup
        self._progress = Progress()
        self._ending: tuple[str | None, str | None] = (None, None)
        self._settled = anyio.Event()
        self._abandoning = False
        self._caller: str | None = None
        child.channel.start(self._receive)
        results = {Picture: "bytes", Opened: "object"}
        self._send(
            "operations",
            {name: results.get(declared.result, "data") for name, declared in OPERATIONS.items()},
        )

    def is_alive(self) -> bool:
        return self._death is None and not self._child.channel.closed.is_set()

    def kill(self, cause: str) -> None:
        self._death = self._death or cause
        self._child.kill()
        self._settled.set()

    async def wait_until_ready(self) -> None:
        with anyio.move_on_after(START_SECONDS):
            await self._settled.wait()
        if not (self._settled.is_set() and self.is_alive()):
            raise CuError(f"the JavaScript kernel did not start ({await self._child.last_words()})")

    def renew(self) -> None:
        """Drop every variable, timer and change to a built-in. Then wait until it is ready."""
        self._settled = anyio.Event()
        self._send("renew")

    async def watch(self) -> None:
        await self._child.channel.closed.wait()
        self.kill(f"the kernel's process ended ({await self._child.last_words()})")

    async def run(self, cell: Cell, code: str, caller: str | None) -> str | None:
        """Run a cell, and return its error message if it failed. Raises `KernelLost` if the kernel was killed or died."""
        self._settled, self._progress, self._caller = anyio.Event(), Progress(), caller
        cell.agent.recording.note_code(code)
        try:
            with cell.deadline.scope as limit:
                async with background() as self._tasks:
                    try:
                        self._cell = cell
                        self._send("run", code)
                        await self._settled.wait()
                    finally:
                        self._cell = None
        except anyio.get_cancelled_exc_class():
            await self._abandon("js execution was cancelled", YIELD_SECONDS)
            raise
        if limit.cancelled_caught:
            await self._abandon("js execution timed out", TIMEOUT_YIELD_SECONDS)
        if self._death:
            raise KernelLost(
                f"{self._death}; kernel reset, so variables are gone\n{self._progress.describe(code)}"
            )
        error, last_value = self._ending
        if limit.cancelled_caught:
            advice = "Variables are kept. Go on from there, with a larger timeout_ms if need be"
            error, last_value = f"js execution timed out. {advice}.\n{self._progress.describe(code)}", None
            cell.output.own_errors.add(error)
        if last_value is not None and cell.output.is_empty:
            cell.output.write(last_value)
        seconds = LATE_READ_SECONDS if limit.cancelled_caught else READ_SECONDS
        await self._show_what_changed(cell, seconds, has_failed=error is not None)
        return error

    async def _show_what_changed(self, cell: Cell, seconds: float, *, has_failed: bool) -> None:
        """With a time limit of its own, so that a slow read cannot fail a cell whose work is done."""
        for look in cell.owed_looks(has_failed=has_failed):
            cell.deadline, cause = PausableDeadline(seconds), f"no answer within {seconds:g} s"
            try:
                with cell.deadline.scope:
                    await look()
                    continue
            except Exception as failure:
                cause = _explain(failure, "the closing read")
            cell.output.show(f"The actions were done, but their effect could not be read: {cause}")

    async def _abandon(self, cause: str, seconds: float) -> None:
        """Drop the cell. A kernel that does not confirm that in time is busy in JavaScript, and is killed."""
        self._settled, self._abandoning = anyio.Event(), True
        self._send("cancel")
        with anyio.move_on_after(seconds, shield=True):
            await self._settled.wait()
        if self._abandoning:
            self.kill(cause)

    def _send(self, *message: object) -> None:
        self._child.channel.send(encode(message))

    def _receive(self, line: bytes | None) -> None:
        try:
            message = decode(line) if line else ["fatal", _TOO_LARGE]
        except msgspec.DecodeError:
            message = None
        match message:
            case ["ready"] | ["cancelled"]:
                self._abandoning = False
                self._settled.set()
            case ["fatal", str(cause)]:
                self.kill(cause)
            case _ if self._cell is None:
                pass  # From a cell that has been cancelled.
            case ["write", str(text), str() | None as item]:
                self._cell.output.write(text, item)
            case ["warn", str(text)]:
                self._cell.output.advise(f"Warning: {text}")
            case ["call", int(number), str(name), list(arguments), list(lost)] if name in OPERATIONS:
                self._tasks.start_soon(self._perform, self._cell, number, name, arguments, lost)
            case ["done", str() | None as error, str() | None as last_value]:
                self._ending = (error, last_value)
                self._settled.set()
            case _:
                self.kill("the cell broke the kernel's built-in objects")

    async def _perform(
        self, cell: Cell, number: int, name: str, arguments: list[object], lost: list[tuple[Path, str]]
    ) -> None:
        progress = self._progress
        label = progress.start(name, arguments)
        began, asked_before, outcome = time.monotonic(), len(cell.required), "cancelled"
        try:
            refuse_lost(OPERATIONS[name], lost)
            with cell.agent.recording.step(cell, OPERATIONS[name], arguments) as results:
                results.append(await call(cell, name, arguments))
            self._send("resolve", number, results[0])
            outcome = "ok"
        except Exception as error:
            message, kind = _explain(error, name), error.kind if isinstance(error, CuError) else CuError.kind
            if isinstance(error, Refused):
                cell.output.own_errors.add(message)
            self._send("reject", number, message, kind)
            outcome = "failed"
        finally:
            # Calls on other tabs may have run meanwhile, and their targets must not be logged as this call's.
            own = [
                target
                for target, tab in cell.required[asked_before:]
                if tab is None or [tab] == arguments[:1]
            ]
            target = own[0] if own else None
            log_activity("operation", name, session=self._caller, target=target, since=began, outcome=outcome)
        # Not in `finally`: a timeout's message names the calls that it cut short.
        progress.finish(label, is_action=OPERATIONS[name].effect == "act", has_failed=outcome == "failed")


def _explain(error: Exception, work: str) -> str:
    """The message for a failed call. Even a bug fails only that call, so the agent keeps its variables and tabs."""
    message = str(error) if isinstance(error, CuError | OSError) else report_fault(error, work)
    return message.encode(errors="backslashreplace").decode()  # A file's name need not be UTF-8.


@asynccontextmanager
async def open_kernel() -> AsyncIterator[Kernel]:
    command = module_command("cu_core.runtimes.builtin.kernel")
    async with spawn(command, clean_environment(), grace_seconds=0) as child, background() as tasks:
        kernel = Kernel(child)
        tasks.start_soon(kernel.watch)
        await kernel.wait_until_ready()
        yield kernel
