"""Calculators, forms, long tables, a sheet and a web page, judged by what each app shows, prints or saves."""

import json
import re
import sys

import pytest

from support.client import index_of
from support.desktop import CALC, CHROMIUM, GTK4_FORM, write_files, write_sheet
from support.waiting import until


@pytest.mark.parametrize(
    ("program", "role", "times"), [("galculator", "toggle button", "*"), ("gnome-calculator", "button", "×")]
)
def test_a_calculator_takes_clicks_in_order_and_the_cell_ends_with_their_effect(
    desk, agent, program, role, times
):
    tree = desk.open(program).bind(agent).wait_for(f"{role} 7")
    clicks = [
        f"await app.click({index_of(tree, f'{role} {label}' + chr(10))})"
        for label in ("7", "7", times, "6", "=")
    ]
    assert "Value: 462" in agent.js("\n".join(clicks))
    desk.assert_focus_never_left()


def test_an_app_with_no_field_is_typed_into_with_keys(desk, agent):
    desk.open("galculator").bind(agent, "toggle button 7")
    seen = agent.js("await app.typeText('7*6\\n')")
    assert "Value: 42" in seen and "Focus was borrowed" not in seen
    desk.assert_undisturbed()


def test_a_form_is_filled_and_its_password_is_masked(desk, agent):
    fields = (
        "--add-entry=Name",
        "--add-password=Secret",
        "--add-combo=Tea",
        "--combo-values=Assam|Sencha|Oolong",
    )
    form = desk.open("zenity", "--forms", *fields).bind(agent)
    combo = form.index("combo box")
    assert "'Assam', 'Sencha', 'Oolong'" in agent.js_error(f"await app.setValue({combo}, 'Coffee')")
    seen = agent.js(f"""await app.setValue({form.index("text (settable)")}, 'Ada')
        await app.setValue({form.index("password text")}, 'hunter2'); await app.setValue({combo}, 'sencha')
        await app.getAXState({{whole: true}}); await app.find('hunter')""")
    assert "Value: ••••" in seen and "hunter2" not in seen and "No line matches" in seen
    desk.assert_focus_never_left()
    form.click("button OK")
    assert form.answer() == "Ada|hunter2|Sencha"


def test_gtk_4_hidden_text_disabled_containers_and_toggles_are_told_truly(desk, agent):
    form = desk.open(sys.executable, GTK4_FORM).bind(agent, "Bold")
    seen = agent.js("await app.getAXState({whole: true}); await app.find('hunter')")
    assert "Value: aaa" in seen and "Value: ••••" in seen and "hunter2" not in seen
    locked = form.index("text (disabled) Value: fixed")
    assert "is disabled" in agent.js_error(f"await app.setValue({locked}, 'changed')")
    assert "Value: fixed" in form.tree()
    assert re.search(r"button \(checked.*Bold", form.click("button Bold"))


def test_tab_and_return_move_through_a_form(desk, agent):
    form = desk.open("zenity", "--forms", "--add-entry=One", "--add-entry=Two").bind(agent, "text (settable")
    agent.js("await app.typeText('раз\\t둘\\t\\t\\n')")
    assert form.answer() == "раз|둘"
    desk.assert_undisturbed()


def test_a_slider_takes_a_number_within_its_range(desk, agent):
    scale = desk.open("zenity", "--scale", "--max-value=50").bind(agent)
    slider = scale.index("slider")
    for bad in ("51", "'many'", "'nan'"):
        assert "from 0 to 50" in agent.js_error(f"await app.setValue({slider}, {bad})")
    assert "no value" in agent.js_error(f"await app.setValue({scale.index('button OK')}, 1)")
    agent.js(f"await app.setValue({slider}, 42)")
    scale.click("button OK")
    assert scale.answer() == "42"


def test_a_check_box_in_a_table_is_ticked(desk, agent):
    rows = ("FALSE", "apples", "FALSE", "pears")
    listing = desk.open("zenity", "--list", "--checklist", "--column=Buy", "--column=Item", *rows).bind(agent)
    box = re.search(r"\[(\d+) cell \(unchecked\)\] \[\d+ cell pears", listing.wait_for("pears"))[1]
    assert f"[{box} cell (checked)]" in agent.js(f"await app.click({box})")
    listing.click("button OK")
    assert listing.answer() == "pears"


