"""Tables and rules that need no desktop."""

import ctypes

import pytest

from cu_core.desktop.engine import Node
from cu_core.desktop.linux.atspi.constants import ROLES
from cu_core.desktop.names import fitting
from cu_core.errors import CuError
from cu_core.runtimes.builtin.general import guide
from cu_core.system.installed_apps import InstalledApp, app_of_program, find_app, program_of
from cu_core.ui.keys import is_desktop_chord, parse_chord


def test_role_numbers_agree_with_libatspi():
    name_of = ctypes.CDLL("libatspi.so.0").atspi_role_get_name
    name_of.restype = ctypes.c_char_p
    theirs = [name_of(number).decode().replace("push button", "button") for number in range(129)]
    assert theirs == [ROLES[number] for number in range(129)]


def test_a_label_around_a_radio_button_stands_for_it():
    radio = Node(2, "radio button", "Afternoon")
    form = Node(0, "form", children=[Node(1, "label", "Afternoon", children=[radio])])
    assert fitting(form, "Afternoon", "", "fill") == [radio]


def test_the_guide_fits():
    assert "cua.getApp" in guide() and len(guide()) < 4000


@pytest.mark.parametrize(
    ("chord", "taken_on"),
    [
        ("super+c", "linux win32"),
        ("super+Tab", "linux win32 darwin"),
        ("alt+F4", "linux win32"),
        ("ctrl+s", ""),
    ],
)
def test_which_chords_each_desktop_takes(chord, taken_on):
    assert [
        each for each in ("linux", "win32", "darwin") if is_desktop_chord(parse_chord(chord), each)
    ] == taken_on.split()


def test_a_program_belongs_to_the_entry_that_runs_it(tmp_path):
    def program(name):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return str(path)

    def entry(name, *command, **more):
        return InstalledApp(name, name, f"/{name}.desktop", command, **more)

    office, script, python = program("office/soffice"), program("tool.py"), program("python3.11")
    apps = [
        entry("writer", office, "--writer", window_class="office-writer"),
        entry("calc", office, "--calc", window_class="office-calc"),
        entry("tool-settings", python, script, is_listed=False),
        entry("tool", "env", "A=1", python, script, "--new"),
    ]
    assert app_of_program(program("office/soffice.bin"), apps, "office-calc").id == "calc"
    assert app_of_program(program_of([python, "-u", script]), apps).id == find_app(script, apps).id == "tool"
    for other in (program("office/other"), program("elsewhere/soffice.bin"), program("other.py")):
        assert app_of_program(other, apps, "office-calc").id == find_app(other, apps).id == other


def test_words_of_a_name_pick_an_app_only_where_they_fit_one():
    names = {
        "calc": "Office Calc",
        "writer": "Office Writer",
        "fm-qt": "FM-Qt Files",
        "fm-qt-pref": "Desktop",
    }
    apps = [InstalledApp(f"org.{key}", name, f"/{key}.desktop") for key, name in names.items()]
    assert [find_app(typed, apps, by_word=True).id for typed in ("CALC", "fm")] == ["org.calc", "org.fm-qt"]
    for typed, by_word in (("Office", True), ("Writ", True), ("Calc", False)):
        with pytest.raises(CuError, match=r"org\.(calc|writer)"):
            find_app(typed, apps, by_word=by_word)
