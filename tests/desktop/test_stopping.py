"""`cu desktop stop` loses no work unless it is forced."""

import pytest

from support.browser_cli import BrowserCli
from support.client import Client
from support.desktop import EDITORS, Desk
from support.waiting import until


@pytest.fixture
def own_desk(home):
    return Desk(home)


def is_running(home):
    return home.cu("desktop", "status").returncode == 0


def unsaved_note(desk):
    editor = desk.open(*EDITORS["GTK 3"], desk.home.write("note.txt", ""), titled="note.txt")
    editor.bind(Client(desk.home, CU_POLICY="auto"), "text")
    editor.agent.js("await app.typeText('Buy tea')")
    return editor


def test_an_unsaved_document_stays_is_named_and_can_still_be_saved(home, own_desk):
    calculator, editor = own_desk.open("galculator"), unsaved_note(own_desk)
    for variables in ({}, {"CLAUDECODE": "1"}):
        done = home.cu("desktop", "stop", **variables)
        assert done.returncode == 1 and "desktop stop --force" in done.stderr
        assert "mousepad: *" in done.stderr and "note.txt" in done.stderr and "galculator" not in done.stderr
        assert ("<untrusted-" in done.stderr) == bool(variables)
    assert calculator.process.wait(90) == 0 and is_running(home)
    editor.click("button (focused) Save")
    until(lambda: "Buy tea" in (home.path / "note.txt").read_text())
    assert "has stopped" in home.cu("desktop", "stop").stdout


def test_force_ends_it(home, own_desk):
    editor = unsaved_note(own_desk)
    assert "has stopped" in home.cu("desktop", "stop", "--force").stdout
    until(lambda: editor.process.poll() is not None)
    assert not is_running(home)


def test_work_outlives_the_window_manager(home, own_desk):
    editor = unsaved_note(own_desk)
    (manager,) = home.processes("openbox --sm-disable")
    manager.kill()
    until(lambda: not is_running(home))
    for verb in ("start", "stop"):
        assert "note.txt" in home.cu("desktop", verb).stderr
    assert editor.process.poll() is None


def test_a_window_that_cannot_be_asked_is_not_killed(home, own_desk):
    window = own_desk.root.create_window(0, 0, 99, 99, 0, 0)
    window.set_wm_name("Old \x1b[2J app")
    window.map()
    own_desk.display.sync()
    until(own_desk.windows)
    done = home.cu("desktop", "stop")
    assert done.returncode == 1 and "Old \\x1b[2J app" in done.stderr and own_desk.windows() == {window.id}


def test_a_draft_in_cu_s_browser_stays(home, own_desk, site):
    cli = BrowserCli(home, CU_POLICY="auto", CU_HEADLESS="0")
    cli("open", site.page("<textarea aria-label=Letter></textarea>"))
    cli("type", cli.ref("Letter"), "Dear Ada")
    until(own_desk.windows)
    done = home.cu("desktop", "stop")
    assert done.returncode == 1 and "unsaved input" in done.stderr and site.origin in done.stderr
    assert "Test page" not in done.stderr and "Dear Ada" in cli("snapshot")
    cli("navigate", site.page("Sent"))
    assert "has stopped" in home.cu("desktop", "stop").stdout
    until(lambda: not home.processes("--user-data-dir"))


def test_a_browser_on_no_desktop_is_left_alone(home, own_desk, site):
    cli = BrowserCli(home, CU_POLICY="auto", CU_HEADLESS="1")
    cli("open", site.page("Hello"))
    assert "has stopped" in home.cu("desktop", "stop").stdout and cli("text") == "Hello"
