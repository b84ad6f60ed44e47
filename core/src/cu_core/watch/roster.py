"""The live agents. A relay knows an agent's harness and questions, and its runtime knows what it is doing."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar

import anyio
import anyio.to_thread
from msgspec import Struct
from msgspec.structs import replace

from cu_core.relay.status import RelayStatus, ask_each
from cu_core.watch.reports import SOCKET_PREFIX, AgentReport

ANSWER_SECONDS = 1
T = TypeVar("T")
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


class Roster:
    """A process that is slow to answer keeps its last answer, so that its card stays on the page."""

    def __init__(self) -> None:
        self._relays: dict[int, RelayStatus] = {}
        self._reports: dict[int, AgentReport] = {}

    async def live_agents(self) -> list[LiveAgent]:
        return await anyio.to_thread.run_sync(self._ask, abandon_on_cancel=True)

    def _ask(self) -> list[LiveAgent]:
        reports = ask_each("report", {}, AgentReport, ANSWER_SECONDS, SOCKET_PREFIX)
        self._reports = _or_earlier(reports, self._reports)
        self._relays = _or_earlier(ask_each("status", {}, RelayStatus, ANSWER_SECONDS), self._relays)
        return _joined(self._relays.values(), dict(self._reports))


def _or_earlier(answers: dict[int, T | None], earlier: dict[int, T]) -> dict[int, T]:
    return {pid: answer for pid in sorted(answers) if (answer := answers[pid] or earlier.get(pid))}


def _joined(relays: Iterable[RelayStatus], runtimes: dict[int, AgentReport]) -> list[LiveAgent]:
    agents = []
    for relay in relays:
        for agent in _agents_of(relay):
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
