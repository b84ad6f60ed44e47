"""One row for each client: where its servers are listed, and what an entry looks like."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cu_core import AddToList, ConfigFile, Edit, Format, Note, SetupContext, SetValue, find_program

TOOLS = ("js", "js_reset", "browser_js")
TIMEOUT_MS = 3_600_000
"""This is long because a person may take minutes over a dialog. The relay has its own limit for a cell."""


def _command_and_args(context: SetupContext) -> dict[str, Any]:
    program, *arguments = context.command
    return {"command": program, "args": arguments, "env": dict(context.environment)}


class Client(NamedTuple):
    """How to detect one MCP client, and how to add cu to its configuration."""

    title: str
    programs: tuple[str, ...]
    folder: Callable[[], Path]
    """Returns the folder of the user's configuration."""
    variables: tuple[str, ...]
    user_files: tuple[str, ...]
    """The first that exists is edited; if none does, the last is made."""
    project_files: tuple[str, ...]
    format: Format
    pre_allow: Callable[[ConfigFile], Sequence[Edit]]
    servers: str = "mcpServers"
    entry: Callable[[SetupContext], dict[str, Any]] = _command_and_args
    defaults: Callable[[], Mapping[tuple[str, ...], Any]] = dict
    """Keys of our entry that are the user's to change."""
    instructions: tuple[str, str] | None = None
    """The names of the user's instruction file and a project's. None where making one could hide another such file."""
    host_apps: tuple[str, ...] = ()
    agent_variables: tuple[str, ...] = ()

    def instruction_file(self, project: Path | None) -> Path | None:
        if self.instructions is None:
            return None
        return project / self.instructions[1] if project else self.folder() / self.instructions[0]

    def is_installed(self) -> bool:

        return any(map(find_program, self.programs)) or self.file(None).path.exists()

    def file(self, project: Path | None) -> ConfigFile:
        paths = [
            (project or self.folder()) / name for name in (self.project_files if project else self.user_files)
        ]
        return ConfigFile(next(filter(os.path.lexists, paths), paths[-1]), self.format)


def _moved(variable: str) -> Path | None:
    return Path(os.environ[variable]).expanduser().absolute() if os.environ.get(variable) else None


def _gemini_defaults() -> dict[tuple[str, ...], Any]:
    defaults: dict[tuple[str, ...], Any] = {("timeout",): TIMEOUT_MS}
    if sys.platform == "linux":
        # Gemini CLI withholds XAUTHORITY as a secret. The fallback is there because an empty value hides X's default file.
        defaults["env", "XAUTHORITY"] = f"${{XAUTHORITY:-{Path.home() / '.Xauthority'}}}"
    return defaults


def _opencode_permissions(file: ConfigFile) -> Sequence[Edit]:
    if isinstance(file.read("permission"), str):
        return [Note(f"{file.path} has one permission for all tools, so cu's were not pre-allowed.")]
    return [SetValue(file.path, ("permission", f"cu_{tool}"), "allow", file.format) for tool in TOOLS]


CLIENTS = {
    "gemini": Client(
        title="Gemini CLI",
        programs=("gemini",),
        agent_variables=("GEMINI_CLI",),
        folder=lambda: (_moved("GEMINI_CLI_HOME") or Path.home()) / ".gemini",
        variables=("GEMINI_CLI_HOME",),
        user_files=("settings.json",),
        project_files=(".gemini/settings.json",),
        format="jsonc",
        pre_allow=lambda file: [
            AddToList(file.path, ("tools", "allowed"), f"mcp_cu_{tool}", file.format) for tool in TOOLS
        ],
        defaults=_gemini_defaults,
        instructions=("GEMINI.md", "GEMINI.md"),
    ),
    "opencode": Client(
        title="OpenCode",
        programs=("opencode",),
        host_apps=("ai.opencode.desktop", "opencode"),
        folder=lambda: (
            _moved("OPENCODE_CONFIG_DIR")
            or (_moved("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
        ),
        variables=("OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME"),
        user_files=("opencode.jsonc", "opencode.json"),
        project_files=("opencode.jsonc", "opencode.json"),
        format="jsonc",
        pre_allow=_opencode_permissions,
        servers="mcp",
        entry=lambda context: {
            "type": "local",
            "command": list(context.command),
            "environment": dict(context.environment),
        },
        defaults=lambda: {("timeout",): TIMEOUT_MS},
    ),
    "cursor": Client(
        title="Cursor",
        programs=("cursor", "cursor-agent"),
        folder=lambda: Path.home() / ".cursor",
        variables=(),
        user_files=("mcp.json",),
        project_files=(".cursor/mcp.json",),
        format="jsonc",
        # A list in Cursor's permissions.json would replace the one that the user keeps in its settings.
        pre_allow=lambda file: [
            Note(
                "To pre-allow the tools, add cu:js, cu:js_reset and cu:browser_js to Cursor's MCP allowlist."
            )
        ],
    ),
    "copilot": Client(
        title="Copilot CLI",
        programs=("copilot",),
        folder=lambda: _moved("COPILOT_HOME") or Path.home() / ".copilot",
        variables=("COPILOT_HOME",),
        user_files=("mcp-config.json",),
        # Not .mcp.json, which Claude Code reads too.
        project_files=(".github/mcp.json",),
        format="jsonc",
        pre_allow=lambda file: [
            Note(
                "To pre-allow the tools, start it as: "
                "copilot --allow-tool 'cu(js)' --allow-tool 'cu(js_reset)' --allow-tool 'cu(browser_js)'"
            )
        ],
        entry=lambda context: {"type": "stdio", **_command_and_args(context)},
        defaults=lambda: {("tools",): ["*"], ("timeout",): TIMEOUT_MS},
        instructions=("copilot-instructions.md", ".github/copilot-instructions.md"),
    ),
}
