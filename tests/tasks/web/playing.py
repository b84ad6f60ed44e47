"""What a web task is, and how one is played."""

import json
import re
from collections.abc import Callable
from string import Template
from typing import NamedTuple

from support.waiting import until

TASKS = {}


class Task(NamedTuple):
    app: type
    path: str
    script: str
    judge: Callable
    """Takes the app, what the script printed and the values. It asks the app itself."""
    values: dict
    """For each `$name` in the script, two values that fit."""

    def chosen(self, which=0):
        return {name: pair[which] for name, pair in self.values.items()}

    def cells(self, app, which=0):
        """One look, and one script."""
        values = {name: json.dumps(value) for name, value in self.chosen(which).items()}
        look = f"var tab = await cua.createBrowserTab('chrome', '{app.origin}{self.path}')"
        return [look, Template(self.script).substitute(values, origin=json.dumps(app.origin))]


class Outcome(NamedTuple):
    is_done: bool
    transcript: str
    printed: int


def task(app, path, script, **values):
    """The function's docstring is the task."""
    assert not re.search("sleep|setTimeout|waitForTimeout|evaluate", script)

    def declare(judge):
        TASKS[judge.__name__] = Task(app, path, script, judge, values)

    return declare


def is_done(name, app, printed, which=0):
    try:
        return bool(TASKS[name].judge(app, printed, **TASKS[name].chosen(which)))
    except (LookupError, OSError, StopIteration):  # Nothing has been saved.
        return False


def play(agent, app, name):
    assert not is_done(name, app, ""), "the task is done before it has begun"
    transcript, printed = "", 0
    try:
        for cell in TASKS[name].cells(app):
            result = agent.result(agent.begin_js(cell, timeout_ms=85_000))
            transcript, printed = (
                f"{transcript}> {cell}\n{result.text}\n",
                printed + len(result.text.encode()),
            )
            if result.is_error:
                return Outcome(False, transcript, printed)
        try:
            until(lambda: is_done(name, app, result.text), seconds=10)
        except AssertionError:
            return Outcome(False, transcript, printed)
        return Outcome(True, transcript, printed)
    finally:
        agent.call("js", {"code": "await tab.close()"})
