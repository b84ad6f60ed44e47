"""What a tree gives by name only can still be used, and found."""

import re

import pytest

from support.client import index_of
from support.office import start_afresh, write_database

LONG = {"timeout_ms": 85_000}


def test_a_save_dialog_names_its_files_on_one_line(desk, agent):
    desk.home.write("saved/b.txt", "")
    editor = desk.open("mousepad", "--disable-server", desk.home.write("saved/a.txt", "")).bind(
        agent, "text (settable"
    )
    agent.js("await app.click('File > Save As')")
    tree = editor.wait_for("table Files: a.txt, b.txt")
    assert not re.search("row|column header|list item|Browse Header", tree) and "Home" in tree
    assert "cell b.txt" in agent.js("await app.find('b.txt')")
    agent.js("await app.click('b.txt')")
    editor.wait_for("Name:, Value: b.txt")


@pytest.mark.heavy
def test_a_crowded_window_names_its_buttons_and_shows_its_content(bare_desk, agent):
    start_afresh(bare_desk)
    write_database(bare_desk.home, "stock.db")
    tree = agent.js("var app = await cua.getApp('sqlitebrowser', {file: '~/stock.db'})", **LONG)
    assert "menu bar: File, Edit" in tree and "Create Table" in tree and "button Create Table" not in tree
    assert "cell parts" in tree and "check box (checked) Word Wrap" in tree
    button = index_of(agent.js("await app.find('Create Table')"), "button Create Table")
    agent.js(f"await app.click({button}); await app.waitFor('Edit table definition')", **LONG)


def test_installed_apps_are_printed_by_name_and_returned_whole(bare_desk, agent):
    seen = agent.js("console.log((await cua.listApps()).find(app => app.displayName == 'Mousepad').id)")
    assert re.search("Installed: .*Mousepad", seen) and seen.count("org.xfce.mousepad") == 1
