"""The tests' own copies of harnesses and peers, at pinned versions, cached between runs."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from support.home import ROOT

UV = Path(sys.executable).with_name("uv")
CACHE = Path(os.environ.get("CU_TEST_CACHE", ROOT / ".cache"))


def cached(name, recipe, build):
    """The folder that `build(folder)` fills. It is built again when `recipe` changes."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / ".complete").touch()
    return folder


def checked(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def npm_install(name, *packages, path_first=None):
    """Gives the `node_modules` folder. No install script runs."""

    def build(folder):
        (folder / "package.json").write_text("{}")
        path = os.pathsep.join(filter(None, [path_first and str(path_first), os.environ["PATH"]]))
        checked("npm", "install", "--ignore-scripts", *packages, cwd=folder, env={**os.environ, "PATH": path})

    return cached(name, packages, build) / "node_modules"


def python_install(name, *packages, python=sys.executable):
    """Gives the folder of the programs. `python` may be a range of versions, for a package that needs a newer one."""

    def build(folder):
        pyenv = sorted(map(str, Path.home().glob(".pyenv/versions/*/bin")))
        path = os.pathsep.join([*pyenv, os.environ["PATH"]])
        checked(UV, "venv", "--no-project", "--python", python, folder, env={**os.environ, "PATH": path})
        checked(UV, "pip", "install", "--python", folder / "bin/python", "--compile-bytecode", *packages)

    return cached(name, packages, build) / "bin"


def node_24():
    """The folder that holds Node 24's program."""
    system = {"Linux": "linux", "Darwin": "bin-darwin"}[os.uname().sysname]
    machine = "x64" if os.uname().machine == "x86_64" else "arm64"
    package = f"node-{system}-{machine}"
    return npm_install("node", f"{package}@24.23.0") / package / "bin"
