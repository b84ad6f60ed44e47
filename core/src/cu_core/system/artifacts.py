"""Screenshots and recordings that are handed over as files. They are private, and they expire."""

import math
import os
import re
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

from cu_core.system import paths
from cu_core.system.shared_files import write_atomically

Folder = Literal["screenshots", "audio"]
KEEP_DAYS = 7
_NAME = r"[0-9]{8}-[0-9]{6}-[0-9a-f]{6}\.[\w+-]+"
_OUR_NAMES = rf"{_NAME}|\.{_NAME}\.[0-9a-f]{{8}}\.tmp"
"""The names that `save_artifact` gives, and those that a write leaves if it is killed."""


def save_artifact(folder: Folder, content: bytes, suffix: str) -> Path:
    """Write a new private file in that folder of the state folder, and return its path. It expires in `KEEP_DAYS`."""
    expire_artifacts()
    path = paths.private_dir(folder) / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.{suffix}"
    write_atomically(path, content)
    return path


def expire_artifacts() -> None:
    """Delete the screenshots and recordings that cu saved more than `KEEP_DAYS` ago."""
    for folder in get_args(Folder):
        with suppress(OSError):
            delete_artifacts(folder, before=time.time() - KEEP_DAYS * 86400)


def delete_artifacts(folder: Folder, before: float = math.inf) -> None:
    """Delete the files that cu saved in the folder. The user's own stay. A failure is raised after trying the rest."""
    failures = []
    with suppress(FileNotFoundError), os.scandir(paths.state_dir() / folder) as files:
        for file in files:
            try:
                if _is_ours(file) and file.stat().st_mtime < before:
                    os.unlink(file)
            except FileNotFoundError:
                continue
            except OSError as error:
                failures.append(error)
    if failures:
        raise failures[0]


def _is_ours(file: os.DirEntry[str]) -> bool:
    if not (re.fullmatch(_OUR_NAMES, file.name) and file.is_file(follow_symlinks=False)):
        return False
    # A converted copy has such a name too, but it is not private. Where the state folder is not, modes tell nothing.
    return _is_private(file.stat()) or not _is_private(paths.state_dir().stat())


def _is_private(status: os.stat_result) -> bool:
    return not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
