"""What a task is, and how one is played on a private desktop."""

import re
import shutil
import time
from collections.abc import Callable
from typing import NamedTuple

from support.client import Client
from support.office import start_afresh

MAX_CELLS = 3
SAVING_SECONDS = 10
"""The last cell has had its answer, but a loaded machine may still be writing the file."""
TASKS = {}


class Task(NamedTuple):
    cells: tuple[str, ...]
    prepare: Callable
    """Takes the home, writes the task's files in `~/work`, and returns a function that judges."""


class Outcome(NamedTuple):
    is_done: bool
    transcript: str
    printed: int


def task(*cells):
    """The function's docstring is the task. The cells solve it, with no sleep."""
    assert len(cells) <= MAX_CELLS and not re.search("sleep|setTimeout", "".join(cells))

    def declare(prepare):
        TASKS[prepare.__name__] = Task(cells, prepare)

    return declare


def play(desk, name):
    return play_task(desk, TASKS[name])


def play_task(desk, task):
    start_afresh(desk)
    shutil.rmtree(desk.home.path / "work", ignore_errors=True)
    (desk.home.path / "work").mkdir()
    judge, transcript, printed = task.prepare(desk.home), "", 0
    assert not _is_done(judge), "the task is done before it has begun"
    agent = Client(desk.home, CU_POLICY="auto")
    try:
        for cell in task.cells:
            result = agent.result(agent.begin_js(cell.replace("~/", f"{desk.home.path}/"), timeout_ms=85_000))
            transcript, printed = (
                f"{transcript}> {cell}\n{result.text}\n",
                printed + len(result.text.encode()),
            )
            if result.is_error:
                return Outcome(False, transcript, printed)
        deadline = time.monotonic() + SAVING_SECONDS
        while not (is_done := _is_done(judge)) and time.monotonic() < deadline:
            time.sleep(0.1)
        return Outcome(is_done, transcript, printed)
    finally:
        agent.close()


def _is_done(judge):
    try:
        return bool(judge())
    except Exception:  # A file that is missing or half written.
        return False
