"""The live agents. A relay knows an agent's harness and questions, and its runtime knows what it is doing."""

from collections.abc import Iterator
from typing import Literal

import anyio
import anyio.to_thread
from msgspec import Struct
from msgspec.structs import replace

from cu_core.relay.status import RelayStatus, ask_each
from cu_core.watch.reports import SOCKET_PREFIX, AgentReport

ANSWER_SECONDS = 1
State = Literal["running", "thinking", "idle", "stopped"]


class LiveAgent(Struct):
    """One card of the page."""

    id: str
    state: State
    harness: str | None = None
    subagent: str | None = None
    caller: str | None = None
    """What its relay knows it by. None if that relay is on another machine."""
    runtime: int | None = None
    """The process id of its built-in runtime. None if it has another kind, or one on another machine."""
    report: AgentReport | None = None
    questions: list[str] = []
    control: Literal["agent", "pausing", "person"] = "agent"


def _listed() -> list[LiveAgent]:
    relays = ask_each("status", {}, RelayStatus, ANSWER_SECONDS)
    reports = ask_each("report", {}, AgentReport, ANSWER_SECONDS, SOCKET_PREFIX)
    runtimes = {pid: report for pid, report in sorted(reports.items()) if report}
    agents = []
    for _, relay in sorted(relays.items()):
        for agent in _agents_of(relay) if relay else ():
            own = [pid for pid, report in runtimes.items() if report.caller == agent.caller]
            agents += [replace(agent, id=str(pid), runtime=pid, report=runtimes.pop(pid)) for pid in own]
            agents += [] if own or agent.state == "idle" else [agent]
    return agents + [
        LiveAgent(str(pid), "running" if report.is_running else "idle", runtime=pid, report=report)
        for pid, report in runtimes.items()
        if report.steps
    ]


def _agents_of(relay: RelayStatus) -> Iterator[LiveAgent]:
    for session in relay.sessions:
        for status in session.agents:
            caller = status.agent or session.id
            resting: State = "stopped" if session.stopped else "idle"
            state: State = "running" if status.running else "thinking" if status.turn else resting
            questions = session.waiting if status.running else []
            yield LiveAgent(
                f"{relay.pid}-{caller}", state, relay.harness, status.agent, caller, questions=questions
            )


async def live_agents() -> list[LiveAgent]:
    return await anyio.to_thread.run_sync(_listed, abandon_on_cancel=True)
