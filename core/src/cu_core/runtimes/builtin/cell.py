"""What the `cua` API's operations are handed: the running cell, and what outlasts it."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import anyio.abc
from msgspec import Struct

from cu_core.approvals.elicitation import runtime_request
from cu_core.browser.clients.connection import BrowserClient
from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.runtimes.builtin.output import STATE, WARNINGS, Output, fence
from cu_core.system.tasks import OnDemand, PausableDeadline
from cu_core.ui.views import View, render_changes
from cu_core.wire.codec import decode, encode
from cu_core.wire.mcp import GRANTED_METHOD, REFUSAL_REASON
from cu_core.wire.peer import Peer, RpcError

if TYPE_CHECKING:
    from cu_core.desktop.session import Desktop

Look = Callable[[], Awaitable[object]]
Operation = Callable[..., Awaitable[object]]
"""Takes the cell, then the arguments that model code passed."""


class Emit(Struct, frozen=True, rename="camel"):
    emit: bool = True


class AgentState:
    """One agent's connections, and what it was last shown. It keeps no grants: it asks the relay each time."""

    def __init__(self, relay: Peer, tasks: anyio.abc.TaskGroup) -> None:
        self.relay = relay
        self.cell: Cell | None = None
        self.shown: dict[str, View] = {}
        self.browser = BrowserClient(tasks, self)
        self.desktop: OnDemand[Desktop] = OnDemand(tasks, lambda desktop: desktop.is_current())

    async def require(self, target: Target, name: str, tab: str | None = None) -> None:
        if self.cell is None:
            raise CuError(f"not approved: {name}. No cell is running.")
        self.cell.required.append((target, tab))
        try:
            with self.cell.deadline.paused():
                reply = decode(
                    await self.relay.request("elicitation/create", runtime_request(target, name, tab))
                )
        except RpcError as error:
            raise CuError(f"not approved: {name}. The client could not be asked: {error}") from None
        if reply.get("action") != "accept":
            raise CuError(reply.get("_meta", {}).get(REFUSAL_REASON, f"not approved: {name}."))

    async def granted(self, targets: list[Target]) -> list[bool]:
        requests = [runtime_request(target, target.id) for target in targets]
        try:
            answers: list[bool] = decode(await self.relay.request(GRANTED_METHOD, {"requests": requests}))[
                "granted"
            ]
        except RpcError:
            return [False] * len(targets)  # A client other than cu's relay.
        return answers

    async def end_turn(self) -> None:
        await self.browser.release()
        if desktop := self.desktop.current:
            await desktop.engine.end_turn()


class Cell:
    def __init__(self, agent: AgentState, seconds: float) -> None:
        self.agent = agent
        self.deadline = PausableDeadline(seconds)
        self.output = Output()
        self._noted: set[str] = set()
        self.required: list[tuple[Target, str | None]] = []
        """Each target that approval was sought for, with its tab."""
        self.unseen: dict[str, Look] = {}
        """For each tab or window acted on since it was last looked at, how to show what changed."""
        self._read_quietly: dict[str, Look] = {}

    def looked(self, key: str, options: Emit) -> None:
        look = self.unseen.pop(key, None) or self._read_quietly.get(key)
        self._read_quietly.pop(key, None)
        if look and not options.emit:
            self._read_quietly[key] = look

    def owed_looks(self) -> list[Look]:
        """A cell that read the result of its actions and printed what it wanted is owed nothing more."""
        return list({**(self._read_quietly if self.output.is_empty else {}), **self.unseen}.values())

    def show(self, text: str, options: Emit) -> str:
        """Print text that came from a page or an app."""
        fenced = fence(text)
        if options.emit:
            self.output.write(fenced + "\n", STATE)
        return fenced

    def show_view(self, key: str, view: View, options: Emit, *, diff: bool) -> str:
        """Diffs are against what the model last saw, so a read that is not printed is whole and is no base for one."""
        self.looked(key, options)
        if not options.emit:
            return self.show(view.render(), options)
        before = self.agent.shown.get(key) if diff else None
        self.agent.shown[key] = view
        return self.show(render_changes(before, view), options)

    def show_data(self, value: Any, options: Emit) -> Any:
        self.show(encode(value).decode(), options)
        return value

    def note(self, text: str) -> None:
        """Print cu's own words."""
        self.output.write(text + "\n", STATE)

    def note_once(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self.output.write(text + "\n", WARNINGS)
