"""Screenshots and recordings that are handed over as files. They are private, and they expire."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

from cu_core.system import paths
from cu_core.system.shared_files import write_atomically

Folder = Literal["screenshots", "audio"]
KEEP_DAYS = 7


def save_artifact(folder: Folder, content: bytes, suffix: str) -> Path:
    """Write a new private file in that folder of the state folder, and return its path. It expires in `KEEP_DAYS`."""
    expire_artifacts()
    path = paths.private_dir(folder) / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.{suffix}"
    write_atomically(path, content)
    return path


def expire_artifacts() -> None:
    """Delete the screenshots and recordings that are older than `KEEP_DAYS`."""
    oldest = time.time() - KEEP_DAYS * 86400
    for folder in get_args(Folder):
        with suppress(OSError), os.scandir(paths.state_dir() / folder) as files:
            for file in files:
                with suppress(OSError):
                    if file.stat().st_mtime < oldest:
                        os.unlink(file)
