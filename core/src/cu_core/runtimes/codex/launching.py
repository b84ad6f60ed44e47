"""Turns an installation's entry into a `Launch`, changed only by the user's Chrome and audio options."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from cu_core import (
    ApprovalGate,
    CuError,
    Driver,
    Launch,
    RuntimeLink,
    Settings,
    clean_environment,
    private_dir,
)
from cu_core.runtimes.codex import installed_app, locations
from cu_core.runtimes.codex.discovery import INSTALL_FIX, NO_SURFACE
from cu_core.runtimes.codex.install import SERVICES, SURFACES, Install, ServerEntry

KEPT_STDERR_FILES = 20
_AUDIO = ("SKY_ENABLE_AUDIO", "NODE_REPL_ENABLE_AUDIO")
_HARNESS_SECRET = re.compile("API_KEY|^ANTHROPIC_|^CLAUDE_", re.IGNORECASE)


def launch_of(
    install: Install, settings: Settings, driver: Callable[[RuntimeLink, ApprovalGate], Driver] | None = None
) -> Launch:
    entry = install.entry
    if not (entry.has_desktop or (settings.chrome and entry.has_browser)):
        raise CuError(
            f"{NO_SURFACE}: ChatGPT {install.version} has not enabled desktop control, "
            f"and Chrome is off (cu setup --chrome). {INSTALL_FIX}"
        )
    if not install.is_cached:
        installed_app.verify(install.folder)
    return Launch(
        [entry.command, *entry.args],
        environment_of(entry, settings),
        cwd=str(install.folder / entry.cwd if entry.cwd else working_folder()),
        start_seconds=entry.startup_timeout_sec,
        stderr_file=_new_stderr_file(),
        answers_pings=False,  # It is not known to answer them, so the driver has a deadline instead.
        driver=driver,
    )


def working_folder() -> Path:
    """The current folder, or the home instead of one that cannot be entered, where the runtime would not start."""
    with suppress(OSError):
        if os.access(folder := Path.cwd(), os.R_OK | os.X_OK):
            return folder
    return Path.home()


def environment_of(entry: ServerEntry, settings: Settings) -> dict[str, str]:
    """The runtime's environment. It holds none of the harness's keys, since every app that it launches inherits it."""
    named = [each if isinstance(each, str) else each.get("name", "") for each in entry.env_vars]
    environment = {
        **{name: value for name, value in clean_environment().items() if not name.startswith("CU_")},
        "CODEX_HOME": str(locations.codex_home()),
        **{
            name: os.environ[name]
            for name in named
            if name in os.environ and not _HARNESS_SECRET.search(name)
        },
        **{name: value for name, value in entry.env.items() if name not in _AUDIO},
        **dict.fromkeys(_AUDIO if settings.audio else (), "1"),
    }
    # The browser is only ever taken away. One that the app left out would come without the app's access check.
    if not settings.chrome:
        environment[SURFACES] = ",".join(name for name in entry.surfaces if name != "browser")
        if (services := entry.services) and services.pop("browser", None):
            environment[SERVICES] = msgspec.json.encode(services).decode()
    return environment


def _new_stderr_file() -> Path:
    """A file for the runtime's stderr. It is kept out of cu's own log, because a timeout writes the cell's code there."""
    folder = private_dir("codex", "stderr")
    with suppress(OSError):
        ours = (each for each in folder.iterdir() if re.fullmatch(r"\d+-[0-9a-f]{6}\.log", each.name))
        for old in sorted(ours, key=os.path.getmtime)[:-KEPT_STDERR_FILES]:
            old.unlink()
    return folder / f"{os.getpid()}-{os.urandom(3).hex()}.log"
