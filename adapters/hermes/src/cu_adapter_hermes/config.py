"""Where Hermes keeps its configuration, and the plugin that cu adds to it."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from cu_core import (
    COMPUTER_USE_RULE,
    AddToList,
    Check,
    ConfigFile,
    Edit,
    Note,
    RemoveFromList,
    SetupContext,
    WriteFile,
)

PLUGIN_FILES = ("plugin.yaml", "__init__.py", "relay.py", "asking.py", "sessions.py")


def _home() -> Path:
    """Hermes's folder. The profile chosen by `hermes profile use` wins, unless HERMES_HOME names another."""
    if sys.platform == "win32":
        usual = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "hermes"
    else:
        usual = Path.home() / ".hermes"
    home = Path(os.environ.get("HERMES_HOME") or usual).expanduser().absolute()
    if home.parent.name != "profiles":
        root = usual if home.is_relative_to(usual) else home
        with suppress(OSError, UnicodeError):
            if (profile := (root / "active_profile").read_text("utf-8").strip()) not in ("", "default"):
                return root / "profiles" / profile
    return home


def settings_file() -> Path:
    return _home() / "config.yaml"


def _plugin(context: SetupContext) -> list[WriteFile]:
    source, installed = Path(__file__).with_name("plugin"), _home() / "plugins" / "cu"
    setup = {
        "version": 1,
        "command": list(context.command),
        "environment": dict(context.environment),
        "rule": COMPUTER_USE_RULE,
    }
    files = [WriteFile(installed / name, (source / name).read_text("utf-8")) for name in PLUGIN_FILES]
    return [*files, WriteFile(installed / "setup.json", json.dumps(setup, indent=2) + "\n")]


def _others() -> list[Note]:
    settings = ConfigFile(settings_file(), "yaml")
    return [*settings.other_registrations("mcp_servers"), *settings.other_registrations("plugins", "enabled")]


def plan(context: SetupContext) -> list[Edit]:
    # Not `hermes plugins enable`, which drops the file's comments.
    return [
        *_plugin(context),
        AddToList(settings_file(), ("plugins", "enabled"), "cu", "yaml"),
        RemoveFromList(settings_file(), ("plugins", "disabled"), "cu", "yaml"),
        *_others(),
    ]


def check() -> list[Check]:
    settings = ConfigFile(settings_file(), "yaml")
    checks = []
    if settings.read("mcp_servers", "cu"):
        detail = f"{settings.path} also lists cu under mcp_servers, where images are lost"
        checks.append(Check("MCP entry", "warn", detail, "Remove that entry: the plugin replaces it."))
    return checks + [Check("other computer-use tools", "warn", note.text) for note in _others()]
