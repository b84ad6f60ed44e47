"""A scratch home, with an environment that holds nothing of the real one."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
CU = Path(sys.executable).with_name("cu.exe" if sys.platform == "win32" else "cu")
PATIENCE = 90
"""Seconds. Only a failing test waits this long."""


def _windows_environment(home):
    kept = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMFILES(X86)")
    folders = {"APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local", "TEMP": "tmp", "TMP": "tmp"}
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **{name: str(home / folder) for name, folder in folders.items()},
        "USERPROFILE": str(home),
        "PATH": os.path.join(os.environ["SYSTEMROOT"], "System32"),
    }


def _without_launchers(processes):
    """A venv's python.exe only starts the real one, with the same arguments."""
    real = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if not Path(process.exe()).is_relative_to(sys.prefix):
                real.append(process)
    return real


class Home:
    def __init__(self):
        # Not pytest's folder, whose paths are too long for Chrome's and tmux's sockets.
        self.path = Path(tempfile.mkdtemp(prefix="cu-test-")).resolve()
        self.project = self.path / "project"
        self.cu_home = self.path / "cu"
        for folder in (self.project, self.path / "tmp"):
            folder.mkdir()
        self.env = {
            "HOME": str(self.path),
            "TMPDIR": str(self.path / "tmp"),
            "CU_HOME": str(self.cu_home),
            "PATH": f"/usr/local/bin:{os.defpath}",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        if sys.platform != "linux":
            self.env.update(
                CI="true", CU_HEADLESS="on"
            )  # There is no display to unset, so these keep windows away.
        if sys.platform == "darwin":
            self.env["PATH"] += ":/opt/homebrew/bin"
        if sys.platform == "win32":
            self.env.update(_windows_environment(self.path))

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, text):
        return self.write("cu/config.toml", text)

    def run(self, *command, stdin="", timeout=PATIENCE, **variables):
        return subprocess.run(
            [str(word) for word in command],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**self.env, **variables},
            cwd=self.project,
            timeout=timeout,
            start_new_session=True,
        )

    def cu(self, *arguments, **options):
        return self.run(CU, *arguments, **options)

    def processes(self, containing=""):
        """Live processes that were started under this home, which are therefore this test's own."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                command = " ".join(process.cmdline())
                # Chrome overwrites its environment with its title, but names its profile there.
                ours = process.environ().get("HOME") == str(self.path) or f"={self.path}/" in command
                # On Windows, a test that sets HOME for itself would be listed too.
                ours = ours and process.pid != os.getpid()
                if ours and containing in command and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return _without_launchers(found) if containing and sys.platform == "win32" else found

    def close(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        shutil.rmtree(self.path, ignore_errors=True)
