"""What the rigs for real harnesses share, and the steps of the tasks that they are given."""

import os
import re
import time
from unittest import mock

from cu_core.approvals.chain import UNSEEN_SECONDS
from cu_core.contract.approval import CHOICE_LABELS
from cu_core.relay.status import RelayStatus, ask_relays
from support.client import index_of
from support.model import js
from support.terminal import Terminal
from support.waiting import until


class Harness:
    name: str
    command: list
    ready: str
    """What its terminal shows once it takes input."""
    headless_flag = "-p"
    interrupt_key = "Escape"
    numbered_lists = False
    preselects = False

    def __init__(self, home, model):
        self.home, self.model = home, model

    def set_up(self, *flags, **variables):
        done = self.home.cu("setup", "--agent", self.name, "--yes", *flags, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, script, *flags, **variables):
        return self.home.run(*self.command, *flags, self.headless_flag, f"RUN:{script}", **variables)

    def headless(self, script, *flags, **variables):
        """Plays a script to its end, and gives the results that the model saw."""
        done = self.run(script, *flags, **variables)
        assert f"DONE-{script}" in done.stdout, done.stdout + done.stderr
        return self.model.seen[script]

    def terminal(self, *flags, **variables):
        terminal = Terminal(self.home, *self.command, *flags, **variables)
        terminal.wait_for(self.ready)
        return terminal

    def start_afresh(self, terminal):
        say(terminal, "/new")
        terminal.wait_for("New session started")


def say(terminal, line):
    """Enter waits for the echo, or the harness takes both for a paste."""
    before = terminal.screen().count(line)
    terminal.type(line)
    terminal.wait_for(rf"(?s)(?:{re.escape(line)}.*?){{{before + 1}}}")
    terminal.press("Enter")


def after(condition, step):
    """A step that the model takes its time over."""
    return lambda seen: (until(condition), step)[1]


def opening(url):
    return js(f"var tab = await cua.createBrowserTab('chrome', '{url}')")


def filling(name):
    return lambda seen: js(
        f"""await tab.setValue({index_of(seen[0].text, "textbox Name")}, '{name}')
        await tab.setValue({index_of(seen[0].text, "combobox Colour")}, 'Green')
        await tab.click({index_of(seen[0].text, "button Submit")})
        await tab.getScreenshot()"""
    )


WAITING = js("await new Promise(resolve => setTimeout(resolve, 200_000))", timeout_ms=250_000)
"""A call that only an interruption ends."""


def wait_for_a_running_call(home):
    """Until a relay says so, and with no question open."""

    def running():
        with mock.patch.dict(os.environ, CU_HOME=str(home.cu_home)):
            sessions = [
                each for relay in ask_relays("status", {}, RelayStatus).given for each in relay.sessions
            ]
        return any(agent.running for session in sessions if not session.waiting for agent in session.agents)

    until(running)


def choose(terminal, harness, label):
    """Answers cu's question as a person would. None dismisses it."""
    terminal.wait_for("Allow for this conversation")
    time.sleep(UNSEEN_SECONDS * 2)  # A quicker refusal counts as a question that nobody saw.
    if label is None:
        terminal.press("Escape")
        return
    position = list(CHOICE_LABELS.values()).index(label)
    if harness.preselects:  # Deny is last, and has the cursor.
        terminal.press(*["Up"] * (-position % len(CHOICE_LABELS)), "Enter")
    else:
        terminal.press(*([str(position + 1)] if harness.numbered_lists else ["Down"] * position + ["Enter"]))
