"""Real editors in three toolkits, under a decoy window, judged by the file that they save."""

import io
import json
import re

import psutil
import pytest
from PIL import Image

from support.client import Client
from support.desktop import EDITORS
from support.waiting import until

TEXT = "안녕하세요 Привет 😀 ñ :#@ yz\nsecond line"
BORROWED = "Focus was borrowed"
each_editor = pytest.mark.parametrize("toolkit", EDITORS)


def open_editor(desk, agent, toolkit, content=""):
    path = desk.home.write(f"project/{len(list(desk.home.project.iterdir()))}.txt", content)
    # A folder of its own, or the editor restores the last test's tabs.
    editor = desk.open(*EDITORS[toolkit], path, XDG_DATA_HOME=str(path.with_suffix("")), titled=path.name)
    editor.bind(agent, f"Value: {content[:4]}" if content else "text (settable")
    editor.path = path
    return editor


def saved(editor, expected):
    editor.agent.js("await app.pressKey('ctrl+s')")
    until(lambda: editor.path.read_text().removesuffix("\n") == expected, editor.path.read_text)


@pytest.fixture
def german(desk):
    desk.run("setxkbmap", "de")
    yield
    desk.run("setxkbmap", "us")


@each_editor
def test_text_arrives_exactly_on_a_german_layout_without_the_focus(desk, agent, german, toolkit):
    editor = open_editor(desk, agent, toolkit)
    editor.click("text (settable")
    assert BORROWED not in agent.js(f"await app.typeText({json.dumps(TEXT)}); await app.paste('!')")
    assert TEXT.replace("\n", "\\n") + "!" in editor.tree()
    desk.assert_focus_never_left()
    saved(editor, TEXT + "!")
    desk.assert_undisturbed()


@each_editor
def test_select_text_then_type_replaces_just_that(desk, agent, toolkit):
    editor = open_editor(desk, agent, toolkit, "😀 one two, one three")
    field = editor.index("text (settable")
    assert "more than once" in agent.js_error(f"await app.selectText({field}, 'one')")
    assert "does not hold" in agent.js_error(f"await app.selectText({field}, 'four')")
    agent.js(f"""await app.selectText({field}, 'one', {{suffix: ' three'}}); await app.typeText('1')
        await app.selectText({field}, 'two', {{selectionType: 'cursor_before'}}); await app.typeText('& ')""")
    desk.assert_focus_never_left()
    saved(editor, "😀 one & two, 1 three")


@each_editor
def test_set_value_and_save_through_the_file_chooser(desk, agent, toolkit):
    editor = open_editor(desk, agent, toolkit, "old")
    agent.js(f"await app.setValue({editor.index('text (settable')}, 'новый')")
    if toolkit == "GTK 4":
        editor.click("button Menu")
        editor.click("menu item Save As")
    else:
        agent.js(f"await app.click({editor.find('Save As', 'menu item Save As')})")
    editor.wait_for("button Cancel")
    name = editor.index("text (settable")
    copy = desk.home.project / f"copy {toolkit}.txt"
    agent.js(f"await app.setValue({name}, {json.dumps(str(copy))})")
    editor.click("button Save\n")
    until(lambda: copy.exists() and copy.read_text().strip() == "новый", editor.tree)
    assert editor.path.read_text() == "old"
    editor.wait_for('Window: "')
    desk.assert_undisturbed()


@pytest.mark.parametrize(("toolkit", "menu"), [("GTK 3", "menu"), ("Qt", "menu item")])
def test_a_menu_opens_for_the_agent_alone(desk, agent, toolkit, menu):
    editor = open_editor(desk, agent, toolkit, "old")
    agent.js(f"await app.setValue({editor.index('text (settable')}, 'new')")
    assert "menu item Save As" in editor.click(f"{menu} (collapsed) File")
    editor.click("menu item Save\n")
    until(lambda: editor.path.read_text().strip() == "new")
    assert "Save As" not in editor.tree()
    desk.assert_focus_never_left()


