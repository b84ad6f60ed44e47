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
    find_program,
    shadow_of,
)

MOD_FILES = (".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/register.js")
FIRST_WITH_MODS = (2, 1, 287)
VERSION_SECONDS = 20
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
    return (_moved_dir() or Path.home()) / ".claude.json"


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


def _predates_mods() -> bool:
    """Whether `claude` is too old for mods. False if it is not on PATH: the desktop app and editors keep theirs current."""
    import subprocess

    try:
        command = [find_program("claude") or "claude", "--version"]
        said = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=VERSION_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    found = re.match(rb"(\d+)\.(\d+)\.(\d+)", said.stdout)
    return found is not None and tuple(map(int, found.groups())) < FIRST_WITH_MODS


def plan(context: SetupContext) -> list[Edit]:
    program, *arguments = context.command
    server = {"type": "stdio", "command": program, "args": arguments, "env": dict(context.environment)}
    file, keys = _servers(context)
    edits: list[Edit] = [SetValue(file.path, (*keys, "cu"), server)]
    if _predates_mods():
        edits += hooks.edits(_settings_file(context))
        edits.append(
            Note("This Claude Code has no mods, so hooks report its turns. After updating it, set up again.")
        )
    else:
        edits += _mod(context)
    if context.instructions:
        edits.append(WriteFile(_folder(context) / "rules" / "cu.md", INSTRUCTION))
    if context.pre_allow:
        edits += [AddToList(_settings_file(context), ("permissions", "allow"), tool) for tool in TOOLS]
    if file.path != state_file():
        edits.append(
            Note("Claude Code asks once before it uses a project's server. Its path is this machine's.")
        )
    return [*edits, *file.other_registrations(*keys)]


def check(context: SetupContext) -> list[Check]:
    settings = ConfigFile(_settings_file(context))
    checks = []
    if settings.read("disableAllHooks"):
        detail = (
            f"{settings.path} sets disableAllHooks, so turns end by idle time and subagents share variables"
        )
        checks.append(Check("turn reports", "warn", detail, "Remove that setting."))
    file, keys = _servers(context)
    others = file.other_registrations(*keys)
    return checks + [Check("other computer-use tools", "warn", note.text) for note in others]
