"""The parts of MCP that the relay and the runtimes both speak."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from cu_core import __version__
from cu_core.errors import BadInput
from cu_core.wire.peer import parse_params

PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
TURN_METADATA = "x-codex-turn-metadata"
"""The `_meta` key under which a call tells the runtime its session and turn ids."""
KERNEL_RESET = "cu/kernelReset"
"""True in the `_meta` of a cell's result if the kernel was lost, which ends the turn."""
GUIDE_HEADING = "## Computer Use"
"""Starts the block in which a runtime documents its API, in a kernel's first result."""
RESET_REPLY = "js kernel reset"
"""The text of a successful `js_reset` result."""
REFUSAL_REASON = "cu/reason"
"""In the `_meta` of a refused approval: what to tell the model."""
STANDING = "cu/standing"
"""True in the `_meta` of an approval that holds until it is revoked, and not for one operation alone."""
GRANTED_METHOD = "cu/granted"
"""Asks the relay which of several approval requests it would accept without asking anyone."""
REPORTS_OPERATIONS = "cu/reportsOperations"
"""An experimental capability of a runtime, and the `_meta` key with which the relay turns it on for one call.

The runtime then sends the two requests of `operations/reporting.py` around each operation.
"""
MAX_CELL_CHARACTERS = 1_000_000


class Initialize(Struct, rename="camel"):
    """The fields that cu reads from an `initialize` request or its result."""

    protocol_version: str = ""
    capabilities: dict[str, Any] = {}
    client_info: dict[str, Any] = {}


class CallParams(Struct):
    """The params of a `tools/call` request."""

    name: str
    arguments: dict[str, Any] | None = None
    meta: dict[str, Any] | None = msgspec.field(default=None, name="_meta")


class JsArguments(Struct, forbid_unknown_fields=True):
    """The arguments of the `js` tool."""

    code: Annotated[str, Meta(max_length=MAX_CELL_CHARACTERS)]
    timeout_ms: Annotated[int, Meta(ge=1, le=2**31)] | None = None
    title: str | None = None


def js_arguments(arguments: Mapping[str, Any] | None) -> JsArguments:
    try:
        return msgspec.convert(arguments or {}, JsArguments)
    except msgspec.ValidationError as error:
        raise BadInput(f"invalid arguments for js: {error}") from None


def initialize_result(params: Raw, instructions: str, **capabilities: object) -> dict[str, Any]:
    wanted = parse_params(params, Initialize).protocol_version
    return {
        "protocolVersion": wanted if wanted in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[0],
        "capabilities": {"tools": {"listChanged": True}, **capabilities},
        "serverInfo": {"name": "cu", "version": __version__},
        "instructions": instructions,
    }


def text_result(text: str, *, is_error: bool = False) -> dict[str, Any]:
    """An MCP tool result that holds one block of text."""
    return {"content": [{"type": "text", "text": text}], "isError": is_error}