def test_a_qt_combo_box_picks_by_label(desk, agent):
    editor = desk.open("featherpad", "--standalone", desk.home.write("a.txt", "a")).bind(agent, "Value: a")
    editor.click("button Open")
    combo = re.search(r"(\d+) combo box.*Value: All Files", editor.wait_for("Value: All Files"))[1]
    option = re.search(r"'([^']*\*\.txt\))'", agent.js_error(f"await app.setValue({combo}, 'Nothing')"))[1]
    assert f"Value: {option}" in agent.js(f"await app.setValue({combo}, '{option}')")
    desk.assert_undisturbed()


def test_a_gtk_4_drop_down_picks_by_label(desk, agent):
    editor = desk.open("gnome-text-editor", "--standalone").bind(agent, "text (settable")
    agent.js("await app.typeText('a'); await app.pressKey('ctrl+s')")
    combo = editor.index("combo box Line Ending:, Value: Unix")
    assert "Windows (CR+LF)" in agent.js_error(f"await app.setValue({combo}, 'Nothing')")
    assert "Value: Windows" in agent.js(f"await app.setValue({combo}, 'Windows (CR+LF)')")
    desk.assert_undisturbed()


def test_a_chooser_of_a_thousand_files_shows_those_in_sight_and_finds_the_rest(desk, agent):
    folder = write_files(desk.home, 1000)
    chooser = desk.open("zenity", "--file-selection", f"--filename={folder}/").bind(agent)
    tree = chooser.wait_for("of 1000")
    assert "file0000.txt" in tree and 15 < tree.count(".txt") < 60
    first, last_in_sight = index_of(tree, "cell file0000.txt"), re.findall(r"file\d+\.txt", tree)[-1]
    agent.js(f"await app.scroll({index_of(tree, 'table Files')}, 'down')")
    scrolled = until(lambda: "file0010.txt" not in (tree := chooser.tree()) and tree)
    assert last_in_sight in scrolled
    assert "stale" in agent.js_error(f"await app.click({first})")
    far = chooser.find("file0777", "cell file0777.txt")
    agent.js(f"await app.performSecondaryAction({far}, 'activate')")
    assert chooser.answer() == str(folder / "file0777.txt")
    desk.assert_undisturbed()


def test_an_index_is_not_re_aimed_when_a_table_is_sorted(desk, agent):
    listing = desk.open(
        "zenity", "--list", "--column=Item", "--column=Price", "pears", "1", "apples", "2"
    ).bind(agent)
    pears = listing.index("cell pears")
    listing.click("table column header Item")
    until(lambda: re.search("apples.*pears", listing.tree(), re.DOTALL))
    assert "stale" in agent.js_error(f"await app.click({pears})")
    listing.click("cell pears")
    listing.click("button OK")
    assert listing.answer() == "pears"


@pytest.mark.heavy
def test_a_sheet_shows_its_cells_and_takes_exact_text_by_keys(desk, agent):
    path = write_sheet(desk.home, "project/sheet.fods", 1000)
    desk.run("setxkbmap", "de,ru")
    sheet = desk.open(*CALC, path, titled=path.name).bind(agent)
    tree = sheet.wait_for("cell H20, Value: v19x7")
    assert "v200x0" not in tree
    many = "".join(map(chr, range(0x410, 0x450)))  # More letters than there are spare keys.
    agent.js(
        f"""await app.setValue({index_of(tree, "cell B2")}, 'v')
        await app.click({index_of(tree, "cell C3")}); await app.typeText('안녕 😀 :#@ yz\\t{many}\\t=6*7\\n')
        await app.click({index_of(tree, "cell A9")}, {{durationMs: 1}}); await app.paste('pasted é')""",
        timeout_ms=85_000,
    )
    tree = sheet.wait_for("A9, Value: pasted é]")
    assert all(cell in tree for cell in ("B2, Value: v]", "C3, Value: 안녕 😀 :#@ yz]", "E3, Value: 42]")), (
        tree
    )
    agent.js(f"await app.setValue({sheet.find('v777x3', 'cell D778')}, 'Far')")
    agent.js("await app.pressKey('ctrl+s')")
    wanted = ("안녕 😀 :#@ yz", many, "pasted é", "Far")
    until(lambda: all(f"<text:p>{text}</text:p>" in path.read_text() for text in wanted))
    assert "v777x3" not in path.read_text()
    desk.run("setxkbmap", "us")
    desk.assert_undisturbed()


