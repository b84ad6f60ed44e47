"""Targets by name, forms, waiting, hovering, scrolling into view and pixels."""

import io
import re
import sys

import pytest
from PIL import Image

from support.client import Client
from support.desktop import CANVAS, EDITORS, write_files
from support.office import start_afresh, write_database
from support.waiting import until

LONG = {"timeout_ms": 85_000}


def picture(agent, code):
    return Image.open(io.BytesIO(agent.result(agent.begin_js(code)).images[0]))


def test_a_form_is_filled_by_its_labels(desk, agent):
    fields = (
        "--add-entry=Name",
        "--add-entry=Last name",
        "--add-combo=Tea",
        "--combo-values=Assam|Earl – Grey",
    )
    form = desk.open("zenity", "--forms", *fields).bind(agent, "Last name")
    refusal = agent.js_error("await app.fill({Name: 'Bob', Surname: 'x'})")
    assert "1 of 2 fields set" in refusal and re.search(r"\d+ text .*Last name", refusal)
    assert "takes no true" in agent.js_error("await app.fill({Name: true})")
    agent.js("await app.fill({'last name:': 'King', Name: 'Ada', Tea: 'Earl - Grey'})")
    desk.assert_focus_never_left()
    assert "has closed" in (seen := agent.js("await app.click({role: 'button', name: 'ok'})"))
    assert "could not be read" not in seen and form.answer() == "Ada|King|Earl – Grey"


def test_a_name_is_never_guessed(desk, agent):
    buttons = ("--extra-button=Delete All", "--extra-button=Keep", "--extra-button=Keep")
    question = desk.open("zenity", "--question", *buttons).bind(agent, "Keep")
    assert re.search(r"\d+ button Delete All", agent.js_error("await app.click('Delete')"))
    assert "2 elements fit" in agent.js_error("await app.click('Keep')")
    for bad in ("''", "{}", "{label: 'Keep'}"):
        assert re.search("needs a name|bad at", agent.js_error(f"await app.click({bad})"))
    agent.js("await app.click('delete all')")
    assert question.answer() == "Delete All"


def test_a_menu_path_check_boxes_and_closing(desk, agent):
    path = desk.home.write("path.txt", "one two One")
    editor = desk.open(*EDITORS["GTK 3"], path).bind(agent, "one two")
    assert "ialog: " in agent.js("await app.click('Search > Find and Replace')")
    for _ in range(2):
        agent.js(
            "await app.fill({'Search for': 'one', 'Replace with': '1', 'Match case': true, 'Replace all in': true})"
        )
    agent.js("await app.click('Replace All'); await app.close(); await app.click('File > Save')")
    until(lambda: path.read_text().strip() == "1 two One", path.read_text)
    assert "has closed" in agent.js("await app.close()")
    editor.answer()


def test_text_is_waited_for(bare_desk, agent):
    gate = bare_desk.home.path / "gate"
    script = (
        f"(echo '# Copying'; until [ -e {gate} ]; do sleep 0.1; done; echo '# Finished') | zenity --progress"
    )
    bare_desk.open("sh", "-c", script).bind(agent, "Copying")
    assert "did not come" in agent.js_error("await app.waitFor('Finished', {timeoutMs: 200})")
    assert "is still" in agent.js_error("await app.waitFor('copying', {gone: true, timeoutMs: 200})")
    waiting = agent.begin_js("await app.waitFor('Finished', {timeoutMs: 60000}); await app.getText()", **LONG)
    gate.touch()
    assert "Finished" in agent.result(waiting).text


def test_a_hover_shows_a_tool_tip_and_ends_with_the_turn(desk):
    agent = Client(desk.home, CU_POLICY="auto")
    desk.open("zenity", "--file-selection", "--save").bind(agent, "Create Folder")

    def dark_pixels():
        return sum(picture(agent, "await app.getScreenshot()").convert("L").histogram()[:20])

    before = dark_pixels()
    agent.js("await app.hover('Create Folder')")
    until(lambda: dark_pixels() > before + 1000)
    agent.close()
    desk.assert_undisturbed()


