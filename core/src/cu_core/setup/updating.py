"""Reinstalls packages from where they came. Anyone could claim their names, so no index is asked unbidden."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cu_core.setup import installer
from cu_core.setup.packages import Package, packages_in
from cu_core.system.launching import find_program

GIT_SECONDS = 30


def fetch(requirements: Sequence[str], names: Sequence[str] = ()) -> list[Package]:
    """What the requirements give now. Nothing is installed."""
    with tempfile.TemporaryDirectory(prefix="cu-fetch-") as folder:
        installer.install(requirements, ["--no-deps", "--target", folder], afresh=names)
        return packages_in(folder)


def outdated(packages: Sequence[Package]) -> list[Package]:
    """The packages whose sources now differ. Files are compared, since a branch can change and keep its version."""
    current = {package.name: package.contents for package in packages}
    fetched = fetch([str(package.requirement) for package in packages], list(current))
    return [package for package in fetched if package.contents != current[package.name]]


def reinstall(packages: Sequence[Package]) -> None:
    """Reinstall the packages together, so that an adapter's need for cu-core is met from our source and not an index."""
    names = [each.name for each in packages]
    requirements = [
        str(each.requirement) if each.source else f"{each.name}=={each.version}" for each in packages
    ]
    # New dependencies first. If that fails, nothing has changed.
    needed = (package.to_resolve(each) for package, each in zip(packages, requirements, strict=True))
    installer.install(list(chain.from_iterable(needed)), afresh=names)
    installer.install(requirements, ["--no-deps"], afresh=names)


def local_path(package: Package) -> Path | None:
    parts = urlsplit(package.source or "")
    return Path(url2pathname(parts.path)) if parts.scheme == "file" else None


def clones_behind(packages: Sequence[Package]) -> list[str]:
    """A line for each clone that a package came from, and that its remote is ahead of."""
    folders = (path for package in packages if (path := local_path(package)) and path.is_dir())
    # A folder that merely lies inside some repository, such as a home of dotfiles, is no clone.
    tracked = (folder for folder in folders if _git(folder, "ls-files", "pyproject.toml", "setup.py"))
    lines = []
    for clone in dict.fromkeys(
        filter(None, (_git(folder, "rev-parse", "--show-toplevel") for folder in tracked))
    ):
        _git(clone, "fetch", "--quiet")
        if count := int(_git(clone, "rev-list", "--count", "HEAD..@{upstream}") or 0):
            pull = shlex.join(["git", "-C", clone, "pull"])
            lines.append(
                f"The clone at {clone} is {count} commit(s) behind its remote. To get them, first run: {pull}"
            )
    return lines


def _git(folder: Path | str, *arguments: str) -> str:
    """Empty if it fails, as it does with no git, no network or no upstream."""
    if not (git := find_program("git")):
        return ""
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            [git, "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            timeout=GIT_SECONDS,
            start_new_session=True,
            check=True,
        ).stdout.strip()
    return ""
