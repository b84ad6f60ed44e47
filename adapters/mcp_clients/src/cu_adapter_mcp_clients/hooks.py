"""How a client is made to run `cu hook`, and how to read what it then sends."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from cu_core import (
    AddToList,
    ConfigFile,
    Edit,
    Event,
    HookCall,
    Note,
    SetEntry,
    SetupContext,
    SetValue,
    WriteFile,
    standard_events,
)

STARTED, ENDED, INTERRUPTED, CLOSED = "turn.started", "turn.ended", "turn.interrupted", "session.ended"
SECONDS = 10
"""`cu hook` gives up after five. The rest is for a busy machine to start it."""
_PLACEHOLDER = "const COMMAND = null;"
_SCRIPT_MARK = "# Written by `cu setup`, which overwrites it; `cu uninstall` removes it."


class Place(NamedTuple):
    """What a layout is given."""

    context: SetupContext
    folder: Path
    """The user's configuration."""
    file: ConfigFile
    """The file that lists the servers."""
    events: Mapping[str, str]

    def path(self, own: str, in_project: str) -> Path:
        return self.context.project / in_project if self.context.project else self.folder / own

    def commands(self, *, powershell: bool = False) -> dict[str, str]:
        """The command line for each of the client's events."""
        return {
            name: self.context.hook_command(ours, powershell=powershell) for name, ours in self.events.items()
        }


class Hooks(NamedTuple):
    """One client's hooks."""

    layout: Callable[[Place], Sequence[Edit]]
    events: Mapping[str, str] = {}
    """Our name for each of the client's events."""
    session: tuple[str, ...] = ("session_id",)
    """The payload's fields that may name the chat. The other columns name fields too."""
    turn: str = ""
    parent: str = ""
    """Set only for a subagent, whose work is part of its parent's turn."""
    interrupted: tuple[str, str] | None = None
    """A field and its value, where one event is for both kinds of end."""
    time: str = ""
    """In ISO 8601, for a client that does not wait for its hooks."""

    def plan(self, context: SetupContext, folder: Path, file: ConfigFile) -> Sequence[Edit]:
        return self.layout(Place(context, folder, file, self.events))

    def translate(self, call: HookCall) -> list[Event] | None:
        payload = call.payload
        if not self.events:
            return None  # A plugin of ours, which reports in the standard format.
        if payload.get(self.parent):
            return []
        is_marked = self.interrupted is not None and payload.get(self.interrupted[0]) == self.interrupted[1]
        report = {
            "event": ENDED if call.event == INTERRUPTED else call.event,
            "session": str(next(filter(None, map(payload.get, self.session)), "")),
            "turn": payload.get(self.turn) or None,
            "interrupted": call.event == INTERRUPTED or is_marked,
            "at": _seconds(payload.get(self.time)),
        }
        return standard_events(report)


def _seconds(timestamp: object) -> float | None:
    try:
        return datetime.fromisoformat(str(timestamp)).timestamp()
    except ValueError:
        return None


def _json_file(path: Path, content: Mapping[str, Any]) -> WriteFile:
    return WriteFile(path, json.dumps(content, indent=2) + "\n")


def _handler(command: str) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": SECONDS}


def _groups(place: Place) -> dict[str, Any]:
    """In the shape that Claude Code began."""
    return {name: [{"hooks": [_handler(command)]}] for name, command in place.commands().items()}


def _added(path: Path, keys: tuple[str, ...], lists: Mapping[str, list[Any]]) -> list[Edit]:
    return [AddToList(path, (*keys, name), item, "jsonc") for name, items in lists.items() for item in items]


def gemini(place: Place) -> Sequence[Edit]:
    groups = {
        name: [{"hooks": [{"name": "cu", **_handler(command), "timeout": SECONDS * 1000}]}]
        for name, command in place.commands(powershell=True).items()
    }
    return _added(place.file.path, ("hooks",), groups)


def cursor(place: Place) -> Sequence[Edit]:
    path = place.file.path.with_name("hooks.json")
    commands = place.commands(powershell=True)
    handlers = {name: [{"command": command, "timeout": SECONDS}] for name, command in commands.items()}
    return [SetValue(path, ("version",), 1, "jsonc", overwrite=False), *_added(path, ("hooks",), handlers)]


def copilot(place: Place) -> Sequence[Edit]:
    shell = "powershell" if sys.platform == "win32" else "bash"
    handlers = {
        name: [{"type": "command", shell: command, "timeoutSec": SECONDS}]
        for name, command in place.commands(powershell=True).items()
    }
    return [
        _json_file(place.path("hooks/cu.json", ".github/hooks/cu.json"), {"version": 1, "hooks": handlers})
    ]