def test_a_far_row_is_scrolled_to_for_the_pointer(desk, agent):
    folder = write_files(desk.home, 1000)
    chooser = desk.open("zenity", "--file-selection", f"--filename={folder}/").bind(agent, "of 1000")
    agent.js("await app.click('file0777.txt', {clickCount: 2})", **LONG)
    assert chooser.answer() == str(folder / "file0777.txt")
    desk.assert_undisturbed()


@pytest.mark.heavy
def test_a_qt_table_lists_the_rows_that_it_shows(bare_desk, agent):
    start_afresh(bare_desk)
    write_database(bare_desk.home, "stock.db")
    seen = agent.js("var app = await cua.getApp('sqlitebrowser', {file: '~/stock.db'})", **LONG)
    assert "frame Remote" in seen and "frame Plot" not in seen
    agent.js("await app.click('Browse Data'); await app.waitFor('part1')", **LONG)
    rows = []
    for step in ("", "await app.scroll('part1', 'down')", "await app.click('part250')"):
        tree = agent.js(f"{step}; await app.getAXState({{disableDiffing: true}})", **LONG)
        rows.append([int(number) for number in re.findall(r"cell part(\d+)", tree)])
        first, last = map(int, re.search(r"label (\d+) - (\d+) of 300", tree).groups())
        assert rows[-1][0] == first and abs(rows[-1][-1] - last) <= 1
    assert rows[0][0] < rows[1][0] <= rows[0][-1] and 250 in rows[2]


def test_a_window_with_no_tree_says_whether_its_pixels_changed(bare_desk, agent):
    script = "pack [canvas .c -width 300 -height 200 -bg white]; bind . a {.c create rectangle 20 30 60 70 -fill red}"
    bare_desk.open("wish", bare_desk.home.write("draw.tcl", script)).bind(agent)
    assert "Its pixels have not changed" in agent.js("await app.pressKey('b')")
    assert re.search(
        r"pixels changed, within \{x: 20, y: 30, width: 4\d", agent.js("await app.pressKey('a')")
    )
    part = picture(agent, "await app.getScreenshot({clip: {x: 25, y: 35, width: 20, height: 10}})")
    assert part.size == (60, 30) and part.getcolors() == [(1800, (255, 0, 0))]
    assert "outside the window" in agent.js_error(
        "await app.getScreenshot({clip: {x: 900, y: 0, width: 9, height: 9}})"
    )


def test_a_point_is_refused_once_another_window_is_in_front(bare_desk, agent):
    bare_desk.open(*EDITORS["GTK 3"]).bind(agent, "text (settable")
    agent.js("await app.getScreenshot(); await app.click([200, 200]); await app.pressKey('ctrl+o')")
    assert "another window is in front" in agent.js_error("await app.click([200, 200])")
    agent.js("await app.getScreenshot(); await app.click([300, 300])")


@pytest.mark.parametrize("answer", ["deny", "session"])
def test_a_drag_into_another_window_needs_that_apps_approval(bare_desk, answer):
    agent = Client(bare_desk.home, elicits=True, CU_PROMPTS="harness")
    agent.answer = "session"
    other, canvas = bare_desk.open("galculator"), bare_desk.canvas().bind(agent)
    agent.answer = answer
    code = f"await app.drag([10, 20], [30, 90], {{key: 'shift', into: {{windowId: {other.window}}}}})"
    result = agent.result(agent.begin_js(code))
    assert "galculator" in agent.asked[-1]["message"] and result.is_error == (answer == "deny"), result.text
    if answer == "session":
        assert until(lambda: canvas.events("button up"))[0][4] & 1  # Shift.
    else:
        assert not canvas.events("button")
    agent.close()


def test_an_expander_opens_and_closes_and_types_nothing(desk, agent):
    form = desk.open(sys.executable, CANVAS.with_name("gtk3_form.py")).bind(agent, "More")
    assert "button Inside" in agent.js("await app.click('More')")
    agent.js("await app.performSecondaryAction('More', 'collapse')")
    assert "Inside" not in form.tree()
    assert "button Inside" in agent.js("await app.performSecondaryAction('More', 'expand')")
    assert "Value" not in form.tree()
