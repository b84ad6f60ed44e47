"""The cell that is running, and the state that outlasts it."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import anyio.abc

from cu_core.approvals.elicitation import runtime_request
from cu_core.browser.clients.connection import BrowserClient
from cu_core.contract.approval import Target
from cu_core.errors import Refused
from cu_core.operations.reporting import OperationReport
from cu_core.runtimes.builtin.output import Output
from cu_core.runtimes.builtin.person import Person
from cu_core.runtimes.builtin.recording import Recording
from cu_core.runtimes.builtin.timeline import Timeline
from cu_core.runtimes.builtin.withheld import WithheldTexts
from cu_core.system.tasks import OnDemand, PausableDeadline
from cu_core.ui.views import View, render_changes, without_legends
from cu_core.wire.codec import decode
from cu_core.wire.mcp import GRANTED_METHOD, REFUSAL_REASON, STANDING
from cu_core.wire.peer import Peer, RpcError

if TYPE_CHECKING:
    from cu_core.desktop.session import Desktop
    from cu_core.runtimes.builtin.supervisor import Kernel

Look = Callable[[], Awaitable[object]]


class AgentState:
    """One agent's connections, and what it was last shown. It keeps no grants: it asks the relay each time."""

    def __init__(self, relay: Peer, tasks: anyio.abc.TaskGroup) -> None:
        self.relay = relay
        self.cell: Cell | None = None
        self.shown: dict[str, View] = {}
        self.said: dict[str, dict[str, str]] = {}
        """For each tab or window, the legends that it has been shown with."""
        self.has_apps = True
        self.has_read = False
        """Whether this kernel has been given anything from a page or an app, which it may print at any time."""
        self.person = Person()
        self.recording = Recording(self.person)
        self.timeline = Timeline()
        self.withheld = WithheldTexts()
        self.browser = BrowserClient(tasks, self)
        self.desktop: OnDemand[Desktop] = OnDemand(tasks, lambda desktop: desktop.is_current())
        self.flow_kernel: OnDemand[Kernel] = OnDemand(tasks, lambda kernel: kernel.is_alive())

    async def ask_relay(self, method: str, params: object) -> Any:
        """The cell's clock stops meanwhile, since a person may be asked."""
        with self.cell.deadline.paused() if self.cell else nullcontext():
            return decode(await self.relay.request(method, params))

    async def require(self, target: Target, name: str, tab: str | None = None) -> None:
        if self.cell is None:
            raise Refused(f"not approved: {name}. No cell is running.")
        allowed = self.cell.confined_to
        if allowed is not None and target.kind in ("site", "app") and target not in allowed:
            raise Refused(f"not approved: {name}. A flow that holds a secret uses only what its file lists.")
        (cell := self.cell).required.append((target, tab))
        for report in list(cell.reports):
            if target.kind == "site" and tab and report.operation.tab == tab:
                await report.start(target)
        try:
            reply = await self.ask_relay("elicitation/create", runtime_request(target, name, tab))
        except RpcError as error:
            raise Refused(f"not approved: {name}. The client could not be asked: {error}") from None
        if reply.get("action") != "accept":
            raise Refused(reply.get("_meta", {}).get(REFUSAL_REASON, f"not approved: {name}."))
        if reply.get("_meta", {}).get(STANDING):
            cell.standing.append((target, tab))

    async def granted(self, targets: list[Target]) -> list[bool]:
        requests = [runtime_request(target, target.id) for target in targets]
        try:
            return list(decode(await self.relay.request(GRANTED_METHOD, {"requests": requests}))["granted"])
        except RpcError:
            return [False] * len(targets)  # A client other than cu's relay.

    async def end_turn(self) -> None:
        self.recording.turn += 1
        await self.browser.release()
        if desktop := self.desktop.current:
            await desktop.end_turn()


class Cell:
    """One `js` call: its time limit, its output, and the reads that it owes the model."""

    def __init__(self, agent: AgentState, seconds: float, *, reports_operations: bool) -> None:
        self.agent = agent
        self.deadline = PausableDeadline(seconds)
        self.output = Output()
        self.reports_operations = reports_operations
        self.reports: list[OperationReport] = []
        self.required: list[tuple[Target, str | None]] = []
        """Each target that approval was sought for, with its tab."""
        self.standing: list[tuple[Target, str | None]] = []
        """Those of them that were approved until revoked."""
        self.confined_to: list[Target] | None = None
        """The only sites and apps that may even be asked for."""
        self.unseen: dict[str, Look] = {}
        """For each tab or window acted on since it was last looked at, how to show what changed."""
        self.surprising: dict[str, Look] = {}
        """Those that were not as a call expected. They are shown if the cell fails."""
        self._read_quietly: dict[str, Look] = {}

    @property
    def browser(self) -> BrowserClient:
        self.agent.browser.waiting_for_person = self.deadline.paused
        return self.agent.browser

    def owed_looks(self, *, has_failed: bool) -> list[Look]:
        """The reads that show the model what this cell's actions changed.

        If the cell read a tab or window itself without printing it, that one is read again only if the cell printed
        nothing.
        """
        quiet = self._read_quietly if self.output.is_empty else {}
        return list({**(self.surprising if has_failed else {}), **quiet, **self.unseen}.values())

    def show_view(self, handle: str, view: View, *, emit: bool, diff: bool) -> str:
        """Return a tree's text, and print it if `emit`.

        A diff is against what the model last saw. So a read that is not printed is never a diff, nor the base for
        one.
        """
        self.agent.timeline.views = {handle: view}
        look = self.unseen.pop(handle, None) or self._read_quietly.get(handle)
        self._read_quietly.pop(handle, None)
        if not emit:
            self._read_quietly.update({handle: look} if look else {})
            return view.render()
        before = self.agent.shown.pop(handle + view.place, None)
        if not view.is_whole:
            self.agent.shown[handle + view.place] = view
        text = render_changes(before if diff and not view.is_whole else None, view)
        self.show_lines(handle, text)
        return text

    def show_lines(self, handle: str, text: str) -> None:
        self.output.show(without_legends(text, self.agent.said.setdefault(handle, {})))
