"""Setup says "connected" only of a harness that will load cu, and doctor's fixes lead somewhere."""

import json
import os
import tomllib
from unittest import mock

import anyio
import pytest

from cu_core.doctor.harnesses import harness_checks
from cu_core.plugins.loading import load_plugins
from cu_core.testing import AdapterKit, Sandbox
from support.home import CU
from support.plugins import add_plugin


def set_up(home, name, *flags, **variables):
    return home.cu("setup", "--agent", name, "--yes", *flags, **variables)


def findings(home):
    async def gather():
        return [check async for check in harness_checks(load_plugins()) if check.status != "ok"]

    with mock.patch.dict(os.environ, home.env, clear=True):
        return anyio.run(gather)


@pytest.mark.parametrize(
    ("name", "file", "content", "setting"),
    [
        ("gemini", ".gemini/settings.json", '{"mcp": {"allowed": ["other"]}}', "mcp.allowed"),
        ("vibe", ".vibe/config.toml", '[[mcp_servers]]\nname = "cu"\ndisabled = true\n', "disabled"),
        ("vscode", ".config/Code/User/settings.json", '{"chat.mcp.access": "none"}', "chat.mcp.access"),
        ("zed", ".config/zed/settings.json", '{"disable_ai": true}', "disable_ai"),
    ],
)
def test_a_setting_that_keeps_cu_off_is_named(home, name, file, content, setting):
    home.write(file, content)
    done = set_up(home, name)
    assert done.returncode == 1 and "connected" not in done.stdout and setting in done.stdout
    [check] = findings(home)
    assert setting in check.detail and "cu setup" not in check.fix


def test_a_harness_that_is_not_there_is_not_to_be_restarted(home):
    home.write(".cursor/mcp.json", "{}")
    printed = set_up(home, "cursor", "--agent", "zed").stdout
    assert "Zed itself was not found" in printed and printed.count("Restart it") == 1
    assert "Cursor: connected. Restart it" in printed


def test_a_harness_that_does_not_list_cu_is_believed(home):
    home.write("bin/grok", "#!/bin/sh\necho '[]'\n").chmod(0o755)
    done = set_up(home, "grok", PATH=f"{home.path / 'bin'}:{home.env['PATH']}")
    assert done.returncode == 1 and "does not list cu" in done.stdout and "connected" not in done.stdout


def test_a_harness_whose_adapter_is_gone_is_told_how_to_end_that(home):
    set_up(home, "cursor")
    home.configure('disabled_plugins = ["mcp-clients"]')
    [check] = findings(home)
    assert "uninstall --agent cursor" in check.fix and "cu setup" not in check.fix
    home.cu("uninstall", "--agent", "cursor", "--yes")
    assert [check.detail for check in findings(home)] == ["none is set up"]


def test_doctor_speaks_once_of_a_missing_display_or_browser(home):
    checks = json.loads(home.cu("doctor", "--json", CU_CHROME_PATH="no-such-browser").stdout)["checks"]
    assert [check["name"] for check in checks if check["status"] != "ok"] == [
        "harnesses",
        "browser",
        "display",
    ]
    assert "precondition" not in json.dumps(checks)


@pytest.mark.parametrize("content", ["café".encode("latin-1"), "tea".encode("utf-16"), b"<!-- cu:end -->\n"])
def test_an_instruction_file_that_cannot_be_edited_is_skipped(home, content):
    rules = home.write(".codex/AGENTS.md", content)
    done = set_up(home, "codex")
    assert done.returncode == 0 and "AGENTS.md" in done.stdout and "works without that file" in done.stdout
    assert tomllib.loads((home.path / ".codex/config.toml").read_text())["mcp_servers"]["cu"][
        "command"
    ] == str(CU)
    assert not [check for check in findings(home) if check.status == "fail"]
    assert home.cu("uninstall", "--yes").returncode == 0 and rules.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("codex", ".codex/config.toml", '[mcp_servers.a]\ncommand = "a"\nenv = {\n  A = "1",\n}\n'),
        (
            "hermes",
            ".hermes/config.yaml",
            "model: a\nplugins: {enabled: [x]}\nmodel: b\nplugins:\n  enabled: [y]\n",
        ),
        ("hermes", ".hermes/config.yaml", "prompt: |\n  Be brief."),
    ],
)
def test_a_file_that_its_harness_takes_is_taken_and_comes_back(home, name, file, content):
    config = home.write(file, content)
    assert set_up(home, name).returncode == 0 and config.read_text() != content
    assert home.cu("uninstall", "--yes").returncode == 0 and config.read_text() == content


def test_two_harnesses_that_share_a_file_are_right_after_one_setup(home):
    home.write("project/.mcp.json", "{}")
    both = ("setup", "--agent", "claude-code", "--agent", "copilot", "--scope", "project")
    assert home.cu(*both, "--yes").returncode == 0
    assert home.cu(*both, "--dry-run").stdout.count("already set up") == 2


@pytest.mark.parametrize("order", [("copilot", "claude-code"), ("claude-code", "copilot")])
def test_claude_code_and_copilot_share_one_entry_in_a_project(home, order):
    servers = home.write("project/.mcp.json", '{"mcpServers": {}}')
    for name in order:
        assert set_up(home, name, "--scope", "project").returncode == 0
    assert not findings(home) and not (home.project / ".github/mcp.json").exists()
    home.cu("uninstall", "--agent", order[1], "--yes")
    assert json.loads(servers.read_text())["mcpServers"]["cu"]["command"] == str(CU)
    home.cu("uninstall", "--yes")
    assert servers.read_text() == '{"mcpServers": {}}'


def test_the_kit_fails_an_adapter_that_would_duplicate_its_entry(home, tmp_path, monkeypatch):
    source = """
from pathlib import Path
from cu_core import AddToList, Harness, hookimpl
@hookimpl
def cu_harnesses(): return [Harness("listy", "Listy", bool)]
@hookimpl
def cu_plan_setup(context):
    return [AddToList(Path.home() / "c.toml", ("servers",), {"name": "cu", "command": list(context.command)}, "toml")]
"""
    add_plugin(home, "listy", source)
    monkeypatch.setenv("PYTHONPATH", home.env["PYTHONPATH"])
    kit = type("Kit", (AdapterKit,), {"harness": "listy"})()
    with pytest.raises(AssertionError, match="registers cu 2 times"):
        kit.test_the_user_s_additions_survive_setup_and_the_entry_goes_at_uninstall(Sandbox(tmp_path))


def test_the_older_windsurf_is_set_up_where_it_is(home, files):
    home.write(".codeium/windsurf/mcp_config.json", "{}")
    assert set_up(home, "windsurf").returncode == 0 and not (home.path / ".config").exists()
    assert b"post_cascade_response" in files()[".codeium/windsurf/hooks.json"]
