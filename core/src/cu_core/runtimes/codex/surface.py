"""The runtime's own instructions and tool descriptions, cached so that listing them starts nothing."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import msgspec
from msgspec import Struct

from cu_core import (
    CuError,
    JsArguments,
    RpcError,
    RuntimeLink,
    Settings,
    Surface,
    Versioned,
    decode,
    open_link,
    private_dir,
    write_atomically,
)
from cu_core.runtimes.codex import locations
from cu_core.runtimes.codex.directions import without_host_directions, without_tabs
from cu_core.runtimes.codex.install import Install
from cu_core.runtimes.codex.launching import launch_of

LISTING_SECONDS = 8
"""Codex CLI gives a server ten seconds to start."""
_MODEL_TOOLS = ("js", "js_reset")


class _Cached(Versioned):
    key: str = ""
    instructions: str = ""
    tools: list[dict[str, Any]] = []


class _Greeting(Struct):
    instructions: str = ""


class _Listing(Struct):
    tools: list[dict[str, Any]]


def cached_surface(install: Install, settings: Settings) -> Surface | None:
    with suppress(OSError, msgspec.DecodeError):
        cached = decode(_cache_file(settings).read_bytes(), _Cached)
        if cached.version == _Cached().version and cached.key == install.identity:
            return Surface(cached.instructions, cached.tools)
    return None


def fetch_surface(install: Install, settings: Settings) -> Surface:
    """Start the runtime briefly to list its tools. This runs in a thread, since the caller may be in an event loop."""
    from concurrent.futures import ThreadPoolExecutor

    async def fetch() -> Surface:
        with anyio.move_on_after(LISTING_SECONDS):
            # The time limit covers this too, because checking the app's signature can take longer than the limit.
            launch = await anyio.to_thread.run_sync(launch_of, install, settings, abandon_on_cancel=True)
            async with open_link("codex", launch, {}) as link:
                return await live_surface(link, install, settings)
        raise CuError(f"the codex runtime did not list its tools within {LISTING_SECONDS} s")

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(anyio.run, fetch).result()


async def live_surface(link: RuntimeLink, install: Install, settings: Settings) -> Surface:
    has_browser = settings.chrome and install.entry.has_browser
    try:
        instructions = without_host_directions(decode(link.greeting, _Greeting).instructions)
        listed = decode(await link.request("tools/list", {}), _Listing).tools
        tools = [_corrected(tool, has_browser) for tool in listed if _is_for_the_model(tool, install)]
    except (msgspec.DecodeError, RpcError, TypeError, AttributeError, KeyError) as error:
        raise CuError(install.unknown_reply(f"its tool list: {error}")) from None
    if not any(tool["name"] == "js" for tool in tools):
        raise CuError(install.unknown_reply("it offers no js tool"))
    surface = Surface(instructions, tools)
    if surface != cached_surface(install, settings):
        with suppress(OSError, CuError):  # It is only a cache.
            private_dir("codex")
            cached = _Cached(key=install.identity, instructions=instructions, tools=tools)
            write_atomically(_cache_file(settings), msgspec.json.encode(cached))
    return surface


def _is_for_the_model(tool: dict[str, Any], install: Install) -> bool:
    enabled = install.entry.enabled_tools
    visibility = tool.get("_meta", {}).get("ui", {}).get("visibility", ["model"])
    return (
        tool.get("name") in _MODEL_TOOLS
        and (enabled is None or tool["name"] in enabled)
        and "model" in visibility
    )


def _corrected(tool: dict[str, Any], has_browser: bool) -> dict[str, Any]:
    if tool["name"] != "js":
        return tool
    description = without_host_directions(tool.get("description", ""))
    tool = {**tool, "description": description if has_browser else without_tabs(description)}
    # It claims to be read-only, and a harness that believed it would run it unasked.
    honest = {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": True}
    return {**_for_cells_alone(tool), "annotations": {**tool.get("annotations", {}), **honest}}


def _for_cells_alone(js: dict[str, Any]) -> dict[str, Any]:
    """Flatten `js`'s schema, so that it takes only a cell.

    Newer builds take `oneOf` a cell or a `completion_summary`, and Claude Code drops a tool with such a schema.
    """
    offered = js["inputSchema"]["properties"]
    kept = {name: each for name, each in offered.items() if name in JsArguments.__struct_fields__}
    schema = {"type": "object", "properties": kept, "required": ["code"], "additionalProperties": False}
    description = js.get("description", "")
    if left_out := [name for name in offered if name not in kept]:
        description += f"\n\nHere this tool has no {' or '.join(left_out)}. Skip any step that asks for it."
    return {**js, "description": description, "inputSchema": schema}


def _cache_file(settings: Settings) -> Path:
    return locations.own_dir() / f"tools{'-chrome' * settings.chrome}{'-audio' * settings.audio}.json"
