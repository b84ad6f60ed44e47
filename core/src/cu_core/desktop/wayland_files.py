"""What GNOME and KDE need installed before they show cu their windows. `cu setup` writes it with each harness's files."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import platformdirs

from cu_core.contract.edits import Edit, Note, WriteFile
from cu_core.system.launching import find_program, is_wayland

EXTENSION_ID = "windows@cu"
TO_ENABLE = (
    f"To turn cu's GNOME extension on, log out and in again, and run: gnome-extensions enable {EXTENSION_ID}"
)
KDE_ENTRY = "cu-screenshots.desktop"
_SOURCE = Path(__file__).parent / "linux" / "wayland" / "gnome_extension.js"
_LIBRARIES = ("Clutter", "Gio", "GLib", "Meta", "Shell")
_OLDEST, _FIRST_WITH_MODULES, _NEWEST = 42, 45, 60


def is_desktop_file(path: Path) -> bool:
    return path.name == KDE_ENTRY or path.parent.name == EXTENSION_ID


def is_extension_installed() -> bool:
    return (_extension_folder() / "extension.js").exists()


def desktop_edits() -> list[Edit]:
    """For the desktop that this runs in. What is installed already stays, so that a setup over SSH loses nothing."""
    if sys.platform != "linux":
        return []
    else:
        desktops = os.environ.get("XDG_CURRENT_DESKTOP", "").split(":") if is_wayland(os.environ) else []
        entry = platformdirs.user_data_path() / "applications" / KDE_ENTRY
        return [
            *(_gnome_edits() if "GNOME" in desktops or is_extension_installed() else ()),
            *(_kde_edits(entry) if "KDE" in desktops or entry.exists() else ()),
        ]


def _extension_folder() -> Path:
    return platformdirs.user_data_path() / "gnome-shell" / "extensions" / EXTENSION_ID


def _gnome_edits() -> list[Edit]:
    shell = find_program("gnome-shell")
    printed = subprocess.run([shell, "--version"], capture_output=True, text=True).stdout if shell else ""
    if not (version := re.search(r"\d+", printed)):
        return []
    source = _SOURCE.read_text("utf-8")
    if int(version[0]) < _FIRST_WITH_MODULES:
        versions = range(_OLDEST, _FIRST_WITH_MODULES)
        head = [f"const {{ {', '.join(_LIBRARIES)} }} = imports.gi;", "const Main = imports.ui.main;"]
        head.append("const KeyboardManager = imports.misc.keyboardManager;")
        tail = "function init() {\n  return new Service();\n}"
    else:
        versions = range(_FIRST_WITH_MODULES, _NEWEST + 1)
        head = [f'import {name} from "gi://{name}";' for name in _LIBRARIES]
        head.append('import * as Main from "resource:///org/gnome/shell/ui/main.js";')
        head.append('import * as KeyboardManager from "resource:///org/gnome/shell/misc/keyboardManager.js";')
        tail = "export default Service;"
    metadata = {
        "uuid": EXTENSION_ID,
        "name": "cu",
        "description": "Lets cu list, raise and picture windows.",
        "shell-version": [str(each) for each in versions],
    }
    return [
        WriteFile(_extension_folder() / "metadata.json", json.dumps(metadata) + "\n", optional=True),
        WriteFile(_extension_folder() / "extension.js", "\n".join([*head, source, tail, ""]), optional=True),
        Note(f"A GNOME extension lets your programs list, raise and picture windows. {TO_ENABLE}"),
    ]


def _kde_edits(entry: Path) -> list[Edit]:
    python = os.path.realpath(sys.executable)  # KWin goes by the program that a process runs.
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", python).replace("\\", "\\\\")
    # KWin reads only the most preferred entry for a program, and Debian has one of its own for Python.
    content = f"""[Desktop Entry]
Type=Application
Name=cu
NoDisplay=true
InitialPreference=100
Exec="{quoted}"
X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2
X-KDE-Wayland-Interfaces=org_kde_kwin_keystate
"""
    note = f"A desktop entry has KWin let cu picture windows, and with it any program that {python} runs."
    return [WriteFile(entry, content, optional=True), Note(note)]
