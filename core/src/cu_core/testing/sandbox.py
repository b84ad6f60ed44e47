"""A scratch home in which to run cu."""

import json
import os
import subprocess
import time
from pathlib import Path

from cu_core.system.launching import module_command
from cu_core.testing import probe

PATIENCE = 90
"""Seconds. Only a failing test waits this long."""


class Sandbox:
    """A scratch home folder, with a project in it and the environment that points cu at it."""

    def __init__(self, folder: Path) -> None:
        self.home = folder / "home"
        self.project = self.home / "project"
        self._log = folder / probe.LOG
        self.project.mkdir(parents=True)
        plugin = folder / "plugins" / "cu_probe-1.dist-info"
        plugin.mkdir(parents=True)
        (plugin / "METADATA").write_text("Metadata-Version: 2.1\nName: cu-probe\nVersion: 1\n")
        (plugin / "entry_points.txt").write_text("[cu.adapters]\nprobe = cu_core.testing.probe\n")
        self.environment = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "TEMP", "TMP") if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home)),
            "CU_HOME": str(folder / "cu"),
            "PATH": os.defpath,
            "PYTHONPATH": os.pathsep.join(filter(None, [str(plugin.parent), os.environ.get("PYTHONPATH")])),
            "PYTHONUTF8": "1",
        }

    def write(self, name: str, text: str) -> None:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def cu(self, *arguments: str, status: int = 0) -> str:
        """Run cu in the project folder, check its exit status, and return all that it printed."""
        done = subprocess.run(
            module_command("cu_core", *arguments),
            input="",
            capture_output=True,
            encoding="utf-8",
            env=self.environment,
            cwd=self.project,
            timeout=PATIENCE,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def files(self) -> dict[str, bytes | None]:
        """The content of everything under the home, by relative path. A folder's is None."""
        return {
            path.relative_to(self.home).as_posix(): path.read_bytes() if path.is_file() else None
            for path in self.home.rglob("*")
        }

    def turn_ends(self, count: int) -> list[str]:
        """Wait until `count` turns have ended, and return the reasons of all that have."""
        deadline = time.monotonic() + PATIENCE
        while True:
            lines = self._log.read_text("utf-8").split("\n")[:-1] if self._log.exists() else []
            if len(lines) >= count:
                return [json.loads(line) for line in lines]
            assert time.monotonic() < deadline, f"{len(lines)} turns ended, not {count}"
            time.sleep(0.02)
