"""Asks the user's own `codex` or `claude` about a picture: with no tools, no hooks and no saved history."""

import base64
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from cu_core import CuError, find_program

_CODEX_FEATURES_OFF = """shell_tool unified_exec view_image apps plugins hooks multi_agent goals image_generation
    sleep_tool tool_suggest browser_use computer_use memories"""
_MODEL_WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


async def _run(program: str, arguments: Sequence[str], sent: str = "") -> tuple[bytes, str]:
    """Run a program, and return its stdout and a line on how it ended. It gets the whole environment, for its API key."""
    if not (path := find_program(program)):
        raise CuError(f"the vision provider needs the {program} program, which is not on the PATH")
    # An empty folder, so that no project's instructions or settings apply.
    with tempfile.TemporaryDirectory(prefix="cu-vision-") as folder:
        done = await anyio.run_process(
            [path, *arguments], input=sent.encode() + b"\n", cwd=folder, check=False
        )
    complaint = " ".join(done.stderr.decode(errors="replace").split())[-500:]
    return done.stdout, f"exit code {done.returncode}: {complaint}"


def _events(printed: bytes) -> Iterator[Any]:
    """The JSON lines of the output, the last one first."""
    for line in reversed(printed.splitlines()):
        with suppress(ValueError):
            yield json.loads(line)


async def _codex_report(*arguments: str) -> Any:
    printed, ending = await _run("codex", arguments)
    try:
        return json.loads(printed)
    except ValueError:
        raise CuError(
            f"codex {' '.join(arguments[:2])} failed, so its tools cannot be turned off ({ending})"
        ) from None


class Codex:
    """Asks `codex`. It has no one switch for tools, so its features, MCP servers and model catalogue are overridden."""

    name = "codex"

    async def ask(self, prompt: str, image: Path) -> str:
        features = [f"--config=features.{feature}=false" for feature in _CODEX_FEATURES_OFF.split()]
        servers = await _codex_report("mcp", "list", "--json", *features)
        models = (await _codex_report("debug", "models"))["models"]
        off = ", ".join(f"{json.dumps(server['name'])} = {{enabled = false}}" for server in servers)
        with tempfile.TemporaryDirectory(prefix="cu-vision-") as folder:
            catalogue = Path(folder, "models.json")
            catalogue.write_text(
                json.dumps({"models": [{**model, **_MODEL_WITHOUT_TOOLS} for model in models]})
            )
            settings = [
                f"mcp_servers = {{{off}}}",
                f"model_catalog_json = {json.dumps(str(catalogue), ensure_ascii=False)}",
                "tools.experimental_request_user_input.enabled = false",
                'web_search = "disabled"',
                'approval_policy = "never"',
                'history.persistence = "none"',
                "notify = []",
            ]
            flags = [
                "--json",
                "--ephemeral",
                "--skip-git-repo-check",
                "--sandbox=read-only",
                f"--image={image}",
            ]
            arguments = ["exec", *flags, *features, *(f"--config={each}" for each in settings), "-"]
            events, ending = await _run("codex", arguments, prompt)
        for event in _events(events):
            match event:
                case {"item": {"type": "agent_message", "text": str(text)}}:
                    return text
                case {"type": "turn.failed", "error": {"message": str(message)}}:
                    raise CuError(f"codex failed: {message[:500]}")
        raise CuError(f"codex gave no reply ({ending})")


class Claude:
    """Asks `claude`, with its tools and MCP servers turned off."""

    name = "claude"

    async def ask(self, prompt: str, image: Path) -> str:
        source = {
            "type": "base64",
            "media_type": "image/png",
            "data": base64.b64encode(image.read_bytes()).decode(),
        }
        content = [{"type": "image", "source": source}, {"type": "text", "text": prompt}]
        flags = [
            *("--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"),
            *(
                "--tools",
                "",
                "--strict-mcp-config",
                "--safe-mode",
                "--no-chrome",
                "--permission-mode=dontAsk",
            ),
            "--no-session-persistence",
            "--system-prompt=You find things in screenshots.",
        ]
        events, ending = await _run(
            "claude", flags, json.dumps({"type": "user", "message": {"role": "user", "content": content}})
        )
        for event in _events(events):
            match event:
                case {"type": "result", "is_error": False, "result": str(text)}:
                    return text
                case {"type": "result"}:
                    raise CuError(f"claude failed: {str(event.get('result', event.get('subtype')))[:500]}")
        raise CuError(f"claude gave no reply ({ending})")
