"""A few of the desktop tasks. `python -m tasks.desktop` plays them all."""

from contextlib import closing

import pytest

from support.desktop import Desk
from tasks.desktop.catalogue import TASKS
from tasks.desktop.playing import play


@pytest.fixture(scope="module")
def desk(shared_home):
    with closing(Desk(shared_home)) as desk:
        yield desk


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["calc_sort", "firefox_form", "thunar_drag_a_copy", "tk_form"])
def test_the_task_leaves_the_right_files(desk, name):
    outcome = play(desk, name)
    assert outcome.is_done, outcome.transcript


def test_a_wrong_result_is_not_scored_as_done(desk, monkeypatch):
    cells = tuple(cell.replace("Ada", "Bob") for cell in TASKS["tk_form"].cells)
    monkeypatch.setitem(TASKS, "tk_form", TASKS["tk_form"]._replace(cells=cells))
    monkeypatch.setattr("tasks.desktop.playing.SAVING_SECONDS", 0)
    assert not play(desk, "tk_form").is_done
