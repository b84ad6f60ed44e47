"""The engine of macOS and Windows, against cua-driver's Linux build."""

import io

import psutil
import pytest
from PIL import Image

from cu_core.desktop import permissions
from cu_core.desktop.cua_driver import engine
from cu_core.desktop.cua_driver.tree import parse_state
from cu_core.errors import CuError
from support.client import Client
from support.desktop import EDITORS
from support.waiting import until


@pytest.fixture(scope="module")
def agent(shared_desk):
    client = Client(
        shared_desk.home, CU_POLICY="auto", CU_DESKTOP_ENGINE="cua-driver", **shared_desk.variables
    )
    yield client
    client.close()


def test_a_calculator_is_read_clicked_and_captured(bare_desk, agent):
    calculator = bare_desk.open("galculator").bind(agent, "toggle button 7")
    assert '"app":"galculator"' in agent.js("await cua.listWindows()")
    seven = calculator.index("toggle button 7")
    assert "Value: 7" in agent.js(f"await app.click({seven})")
    agent.js("await app.click('*'); await app.drag('6', '6')", timeout_ms=80_000)
    for call in ("hover(0)", "getRange('A1')", "setRange('A1', [[1]])"):
        assert f"{call.partition('(')[0]} works only on Linux" in agent.js_error(f"await app.{call}")
    assert "Value: 42" in agent.js("await app.pressKey('Return')")
    assert "nothing confirms" in agent.js("await app.typeText('1')")
    assert calculator.index("toggle button 7") == seven
    image = Image.open(io.BytesIO(agent.result(agent.begin_js("await app.getScreenshot()")).images[0]))
    assert len(image.getcolors(2**24)) > 20
    assert "outside the window" in agent.js_error(f"await app.click([{image.width}, 5])")
    assert "belongs to the desktop" in agent.js_error("await app.pressKey('alt+Tab')")
    assert "only on Linux" in agent.js_error("await app.pressKey('a', {durationMs: 5})")
    runtime = psutil.Process(agent.process.pid).children()[0]
    assert any("cua_driver" in mapped.path for mapped in runtime.memory_maps())
    assert not runtime.net_connections("inet")


def test_an_editor_is_filled_and_saved(bare_desk, agent):
    path = bare_desk.home.write("note.txt", "old")
    editor = bare_desk.open(*EDITORS["GTK 3"], path).bind(agent, "Value: old")
    field = editor.index("text Value: old")
    agent.js(f"await app.setValue({field}, 'Привет 😀 ab')")
    agent.js(
        f"await app.selectText({field}, 'a'); await app.pressKey('BackSpace'); await app.typeText('X')",
        timeout_ms=80_000,
    )
    assert "Привет 😀 Xb" in agent.js("await app.getText()")
    agent.js("await app.pressKey('ctrl+s')")
    until(lambda: path.read_text().strip() == "Привет 😀 Xb", path.read_text)
    editor.process.kill()
    until(lambda: not bare_desk.windows())
    assert "has closed" in agent.js_error("await app.getAXState()")


def test_plain_text_is_shown_and_a_password_is_not(bare_desk, agent):
    # Not --password, which submits when the driver's Linux build activates the field that it has set.
    form = bare_desk.open("zenity", "--forms", "--add-password=Key").bind(agent, "label Key")
    agent.js(f"await app.setValue({form.index('password text')}, 'hunter2')")
    assert "hunter2" not in form.tree()
    form.click("button OK")
    assert form.answer() == "hunter2"


def test_points_reach_the_window(bare_desk, agent):
    editor = bare_desk.open(*EDITORS["GTK 3"], bare_desk.home.write("lines.txt", "line\n" * 99)).bind(
        agent, "line"
    )
    agent.js("await app.scroll([200, 200], 'down', {pixels: 60}); await app.drag([200, 150], [200, 300])")
    agent.js("await app.pressKey('BackSpace')")
    assert 85 < editor.tree().count("line\\n") < 96


def test_mac_roles_are_made_plain_and_twins_go_stale_together():
    def keys(buttons):
        elements = [
            {"element_index": number, "role": "AXButton", "label": "Delete"} for number in range(buttons)
        ]
        rows = [f'  - [{number}] AXButton "Delete"' for number in range(buttons)]
        root = parse_state(
            {"elements": elements, "tree_markdown": "\n".join(['- AXStaticText = "Total"', *rows])}
        )
        assert [(node.role, node.name) for node in root.walk()][1:3] == [
            ("static text", "Total"),
            ("button", "Delete"),
        ]
        return {node.key for node in root.walk() if node.handle}

    assert keys(3) == keys(3) and len(keys(3)) == 3
    assert not keys(3) & keys(2)


def test_a_missing_permission_is_named_with_its_app_and_pane(monkeypatch):
    helper = "/Applications/Visual Studio Code.app/Contents/Frameworks/Code Helper.app/x"
    monkeypatch.setattr(permissions, "_responsible_program", lambda: helper)
    monkeypatch.setattr(permissions, "granted", lambda: {"Accessibility": True, "Screen Recording": False})
    engine._require(permissions.ACCESSIBILITY)
    with pytest.raises(
        CuError, match=r"Visual Studio Code lacks the Screen Recording .* Privacy & Security > Screen"
    ):
        engine._require(permissions.SCREEN_RECORDING)


def test_the_responsible_app_is_described_where_the_system_cannot_name_it():
    assert permissions.responsible_app() == "the app that started this agent"
