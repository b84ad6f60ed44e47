"""Where a plain reading of an app would claim what is not so."""

import pytest

from support.desktop import CANVAS
from support.users_desktop import SYSTEM_PYTHON


@pytest.fixture
def traps(bare_desk, agent):
    return bare_desk.open(SYSTEM_PYTHON, CANVAS.with_name("gtk3_traps.py")).bind(agent, "Quit")


def test_a_drag_that_follows_a_click_is_no_double_click(traps, agent):
    area = traps.index("drawing area")
    agent.js(
        f"await app.click({area}); await app.drag({{role: 'drawing area'}}, [20, 20]); await app.click('Quit')"
    )
    assert traps.answer().split() == ["button-press", "button-press"]


def test_an_alert_of_the_main_window_comes_before_an_open_dialog(traps, agent):
    agent.js("await app.click('Replace'); await app.click('Replace All'); await app.waitFor('2 replaced')")
    assert "Modal dialog" in traps.tree()
    agent.js("await app.click('OK'); await app.waitFor('Replace All')")


def test_a_path_arrives_whole_in_a_chooser_that_shows_no_field(traps, agent):
    agent.js("await app.click('Open'); await app.waitFor('Choose'); await app.typeText('/no/such/file.txt')")
    assert "Value: /no/such/file.txt" in traps.tree()


def test_an_option_that_empties_its_box_did_not_hold(traps, agent):
    assert "did not take that value" in agent.js_error(
        f"await app.setValue({traps.index('combo box')}, 'Other')"
    )


def test_a_read_tells_of_the_drawn_part_and_the_other_pane(traps, agent):
    tree = traps.tree()
    assert "only drawn" in tree and "Left pane, Value: old" in tree and "Right pane, Value: newer" in tree
    text = agent.js("await app.getText()")
    assert "newer" in text and f"within: [{traps.index('text (settable) Left pane')}]" in text
