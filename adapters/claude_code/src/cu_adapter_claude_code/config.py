"""Where Claude Code keeps its configuration, and what cu adds to it."""

import os
import re
from pathlib import Path

from cu_adapter_claude_code import hooks
from cu_core import (
    COMPUTER_USE_RULE,
    AddToList,
    Check,
    ConfigFile,
    Edit,
    Note,
    SetupContext,
    SetValue,
    WriteFile,
    ask_harness,
    not_listed,
    shadow_of,
)

MOD_FILES = (".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/register.js")
FIRST_WITH_MODS = (2, 1, 287)
TOOLS = ("mcp__cu__js", "mcp__cu__js_reset", "mcp__cu__browser_js")
INSTRUCTION = (
    "To use a desktop app or a Chrome tab, prefer the `js` tool of the `cu` server to other computer-use and "
    f"browser tools, unless the user names another.\n{COMPUTER_USE_RULE}\n"
)


def _moved_dir() -> Path | None:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(moved).expanduser().absolute() if moved else None


def config_dir() -> Path:
    return _moved_dir() or Path.home() / ".claude"


def state_file() -> Path:
    old = config_dir() / ".config.json"  # Where it exists, Claude Code reads no other.
    return old if old.exists() else (_moved_dir() or Path.home()) / ".claude.json"


def _folder(context: SetupContext) -> Path:
    return context.project / ".claude" if context.project else config_dir()


def _servers(context: SetupContext) -> tuple[ConfigFile, tuple[str, ...]]:
    """The file that lists this scope's servers, and the keys of that list."""
    if context.project is None:
        return ConfigFile(state_file()), ("mcpServers",)
    if not shadow_of(context.project / ".mcp.json", context):
        return ConfigFile(context.project / ".mcp.json"), ("mcpServers",)
    # Claude Code's local scope, which it keeps under the repository's root.
    folders = (context.project, *context.project.parents)
    root = next((folder for folder in folders if (folder / ".git").exists()), context.project)
    return ConfigFile(state_file()), ("projects", root.as_posix(), "mcpServers")


def _settings_file(context: SetupContext) -> Path:
    """The settings file to edit. In a project, that is the one that stays out of version control."""
    return _folder(context) / ("settings.local.json" if context.project else "settings.json")


def _mod(context: SetupContext) -> list[WriteFile]:
    # A plugin folder under skills/ loads with no prompt and no edit to the settings.
    source, installed = Path(__file__).parent / "mod", _folder(context) / "skills" / "cu"
    return [WriteFile(installed / name, (source / name).read_text("utf-8")) for name in MOD_FILES]


def _predates_mods(context: SetupContext) -> bool:
    """Whether `claude` is too old for mods. False if it is not on PATH: the desktop app and editors keep theirs current."""
    found = re.match(
        r"(\d+)\.(\d+)\.(\d+)", ask_harness(context, "claude", "--version", errors_too=False) or ""
    )
    return found is not None and tuple(map(int, found.groups())) < FIRST_WITH_MODS


def plan(context: SetupContext) -> list[Edit]:
    program, *arguments = context.command
    server = {"type": "stdio", "command": program, "args": arguments, "env": dict(context.environment)}
    file, keys = _servers(context)
    edits: list[Edit] = [SetValue(file.path, (*keys, "cu"), server)]
    if _predates_mods(context):
        edits += hooks.edits(_settings_file(context))
        edits.append(
            Note("This Claude Code has no mods, so hooks report its turns. After updating it, set up again.")
        )
    else:
        edits += _mod(context)
    if context.instructions:
        edits.append(WriteFile(_folder(context) / "rules" / "cu.md", INSTRUCTION, optional=True))
    if context.pre_allow:
        edits += [AddToList(_settings_file(context), ("permissions", "allow"), tool) for tool in TOOLS]
    if file.path != state_file():
        edits.append(
            Note("Claude Code asks once before it uses a project's server. Its path is this machine's.")
        )
    return [*edits, *file.other_registrations(*keys)]


def check(context: SetupContext) -> list[Check]:
    file, keys = _servers(context)
    others = [
        Check("other computer-use tools", "warn", note.text) for note in file.other_registrations(*keys)
    ]
    return [*(_kept_off(context) or _listed(context)), *_hooks_off(context), *others]


def _all_settings(context: SetupContext) -> list[ConfigFile]:
    """The files that apply in the project, or else in the current folder. The first wins."""
    here = (context.project or Path.cwd()) / ".claude"
    paths = (here / "settings.local.json", here / "settings.json", config_dir() / "settings.json")
    return [ConfigFile(path) for path in dict.fromkeys(paths)]


def _hooks_off(context: SetupContext) -> list[Check]:
    settings = next(
        (each for each in _all_settings(context) if each.read("disableAllHooks") is not None), None
    )
    if not (settings and settings.read("disableAllHooks")):
        return []
    detail = f"{settings.path} sets disableAllHooks, so turns end by idle time and subagents share variables"
    return [Check("turn reports", "warn", detail, "Remove that setting.")]


def _kept_off(context: SetupContext) -> list[Check]:
    name, here = "Claude Code entry", context.project or Path.cwd()
    is_in_project_file = _servers(context)[0].path != state_file()
    for settings in _all_settings(context):
        if is_in_project_file and "cu" in (settings.read("disabledMcpjsonServers") or ()):
            detail = f"cu is turned off by disabledMcpjsonServers in {settings.path}"
            return [Check(name, "fail", detail, "Take cu out of that list.")]
    if "cu" in (ConfigFile(state_file()).read("projects", here.as_posix(), "disabledMcpServers") or ()):
        detail = f"cu is turned off for {here} by disabledMcpServers in {state_file()}"
        return [Check(name, "warn", detail, "In that folder, enable it under /mcp.", keeps_cu_off=True)]
    return []


def _listed(context: SetupContext) -> list[Check]:
    if (said := ask_harness(context, "claude", "mcp", "get", "cu")) is None:
        return []
    if re.search(r"Status:.*Pending", said):
        fix = "Start Claude Code there, and accept the server cu."
        return [
            Check(
                "Claude Code servers",
                "warn",
                "it has yet to approve the project's server",
                fix,
                keeps_cu_off=True,
            )
        ]
    if not re.search(r"Status:\W*Connected", said):
        return [not_listed("Claude Code", "claude mcp get cu")]
    return [Check("Claude Code servers", "ok", "it connects to cu")]
