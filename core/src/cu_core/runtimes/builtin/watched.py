"""The runtime's socket for `cu watch`. Until someone connects, it does nothing."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import anyio
from msgspec import Raw

from cu_core.errors import warn
from cu_core.runtimes.builtin.cell import AgentState
from cu_core.runtimes.builtin.handing_over import handed_over
from cu_core.runtimes.builtin.person import Visit, is_window
from cu_core.system import paths
from cu_core.watch.reports import SOCKET_PREFIX, AgentReport, Scene
from cu_core.wire.channel import Channel
from cu_core.wire.local import listening
from cu_core.wire.peer import Peer, parse_params

MAX_TITLE = 200


def _place(agent: AgentState, handle: str) -> Scene | None:
    if not is_window(handle):
        return Scene("tab", handle) if handle else None
    window = (desktop := agent.desktop.current) and desktop.window_of(handle)
    return Scene("app", handle, window.id, window.pid) if window else None


@asynccontextmanager
async def watchable(agent: AgentState) -> AsyncIterator[None]:
    async def report(params: Raw) -> AgentReport:
        timeline, visit = agent.timeline, agent.person.visit
        return AgentReport(
            caller=timeline.caller,
            title=timeline.title[:MAX_TITLE],
            is_running=agent.cell is not None,
            place=_place(agent, visit.handle if visit else timeline.handle),
            steps=timeline.steps(),
            request=visit.request if visit else None,
            is_handed_over=bool(visit and visit.is_ready),
        )

    async def take_over(params: Raw) -> None:
        """Lasts until it is cancelled. If the agent has asked for a person, it ends with their answer."""
        handle = parse_params(params, Scene).handle
        if (asked := agent.person.visit) and asked.request is not None:
            await asked.over.wait()
            return
        async with agent.person.visiting(Visit(handle, None), handed_over(agent, handle)):
            await anyio.sleep_forever()

    async def serve(channel: Channel) -> None:
        await Peer(channel, {"report": report, "take_over": take_over}).serve()

    async with AsyncExitStack() as stack:
        try:
            path = paths.run_dir() / f"{SOCKET_PREFIX}-{os.getpid()}.sock"
            await stack.enter_async_context(listening(path, serve))
        except OSError as error:
            warn(f"cu watch cannot see this agent: {error}")
        yield
