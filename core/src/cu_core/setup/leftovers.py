"""The data that builds up as cu is used. Uninstalling keeps it unless the user asks to delete it."""

import shutil
from pathlib import Path

import psutil
from msgspec import Struct

from cu_core.approvals.stores import lasting_store
from cu_core.errors import CuError
from cu_core.system import paths


class Leftover(Struct, frozen=True):
    """A file or folder that `cu uninstall` offers to delete."""

    title: str
    path: Path

    def delete(self) -> None:
        if self.path.is_symlink() or not self.path.is_dir():
            self.path.unlink()
            return
        for process in psutil.process_iter(["cmdline"]):
            if f"--user-data-dir={self.path}" in " ".join(process.info["cmdline"] or ()):
                raise CuError(
                    f"a browser (process {process.pid}) is using {self.path}. Close it, and try again."
                )
        shutil.rmtree(self.path)


def leftovers() -> list[Leftover]:
    possible = [
        *(Leftover("cu's browser profile, with its sign-ins", each) for each in paths.browser_profiles()),
        Leftover("the list of always-allowed apps and sites", lasting_store().path),
        Leftover("the saved flows", paths.flows_dir()),
    ]
    return [each for each in possible if each.path.exists()]
