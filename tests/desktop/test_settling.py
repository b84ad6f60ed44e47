"""A result holds what the app shows a moment after its first change, too."""

import re
import sys
import time

import pytest

from support.desktop import CANVAS
from support.office import start_afresh
from support.waiting import until


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        ("click('Lay out')", "Laid out"),
        ("click('Slide')", "Slid"),
        ("setValue('Code', '7')", "Checked"),
        ("setValue('Search', 'tea')", "Found"),
    ],
)
def test_a_result_waits_for_a_frame_an_animation_and_a_search(desk, agent, action, outcome):
    desk.open(sys.executable, CANVAS.with_name("gtk3_late.py")).bind(agent, "Ready")
    assert f"label {outcome}" in agent.js(f"await app.{action}")


def test_a_dialog_that_closes_a_moment_after_its_question_is_not_shown_again(bare_desk, agent):
    bare_desk.open(sys.executable, CANVAS.with_name("gtk3_late.py")).bind(agent, "Ready")
    assert "Replace?" in agent.js(
        "await app.click('Save As'); await app.click('Save'); await app.waitFor('Replace?'); await app.getAXState()"
    )
    seen = agent.js("await app.click('Replace')")
    assert 'Window: "' in seen and "dialog" not in seen


@pytest.mark.heavy
def test_a_browser_is_returned_with_its_page_and_a_drop_down_s_options(bare_desk, agent, site):
    """The page's server is slow, so Firefox has shown its window and gone to rest before the page comes."""
    start_afresh(bare_desk)
    site.page(
        lambda request: (time.sleep(4), request.reply("", headers={"Content-Type": "text/javascript"})),
        "/slow.js",
    )
    options = "".join(f"<option>Size {number}" for number in range(14))
    bare_desk.home.write(
        "late.html", f"<script src={site.origin}/slow.js></script><select aria-label=Size>{options}</select>"
    )
    seen = agent.js("var app = await cua.getApp('Firefox', {file: '~/late.html'})", timeout_ms=85_000)
    if re.search(
        "has not loaded yet|may not be final", seen
    ):  # The wait has a limit, which a loaded machine can reach.
        seen = agent.js(
            "await app.waitFor('Size', {timeoutMs: 60000}); await app.getAXState({disableDiffing: true})",
            timeout_ms=85_000,
        )
    assert "Options: Size 0 | Size 1 | " in seen and "Size 11 | … 2 more" in seen
    assert "Size 13" in agent.js("await app.find('Size 13')")
    agent.js("await app.click('Size')")
    until(lambda: "menu item Size 3" in agent.js("await app.getAXState({disableDiffing: true})"))
