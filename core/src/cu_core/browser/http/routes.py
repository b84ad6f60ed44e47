"""Which command a request is for. The commands that share the route `act` are told apart by `kind`."""

from typing import Any

from cu_core.browser.commands.spelling import SpelledOperation, kebab
from cu_core.browser.commands.table import COMMANDS
from cu_core.errors import BadInput
from cu_core.wire.peer import RpcError

ROUTES: dict[str, list[SpelledOperation]] = {}
for _command in COMMANDS.values():
    if _command.route:
        ROUTES.setdefault(_command.route, []).append(_command)


def command_for(route: str, sent: dict[str, Any]) -> tuple[SpelledOperation, dict[str, Any]]:
    """The command and its body. A field may also be spelled as its flag is, such as `max-nodes`."""
    commands = {each.name: each for each in ROUTES[route]}
    kind = str(sent.pop("kind", "")) if len(commands) > 1 else ROUTES[route][0].name
    if (command := commands.get(kind)) is None:
        message = f"unknown action: {kind[:100] or 'none was given'}. kind is one of {', '.join(commands)}."
        raise RpcError(message, 400, BadInput.kind)
    sent.pop("json", None)  # As a flag it asks for what HTTP always gives.
    spellings = {kebab(field): field for field in command.parameters.by_field}
    # A client that is generated for the route as a whole sends the other kinds' fields too, at their defaults.
    unused = [
        field
        for other in commands.values()
        for field, parameter in other.parameters.by_field.items()
        if field not in command.parameters.by_field and sent.get(field) in (None, parameter.default)
    ]
    return command, {
        spellings.get(field, field): value for field, value in sent.items() if field not in unused
    }
