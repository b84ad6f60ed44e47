"""Each relay's control socket, through which other cu commands see it and stop it."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

import anyio.abc
import anyio.to_thread
from msgspec import Raw, Struct

from cu_core import __version__
from cu_core.contract.approval import Target
from cu_core.contract.harness import HookCall
from cu_core.errors import warn
from cu_core.relay.context import RelayContext
from cu_core.relay.conversation import Conversation
from cu_core.relay.sockets import hook_prefix, socket_path
from cu_core.relay.status import AgentStatus, InUse, RelayStatus, SessionStatus
from cu_core.wire.channel import Channel
from cu_core.wire.local import listening
from cu_core.wire.peer import Handler, Peer, parse_params


class _Stop(Struct):
    targets: set[Target] | None = None


class _Hook(HookCall, frozen=True):
    pid: int


def _describe(conversation: Conversation) -> SessionStatus:
    agents = [
        AgentStatus(
            agent.name,
            agent.turns.open.id if agent.turns.open else None,
            agent.turns.running,
            [InUse(target, name) for target, name in agent.gate.used.items()],
        )
        for agent in conversation.agents.values()
    ]
    waiting = [each.question for each in conversation.broker.waiting]
    return SessionStatus(conversation.session.id, agents, waiting, conversation.is_stopped)


@asynccontextmanager
async def control_socket(
    context: RelayContext,
    conversations: Mapping[str, Conversation],
) -> AsyncIterator[None]:
    async def status(params: Raw) -> RelayStatus:
        return RelayStatus(
            os.getpid(), __version__, context.harness, list(map(_describe, conversations.values()))
        )

    async def stop(params: Raw) -> int:
        targets = parse_params(params, _Stop).targets
        return sum(conversation.stop(targets) for conversation in conversations.values())

    async def resume(params: Raw) -> int:
        return sum(conversation.resume() for conversation in conversations.values())

    async with _serving("relay", {"status": status, "stop": stop, "resume": resume}):
        yield


async def serve_hooks(
    harness: str, take: Callable[[HookCall], Awaitable[object]], *, task_status: anyio.abc.TaskStatus[None]
) -> None:
    """A hook goes to every relay of its harness, since only a relay can afford to look at processes."""

    async def hook(params: Raw) -> object:
        from cu_core.relay.lineage import shares_our_harness

        call = parse_params(params, _Hook)
        is_ours = call.harness == harness and await anyio.to_thread.run_sync(shares_our_harness, call.pid)
        return {"answer": await take(call)} if is_ours else {}

    async with _serving(hook_prefix(harness), {"hook": hook}):
        task_status.started()
        await anyio.sleep_forever()


@asynccontextmanager
async def _serving(prefix: str, handlers: dict[str, Handler]) -> AsyncIterator[None]:
    async def serve(channel: Channel) -> None:
        await Peer(channel, handlers).serve()

    async with AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(listening(socket_path(prefix), serve))
        except OSError as error:
            warn(f"this relay has no control socket, so other cu commands cannot see it: {error}")
        yield
