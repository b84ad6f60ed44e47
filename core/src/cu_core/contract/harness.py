"""What an adapter tells cu about its harness, and what it is handed in a relay."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeVar

import msgspec
from msgspec import Struct

from cu_core.contract.events import Caller, Event
from cu_core.errors import BadInput

T = TypeVar("T")

COMPUTER_USE_RULE = (
    "When a request contains `$computer-use`, do it with cu's `js` tool and nothing else: no shell, fetch or "
    "other browser or desktop tool. If you have no such tool, report `precondition failed: no Computer Use "
    "surface` and stop."
)
"""The relay's instructions start with this. An adapter also puts it where the model reads it if the relay is down."""


class Harness(Struct, frozen=True):
    """One agent harness that an adapter serves."""

    name: str
    """As typed after `--agent` and `--harness`."""
    title: str
    detect: Callable[[], bool]
    """Whether it seems to be installed. Only setup calls this."""
    tool_meta: Mapping[str, Any] = {}
    """Added to the `_meta` of `js`, `js_reset` and `browser_js` in the tool list."""
    subagents_need_cross_turn: bool = False
    """Whether a subagent may call after its parent's turn has ended only with `cu cross-turn on`."""
    has_project_scope: bool = False
    """Whether `cu_plan_setup` honours `context.project`. If not, `--scope project` is refused."""
    config_variables: tuple[str, ...] = ()
    """Variables that move its configuration. Setup records them, so that doctor and update look there too."""
    text_limit: int | None = None
    """The length at which it cuts instructions and tool descriptions. cu sends the rest with an agent's first result."""
    shows_instructions: bool = True
    """Whether it gives a server's instructions to its model. If not, they come with an agent's first result."""
    host_apps: tuple[str, ...] = ()
    """The bundle ids, desktop ids and program names of its apps. No agent may use those, under any policy."""
    agent_variables: tuple[str, ...] = ()
    """Variables that it sets for its model's shell commands. With one set, `cu browser` asks about each site."""
    has_shim: bool = False
    """Whether the adapter's own code in the harness is the MCP client, and reports in cu's standard format."""
    client_name: str = ""
    """How the name that it gives in MCP's `initialize` starts."""
    loads_entries_of: tuple[str, ...] = ()
    """The harnesses whose configuration it also reads. A relay that it starts from one of those serves this harness."""
    filters_environment: bool = False
    """Whether it starts a server without the desktop's variables, which the relay then reads from its process."""
    preselects: bool = False
    """Whether its forms put the cursor on a field's `default`. Deny is then the default, and is listed last."""
    images: Literal["shown", "dropped", "varies"] = "shown"
    """What it does with a tool's images. If `dropped`, a note goes in their place; if that `varies`, beside them."""
    notice_key: str | None = "systemMessage"
    """The key under which the answer to a turn's end may hold a line for the user. None if it shows no such line."""


class ToolCall(Struct, frozen=True):
    """One MCP tool call, as the harness sent it."""

    name: str
    arguments: Mapping[str, Any]
    meta: Mapping[str, Any]
    """The request's `_meta`."""
    announced: Callable[[str], Caller | None]
    """Looks up a call id that a `CallAnnounced` event gave."""

    def arguments_as(self, shape: type[T]) -> T:
        """The arguments as a dataclass, a TypedDict or a msgspec struct. A mismatch raises `CuError`."""
        return checked(self.arguments, shape, f"arguments for {self.name}")

    def meta_as(self, key: str, shape: type[T]) -> T | None:
        """One value of `meta`, checked in the same way, or None if it is not there."""
        return None if self.meta.get(key) is None else checked(self.meta[key], shape, f"_meta {key}")


class HookCall(Struct, frozen=True):
    """One run of `cu hook` by the harness."""

    harness: str
    event: str
    """As it was given to `SetupContext.hook_command`."""
    payload: Mapping[str, Any]
    """The JSON object that the harness sent on stdin. It is empty if there was none."""

    def payload_as(self, shape: type[T]) -> T:
        """The payload as a dataclass, a TypedDict or a msgspec struct. A mismatch raises `CuError`."""
        return checked(self.payload, shape, f"payload for the {self.event} hook")


def checked(value: object, shape: type[T], what: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise BadInput(f"invalid {what}: {error}") from None


class HostTool(Struct, frozen=True):
    """A tool through which the harness's own code reports events. The model is never offered it."""

    name: str
    translate: Callable[[ToolCall], Sequence[Event]]
    listed: bool = False
    """Whether to list it, marked app-only. Another client may load the same entry and offer it to its model,
    so `translate` must refuse a call that the harness's own code did not send."""


class Host(Protocol):
    """The harness's end of the connection."""

    async def request(self, method: str, params: Mapping[str, Any]) -> Any:
        """Send a JSON-RPC request. An error reply raises `CuError`; cancelling withdraws the request."""

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        """Send a JSON-RPC notification. A synchronous hook may call this too."""
