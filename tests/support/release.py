"""The first release, taken from this repository's history and installed."""

import re
import subprocess
import sys

from support.home import ROOT
from support.installs import UV, cached, checked

COMMIT = "c4ce618bfb80e735238327b4bfba9f3076418247"


def release(repository=ROOT):
    """A folder with the release's files in `source`, and a virtual environment that has it in `env`."""
    found = subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=repository, capture_output=True, text=True)
    assert found.returncode == 0, (
        f"This checkout lacks commit {COMMIT[:7]}, the release that these tests install. "
        f"Run them in a full clone, or get the history with: git fetch --unshallow\n{found.stderr}"
    )

    def build(folder):
        source, env, archive = folder / "source", folder / "env", folder / "source.tar"
        source.mkdir()
        checked("git", "archive", "--output", archive, COMMIT, cwd=repository)
        checked("tar", "-xf", archive, "-C", source)
        archive.unlink()
        checked(UV, "venv", "--no-project", "--python", sys.executable, env)
        pinned = ("-c", source / "constraints.txt")
        checked(UV, "pip", "install", "--python", env, "--compile-bytecode", *pinned, source)

    return cached("release", (COMMIT, sys.version), build)


def released_examples(page, language):
    text = (release() / "source/docs" / page).read_text()
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def use_program(home, program):
    """From now on `home.cu` runs this `cu`."""
    home.cu = lambda *arguments, **options: home.run(program, *arguments, **options)


def succeeding(home, *arguments, **options):
    done = home.cu(*arguments, **options)
    assert done.returncode == 0, f"{arguments}:\n{done.stdout}\n{done.stderr}"
    return done.stdout
