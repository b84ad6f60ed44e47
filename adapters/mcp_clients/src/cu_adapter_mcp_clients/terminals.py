"""The clients that run in a terminal or as a service, one row each."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cu_adapter_mcp_clients import causes, hooks
from cu_adapter_mcp_clients.client import (
    TIMEOUT_MS,
    TIMEOUT_SECONDS,
    TOOLS,
    Client,
    Listing,
    advice,
    command_and_args,
    typed_entry,
)
from cu_adapter_mcp_clients.hooks import CLOSED, ENDED, INTERRUPTED, STARTED, Hooks
from cu_adapter_mcp_clients.places import moved, roaming_or_xdg, xdg_config
from cu_core import AddToList, ConfigFile, Edit, Note, SetEntry, SetupContext, SetValue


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


def _beside_claude_code(file: ConfigFile, context: SetupContext) -> Sequence[Edit] | None:
    """One entry in `.mcp.json` serves both, whichever of them it names, since a relay knows who started it."""
    if file.path.name != ".mcp.json":
        return None
    entry, keys = typed_entry(context), ("mcpServers", "cu")
    present = file.read(*keys, "args")
    is_claude_code_s = isinstance(present, list) and present == [*entry["args"][:-1], "claude-code"]
    return [SetValue(file.path, keys, {**entry, "args": present} if is_claude_code_s else entry, file.format)]


def _vibe_entry(file: ConfigFile, context: SetupContext) -> Sequence[Edit]:
    # Vibe would split a command that is a string at its spaces.
    entry = {"name": "cu", "transport": "stdio", **command_and_args(context), "command": [context.command[0]]}
    defaults = {"tool_timeout_sec": TIMEOUT_SECONDS, "startup_timeout_sec": 60}
    return [SetEntry(file.path, ("mcp_servers",), "name", entry, file.format, defaults)]


def _dsh_entry(file: ConfigFile, context: SetupContext) -> Sequence[Edit]:
    config = {"serverName": "cu", "transport": "stdio", **command_and_args(context)}
    entry = {"id": "mcp-cu", "name": "@deepseek-ai/dsh-mcp-client", "config": config}
    defaults = {"config": {"toolCallTimeoutMs": TIMEOUT_MS}}
    return [SetEntry(file.path, (), "id", entry, file.format, defaults, within="insert")]


def _goose_folder() -> Path:
    if root := moved("GOOSE_PATH_ROOT"):
        return root / "config"
    return roaming_or_xdg() / ("Block/goose/config" if sys.platform == "win32" else "goose")


def _openclaw_folder() -> Path:
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return moved("OPENCLAW_STATE_DIR") or (moved("OPENCLAW_HOME") or Path.home()) / name


CLIENTS = {
    "gemini": Client(
        title="Gemini CLI",
        programs=("gemini",),
        folder=lambda: (moved("GEMINI_CLI_HOME") or Path.home()) / ".gemini",
        variables=("GEMINI_CLI_HOME",),
        user_files=("settings.json",),
        project_files=(".gemini/settings.json",),
        pre_allow=lambda file: [SetValue(file.path, ("mcpServers", "cu", "trust"), True, file.format)],
        defaults=_gemini_defaults,
        instructions=("GEMINI.md", "GEMINI.md"),
        hooks=Hooks(hooks.gemini, {"BeforeAgent": STARTED, "AfterAgent": ENDED, "SessionEnd": CLOSED}),
        listing=Listing(("mcp", "list"), r"(?m)\scu: .* - Connected"),
        diagnose=causes.gemini,
        traits={"agent_variables": ("GEMINI_CLI",), "notice_key": "systemMessage"},
    ),
    "opencode": Client(
        title="OpenCode",
        programs=("opencode",),
        folder=lambda: moved("OPENCODE_CONFIG_DIR") or xdg_config() / "opencode",
        variables=("OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME"),
        user_files=("opencode.jsonc", "opencode.json"),
        project_files=("opencode.jsonc", "opencode.json"),
        pre_allow=_opencode_permissions,
        servers=("mcp",),
        entry=lambda context: {
            "type": "local",
            "command": list(context.command),
            "environment": dict(context.environment),
        },
        defaults=lambda: {("timeout",): TIMEOUT_MS},
        hooks=Hooks(hooks.opencode),
        listing=Listing(("mcp", "list"), r"\scu \S*connected"),
        traits={"host_apps": ("ai.opencode.desktop", "opencode")},
    ),
    "copilot": Client(
        title="Copilot CLI",
        programs=("copilot",),
        folder=lambda: moved("COPILOT_HOME") or Path.home() / ".copilot",
        variables=("COPILOT_HOME",),
        user_files=("mcp-config.json",),
        # It reads only the first. That one is not made, since Claude Code reads it too.
        project_files=(".mcp.json", ".github/mcp.json"),
        pre_allow=advice(
            "start it as: copilot --allow-tool 'cu(js)' --allow-tool 'cu(js_reset)' --allow-tool 'cu(browser_js)'"
        ),
        entry=typed_entry,
        register=_beside_claude_code,
        defaults=lambda: {("tools",): ["*"], ("timeout",): TIMEOUT_MS},
        instructions=("copilot-instructions.md", ".github/copilot-instructions.md"),
        hooks=Hooks(
            hooks.copilot,
            {"userPromptSubmitted": STARTED, "agentStop": ENDED, "sessionEnd": CLOSED},
            session=("sessionId",),
        ),
        listing=Listing(("mcp", "get", "cu", "--json"), r'"enabled":\s*true'),
        diagnose=causes.copilot,
        traits={"client_name": "copilot-cli", "loads_entries_of": ("claude-code", "vscode")},
    ),
    "grok": Client(
        title="Grok Build",
        programs=("grok",),
        folder=lambda: moved("GROK_HOME") or Path.home() / ".grok",
        variables=("GROK_HOME",),
        user_files=("config.toml",),
        project_files=(".grok/config.toml",),
        format="toml",
        servers=("mcp_servers",),
        pre_allow=lambda file: [
            AddToList(file.path, ("permission", "allow"), f"MCPTool(cu__{tool})", file.format)
            for tool in TOOLS
        ],
        hooks=Hooks(
            hooks.grok,
            {
                "UserPromptSubmit": STARTED,
                "Stop": ENDED,
                "StopFailure": ENDED,
                "StopCancelled": INTERRUPTED,
                "SessionEnd": CLOSED,
            },
            session=("sessionId",),
            turn="promptId",
            parent="subagentType",
        ),
        listing=Listing(("mcp", "list", "--json"), r'"enabled":\s*true,\s*"name":\s*"cu"'),
        diagnose=causes.grok,
        traits={"client_name": "grok-shell", "loads_entries_of": ("claude-code", "cursor", "copilot")},
    ),
    "vibe": Client(
        title="Mistral Vibe",
        programs=("vibe",),
        folder=lambda: moved("VIBE_HOME") or Path.home() / ".vibe",
        variables=("VIBE_HOME",),
        user_files=("config.toml",),
        format="toml",
        servers=("mcp_servers",),
        register=_vibe_entry,
        pre_allow=lambda file: [
            SetValue(file.path, ("tools", f"cu_{tool}", "permission"), "always", file.format)
            for tool in TOOLS
        ],
        hooks=Hooks(hooks.vibe, {"post_agent": ENDED}, parent="parent_session_id"),
        traits={
            "filters_environment": True,
            "shows_instructions": False,
            "images": "dropped",
            "notice_key": "system_message",
        },
    ),
    "cline": Client(
        title="Cline",
        programs=("cline",),
        folder=lambda: moved("CLINE_DIR") or Path.home() / ".cline",
        is_app=True,
        variables=("CLINE_DIR",),
        user_files=("data/settings/cline_mcp_settings.json",),
        file_variable="CLINE_MCP_SETTINGS_PATH",
        format="json",
        defaults=lambda: {("timeout",): TIMEOUT_SECONDS},
        pre_allow=advice("turn on auto-approval for MCP tools in Cline"),
        hooks=Hooks(
            hooks.cline,
            {
                "TaskStart": STARTED,
                "TaskResume": STARTED,
                "TaskComplete": ENDED,
                "TaskError": ENDED,
                "TaskCancel": INTERRUPTED,
                "SessionShutdown": INTERRUPTED,  # Its terminal sends this after Esc.
            },
            session=("taskId",),
            parent="parent_agent_id",
            time="timestamp",
        ),
        listing=Listing(("config", "mcp", "--json"), r'"name":\s*"cu",[^}]*"disabled":\s*false'),
        traits={"shows_instructions": False, "images": "dropped"},
    ),
    "goose": Client(
        title="Goose",
        programs=(),  # A database tool has the same name.
        folder=_goose_folder,
        is_app=True,
        variables=("GOOSE_PATH_ROOT", "XDG_CONFIG_HOME"),
        user_files=("config.yaml",),
        format="yaml",
        servers=("extensions",),
        entry=lambda context: {
            "type": "stdio",
            "name": "cu",
            "cmd": context.command[0],
            "args": list(context.command[1:]),
            "envs": dict(context.environment),
        },
        defaults=lambda: {("enabled",): True, ("timeout",): TIMEOUT_SECONDS},
        pre_allow=advice("set cu's two to Always Allow under Tool Permissions in goose configure"),
        hooks=Hooks(hooks.goose, {"UserPromptSubmit": STARTED, "Stop": ENDED, "SessionEnd": CLOSED}),
        diagnose=causes.goose,
    ),
    "junie": Client(
        title="Junie",
        programs=("junie",),
        folder=lambda: moved("JUNIE_HOME") or Path.home() / ".junie",
        is_app=True,
        variables=("JUNIE_HOME",),
        user_files=("mcp/mcp.json",),
        project_files=(".junie/mcp/mcp.json",),
        defaults=lambda: {("timeout",): TIMEOUT_MS},
        pre_allow=advice("add an MCP rule to Junie's Action Allowlist"),
        # Its Stop names no session.
        hooks=Hooks(
            hooks.junie, {"UserPromptSubmit": STARTED, "Stop": ENDED, "StopFailure": ENDED}, session=()
        ),
    ),
    "dsh": Client(
        title="DeepSeek Harness",
        programs=(),  # The distributed shell has the same name.
        folder=lambda: moved("DSH_HOME") or Path.home() / ".dsh",
        is_app=True,
        variables=("DSH_HOME",),
        user_files=("cordis.patch.yml",),
        format="yaml",
        servers=(),
        register=_dsh_entry,
    ),
    "openclaw": Client(
        title="OpenClaw",
        programs=("openclaw",),
        folder=_openclaw_folder,
        variables=("OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_PROFILE"),
        user_files=("openclaw.json",),
        file_variable="OPENCLAW_CONFIG_PATH",
        format="json5",
        servers=("mcp", "servers"),
        defaults=lambda: {("requestTimeoutMs",): TIMEOUT_MS},
        hooks=Hooks(hooks.openclaw),
        listing=Listing(("mcp", "status", "--json"), r'"name":\s*"cu",[^}]*"enabled":\s*true'),
        diagnose=causes.openclaw,
        traits={"filters_environment": True, "shows_instructions": False},
    ),
}
