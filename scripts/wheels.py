"""Fills a folder from which pip can install cu with no index."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def main(folder: str) -> None:
    # Not the root: its version would win over core's, and it holds every adapter.
    packages = [ROOT / "core", *sorted(path.parent for path in ROOT.glob("adapters/*/pyproject.toml"))]
    options = ["--quiet", "--constraint", ROOT / "constraints.txt", "--wheel-dir", folder]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *map(str, [*options, *packages])], check=True)
    print(f"To install from it: pip install --no-index --find-links {folder} cu-adapter-pi")


if __name__ == "__main__":
    main(sys.argv[1])
