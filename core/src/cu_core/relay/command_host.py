"""The relay's implementation of `CommandHost`."""

import os
from collections.abc import Mapping, Sequence, Set
from typing import Any

import anyio
from msgspec import Raw

from cu_core.approvals.grants import Grants
from cu_core.approvals.lasting import LastingGrants
from cu_core.contract.approval import Target
from cu_core.contract.events import CommandGiven, Turn
from cu_core.contract.harness import ToolCall
from cu_core.drivers.gate import ApprovalGate
from cu_core.errors import CuError, TimedOut
from cu_core.plugins.command_host import CannotAsk
from cu_core.relay.context import RelayContext
from cu_core.relay.conversation import Conversation
from cu_core.wire.codec import decode, encode
from cu_core.wire.mcp import GRANTED_METHOD

CELL_SECONDS = 30


class ConversationHost:
    """The `CommandHost` for one slash command in one conversation."""

    def __init__(self, context: RelayContext, conversation: Conversation, command: CommandGiven) -> None:
        self.command = command
        self.session = conversation.session
        self._context = context
        self._conversation = conversation

    async def request(self, method: str, params: Mapping[str, Any]) -> Any:
        return await self._context.client.request(method, params)

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        self._context.client.notify(method, params)

    async def choose(self, question: str, labels: Sequence[str]) -> int | None:
        if not self._context.client.can_elicit:
            raise CannotAsk("this harness cannot show a list")
        values = [str(position) for position in range(len(labels))]
        field = {"type": "string", "title": "Choice", "enum": values, "enumNames": labels}
        schema = {"type": "object", "properties": {"choice": field}, "required": ["choice"]}
        try:
            reply = await self.request("elicitation/create", {"message": question, "requestedSchema": schema})
        except CuError as error:
            raise CannotAsk(str(error)) from None
        match reply:
            case {"action": "accept", "content": {"choice": chosen}} if chosen in values:
                return int(chosen)
        return None

    async def in_use(self) -> Mapping[Target, str]:
        return self._conversation.in_use()

    async def stop(self, targets: Set[Target] | None = None) -> int:
        return self._conversation.stop(targets)

    async def run_cell(self, code: str) -> list[str]:
        """Use a separate runtime, so that the agent keeps its variables and still gets the guide with its first result."""
        turn = Turn(os.urandom(12).hex(), self.session, None)
        gate = ApprovalGate(self._conversation.broker)  # It is never opened, so it approves nothing.
        async with self._context.open_driver(gate, {GRANTED_METHOD: _show_everything}) as driver:
            with anyio.move_on_after(CELL_SECONDS) as waiting:
                result = await driver.call(ToolCall("js", {"code": code}, {}, lambda call_id: None), turn)
            await driver.end_turn(turn, "stop")
        if waiting.cancelled_caught:
            raise TimedOut(f"the runtime did not answer within {CELL_SECONDS} s")
        return [block["text"] for block in decode(encode(result))["content"] if block["type"] == "text"]

    def answers(self) -> Grants:
        return self._conversation.broker.answers.read()

    def lasting_grants(self) -> LastingGrants:
        return LastingGrants(self._context.plugins.runtime_grants())


async def _show_everything(params: Raw) -> object:
    return {"granted": [True for _ in decode(params)["requests"]]}
