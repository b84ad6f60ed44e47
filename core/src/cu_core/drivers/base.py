"""How calls and turn ends reach one runtime process. A runtime with needs of its own subclasses `Driver`."""

from collections.abc import Sequence
from contextlib import suppress

import anyio
from msgspec import Raw, Struct, field

from cu_core.contract.events import EndReason, Turn
from cu_core.contract.harness import ToolCall
from cu_core.drivers.gate import ApprovalGate
from cu_core.drivers.link import RuntimeLink
from cu_core.errors import CuError
from cu_core.wire.codec import decode
from cu_core.wire.mcp import KERNEL_RESET, TURN_METADATA

TURN_END_SECONDS = 10
"""How long a runtime may take to confirm the end of a turn before it is killed."""


class _ResultFlags(Struct, rename="camel"):
    is_error: bool = False
    meta: dict[str, Raw] | None = field(default=None, name="_meta")


class Driver:
    """Sends calls and turn ends to one runtime process.

    This base class passes each call on and returns its result undecoded. Only one method runs at a time.
    """

    def __init__(self, link: RuntimeLink, gate: ApprovalGate) -> None:
        self.link = link
        self.gate = gate
        self.turn_end: EndReason | None = None
        """A call sets this if its turn must end with it. The relay reads it even if the call raised."""
        self.failed = False
        """Whether the last call's result was an error."""

    def is_alive(self) -> bool:
        return self.link.is_alive()

    def restart_note(self) -> str | None:
        """Return a note for the model if the process must be replaced before the next call, and otherwise None."""
        return None

    def take_turn_end(self) -> EndReason | None:
        reason, self.turn_end = self.turn_end, None
        return reason

    async def start(self) -> None:
        """Called once, after `initialize`."""

    async def call(self, call: ToolCall, turn: Turn) -> object:
        """Run one `js` call, and return its MCP result."""
        meta = {**call.meta, TURN_METADATA: _ids(turn)}
        params = {"name": call.name, "arguments": call.arguments, "_meta": meta}
        result = await self.link.request("tools/call", params)
        flags = decode(result, _ResultFlags)
        self.failed = flags.is_error
        if flags.meta and KERNEL_RESET in flags.meta:
            self.turn_end = "reset"
        return result

    async def reset(self) -> object:
        """Drop the runtime's variables, and return the MCP result for `js_reset`."""
        return await self.link.request("tools/call", {"name": "js_reset", "arguments": {}})

    async def end_turn(self, turn: Turn, reason: EndReason, *, hurried: bool = False) -> None:
        """Tell the runtime that a turn has ended.

        This is called even if the process has died. If `hurried`, the relay is closing and will not wait long.
        """
        if not self.is_alive():
            return
        arguments = {"hook_event_name": "Interrupt" if reason == "interrupt" else "Stop", **_ids(turn)}
        with anyio.move_on_after(TURN_END_SECONDS) as waiting, suppress(CuError):
            await self.link.request("tools/call", {"name": "turn_ended", "arguments": arguments})
        if waiting.cancelled_caught:
            self.link.kill()  # Its tabs and keys are released when it dies.


def _ids(turn: Turn) -> dict[str, str]:
    return {"session_id": turn.agent or turn.session.id, "turn_id": turn.id}


def with_notes(result: object, notes: Sequence[str]) -> object:
    """A copy of an MCP tool result, with each note as a text block in front of its content."""
    decoded = decode(result) if isinstance(result, Raw) else result
    assert isinstance(decoded, dict)
    return {
        **decoded,
        "content": [*({"type": "text", "text": note} for note in notes), *decoded.get("content", [])],
    }
