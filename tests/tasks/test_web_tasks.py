"""The light web tasks. `python -m tasks.web` plays those in whole apps too."""

from contextlib import closing

import pytest

from tasks.web import in_widgets
from tasks.web.playing import TASKS, is_done, play

pytestmark = pytest.mark.heavy


@pytest.fixture
def app():
    with closing(in_widgets.Widgets()) as app:
        yield app


@pytest.mark.parametrize("name", [name for name, task in TASKS.items() if task.app is in_widgets.Widgets])
def test_one_look_and_one_script_do_the_task(agent, app, name):
    outcome = play(agent, app, name)
    assert outcome.is_done, outcome.transcript
    assert not (TASKS[name].values and is_done(name, app, "", which=1)), "any values would pass"
