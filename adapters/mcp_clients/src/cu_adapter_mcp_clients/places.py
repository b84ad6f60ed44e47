"""Where programs keep their configuration."""

import os
import sys
from pathlib import Path


def moved(variable: str) -> Path | None:
    return Path(os.environ[variable]).expanduser().absolute() if os.environ.get(variable) else None


def xdg_config() -> Path:
    return moved("XDG_CONFIG_HOME") or Path.home() / ".config"


def roaming_or_xdg() -> Path:
    """For a program that uses `~/.config` on macOS too."""
    is_windows = sys.platform == "win32"
    return (moved("APPDATA") or Path.home() / "AppData" / "Roaming") if is_windows else xdg_config()


def app_data() -> Path:
    """Where an Electron app keeps its settings."""
    is_mac = sys.platform == "darwin"
    return Path.home() / "Library" / "Application Support" if is_mac else roaming_or_xdg()


def first_existing(*paths: Path) -> Path:
    """The last if none exists."""
    return next(filter(os.path.lexists, paths), paths[-1])