@pytest.mark.heavy
def test_an_emoji_stays_in_its_cell_when_the_sheet_has_only_just_got_the_focus(desk, agent):
    path = write_sheet(desk.home, "project/emoji.fods", 10)
    sheet = desk.open(*CALC, path, titled=path.name).bind(agent, "cell A9")
    agent.js(f"await app.click({index_of(sheet.wait_for('cell A1,'), 'cell A1,')})")
    texts = ["😀 one", "2😀", "3😀 and 𠮷 too", "😁😀4"]
    for text in texts:
        agent.js(f"await app.typeText('{text}\\n')")
    agent.js("await app.pressKey('ctrl+s')")
    until(lambda: all(f"<text:p>{text}</text:p>" in path.read_text() for text in texts))


@pytest.mark.heavy
def test_a_real_click_finds_its_cell_wherever_the_sheets_window_has_moved(desk, agent):
    path = write_sheet(desk.home, "project/small.fods", 10)
    sheet = desk.open(*CALC, path, titled=path.name).bind(agent, "cell A9")
    desk.unmaximise(sheet.window)
    for place, cell in ((60, "B3"), (130, "A7"), (20, "C5")):
        desk.run("xdotool", "windowsize", sheet.window, 1000, 600, "windowmove", sheet.window, place, place)
        agent.js(f"await app.click({sheet.index(f'cell {cell}')}, {{durationMs: 1}})")
        sheet.wait_for(f"text (settable) Value: {cell}")
    desk.assert_undisturbed()


FORM = """<title>Form</title><input aria-label=Name><input type=password aria-label=Key value=hunter2>
<select aria-label=Colour><option>Red<option>Green<option>Blue</select><textarea aria-label=Notes></textarea>
<div contenteditable role=textbox aria-label=Rich><p>old</p></div>
<button onclick="document.title = JSON.stringify([...document.querySelectorAll('input,select,textarea')].map(e => e.value))">
Send</button>"""


def test_chromium_is_filled_and_the_users_clipboard_is_kept(desk, agent):
    page = desk.home.write("form.html", FORM)
    browser = desk.open(*CHROMIUM, "--force-renderer-accessibility", page.as_uri()).bind(agent, "button Send")
    desk.run("sh", "-c", "printf mine | xclip -selection clipboard >/dev/null 2>&1")
    assert "hunter2" not in browser.tree()
    agent.js(
        f"""await app.setValue({browser.index("entry (settable) Name")}, 'Жук 😀')
        await app.setValue({browser.index("combo box")}, 'Blue')
        await app.click({browser.index("entry (settable) Notes")}); await app.paste('one\\ntwo')
        await app.click("Rich"); await app.pressKey("End"); await app.typeText(" and new")
        await app.click({browser.index("button Send")})""",
        timeout_ms=85_000,
    )
    browser.wait_for("Rich, Value: old and new")
    browser.wait_for(
        json.dumps(["Жук 😀", "hunter2", "Blue", "one\ntwo"], ensure_ascii=False, separators=",:")
    )
    assert desk.run("xclip", "-out", "-selection", "clipboard") == "mine"
    desk.assert_undisturbed()


def test_chromium_with_no_tree_says_so(desk, agent):
    browser = desk.open(*CHROMIUM, "about:blank", ACCESSIBILITY_ENABLED="0", GNOME_ACCESSIBILITY="0").bind(
        agent
    )
    assert "publishes no accessibility tree" in browser.tree()
    assert agent.result(agent.begin_js("await app.getScreenshot()")).images


def test_a_folder_in_a_qt_dialog_is_activated(desk, agent):
    desk.home.write("project/inner/deep.txt", "deep text")
    editor = desk.open("featherpad", "--standalone", desk.home.write("project/a.txt", "a")).bind(
        agent, "Value: a"
    )
    editor.click("button Open")
    for name in ("inner", "deep.txt"):
        agent.js(f"await app.performSecondaryAction({editor.index(f'cell {name}')}, 'activate')")
    editor.wait_for("Value: deep text")
    desk.assert_undisturbed()
