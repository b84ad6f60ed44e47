"""Where Pi and Oh My Pi load extensions from, and the one file that cu puts there."""

import json
import os
from pathlib import Path

from cu_core import (
    COMPUTER_USE_RULE,
    Check,
    ConfigFile,
    Edit,
    Note,
    SetupContext,
    SetValue,
    WriteFile,
    shadow_of,
)

_PLACEHOLDER = "const SETUP = null;"


def agent_dir(harness: str) -> Path:
    root = Path.home() / ((os.environ.get("PI_CONFIG_DIR") or ".omp") if harness == "omp" else ".pi")
    profile = os.environ.get("OMP_PROFILE", os.environ.get("PI_PROFILE", "")).strip()
    if harness == "omp" and profile not in ("", "default"):
        return root / "profiles" / profile / "agent"
    moved = os.environ.get("PI_CODING_AGENT_DIR")
    return Path(moved).expanduser().absolute() if moved else root / "agent"


def _folder(context: SetupContext) -> Path:
    return context.project / f".{context.harness}" if context.project else agent_dir(context.harness)


def _extension(context: SetupContext) -> WriteFile:
    # Both harnesses may load one file, so it adds the harness's name to the command itself.
    setup = {
        "command": context.command[:-1],
        "environment": dict(context.environment),
        "rule": COMPUTER_USE_RULE,
    }
    source = Path(__file__).with_name("extension.js").read_text("utf-8")
    filled = source.replace(_PLACEHOLDER, f"const SETUP = {json.dumps(setup, indent=2)};")
    return WriteFile(_folder(context) / "extensions" / "cu.js", filled)


def _others(context: SetupContext) -> list[Note]:
    folder = _folder(context)
    return [
        *ConfigFile(folder / "mcp.json").other_registrations("mcpServers"),
        *ConfigFile(folder / "settings.json").other_registrations("packages"),
        *ConfigFile(folder / "settings.json").other_registrations("extensions"),
    ]


def plan(context: SetupContext) -> list[Edit]:
    edits: list[Edit] = [_extension(context), *_others(context)]
    if context.harness == "omp" and context.pre_allow:  # Pi has no tool prompt.
        settings = _folder(context) / "config.yml"
        if (shadow := shadow_of(settings, context)) and shadow.hidden.suffix == ".yaml":
            settings = shadow.hidden
        edits += [
            SetValue(settings, ("tools", "approval", tool), "allow", "yaml")
            for tool in ("js", "js_reset", "browser_js")
        ]
    if context.harness == "pi" and context.project:
        edits.append(Note("Pi loads a project's extensions once you trust the project."))
    return edits


def check(context: SetupContext) -> list[Check]:
    checks = [Check("other computer-use tools", "warn", note.text) for note in _others(context)]
    servers = ConfigFile(_folder(context) / "mcp.json")
    if servers.read("mcpServers", "cu"):
        detail = f"{servers.path} registers cu too, so the model is offered each tool twice"
        checks.append(Check("MCP entry", "warn", detail, "Remove that entry: the extension replaces it."))
    return checks
