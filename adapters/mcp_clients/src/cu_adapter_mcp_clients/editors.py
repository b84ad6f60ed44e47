"""The clients that are editors or desktop apps, one row each."""

import sys
from pathlib import Path

from cu_adapter_mcp_clients import causes, hooks
from cu_adapter_mcp_clients.client import TOOLS, Client, advice, typed_entry
from cu_adapter_mcp_clients.hooks import CLOSED, ENDED, STARTED, Hooks
from cu_adapter_mcp_clients.places import app_data, first_existing, roaming_or_xdg
from cu_core import SetValue

_ZED_LONGEST_SECONDS = 600


def _windsurf_folder() -> Path:
    """Windsurf became Devin Desktop, and moved."""
    devin = roaming_or_xdg() / "devin"
    return first_existing(devin, Path.home() / ".codeium" / "windsurf", devin)


def _zed_folder() -> Path:
    is_mac = sys.platform == "darwin"
    return Path.home() / ".config" / "zed" if is_mac else roaming_or_xdg() / "zed"


CLIENTS = {
    "vscode": Client(
        title="VS Code",
        programs=("code",),
        folder=lambda: app_data() / "Code" / "User",
        is_app=True,
        variables=("XDG_CONFIG_HOME",),
        user_files=("mcp.json",),
        project_files=(".vscode/mcp.json",),
        servers=("servers",),
        entry=typed_entry,
        pre_allow=advice('run "Chat: Manage Tool Approval" in VS Code'),
        hooks=Hooks(
            hooks.vscode, {"UserPromptSubmit": STARTED, "Stop": ENDED}, session=("session_id", "sessionId")
        ),
        diagnose=causes.vscode,
        traits={
            "client_name": "Visual Studio Code",
            "loads_entries_of": ("copilot", "claude-code", "claude-desktop", "cursor", "windsurf"),
            "notice_key": "systemMessage",
        },
    ),
    "cursor": Client(
        title="Cursor",
        programs=("cursor", "cursor-agent"),
        folder=lambda: Path.home() / ".cursor",
        is_app=True,
        user_files=("mcp.json",),
        project_files=(".cursor/mcp.json",),
        # A list in Cursor's permissions.json would replace the one that the user keeps in its settings.
        pre_allow=advice("add cu:js, cu:js_reset and cu:browser_js to Cursor's MCP allowlist"),
        hooks=Hooks(
            hooks.cursor,
            {"beforeSubmitPrompt": STARTED, "stop": ENDED, "sessionEnd": CLOSED},
            session=("conversation_id",),
            interrupted=("status", "aborted"),
        ),
    ),
    "claude-desktop": Client(
        title="Claude Desktop",
        programs=("claude-desktop",),
        folder=lambda: app_data() / "Claude",
        is_app=True,
        variables=("XDG_CONFIG_HOME",),
        user_files=("claude_desktop_config.json",),
        format="json",
        pre_allow=advice('choose "Always allow" when Claude first asks'),
        traits={
            "filters_environment": True,
            "host_apps": ("com.anthropic.claudefordesktop", "claude-desktop"),
        },
    ),
    "antigravity": Client(
        title="Antigravity",
        programs=("agy", "antigravity"),
        folder=lambda: Path.home() / ".gemini" / "config",
        is_app=True,
        user_files=("mcp_config.json",),
        project_files=(".agents/mcp_config.json",),
        pre_allow=advice("allow cu's in Antigravity's permissions"),
        # Its only event for a start comes before each request to the model, which would lift a stop.
        hooks=Hooks(hooks.antigravity, {"Stop": ENDED}, session=("conversationId",)),
    ),
    "windsurf": Client(
        title="Windsurf",
        programs=("windsurf", "devin"),
        folder=_windsurf_folder,
        is_app=True,
        variables=("XDG_CONFIG_HOME",),
        user_files=("mcp_config.json",),
        project_files=(".devin/mcp_config.json",),
        pre_allow=advice("allow cu's in Windsurf's permissions"),
        hooks=Hooks(
            hooks.windsurf,
            {"UserPromptSubmit": STARTED, "Stop": ENDED, "SessionEnd": CLOSED},
            session=("session_id", "trajectory_id"),
        ),
    ),
    "zed": Client(
        title="Zed",
        programs=("zeditor", "zedit"),  # ZFS has a daemon named zed.
        folder=_zed_folder,
        is_app=True,
        variables=("XDG_CONFIG_HOME",),
        user_files=("settings.json",),
        project_files=(".zed/settings.json",),
        servers=("context_servers",),
        defaults=lambda: {("timeout",): _ZED_LONGEST_SECONDS},
        # Agent settings are the user's alone.
        pre_allow=lambda file: [
            SetValue(
                _zed_folder() / "settings.json",
                ("agent", "tool_permissions", "tools", f"mcp:cu:{tool}", "default"),
                "allow",
                file.format,
            )
            for tool in TOOLS
        ],
        diagnose=causes.zed,
    ),
}
