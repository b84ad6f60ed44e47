"""Browsers from a snap or a Flatpak. They cannot reach cu's state folder, so their files go in a folder of their own."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from cu_core.system import paths

_LAUNCHER_BYTES = 16384
_RUNS_SNAP = re.compile(r"(?m)^\s*exec\s+\"?(?:/snap/bin/|(?:/usr/bin/)?snap run )([\w-]+)")
_RUNS_FLATPAK = re.compile(r"(?m)^[^#\n]*\bflatpak run\s+(?:-\S+\s+)*([\w-]+(?:\.[\w-]+){2,})")


def confined_folder(program: str) -> Path | None:
    """cu's folder in the place that this browser may write. None if it is not confined."""
    if (
        os.path.basename(os.path.realpath(program)) == "snap"
    ):  # It tells which snap to run by the link's name.
        while (
            os.path.basename(target := os.path.join(os.path.dirname(program), os.readlink(program))) != "snap"
        ):
            program = target
        return _in_snap(os.path.basename(program).partition(".")[0])
    with suppress(OSError), open(program, "rb") as file:
        launcher = file.read(_LAUNCHER_BYTES).decode(errors="replace")
        if launcher.startswith("#!") and (snap := _RUNS_SNAP.search(launcher)):
            return _in_snap(snap[1])
        if launcher.startswith("#!") and (flatpak := _RUNS_FLATPAK.search(launcher)):
            return Path.home() / ".var/app" / flatpak[1] / paths.confined_name()
    return None


def copy_within_reach(folder: Path, path: str) -> str:
    """A copy of a file or a folder that the browser can read. Given the original, it would send an empty file."""
    (folder / "uploads").mkdir(exist_ok=True)
    copy = os.path.join(tempfile.mkdtemp(dir=folder / "uploads"), os.path.basename(path))
    return str(shutil.copytree(path, copy) if os.path.isdir(path) else shutil.copy2(path, copy))


def clear_copies(folder: Path) -> None:
    shutil.rmtree(folder / "uploads", ignore_errors=True)


def _in_snap(name: str) -> Path:
    return Path.home() / "snap" / name / "common" / paths.confined_name()
