"""Where cu keeps its files. `CU_HOME` moves all of them under one folder."""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

import platformdirs

BROWSER_PROFILE = "browser-profile"


def _home() -> Path | None:
    home = os.environ.get("CU_HOME")
    return _nameable(Path(home).expanduser().absolute()) if home else None


def is_utf8(text: str) -> bool:
    """False for a name from the system that holds other bytes, which JSON cannot carry."""
    return text.encode(errors="replace").decode() == text


def _nameable(folder: Path) -> Path:
    """The folder, or if its name is not UTF-8, a link to it. Paths under it travel as JSON, to Chrome and to models."""
    if is_utf8(str(folder)):
        return folder
    link = platformdirs.user_cache_path("cu", appauthor=False) / _digest(folder)
    for each in (folder, link.parent):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return link


def config_dir() -> Path:
    return _home() or platformdirs.user_config_path("cu", appauthor=False)


def flows_dir() -> Path:
    return config_dir() / "flows"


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


def confined_name() -> str:
    """The name of cu's folder among a snap's or a Flatpak's files. Each state folder has its own."""
    return f"cu-{_digest(state_dir())}"


def browser_profiles() -> list[Path]:
    """cu's own that exist: the usual one, and that of any snap or Flatpak."""
    confined = (Path.home().glob(f"{place}/{confined_name()}") for place in ("snap/*/common", ".var/app/*"))
    return [each for folder in chain([state_dir()], *confined) if (each := folder / BROWSER_PROFILE).exists()]


def _digest(folder: Path) -> str:
    import hashlib

    return hashlib.sha256(bytes(folder)).hexdigest()[:12]


def run_dir() -> Path:
    # Not XDG_RUNTIME_DIR: harnesses that filter a server's environment would each see another folder.
    return private_dir("run")
