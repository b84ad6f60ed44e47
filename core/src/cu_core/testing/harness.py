"""Plays the harness's end of a real relay."""

import json
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal
from msgspec import Raw

from cu_core.approvals.chain import UNSEEN_SECONDS
from cu_core.contract.edits import SetupContext
from cu_core.testing.sandbox import PATIENCE
from cu_core.wire.child import spawn
from cu_core.wire.codec import decode
from cu_core.wire.peer import UNKNOWN_METHOD, Peer, RpcError

Answer = Callable[[str, dict[str, Any]], object]
"""Takes the method and params of a request from the relay. Returns the result, or None for an unknown method."""


class FakeHarness:
    """A test's connection to a relay. The MCP SDK's client would not do, since it cannot answer an adapter's requests."""

    def __init__(self, portal: BlockingPortal, peer: Peer, context: SetupContext) -> None:
        self._portal, self._peer, self._context = portal, peer, context

    def hook(self, event: str, payload: Mapping[str, Any]) -> dict[str, Any]:
        """Run `SetupContext.hook_command(event)` as the harness would, and return the object that it prints."""
        printed = subprocess.check_output(
            self._context.hook_command(event),
            shell=True,
            input=json.dumps(payload).encode(),
            env=self._context.environment,
            timeout=PATIENCE,
        )
        return dict(json.loads(printed))

    def request(self, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
        async def send() -> dict[str, Any]:
            with anyio.fail_after(PATIENCE):
                return decode(await self._peer.request(method, params), dict)

        return self._portal.call(send)

    def call(self, tool: str, arguments: Mapping[str, Any], meta: Mapping[str, Any] | None = None) -> str:
        """Call a tool, and return the result's text. An error result fails the test."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments, "_meta": meta or {}})
        text = "\n".join(block["text"] for block in result["content"] if block["type"] == "text")
        if result.get("isError"):
            raise AssertionError(f"{tool} failed: {text}")
        return text


@contextmanager
def fake_harness(
    command: Sequence[str], environment: Mapping[str, str], answer: Answer
) -> Iterator[FakeHarness]:
    async def respond(method: str, params: Raw) -> object:
        if (result := answer(method, decode(params, dict))) is None:
            raise RpcError(f"unknown method {method}", UNKNOWN_METHOD)
        await anyio.sleep(UNSEEN_SECONDS * 1.5)  # cu takes a quicker refusal to be unseen.
        return result

    @asynccontextmanager
    async def connected() -> AsyncIterator[Peer]:
        async with (
            spawn(
                command, environment, on_stderr=lambda data: sys.stderr.write(data.decode(errors="replace"))
            ) as relay,
            Peer(relay.channel, {}, other_request=respond).serving() as peer,
        ):
            yield peer

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()) as peer:
        harness = FakeHarness(portal, peer, SetupContext(command[-1], command, environment))
        hello = {"capabilities": {"elicitation": {}}, "clientInfo": {"name": "cu-kit", "version": "1"}}
        harness.request("initialize", {"protocolVersion": "2025-11-25", **hello})
        portal.call(peer.notify, "notifications/initialized", {})
        yield harness
