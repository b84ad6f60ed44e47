"""The `Host` that slash commands are handed."""

from collections.abc import Mapping, Sequence
from typing import Any

from cu_core.contract.events import CommandGiven
from cu_core.errors import CuError
from cu_core.relay.context import RelayContext
from cu_core.relay.conversation import Conversation


class CannotAsk(CuError):
    pass


class CommandHost:
    """Beyond `Host`, it gives cu's own commands the conversation that they were typed in."""

    def __init__(self, context: RelayContext, conversation: Conversation, given: CommandGiven) -> None:
        self.context = context
        self.conversation = conversation
        self.given = given

    async def request(self, method: str, params: Mapping[str, Any]) -> Any:
        return await self.context.client.request(method, params)

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        self.context.client.notify(method, params)

    async def choose(self, question: str, labels: Sequence[str]) -> int | None:
        """The chosen label's position, or None if the person dismissed the list."""
        if not self.context.client.can_elicit:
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
