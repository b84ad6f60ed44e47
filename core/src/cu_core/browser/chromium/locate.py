"""Finds a browser that speaks CDP: Chrome, Chromium, Edge or Brave."""

import os
import sys
from collections.abc import Iterable, Iterator

from cu_core.browser.chromium.mac_launch import browsers_for_testing
from cu_core.errors import CuError
from cu_core.system import paths
from cu_core.system.launching import find_program

_LINUX_COMMANDS = (
    "google-chrome", "google-chrome-stable", "chromium", "chromium-browser",
    "microsoft-edge", "microsoft-edge-stable", "brave-browser", "brave",
)  # fmt: skip
_FLATPAKS = {
    "com.google.Chrome": "google-chrome",
    "org.chromium.Chromium": "chromium",
    "com.microsoft.Edge": "microsoft-edge",
    "com.brave.Browser": "BraveSoftware/Brave-Browser",
}
"""Each with its folder among the user's settings."""
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS_FILES = (
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"BraveSoftware\Brave-Browser\Application\brave.exe",
)


def find_browser(configured: str | None) -> str:
    if configured:
        if found := find_program(os.path.expanduser(configured)):
            return os.path.abspath(found)
        raise CuError(f"the chrome_path setting (CU_CHROME_PATH) names {configured}, which is not a program")
    for candidate in _candidates():
        if found := find_program(candidate):
            return found
    raise CuError(
        "no browser found. Install Chrome, Chromium, Edge or Brave, "
        "or set chrome_path in cu's config.toml (or CU_CHROME_PATH) to its program."
    )


def _candidates() -> Iterator[str]:
    if sys.platform == "darwin":
        yield from browsers_for_testing(paths.state_dir() / paths.BROWSER_PROFILE)
        folders = ("/Applications", os.path.expanduser("~/Applications"))
        yield from (f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for folder in folders)
    elif sys.platform == "win32":
        roots = [os.environ.get(name, "") for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        yield from (os.path.join(root, file) for file in _WINDOWS_FILES for root in roots if root)
    else:
        yield from _LINUX_COMMANDS
        yield "/snap/bin/chromium"
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        yield from (f"{root}/flatpak/exports/bin/{app}" for app in _FLATPAKS for root in (data, "/var/lib"))


def user_data_dirs() -> list[str]:
    """Where each supported browser keeps its user's everyday profiles."""
    if sys.platform == "darwin":
        root = os.path.expanduser("~/Library/Application Support")
        names = ["Google/Chrome", "Chromium", "Microsoft Edge", "BraveSoftware/Brave-Browser"]
    elif sys.platform == "win32":
        root = os.environ.get("LOCALAPPDATA", "")
        names = [rf"{file.partition('Application')[0]}User Data" for file in _WINDOWS_FILES]
    else:
        root = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        snap = os.path.expanduser("~/snap/chromium/common/chromium")
        flatpaks = (os.path.expanduser(f"~/.var/app/{app}/config/{name}") for app, name in _FLATPAKS.items())
        names = [*_FLATPAKS.values(), snap, *flatpaks]
    return [os.path.join(root, name) for name in names]


def closed_folder(folders: Iterable[str]) -> str | None:
    """The first of these data folders that the system keeps from cu, as macOS 27 does by default."""
    for folder in folders:
        try:
            os.listdir(folder)
        except PermissionError:
            return folder
        except OSError:
            continue
    return None
