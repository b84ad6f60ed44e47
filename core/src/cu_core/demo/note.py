"""The desktop task: write a note in an editor on a private desktop, and check the saved file."""

import json
import shutil
from pathlib import Path

import anyio

from cu_core.demo.relay import index_of, open_demo_relay
from cu_core.demo.scratch import scratch_home
from cu_core.desktop import private
from cu_core.errors import CuError

EDITOR = "org.xfce.mousepad"
NOTE = "Order more Sencha: 녹차, чай, 🍵"


async def write_note() -> None:
    if lack := private.unavailable() or (not shutil.which("mousepad") and "it needs the Mousepad editor"):
        print(f"\nThe desktop task is left out: {lack}.")
        return
    print(
        "\nTask: write a note in Mousepad and save it, on a private desktop that never shows on your screen."
    )
    with scratch_home(with_desktop=True) as home:
        saved = Path(home["HOME"], "note.txt")
        await _play(saved, home)
        with anyio.move_on_after(10):
            while not (saved.exists() and saved.stat().st_size):
                await anyio.sleep(0.05)
        content = saved.read_text("utf-8").strip() if saved.exists() else None
    if content != NOTE:
        raise CuError(f"the demo failed: the saved file holds {content!r}")
    print(f"\nThe saved file confirms the note: {content}")


async def _play(saved: Path, home: dict[str, str]) -> None:
    async with open_demo_relay(f"({EDITOR})", home) as relay:
        await relay.step("Open the editor", 'const app = await cua.getApp("Mousepad")')
        menu = await relay.step("Write the note", f'await app.typeText("{NOTE}")\nawait app.find("Save As")')
        chooser = await relay.step(
            "Open the file chooser", f"await app.click({index_of(menu, 'menu item Save As')})"
        )
        path = json.dumps(str(saved))
        await relay.step(
            "Name the file and save it",
            f'await app.setValue({index_of(chooser, "text (settable")}, {path})\nawait app.pressKey("Return")',
        )
