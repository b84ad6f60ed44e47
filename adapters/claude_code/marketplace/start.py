"""Starts cu for the marketplace plugin, in an environment that it builds on first use.

`serve` becomes the relay. `prepare` only builds, and tells the mod what it needs to know. This runs on
whatever `python3` is, so it keeps to the standard library and to Python 3.9.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MOVED = os.environ.get("CLAUDE_CONFIG_DIR")
# Where Claude Code keeps the data of cu@cu, and deletes it on uninstalling. A mod is not told the path.
DATA = Path(MOVED or "~/.claude").expanduser() / "plugins" / "data" / "cu-cu"
PYTHON = DATA / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
BUILT = DATA / "built.json"
OLDEST_PYTHON = (3, 11)


def is_registered() -> bool:
    """Whether `cu setup` has given Claude Code a server of its own."""
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR", "."))
    for path in (Path(MOVED or "~").expanduser() / ".claude.json", project / ".mcp.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if "claude-code" in json.loads(path.read_bytes())["mcpServers"]["cu"]["args"]:
                return True
    return False


def offer_nothing() -> None:
    """The mod keeps a second server from starting. Where mods are off, this is what starts."""
    for request in map(json.loads, sys.stdin):
        if request.get("method") == "initialize":
            about = {"name": "cu (unused: `cu setup` has registered its own)", "version": "1"}
            version = request["params"]["protocolVersion"]
            reply = {"result": {"protocolVersion": version, "capabilities": {}, "serverInfo": about}}
        else:
            reply = {"error": {"code": -32601, "message": "unknown method"}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


def build() -> dict[str, object]:
    """An editable install, so that the relay is always of the same version as the mod beside it."""
    recipe = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    DATA.mkdir(parents=True, exist_ok=True)
    with open(DATA / "build.lock", "w") as lock:
        _wait_for_lock(lock.fileno())
        with suppress(OSError, ValueError):
            built: dict[str, object] = json.loads(BUILT.read_bytes())
            if built.get("recipe") == recipe and PYTHON.exists():
                return built
        _run(_recent_python(), "-I", "-m", "venv", DATA / "venv")
        _run(PYTHON, "-I", "-m", "pip", "install", "--quiet", "--editable", ROOT)
        instruction = _run(
            PYTHON, "-I", "-c", "from cu_adapter_claude_code.config import *; print(INSTRUCTION)"
        )
        built = {"version": 1, "recipe": recipe, "instruction": instruction}
        BUILT.write_text(json.dumps(built))
        return built


def _wait_for_lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(OSError):  # Each try gives up after ten seconds.
                msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
                break
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)


def _recent_python() -> str:
    if sys.version_info >= OLDEST_PYTHON:
        return sys.executable
    # Windows has no such names, and would look for them in the project's folder.
    found = (shutil.which(f"python3.{minor}") for minor in range(20, 10, -1) if sys.platform != "win32")
    return next(filter(None, found), None) or sys.exit("cu needs Python 3.11 or later on PATH.")


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, cwd=DATA)
    if done.returncode:
        sys.exit(f"cu could not build its environment in {DATA}:\n{(done.stdout + done.stderr)[-1500:]}")
    return done.stdout


if __name__ == "__main__":
    if sys.argv[1:] == ["prepare"]:
        print(json.dumps({"registered": True} if is_registered() else build()))
    elif is_registered():
        offer_nothing()
    else:
        build()
        relay = [str(PYTHON.with_stem("cu")), "serve", "--harness", "claude-code"]
        if (
            sys.platform == "win32"
        ):  # There, exec ends this process, which Claude Code takes for the server's end.
            sys.exit(subprocess.call(relay, stdin=sys.stdin, stdout=sys.stdout))
        os.execv(relay[0], relay)
