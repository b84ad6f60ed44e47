"""Fills a folder from which pip can install cu with no index."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *words], check=True)


def main(folder: str) -> None:
    # Not the root: its version would win over core's, and it holds every adapter.
    packages = [ROOT / "core", *sorted(path.parent for path in ROOT.glob("adapters/*/pyproject.toml"))]
    with tempfile.TemporaryDirectory() as built:
        for package in packages:
            run("uv", "build", "--quiet", "--wheel", "--out-dir", built, package)
        # uv cannot collect the wheels of dependencies.
        options = ["--quiet", "--constraint", str(ROOT / "constraints.txt"), "--wheel-dir", folder]
        run("pip", "wheel", *options, *Path(built).glob("*.whl"))
    print(f"To install from it: pip install --no-index --find-links {folder} cu-adapter-pi")


if __name__ == "__main__":
    main(sys.argv[1])