@each_editor
def test_a_context_menu_is_read_and_used(desk, agent, toolkit):
    editor = open_editor(desk, agent, toolkit, "all of this")
    assert "menu item" in agent.js("await app.click([300, 250], {mouseButton: 'right'})")
    item = re.search(r"(\d+) menu item.* Select All", editor.wait_for("Select All"))[1]
    agent.js(f"await app.click({item})")
    agent.js("await app.typeText('replaced')")
    saved(editor, "replaced")
    desk.assert_undisturbed()


def test_a_menu_left_open_is_closed_when_the_turn_ends(desk):
    agent = Client(desk.home, CU_POLICY="auto", CU_IDLE_TURN_MS="1000")
    open_editor(desk, agent, "GTK 3")
    assert "menu item" in agent.js("await app.click([300, 250], {mouseButton: 'right'})")
    desk.assert_undisturbed()
    agent.close()


def test_a_real_click_finds_its_item_in_a_gtk_4_popover(desk, agent):
    editor = open_editor(desk, agent, "GTK 4")
    editor.click("button Menu")
    agent.js(f"await app.click({editor.index('menu item Save As')}, {{durationMs: 1}})")
    editor.wait_for('Dialog: "Save As"')
    desk.assert_undisturbed()


@each_editor
def test_a_covered_window_is_captured_with_none_of_its_cover(desk, agent, toolkit):
    open_editor(desk, agent, toolkit, "Hello")
    image = Image.open(io.BytesIO(agent.result(agent.begin_js("await app.getScreenshot()")).images[0]))
    colours = {colour: count for count, colour in image.getcolors(2**24)}
    assert (0x20, 0x00, 0x40) not in colours
    assert max(colours, key=colours.get) > (240, 240, 240) and len(colours) > 20
    desk.assert_focus_never_left()


def test_a_dialog_that_the_agent_opened_takes_the_users_keys_after_cu_is_killed(bare_desk):
    agent = Client(bare_desk.home, CU_POLICY="auto")
    editor = open_editor(bare_desk, agent, "GTK 3", "kept")
    agent.js(f"await app.click({editor.find('Save As', 'menu item Save As')})")
    editor.wait_for("Modal dialog")
    (runtime,) = psutil.Process(agent.process.pid).children()
    runtime.kill()
    agent.close()
    (dialog,) = bare_desk.windows() - {editor.window}
    bare_desk.run("xdotool", "windowactivate", "--sync", dialog, "key", "x", "Return")
    copy = editor.path.with_name("x.txt")
    until(lambda: copy.exists() and copy.read_text() == "kept")


def test_the_longest_text_arrives_whole_and_a_longer_one_is_refused(desk, agent):
    editor = open_editor(desk, agent, "GTK 3")
    assert "length <= 1000000" in agent.js_error("await app.paste('x'.repeat(1_000_001))")
    agent.js("await app.paste('строка 😀!\\n'.repeat(100_000).trim())")
    saved(editor, ("строка 😀!\n" * 100_000).strip())


def test_a_drag_selects_text(desk, agent):
    editor = open_editor(desk, agent, "Qt", "\n".join(["line"] * 200))
    agent.js("await app.drag([200, 150], [200, 300]); await app.typeText('X'); await app.pressKey('ctrl+s')")
    until(lambda: 180 < editor.path.read_text().count("line") < 197, editor.path.read_text)
    desk.assert_undisturbed()


def test_a_long_document_is_cut_around_the_caret_and_found_anywhere(desk, agent):
    editor = open_editor(desk, agent, "GTK 3", "".join(f"line {number}\n" for number in range(5000)))
    assert "line 4000" not in editor.wait_for("of 48890;")
    found = agent.js("await app.find('line 4000')")
    assert "line 4000" in found and len(found) < 500
    assert agent.js("(await app.getAXState({whole: true, emit: false})).includes('line 4999')") == "true"


def test_elements_are_clicked_in_the_right_place_on_a_dense_screen(desk, agent):
    command = ("zenity", "--question", "--switch", *(f"--extra-button={label}" for label in "ABC"))
    dialog = desk.open(*command, GDK_SCALE="2").bind(agent)
    agent.js(f"await app.click({dialog.index('button B')}, {{durationMs: 1}})")
    assert dialog.answer() == "B"
