"""Each relay's control socket, through which other cu commands see it and stop it."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from msgspec import Raw, Struct

from cu_core import __version__
from cu_core.contract.approval import Target
from cu_core.errors import warn
from cu_core.relay.context import RelayContext
from cu_core.relay.conversation import Conversation
from cu_core.relay.status import AgentStatus, InUse, RelayStatus, SessionStatus
from cu_core.system import paths
from cu_core.wire.channel import Channel
from cu_core.wire.local import listening
from cu_core.wire.peer import Peer, parse_params


class _Stop(Struct):
    targets: set[Target] | None = None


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
    return SessionStatus(
        conversation.session.id, agents, [each.question for each in conversation.broker.waiting]
    )


@asynccontextmanager
async def control_socket(
    context: RelayContext, conversations: Mapping[str, Conversation]
) -> AsyncIterator[None]:
    async def status(params: Raw) -> RelayStatus:
        return RelayStatus(
            os.getpid(), __version__, context.harness, list(map(_describe, conversations.values()))
        )

    async def stop(params: Raw) -> int:
        targets = parse_params(params, _Stop).targets
        return sum(conversation.stop(targets) for conversation in conversations.values())

    async def serve(channel: Channel) -> None:
        await Peer(channel, {"status": status, "stop": stop}).serve()

    async with AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(listening(paths.run_dir() / f"relay-{os.getpid()}.sock", serve))
        except OSError as error:
            warn(f"this relay has no control socket, so other cu commands cannot see it: {error}")
        yield
