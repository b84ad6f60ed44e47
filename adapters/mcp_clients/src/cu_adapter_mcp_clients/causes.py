"""The settings of each client that keep cu, or its hooks, off."""

from collections.abc import Iterator
from pathlib import Path

from cu_core import Check, ConfigFile, SetupContext, ask_harness


def _off(file: ConfigFile, setting: str, fix: str = "Remove that setting.") -> Check:
    return Check("entry", "fail", f"cu is turned off by {setting} in {file.path}", fix)


def _no_hooks(file: ConfigFile, setting: str) -> Check:
    detail = f"{setting} in {file.path} turns cu's hooks off, so turns end by idle time"
    return Check("hooks", "warn", detail, "Remove that setting.")


def _untrusted(context: SetupContext, fix: str) -> Check:
    detail = f"it does not trust {context.project or Path.cwd()}, so it does not load cu there"
    return Check("folder", "warn", detail, fix, keeps_cu_off=True)


def _lists_cu(file: ConfigFile, *keys: str) -> bool:
    names = file.read(*keys)
    return isinstance(names, list) and "cu" in names


def _settings(context: SetupContext, folder: Path, own: str, in_project: str) -> list[ConfigFile]:
    paths = dict.fromkeys([(context.project or Path.cwd()) / in_project, folder / own])
    return [ConfigFile(path, "jsonc") for path in paths]


def gemini(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    for file in _settings(context, folder, "settings.json", ".gemini/settings.json"):
        if _lists_cu(file, "mcp", "excluded"):
            yield _off(file, "mcp.excluded", "Take cu out of that list.")
        if file.read("mcp", "allowed") and not _lists_cu(file, "mcp", "allowed"):
            yield _off(file, "mcp.allowed", "Add cu to that list.")
        if file.read("hooksConfig", "enabled") is False:
            yield _no_hooks(file, "hooksConfig.enabled")
        if _lists_cu(file, "hooksConfig", "disabled"):
            yield _no_hooks(file, "hooksConfig.disabled")
    if (switches := ConfigFile(folder / "mcp-server-enablement.json")).read("cu", "enabled") is False:
        yield _off(switches, "cu.enabled", "Run: gemini mcp enable cu")
    if "folder is untrusted" in (listed or ""):
        yield _untrusted(context, "Start Gemini CLI in the folder that you work in, and trust it.")


def copilot(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    for file in _settings(context, folder, "settings.json", ".github/copilot/settings.json"):
        if _lists_cu(file, "disabledMcpServers"):
            yield _off(file, "disabledMcpServers", "Run: copilot mcp enable cu")
        if file.read("disableAllHooks"):
            yield _no_hooks(file, "disableAllHooks")
    if context.project and listed is not None and '"enabled"' not in listed:
        trusted = ConfigFile(folder / "config.json", "jsonc").read("trustedFolders") or ()
        if not any(context.project.is_relative_to(each) for each in trusted):
            yield _untrusted(context, "Start Copilot CLI there, and trust the folder.")


def grok(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    if _lists_cu(file := ConfigFile(folder / "config.toml", "toml"), "disabled_mcp_servers"):
        yield _off(file, "disabled_mcp_servers", "Run: grok mcp enable cu")
    if context.project and '"projectTrusted": false' in (
        ask_harness(context, "grok", "inspect", "--json") or ""
    ):
        yield _untrusted(context, "Start it there as: grok --trust")


def goose(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    if _lists_cu(file := ConfigFile(folder / "settings.json"), "disabledPlugins"):
        yield _no_hooks(file, "disabledPlugins")


def openclaw(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    file = ConfigFile(folder / "openclaw.json", "json5")
    search = file.read("tools", "toolSearch")
    if search is not False and file.read("tools", "toolSearch", "enabled") is not False:
        detail = "its tool search turns a screenshot into text, so the model works from trees alone"
        yield Check(
            "images", "warn", detail, f"To pass them on, set tools.toolSearch to false in {file.path}."
        )
    if file.read("plugins", "enabled") is False:
        yield _no_hooks(file, "plugins.enabled")
    if _lists_cu(file, "plugins", "deny"):
        yield _no_hooks(file, "plugins.deny")


def vscode(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    file = ConfigFile(folder / "settings.json", "jsonc")
    if file.read("chat.mcp.access") in ("none", "registry"):
        yield _off(file, "chat.mcp.access")
    if file.read("chat.useHooks") is False:
        yield _no_hooks(file, "chat.useHooks")


def zed(context: SetupContext, folder: Path, listed: str | None) -> Iterator[Check]:
    if (file := ConfigFile(folder / "settings.json", "jsonc")).read("disable_ai"):
        yield _off(file, "disable_ai")
