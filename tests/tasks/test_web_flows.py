"""Three light web tasks as flows. `python -m tasks.web --flows` replays all that change something."""

import pytest

from tasks.web import in_widgets  # noqa: F401 (it declares the tasks)
from tasks.web.replaying import replay


@pytest.mark.parametrize("name", ["antd_remove_a_row", "tabulator_edit", "sortable_move_a_card"])
def test_a_recorded_task_replays_with_other_values(agent, name):
    outcome = replay(agent, name)
    assert outcome.is_done, outcome.transcript
