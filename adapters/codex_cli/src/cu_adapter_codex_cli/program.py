"""Asks the installed Codex about itself."""

import json
import re
import subprocess
import threading
from pathlib import Path
from typing import Any

from cu_core import CuError, find_program

OLDEST = (0, 157, 1)
"""The first version known to accept `mcp_tool` hooks. An older one may reject the whole hooks file."""
UPDATE = "Update Codex (npm install -g @openai/codex, or as you installed it), and run cu setup again."
WAIT_SECONDS = 30


def find() -> str | None:
    return find_program("codex")


def version() -> tuple[int, ...] | None:
    """Codex's version, or None if unknown. That is no error: it may be installed later, or be inside the ChatGPT app."""
    if (program := find()) is None:
        return None
    try:
        said = subprocess.run(
            [program, "--version"], input=b"", capture_output=True, timeout=WAIT_SECONDS
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", said)
    numbers = tuple(map(int, found.groups())) if found else ()
    return numbers if any(numbers) else None  # A build from source calls itself 0.0.0.


def spoken(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def require_recent() -> None:
    if (found := version()) and found < OLDEST:
        raise CuError(f"version {spoken(found)} is too old: cu needs {spoken(OLDEST)} or later. {UPDATE}")


def loaded_hooks(program: str, folder: Path) -> list[dict[str, Any]]:
    """The hooks that Codex would load in `folder`, each with its `trustStatus`."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [program, "app-server"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as server:
        deadline = threading.Timer(WAIT_SECONDS, server.kill)
        deadline.start()
        try:
            _request(server, "initialize", {"clientInfo": {"name": "cu", "version": "1"}})
            return list(_request(server, "hooks/list", {"cwds": [str(folder)]})["data"][0]["hooks"])
        except (OSError, ValueError, LookupError) as error:
            raise CuError(f"codex app-server did not list its hooks: {error!r}") from None
        finally:
            server.communicate()
            deadline.cancel()


def _request(server: subprocess.Popen[bytes], method: str, params: dict[str, Any]) -> Any:
    assert server.stdin and server.stdout
    server.stdin.write(json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n")
    server.stdin.flush()
    for line in server.stdout:
        if (reply := json.loads(line)).get("id") == method:
            return reply["result"]
    raise CuError("codex app-server ended without listing its hooks")
