"""After project setup, the real harnesses still read the project's own files."""

import json

import pytest

from support.codex_cli import Codex, ResponsesModel
from support.mcp_clients import Copilot
from support.model import js
from support.openai_chat import OpenAIChatModel
from support.pi import OhMyPi, Pi

pytestmark = pytest.mark.harness

MINE = "Indent with seven tabs."
SERVERS = '{"mcpServers": {"theirs": {"type": "stdio", "command": "true", "args": []}}}'


def set_up(home, harness):
    done = home.cu("setup", "--agent", harness, "--scope", "project", "--yes")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("reader", "model_type", "theirs", "set_up_for"),
    [
        (Codex, ResponsesModel, "CLAUDE.md", "codex"),
        (Pi, OpenAIChatModel, "CLAUDE.md", "codex"),
        (OhMyPi, OpenAIChatModel, "AGENTS.md", "copilot"),
    ],
)
def test_the_project_s_instructions_reach_the_model(home, reader, model_type, theirs, set_up_for):
    harness = reader(home, model := model_type())
    if reader is Codex:
        harness.config.write_text(
            'project_doc_fallback_filenames = ["CLAUDE.md"]\n' + harness.config.read_text()
        )
    home.write(f"project/{theirs}", MINE)
    set_up(home, set_up_for)
    model.scripts["hello"] = []
    harness.headless("hello")
    model.close()
    assert MINE in json.dumps(model.requests)


def test_copilot_keeps_the_project_s_servers(home):
    copilot = Copilot(home)
    home.write("project/.github/mcp.json", SERVERS)
    set_up(home, "claude-code")
    listed = home.run(copilot.command()[0], "mcp", "list")
    copilot.model.close()
    assert "theirs" in listed.stdout, listed.stdout + listed.stderr


@pytest.mark.parametrize("repository", [None, "."])
def test_claude_code_gets_the_tools_with_no_file_in_the_project(home, claude, repository):
    if repository:
        assert home.run("git", "init", home.path / repository).returncode == 0
    home.write("project/.github/mcp.json", SERVERS)
    set_up(home, "claude-code")
    claude.model.scripts["sum"] = [js("console.log(6 * 7)")]
    assert "42" in claude.headless("sum")[0].text and not (home.project / ".mcp.json").exists()
