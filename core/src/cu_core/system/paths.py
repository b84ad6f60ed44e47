"""Where cu keeps its files. `CU_HOME` moves all of them under one folder."""

import os
from pathlib import Path

import platformdirs


def _home() -> Path | None:
    home = os.environ.get("CU_HOME")
    return Path(home).expanduser().absolute() if home else None


def config_dir() -> Path:
    return _home() or platformdirs.user_config_path("cu", appauthor=False)


def state_dir() -> Path:
    """The folder for cu's logs, sockets and browser profile. It may not exist yet: `private_dir` makes it."""
    home = _home()
    return home / "state" if home else platformdirs.user_state_path("cu", appauthor=False)


def private_dir(*parts: str) -> Path:
    """A folder under the state folder that only its user can enter, made if missing."""
    folder = state_dir()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in parts:
        folder /= part
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def run_dir() -> Path:
    # Not XDG_RUNTIME_DIR: harnesses that filter a server's environment would each see another folder.
    return private_dir("run")
