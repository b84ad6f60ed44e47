"""Where Codex keeps its configuration, and what cu adds to it."""

import os
from pathlib import Path

from cu_adapter_codex_cli import hooks
from cu_core import (
    COMPUTER_USE_RULE,
    AddToList,
    ConfigFile,
    Edit,
    Note,
    SetupContext,
    SetValue,
    TextBlock,
    shadow_of,
)

SERVER = ("mcp_servers", "cu")
TOOLS = ("js", "js_reset", "browser_js")
# Otherwise the model sees one line about the tools, and must call them from its own JavaScript.
OFFERED_UP_FRONT = ("code_mode", "deferred")
# Codex starts a server with little more than HOME and PATH.
FORWARDED = (
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS",
    "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP",
    "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS",
)  # fmt: skip
TOOL_TIMEOUT_SECONDS = 3600
"""This is long because a person may take minutes over a dialog. The relay has its own limit for a cell."""


def codex_home() -> Path:
    # Codex resolves links in CODEX_HOME only, and a hook's trust is stored under the path that it sees.
    moved = os.environ.get("CODEX_HOME")
    return Path(moved).expanduser().resolve() if moved else Path.home() / ".codex"


def user_config() -> ConfigFile:
    return ConfigFile(codex_home() / "config.toml", "toml")


def scope_config(context: SetupContext) -> ConfigFile:
    return (
        ConfigFile(context.project / ".codex" / "config.toml", "toml") if context.project else user_config()
    )


def plan(context: SetupContext) -> list[Edit]:
    config = scope_config(context)
    program, *arguments = context.command
    server = {"command": program, "args": arguments}
    edits: list[Edit] = [
        SetValue(
            config.path,
            SERVER,
            {**server, "env": dict(context.environment)} if context.environment else server,
            "toml",
        ),
        *(AddToList(config.path, (*SERVER, "omit_tools_from"), mode, "toml") for mode in OFFERED_UP_FRONT),
        *(AddToList(config.path, (*SERVER, "env_vars"), name, "toml") for name in FORWARDED),
        SetValue(config.path, (*SERVER, "tool_timeout_sec"), TOOL_TIMEOUT_SECONDS, "toml", overwrite=False),
    ]
    if context.pre_allow:
        edits += [
            SetValue(config.path, (*SERVER, "tools", tool, "approval_mode"), "approve", "toml")
            for tool in TOOLS
        ]
    elif config.read(*SERVER, "tools", "js", "approval_mode") != "approve":
        edits.append(
            Note(
                "Codex will ask before every call, and codex exec will refuse them. --approval auto stops that."
            )
        )
    if context.instructions:
        edits.append(TextBlock(_instruction_file(context), COMPUTER_USE_RULE))
    return [
        *edits,
        *hooks.plan(config, user_config()),
        *config.other_registrations("mcp_servers"),
        *own_plugin(),
    ]


def is_trusted(project: Path) -> bool:
    """The nearest folder that Codex has an answer for decides, up to the repository's root."""
    for folder in (project, *project.parents):
        if level := user_config().read("projects", str(folder), "trust_level"):
            return bool(level == "trusted")
        if (folder / ".git").exists():
            break
    return False


def _instruction_file(context: SetupContext) -> Path:
    """Codex reads the override in place of AGENTS.md, unless it is empty."""
    override = (context.project or codex_home()) / "AGENTS.override.md"
    is_used = override.is_file() and override.stat().st_size and not shadow_of(override, context)
    return override if is_used else override.with_name("AGENTS.md")


def own_plugin() -> list[Note]:
    config = user_config()
    plugins = config.read("plugins")
    return [
        Note(
            f"Codex's own computer-use plugin ({name}) is on, so the model may choose it over cu. "
            f"It was left as it is; enabled = false in its table in {config.path} turns it off."
        )
        for name in (plugins if isinstance(plugins, dict) else ())
        if name.partition("@")[0].endswith("computer-use")
        and config.read("plugins", name, "enabled") is not False
    ]
