"""Setup and uninstall in a real terminal."""

import tomllib

import pytest

from cu_core.setup import chooser
from support.home import CU
from support.terminal import Terminal

QUESTIONS = [
    "Which harnesses",
    "Which runtime",
    "own Chrome",
    "sound",
    "without asking each time",
    "subagents work",
    "Apply these",
]


def answer(terminal, question, *keys):
    terminal.wait_for(rf"\? .*{question}")
    terminal.press(*keys, "Enter")


@pytest.fixture(autouse=True)
def _two_harnesses(home):
    home.write(".claude.json", "{}")
    home.write(".codex/config.toml", "")


def test_it_asks_with_consequences_applies_and_remembers(home, files):
    before = files()
    terminal = Terminal(home, CU, "setup")
    terminal.wait_for(r"● Claude Code[\s\S]*● Codex CLI[\s\S]*○ Gemini CLI")
    answer(terminal, "Which harnesses")
    answer(terminal, "Which runtime", "Down")
    terminal.wait_for("separate, empty profile")
    answer(terminal, "own Chrome", "y")
    answer(terminal, "sound")
    terminal.wait_for("some harnesses ask on every call")
    answer(terminal, "without asking each time", "y")
    terminal.wait_for("runs every subagent in the background")
    answer(terminal, "subagents work", "y")
    terminal.wait_for(r"cross_turn = true[\s\S]*Apply these")
    answer(terminal, "Apply these")
    terminal.wait_for("Go ahead")
    assert files() == before
    terminal.press("y", "Enter")
    assert terminal.exit_code() == 0 and "doctor" in terminal.screen()
    settings = tomllib.loads((home.cu_home / "config.toml").read_text())
    assert settings == {"version": 1, "runtime": "builtin", "chrome": True, "cross_turn": True}
    after = files()
    assert b'approval_mode = "approve"' in after[".codex/config.toml"]

    again = Terminal(home, CU, "setup")
    for question in QUESTIONS[:5]:
        answer(again, question)
    assert again.exit_code() == 0 and files() == after
    assert tomllib.loads((home.cu_home / "config.toml").read_text()) == settings

    cookies = home.write("cu/state/browser-profile/Cookies", "x")
    leaving = Terminal(home, CU, "uninstall")
    answer(leaving, "Apply these")
    answer(leaving, "Delete cu's browser profile", "y")
    assert leaving.exit_code() == 0 and files() == before and not cookies.exists()


@pytest.mark.parametrize("at", ["Which harnesses", "Apply these"])
def test_ctrl_c_writes_nothing(home, files, at):
    before = files()
    terminal = Terminal(home, CU, "setup", "--audio")
    for question in QUESTIONS[: QUESTIONS.index(at)]:
        if question != "sound":
            answer(terminal, question)
    terminal.wait_for(at)
    terminal.press("C-c")
    assert terminal.exit_code() == 130 and "Traceback" not in terminal.screen()
    assert files() == before and not home.cu_home.exists()


def test_each_runtime_s_line_fits_a_plain_terminal():
    """The list cuts a longer line off."""
    assert max(len(f" » {name}: {text}") for name, text in chooser._RUNTIMES.items()) <= 80
