"""A result holds what the app shows a moment after its first change, too."""

import sys

import pytest

from support.desktop import CANVAS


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
