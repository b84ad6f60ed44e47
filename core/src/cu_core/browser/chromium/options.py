"""Which browser to use, and how to launch it. The client decides, since it has the user's settings and display."""

import os
import sys

from msgspec import Struct

from cu_core.browser.chromium.locate import find_browser, user_data_dirs
from cu_core.browser.chromium.mac_launch import link_opener
from cu_core.errors import CuError
from cu_core.settings import Settings
from cu_core.system import paths
from cu_core.system.launching import clean_environment
from cu_core.system.versioned_json import Versioned, VersionedFile


class LaunchOptions(Struct, frozen=True, tag=True):
    """How to launch a browser on cu's own profile."""

    program: str
    headless: bool
    sandbox: bool
    environment: dict[str, str]
    idle_seconds: float
    port: int | None = None
    is_on_users_desktop: bool = False
    link_opener: tuple[str, ...] = ()
    """Where the user's links can reach this browser: a command that opens one in their own copy of it."""


class AttachOptions(Struct, frozen=True, tag=True):
    """Where to find a browser that cu did not start."""

    url: str | None = None
    folders: tuple[str, ...] = ()
    """With no `url`, the user data folders in which to look for `DevToolsActivePort`."""
    environment: dict[str, str] = {}
    """It names the desktop whose clipboard the browser shares."""


class AttachChoice(Versioned):
    """The address or profile folder that `cu browser attach` was given, as it is stored."""

    url: str | None = None
    folder: str | None = None


Options = LaunchOptions | AttachOptions


def attach_choice() -> VersionedFile[AttachChoice]:
    """The file that holds that choice. It is private, since a remote browser's address often holds a key."""
    return VersionedFile(paths.config_dir() / "browser-attach.json", AttachChoice)


def _check_address(url: str) -> None:
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("ws", "wss", "http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise CuError(
            f"{url[:200]!r} is not a CDP address. Give one like ws://host:9222/… or http://host:9222."
        )


def _browser_environment() -> dict[str, str]:
    """It is sent to the service as JSON."""
    return {name: value for name, value in clean_environment().items() if paths.is_utf8(name + value)}


def attach_options(choice: AttachChoice) -> AttachOptions:
    if choice.url is not None:
        _check_address(choice.url)
    folders = (choice.folder,) if choice.folder else tuple(user_data_dirs())
    return AttachOptions(choice.url, folders, _browser_environment())


def _windowed_environment() -> dict[str, str]:
    """The environment for a browser with windows.

    They open on the private desktop if one runs. The session bus stays the user's, whose keyring unlocks the logins.
    """
    from cu_core.desktop import private

    environment = _browser_environment()
    if desktop := private.running():
        environment.pop("WAYLAND_DISPLAY", None)
        environment |= {name: desktop.variables[name] for name in ("DISPLAY", "XAUTHORITY")}
        environment["XDG_SESSION_TYPE"] = "x11"
    return environment


def browser_options(settings: Settings) -> Options:
    if settings.chrome:
        return attach_options(attach_choice().read())
    has_display = sys.platform != "linux" or bool(
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )
    is_root = sys.platform == "linux" and os.geteuid() == 0  # Chrome refuses to sandbox itself as root.
    headless = not has_display if settings.headless is None else settings.headless
    environment = _browser_environment() if headless else _windowed_environment()
    return LaunchOptions(
        program=(program := find_browser(settings.chrome_path)),
        headless=headless,
        sandbox=settings.chrome_sandbox and not is_root,
        environment=environment,
        idle_seconds=settings.browser_idle_ms / 1000,
        is_on_users_desktop=not headless and environment == _browser_environment(),
        link_opener=link_opener(program) if sys.platform == "darwin" else (),
    )
