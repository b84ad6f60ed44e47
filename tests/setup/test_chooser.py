"""Setup and uninstall in a real terminal of 80 by 24."""

import re
import tomllib

import pytest

from cu_core.contract.known_harnesses import SHIPPED
from cu_core.setup import chooser
from support.home import CU
from support.terminal import Terminal


def start(home, *words, **variables):
    return Terminal(home, CU, *words, size=(80, 24), **variables)


def answer(terminal, question, *keys):
    terminal.wait_for(rf"\? {question}.*(Space ticks|arrow keys|[Yy]/[Nn]\) *\n)")
    terminal.press(*keys, "Enter")


@pytest.fixture(autouse=True)
def _two_harnesses(home):
    home.write(".claude.json", "{}")
    home.write(".vibe/config.toml", "")


def test_three_screens_set_up_and_pre_allow_and_a_second_run_offers_removal(home, files):
    before = files()
    terminal = start(home, "setup")
    terminal.wait_for(
        r"Which harnesses.*\n.*● Claude Code +found.*\n.*● Mistral Vibe +found.*\n.*○ Antigravity"
    )
    assert len(re.findall("[●○]", terminal.screen())) == len(SHIPPED)
    answer(terminal, "Which harnesses")
    summary = terminal.wait_for(r"(?s)Claude Code: edits ~/.claude.json.*pre-allowed in.*Cancel")[0]
    assert summary.count("\n") < 15 and max(len(line.rstrip()) for line in summary.splitlines()) < 80
    assert files() == before
    answer(terminal, "Go ahead")
    assert terminal.exit_code() == 0 and not (home.cu_home / "config.toml").exists()
    assert b"mcp__cu__js" in files()[".claude/settings.json"] and b'"always"' in files()[".vibe/config.toml"]

    again = start(home, "setup")
    again.wait_for(r"● Claude Code +set up; untick to remove")
    answer(again, "Which harnesses", "Space")
    again.wait_for(r"(?s)Mistral Vibe: already set up.*Claude Code: remove cu")
    answer(again, "Go ahead")
    assert again.exit_code() == 0 and files()[".claude.json"] == b"{}" and ".vibe/hooks.toml" in files()

    cookies = home.write("cu/state/browser-profile/Cookies", "x")
    leaving = start(home, "uninstall")
    answer(leaving, "Apply these")
    leaving.wait_for("Delete cu's browser profile")
    leaving.press("y", "Enter")
    assert leaving.exit_code() == 0 and files() == before and not cookies.exists()


def test_the_options_are_those_that_apply_and_the_full_edits_come_on_request(home, files):
    before = files()
    terminal = start(home, "setup", "--agent", "claude-code")
    answer(terminal, "Go ahead", "Down")
    terminal.wait_for(r"\+ permissions.allow lists")
    answer(terminal, "Go ahead", "Down", "Down")
    listed = terminal.wait_for(r"(?s)Which options.*● Pre-allow.*○ Use your own Chrome.*○ Let background.*")[
        0
    ]
    assert "sound" not in listed and "runtime" not in terminal.screen()
    answer(terminal, "Which options", "Space", "Down", "Down", "Space")
    terminal.wait_for(r"(?s)cross_turn = true.*will ask before every call")
    answer(terminal, "Go ahead")
    terminal.wait_for("cu wants to")
    assert files() == before
    terminal.press("y", "Enter")
    assert terminal.exit_code() == 0 and ".claude/settings.json" not in files()
    assert tomllib.loads((home.cu_home / "config.toml").read_text()) == {"version": 1, "cross_turn": True}


def test_nothing_is_pre_allowed_where_cu_itself_would_not_ask(home):
    home.configure('policy = "auto"\n')
    start(home, "setup", "--agent", "claude-code").wait_for("will ask before every call")


@pytest.mark.parametrize("at", ["Which harnesses", "Go ahead"])
def test_ctrl_c_writes_nothing(home, files, at):
    before = files()
    terminal = start(home, "setup", "--audio")
    if at == "Go ahead":
        answer(terminal, "Which harnesses")
    terminal.wait_for(at)
    terminal.press("C-c")
    assert terminal.exit_code() == 130 and "Traceback" not in terminal.screen()
    assert files() == before and not home.cu_home.exists()


def test_each_line_of_a_list_fits_a_plain_terminal():
    """A list cuts a longer line off."""
    lines = [
        *(f" » {name}: {text}" for name, text in chooser.RUNTIMES.items()),
        *(f" » ● {text}" for text in chooser.SWITCHES.values()),
    ]
    assert max(map(len, lines)) <= 80