def vscode(place: Place) -> Sequence[Edit]:
    """It reads Copilot CLI's folders of hooks. A relay takes only the hooks that name its own harness."""
    root = place.context.project / ".github" if place.context.project else Path.home() / ".copilot"
    handlers = {name: [_handler(command)] for name, command in place.commands(powershell=True).items()}
    return [_json_file(root / "hooks" / "cu-vscode.json", {"version": 1, "hooks": handlers})]


def grok(place: Place) -> Sequence[Edit]:
    return [_json_file(place.path("hooks/cu.json", ".grok/hooks/cu.json"), {"hooks": _groups(place)})]


def goose(place: Place) -> Sequence[Edit]:
    plugin = Path.home() / ".agents" / "plugins" / "cu"
    manifest = {"name": "cu", "version": "1.0.0", "description": "Tells cu when a turn starts and ends"}
    return [
        _json_file(plugin / "plugin.json", manifest),
        _json_file(plugin / "hooks" / "hooks.json", {"hooks": _groups(place)}),
    ]


def junie(place: Place) -> Sequence[Edit]:
    if place.context.project:
        return [Note("Junie runs no hook from a project, so its turns end when idle.")]
    return _added(place.folder / "config.json", ("hooks",), _groups(place))


def windsurf(place: Place) -> Sequence[Edit]:
    if place.context.project:
        return _added(place.context.project / ".devin" / "hooks.v1.json", (), _groups(place))
    if place.folder.name == "devin":
        return _added(place.folder / "config.json", ("hooks",), _groups(place))
    # From before it was Devin Desktop.
    commands = place._replace(events={"pre_user_prompt": STARTED, "post_cascade_response": ENDED}).commands()
    handlers = {name: [{"command": command}] for name, command in commands.items()}
    return _added(place.folder / "hooks.json", ("hooks",), handlers)


def antigravity(place: Place) -> Sequence[Edit]:
    group = {name: [_handler(command)] for name, command in place.commands().items()}
    return [SetValue(place.file.path.with_name("hooks.json"), ("cu",), group, "jsonc")]


def vibe(place: Place) -> Sequence[Edit]:
    path = place.file.path.with_name("hooks.toml")
    return [
        SetEntry(
            path,
            ("hooks",),
            "name",
            {"name": "cu", "type": name, "command": command},
            "toml",
            {"timeout": SECONDS},
        )
        for name, command in place.commands().items()
    ]


def cline(place: Place) -> Sequence[Edit]:
    """A hook is a script that is named after its event, so ours take a suffix that the user's seldom have."""
    is_windows = sys.platform == "win32"
    edits: list[Edit] = []
    for name, command in place.commands(powershell=True).items():
        path = place.folder / "hooks" / f"{name}.{'ps1' if is_windows else 'bash'}"
        if os.path.isfile(path) and _SCRIPT_MARK not in path.read_text("utf-8", "replace"):
            edits.append(
                Note(f"{path} is a hook of yours, so cu's is left out. To add it, run from there: {command}")
            )
        else:
            edits.append(
                WriteFile(path, f"{_SCRIPT_MARK}\n{'$input | ' if is_windows else 'exec '}{command}\n")
            )
    return edits


def _plugin(place: Place, source: str, path: Path) -> WriteFile:
    text = (Path(__file__).parent / "plugins" / source).read_text("utf-8")
    commands = {event: place.context.hook_words(event) for event in (STARTED, ENDED)}
    return WriteFile(path, text.replace(_PLACEHOLDER, f"const COMMAND = {json.dumps(commands)};"))


def opencode(place: Place) -> Sequence[Edit]:
    return [_plugin(place, "opencode.js", place.path("plugins/cu.js", ".opencode/plugins/cu.js"))]


def openclaw(place: Place) -> Sequence[Edit]:
    plugin, file = place.folder / "extensions" / "cu", place.file
    package = {"name": "cu", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
    manifest = {
        "id": "cu",
        "name": "cu",
        "activation": {"onStartup": True},
        "configSchema": {"type": "object", "additionalProperties": False},
    }
    # A list that is not there allows every plugin, so making one would turn the others off.
    allowing = (
        [AddToList(file.path, ("plugins", "allow"), "cu", file.format)]
        if file.read("plugins", "allow")
        else []
    )
    entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    return [
        _plugin(place, "openclaw.js", plugin / "index.js"),
        _json_file(plugin / "package.json", package),
        _json_file(plugin / "openclaw.plugin.json", manifest),
        SetValue(file.path, ("plugins", "entries", "cu"), entry, file.format),
        *allowing,
        Note(
            "OpenClaw tells a plugin of a turn's end only with conversation access. cu's passes on no text."
        ),
    ]
