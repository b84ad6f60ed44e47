"""The hooks that report the end of a turn. Codex runs a hook only once it is trusted."""

import hashlib
import json
from typing import Any

from cu_adapter_codex_cli import reports
from cu_core import AddToList, ConfigFile, Edit, Note, SetValue

EVENTS = {"Stop": "stop", "Interrupt": "interrupt", "SubagentStop": "subagent_stop"}
# Codex allows an Interrupt hook a timeout of at most 3 s.
HANDLER = {
    "type": "mcp_tool",
    "server": "cu",
    "tool": reports.TOOL,
    "input": reports.HOOK_INPUT,
    "timeout": 3,
}
GROUP = {"hooks": [HANDLER]}


def plan(config: ConfigFile, user_config: ConfigFile) -> list[Edit]:
    file = _file_beside(config)
    edits: list[Edit] = [
        Note("This marks cu's three hooks as trusted in Codex. They only tell cu that a turn has ended.")
    ]
    for event, name in EVENTS.items():
        groups = file.read("hooks", event)
        groups = groups if isinstance(groups, list) else []
        # Trust goes by position, so ours is appended: a group that moved would lose its trust.
        place = groups.index(GROUP) if GROUP in groups else len(groups)
        edits.append(AddToList(file.path, ("hooks", event), GROUP, file.format))
        key = f"{file.path}:{name}:{place}:0"
        edits.append(SetValue(user_config.path, ("hooks", "state", key, "trusted_hash"), _hash(name), "toml"))
        if groups[place + 1 :]:
            moving = f"Your {event} hooks that follow cu's in {file.path} move up, and need your trust again."
            edits.append(Note(moving, at_uninstall=True))
    return edits


def _file_beside(config: ConfigFile) -> ConfigFile:
    """The file to put our hooks in: the config if it holds hooks, else `hooks.json`. Codex warns if both hold some."""
    held: Any = config.read("hooks")
    in_config = isinstance(held, dict) and any(
        isinstance(groups, list) and groups for groups in held.values()
    )
    return config if in_config else ConfigFile(config.path.with_name("hooks.json"))


def _hash(event_name: str) -> str:
    normalised = json.dumps({"event_name": event_name, **GROUP}, sort_keys=True, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(normalised.encode()).hexdigest()}"
