"""One conversation: its agents, and the approvals that they share."""

import math
from collections.abc import Set
from functools import partial
from typing import Literal

import anyio
import anyio.abc

from cu_core.activity import log_activity
from cu_core.approvals.broker import Broker, how_to_undo
from cu_core.approvals.stores import ConversationStore
from cu_core.contract.approval import ApprovalRequest, Decision, Target
from cu_core.contract.events import Caller, Session
from cu_core.contract.harness import ToolCall
from cu_core.errors import CuError, Refused
from cu_core.plugins.asking import ask_for_approval
from cu_core.relay.admission import Admission
from cu_core.relay.agent import Agent
from cu_core.relay.context import RelayContext
from cu_core.system.launching import spoken_command
from cu_core.system.processes import starter_pid

MAX_CALLS = 100
"""The most calls that one conversation may have running or queued."""
STOPPED = (
    "The user stopped computer use for this turn. Do not try again or find another way: ask them what to do."
)


class Conversation:
    """Routes one conversation's calls and turn reports to its agents."""

    def __init__(self, context: RelayContext, session_id: str) -> None:
        self.session = Session(session_id, context.harness)
        self.agents: dict[str | None, Agent] = {}
        self.broker = Broker(context.settings, ConversationStore(session_id, starter_pid()), self._ask)
        self._context = context
        self._admission = Admission()
        self._calls = 0
        self._is_root = False
        """Whether this relay serves the main agent. A subagent's own relay must not delete the shared answers as it ends."""
        self._wanted = anyio.Event()
        self._started = anyio.Event()
        self._over = anyio.Event()
        self._tasks: anyio.abc.TaskGroup

    async def run(self) -> None:
        try:
            await self._wanted.wait()
            if not self._over.is_set():
                await self._run_agents()
        finally:
            self._over.set()
            self._started.set()
            if self._is_root:
                self.broker.answers.discard()

    async def call(self, call: ToolCall, caller: Caller) -> object:
        self._is_root |= caller.agent is None
        self._admit(caller)
        if not self._started.is_set():
            self._wanted.set()
            await self._started.wait()
        if self._over.is_set():
            raise CuError("the conversation had ended before this call could run")
        agent = self._agent(caller.agent)
        if agent.turns.open is None:
            self._context.refuse_if_updated()
        if self._calls >= MAX_CALLS and call.name != "js_reset":
            raise CuError(f"{MAX_CALLS} calls are already waiting. Send one at a time.")
        self._calls += 1
        try:
            return await agent.call(call, caller.turn, partial(self._admit, caller))
        finally:
            self._calls -= 1

    def turn_started(self, caller: Caller) -> None:
        self._is_root |= caller.agent is None
        self._admission.turn_started(caller)
        if agent := self.agents.get(caller.agent):
            agent.harness_turn_started(caller.turn)

    def turn_ended(self, caller: Caller, reason: Literal["stop", "interrupt"]) -> None:
        self._is_root |= caller.agent is None
        self._admission.turn_ended(caller)
        if (agent := self.agents.get(caller.agent)) and agent.turns.is_current(caller.turn):
            agent.end_turn(reason, finish=caller.agent is not None)

    def abandon_calls(self) -> None:
        """For a harness that reports an interruption, but may leave its call running."""
        for agent in self.agents.values():
            agent.stop_call("The user interrupted this call.")

    def end(self) -> None:
        """End the conversation. Calls that are running finish first."""
        for agent in self.agents.values():
            agent.end_turn("stop", finish=True)
        self._is_root = True
        self._over.set()
        self._wanted.set()

    def in_use(self) -> dict[Target, str]:
        """The apps, sites and tabs of the open turns, with their names."""
        return {target: name for agent in self.agents.values() for target, name in agent.gate.used.items()}

    def stop(self, targets: Set[Target] | None = None) -> int:
        """Stop the agents whose turns use any of `targets`, those that `targets` name, or all. Returns their number."""
        working = [agent for agent in self.agents.values() if agent.turns.open]
        chosen = [
            agent
            for agent in working
            if targets is None or targets & {*agent.gate.used, Target("agent", agent.name or self.session.id)}
        ]
        # Where turns are reported, the end of this one or the start of the next lifts the stop.
        until = (
            math.inf
            if self._context.ends_are_reported
            else anyio.current_time() + self._context.idle_seconds()
        )
        for agent in chosen:
            self._admission.stop(agent.name, until, everyone=targets is None)
            log_activity("stop", "by the user", session=self.session.id, agent=agent.name)
            agent.stop_call(_stopped())
            agent.end_turn("interrupt")
        return len(chosen)

    @property
    def is_stopped(self) -> bool:
        return self._admission.is_stopped(anyio.current_time())

    def resume(self) -> bool:
        """Lift every stop. Returns whether there was one."""
        was_stopped = self.is_stopped
        self._admission.resume()
        if was_stopped:
            log_activity("resume", "by the user", session=self.session.id)
        return was_stopped

    def take_notices(self) -> list[str]:
        """A line for each denial since the last time, on how to undo it."""
        return [how_to_undo(target) for target in self.broker.take_denials()]

    def _admit(self, caller: Caller) -> None:
        may_outlast = (
            not self._context.traits.subagents_need_cross_turn or self._context.settings.read().cross_turn
        )
        match self._admission.refusal(caller, anyio.current_time(), subagents_may_outlast=may_outlast):
            case "stopped":
                raise Refused(_stopped())
            case "parent ended":
                raise Refused(
                    "Computer Use is unavailable because the current turn ended. "
                    f"The user can let subagents carry on by running: {spoken_command('cross-turn', 'on')}"
                )

    async def _run_agents(self) -> None:
        await self._context.plugins.session_started(self.session)
        try:
            async with anyio.create_task_group() as self._tasks:
                self._started.set()
                await self._over.wait()
        finally:
            await self._context.plugins.session_ended(self.session)

    def _agent(self, name: str | None) -> Agent:
        agent = self.agents.get(name)
        if agent is None or agent.finished:
            agent = self.agents[name] = Agent(self._context, self.session, name, self.broker)
            self._tasks.start_soon(self._run_agent, agent)
        return agent

    async def _run_agent(self, agent: Agent) -> None:
        try:
            await agent.run()
        finally:
            if self.agents.get(agent.name) is agent:
                del self.agents[agent.name]

    async def _ask(self, request: ApprovalRequest) -> Decision | None:
        plugins, client, prompts = (
            self._context.plugins,
            self._context.client,
            self._context.settings.read().prompts,
        )
        return await ask_for_approval(
            request,
            plugins,
            client,
            prompts=prompts,
            can_elicit=client.can_elicit,
            preselects=self._context.traits.preselects,
        )


def _stopped() -> str:
    return f"{STOPPED} Tell them that they can let you go on by running: {spoken_command('resume')}"
