"""Puts `pasting.js` in front of a cell, with what the user's keyboard layout cannot type."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import anyio

from cu_core import module_command

LAYOUT_SECONDS = 5
# A new process each time, since macOS tells a running one of a change of layout only through a run loop.
LAYOUT_COMMAND = module_command("cu_core.runtimes.codex.layout") if sys.platform == "darwin" else None


async def with_pasting(code: str) -> str:
    if "getApp" not in code and "typeText" not in code:
        return code
    lines = Path(__file__).with_name("pasting.js").read_text("utf-8").splitlines()
    script = " ".join(line.strip() for line in lines if not line.startswith("//"))
    if (keyless := await _keyless_codes()) is not None:
        script = script.replace("const keyless = null;", f"const keyless = {keyless};")
    return script + code


async def _keyless_codes() -> list[int] | None:
    """None if the layout cannot be read."""
    if LAYOUT_COMMAND is None:
        return []
    with anyio.move_on_after(LAYOUT_SECONDS), suppress(OSError, subprocess.CalledProcessError):
        return list((await anyio.run_process(LAYOUT_COMMAND, stdin=subprocess.DEVNULL)).stdout)
    return None
