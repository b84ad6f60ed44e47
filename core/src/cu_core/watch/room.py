"""What all open pages share: the agents, and which of them a person has taken over."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import anyio
import anyio.abc
import anyio.to_thread
from msgspec.structs import replace

from cu_core.activity import log_activity
from cu_core.contract.approval import Target
from cu_core.errors import CuError, Gone, Refused
from cu_core.relay.status import ask_relays
from cu_core.system import paths
from cu_core.ui.gestures import Gesture
from cu_core.watch.link import Link
from cu_core.watch.reports import SOCKET_PREFIX, Scene
from cu_core.watch.roster import LiveAgent, Roster
from cu_core.watch.screens import Screens

POLL_SECONDS = 0.25
ABANDONED_SECONDS = 300
"""With no page open for this long, every agent is given back. A phone drops its page while its user fetches a code."""


class Room:
    """With no page open it asks nobody anything."""

    def __init__(self, tasks: anyio.abc.TaskGroup) -> None:
        self.screens = Screens(tasks)
        self.agents: list[LiveAgent] | None = None
        self.changed = anyio.Event()
        """Replaced each time that it is set."""
        self._tasks = tasks
        self._roster = Roster()
        self._pages = 0
        self._polling = anyio.CancelScope()
        self._taken: dict[str, anyio.CancelScope] = {}

    @contextmanager
    def page_open(self) -> Iterator[None]:
        self._pages += 1
        if self._pages == 1:
            self._polling = anyio.CancelScope()
            self._tasks.start_soon(self._poll, self._polling)
            self._give_back_at(math.inf)
        try:
            yield
        finally:
            self._pages -= 1
            if not self._pages:
                self._polling.cancel()
                self.agents = None
                self.screens.close()
                self._give_back_at(anyio.current_time() + ABANDONED_SECONDS)

    def agent(self, agent_id: str) -> LiveAgent:
        for agent in self.agents or ():
            if agent.id == agent_id:
                return agent
        raise Gone("that agent has ended")

    def place_of(self, agent_id: str) -> Scene:
        if (report := self.agent(agent_id).report) and report.place:
            return report.place
        raise Gone("this agent has no tab or window to show")

    async def stop(self, agent_id: str) -> None:
        if (caller := self.agent(agent_id).caller) is None:
            raise Refused("this agent's harness is on another machine. Run cu stop there.")
        params = {"targets": [Target("agent", caller)]}
        if not sum((await anyio.to_thread.run_sync(ask_relays, "stop", params, int)).given):
            raise CuError("the agent was not stopped: its turn had ended, or its relay does not answer")

    def take_over(self, agent_id: str, on_failure: Callable[[CuError], None]) -> None:
        place = self.place_of(agent_id)
        if agent_id not in self._taken:
            scope = self._taken[agent_id] = anyio.CancelScope()
            self._tasks.start_soon(self._hold, self.agent(agent_id), place, scope, on_failure)

    def is_taken(self, agent_id: str) -> bool:
        return agent_id in self._taken

    def give_back(self, agent_id: str) -> None:
        if scope := self._taken.pop(agent_id, None):
            scope.cancel()

    async def send(self, agent_id: str, gesture: Gesture) -> None:
        if agent_id not in self._taken or self.agent(agent_id).control != "person":
            raise Refused("the agent is in control. Take over first.")
        await self.screens.send(self.place_of(agent_id), gesture)

    async def _hold(
        self, agent: LiveAgent, place: Scene, scope: anyio.CancelScope, on_failure: Callable[[CuError], None]
    ) -> None:
        """The runtime waits for as long as this request lasts, so it goes on if this process dies."""
        path = paths.run_dir() / f"{SOCKET_PREFIX}-{agent.runtime}.sock"
        log_activity("takeover", "by the user", session=agent.caller)
        try:
            with scope, closing(Link(self._tasks, path, "the agent")) as runtime:
                await runtime.request("take_over", place)
        except CuError as error:
            on_failure(error)
        finally:
            log_activity("takeover", "given back", session=agent.caller)
            if self._taken.get(agent.id) is scope:
                del self._taken[agent.id]

    def _give_back_at(self, deadline: float) -> None:
        for scope in self._taken.values():
            scope.deadline = deadline

    async def _poll(self, scope: anyio.CancelScope) -> None:
        with scope:
            while True:
                agents = await self._roster.live_agents()
                listed, self.agents = self.agents, [self._with_control(agent) for agent in agents]
                if self.agents != listed:
                    self.changed.set()
                    self.changed = anyio.Event()
                await anyio.sleep(POLL_SECONDS)

    def _with_control(self, agent: LiveAgent) -> LiveAgent:
        if agent.id not in self._taken:
            return agent
        return replace(agent, control="person" if agent.report and agent.report.is_handed_over else "pausing")
