"""Calculator and a text editor, on the real screen of a Mac or of Windows. This has never been run.

On Linux, tests/desktop does the same on a private desktop.
"""

import json
import re
import subprocess
import sys
from contextlib import closing

import pytest

from support.client import Client
from support.home import ROOT
from support.waiting import until

IS_MAC = sys.platform == "darwin"


@pytest.fixture
def agent(home):
    with closing(Client(home, CU_POLICY="auto", CU_RUNTIME="builtin")) as client:
        yield client


def test_the_calculator_adds(agent):
    agent.js("var app = await cua.getApp('Calculator')", timeout_ms=80_000)
    for key in ("Escape", "1", "9", "plus", "2", "3", "Return"):
        agent.js(f"await app.pressKey('{key}')")
    tree = agent.js("await app.getAXState({disableDiffing: true})")
    assert re.search(r"(?m)^\s*\d+ .*\b42\b", tree), tree


def test_a_note_is_written_and_saved_from_the_menu(agent, home):
    note, text = home.write("note.txt", "old"), "Order more Sencha: 녹차, чай. " * 12
    subprocess.Popen(["/usr/bin/open", "-e", note] if IS_MAC else ["notepad.exe", note])

    def find_window():
        windows = json.loads(agent.js("JSON.stringify(await cua.listWindows({emit: false}))"))
        return next(
            (each["id"] for each in windows if "note" in each.get("title", "").partition(" - ")[0]), None
        )

    tree = agent.js(f"var app = await cua.getApp({{windowId: {until(find_window)}}})")
    field = re.search(r"(\d+) (?:text area|edit|document).*Value: old", tree)
    assert field, tree
    agent.js(
        f"await app.selectText({field[1]}, 'old'); await app.typeText({json.dumps(text)})", timeout_ms=80_000
    )
    if IS_MAC:
        save = re.search(r"(?m)^(\d+) menu item Save…?$", agent.js("await app.find('Save')"))
        agent.js(f"await app.click({save[1]})")
    else:
        agent.js("await app.performSecondaryAction(0, 'menu File > Save')")
    until(lambda: note.read_text("utf-8-sig").strip() == text.strip(), note.read_bytes)


if IS_MAC:

    def test_the_approval_dialog_compiles(home):
        script = ROOT / "core/src/cu_core/approvals/scripts/ask.js"
        done = home.run("/usr/bin/osacompile", "-l", "JavaScript", "-o", home.path / "ask.scpt", script)
        assert done.returncode == 0, done.stderr

    def test_the_keyboard_layout_can_be_read():
        from cu_core.desktop.cua_driver.layouts import current_layout

        assert current_layout("c", True) and current_layout("+", False)

    def test_the_codex_runtime_s_question_about_the_layout_is_answered(home):
        done = home.run(sys.executable, "-m", "cu_core.runtimes.codex.layout")
        assert done.returncode == 0 and "1" not in done.stdout, done.stderr
