"""The repository as a Claude Code plugin marketplace."""

import json

import pytest

from support.harness import choose, filling, opening, say
from support.home import ROOT
from support.model import js
from support.packages import copy_checkout, installer_environment
from support.site import FORM

pytestmark = [pytest.mark.harness, pytest.mark.install, pytest.mark.heavy]
TOOL = "mcp__plugin_cu_cu__js"


@pytest.fixture
def with_plugin(claude, home):
    checkout = copy_checkout(home.path / "a checkout")
    home.env.update(installer_environment(home))
    home.env["PIP_CONSTRAINT"] = str(ROOT / "constraints.txt")
    for words in (["marketplace", "add", checkout], ["install", "cu@cu"]):
        done = home.run(claude.program, "plugin", *words)
        assert done.returncode == 0, done.stdout + done.stderr
    return claude


def offered(claude):
    return [tool["name"] for tool in claude.model.requests[-1]["tools"] if "cu__" in tool["name"]]


@pytest.mark.timeout(900)
def test_the_plugin_is_a_whole_install(with_plugin, home, site):
    claude = with_plugin
    claude.model.tool_prefix = TOOL.removesuffix("js")
    claude.model.scripts.update(first=[js("6 * 7")], form=[opening(site.page(FORM)), filling("Ada")])
    assert "42" in claude.headless("first", f"--allowedTools={TOOL}", timeout=600)[0].text
    assert offered(claude) == [TOOL, f"{TOOL}_reset"]
    assert "prefer the `js` tool" in json.dumps(claude.model.requests[-1])

    terminal = claude.terminal(f"--allowedTools={TOOL}")
    say(terminal, "RUN:form")
    choose(terminal, claude, "Allow for this conversation")
    terminal.wait_for("DONE-form")
    assert site.submitted == [{"name": "Ada", "colour": "g"}]
    assert claude.model.seen["form"][1].images
    [relay] = home.processes("serve --harness")
    assert relay.cmdline()[0].startswith(str(home.path))


def test_the_plugin_and_setup_together_give_one_server_and_one_mod(with_plugin, home, site):
    claude = with_plugin
    claude.set_up()
    claude.model.scripts["open"] = [opening(site.page(FORM))]
    terminal = claude.terminal()
    say(terminal, "RUN:open")
    choose(terminal, claude, "Allow for this conversation")
    terminal.wait_for("DONE-open")
    assert "textbox Name" in claude.model.seen["open"][0].text
    assert offered(claude) == ["mcp__cu__js", "mcp__cu__js_reset"]
    assert json.dumps(claude.model.requests[-1]).count("prefer the `js` tool") == 1
    assert len(home.processes("serve --harness") + home.processes("start.py")) == 1
    assert "cu@skills-dir: ✘ Not loaded" in home.run(claude.program, "plugin", "list").stdout

    claude.headless("nothing", "--settings", '{"disableAllHooks": true}')
    assert offered(claude) == ["mcp__cu__js", "mcp__cu__js_reset"]
    assert not list(home.path.glob(".claude/plugins/data/*/venv"))
