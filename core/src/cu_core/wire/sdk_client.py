"""cu as an MCP client of its own relay, through the official SDK. The SDK is slow to import."""

import base64
import json
import math
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, MCPError, types
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage

from cu_core.errors import CuError
from cu_core.system.artifacts import save_artifact
from cu_core.system.shared_files import write_atomically
from cu_core.system.tasks import background
from cu_core.ui.untrusted import is_marker
from cu_core.wire.channel import Channel
from cu_core.wire.child import spawn

Choose = Callable[[str, Mapping[str, str]], Awaitable[str | None]]
"""Takes a question and the choices with their labels. Returns the one chosen, or None if dismissed."""


@asynccontextmanager
async def _transport(command: Sequence[str], environment: Mapping[str, str]) -> AsyncIterator[Any]:
    """Start the relay ourselves. On Windows the SDK would end all that it started, the shared browser service too."""
    arriving, arrived = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
    leaving, left = anyio.create_memory_object_stream[SessionMessage](math.inf)

    def receive(line: bytes | None) -> None:
        with suppress(ValueError, anyio.BrokenResourceError, anyio.ClosedResourceError):
            # Python's parser, because a page's text can hold half a surrogate pair.
            arriving.send_nowait(
                SessionMessage(types.jsonrpc_message_adapter.validate_python(json.loads(line or "")))
            )

    async def send(channel: Channel) -> None:
        async for each in left:
            channel.send(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode())

    async def report_end(channel: Channel) -> None:
        await channel.closed.wait()
        arriving.close()

    with arriving, arrived, leaving, left:
        async with (
            spawn(command, environment, on_stderr=partial(os.write, 2)) as relay,
            background() as tasks,
        ):
            relay.channel.start(receive)
            tasks.start_soon(send, relay.channel)
            tasks.start_soon(report_end, relay.channel)
            yield arrived, leaving


@asynccontextmanager
async def open_relay(
    command: Sequence[str], environment: Mapping[str, str], choose: Choose | None = None
) -> AsyncIterator[Client]:
    async def elicit(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        assert choose and isinstance(params, types.ElicitRequestFormParams)
        field = params.requested_schema["properties"]["decision"]
        chosen = await choose(params.message, dict(zip(field["enum"], field["enumNames"], strict=True)))
        if chosen is None:
            return types.ElicitResult(action="cancel")
        return types.ElicitResult(action="accept", content={"decision": chosen})

    server = _transport(command, {**get_default_environment(), **environment})
    try:
        async with Client(server, mode="legacy", elicitation_callback=elicit if choose else None) as client:
            yield client
    except* (MCPError, OSError, CuError) as group:
        cause: BaseException = group
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise cause if isinstance(cause, CuError) else CuError(f"{command[0]}: {cause}") from None


def texts_of(result: types.CallToolResult) -> list[str]:
    return [block.text for block in result.content if isinstance(block, types.TextContent)]


def error_of(result: types.CallToolResult) -> str:
    """The message of a cell that failed."""
    return next((text for text in texts_of(result) if not is_marker(text)), "")


def images_of(result: types.CallToolResult) -> list[tuple[bytes, str]]:
    """Each image with the suffix for its file."""
    images = (block for block in result.content if isinstance(block, types.ImageContent))
    return [(base64.b64decode(image.data), image.mime_type.removeprefix("image/")) for image in images]


def save_images(result: types.CallToolResult, folder: Path | None = None) -> list[Path]:
    """Save the images to files that only the user can read. By default they go in cu's own folder, where they expire."""
    if folder is None:
        return [save_artifact("screenshots", content, suffix) for content, suffix in images_of(result)]
    files = {folder / f"cu-{os.urandom(4).hex()}.{suffix}": content for content, suffix in images_of(result)}
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)
