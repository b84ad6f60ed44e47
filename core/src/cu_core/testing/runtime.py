"""A runtime that runs no code. One cell asks for a site, so that approvals can be tested without a browser."""

import anyio
from msgspec import Raw

from cu_core.approvals.elicitation import runtime_request
from cu_core.contract.approval import Target
from cu_core.testing.probe import SITE, USE_SITE
from cu_core.wire import mcp
from cu_core.wire.codec import decode
from cu_core.wire.peer import Peer, parse_params
from cu_core.wire.stdio import stdio_channel, take_stdio


async def _serve() -> None:
    async def initialize(params: Raw) -> object:
        return mcp.initialize_result(params, "")

    async def call(params: Raw) -> object:
        if (parse_params(params, mcp.CallParams).arguments or {}).get("code") == USE_SITE:
            answer = decode(
                await peer.request("elicitation/create", runtime_request(Target("site", SITE), SITE)), dict
            )
            if answer["action"] != "accept":
                return mcp.text_result(answer["_meta"][mcp.REFUSAL_REASON], is_error=True)
        return mcp.text_result("ran")

    async with stdio_channel(*take_stdio()) as channel:
        peer = Peer(channel, {"initialize": initialize, "tools/call": call})
        await peer.serve()


if __name__ == "__main__":
    anyio.run(_serve)
