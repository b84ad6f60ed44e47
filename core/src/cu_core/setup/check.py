"""Proves that a registered command works, by using it as a harness would."""

import os

import anyio

from cu_core.contract.edits import SetupContext
from cu_core.errors import CuError
from cu_core.wire.sdk_client import open_relay

CHECK_SECONDS = 60


async def check_connection(context: SetupContext) -> None:
    """Start the relay and list its tools, with the bare PATH of a harness that was started from a dock or an IDE."""
    environment = {"PATH": os.defpath, **context.environment}
    with anyio.move_on_after(CHECK_SECONDS):
        async with open_relay(context.command, environment) as relay:
            tools = {tool.name for tool in (await relay.list_tools()).tools}
        if not {"js", "js_reset"} <= tools:
            raise CuError(f"the server lists {sorted(tools)}, without js and js_reset")
        return
    raise CuError(f"the server did not answer within {CHECK_SECONDS} s")
