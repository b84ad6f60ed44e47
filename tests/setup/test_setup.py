import json
import tomllib

import pytest

from support.client import Client
from support.home import CU
from support.plugins import add_plugin

SETUP = ("setup", "--agent", "claude-code", "--yes")


def server(path):
    return json.loads(path.read_bytes())["mcpServers"]["cu"]


@pytest.mark.parametrize("before", ["", '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"é": {"n": 1.50}\r\n\t}\r\n}'])
def test_setup_only_adds_to_a_config_and_a_second_run_changes_nothing(home, before):
    config = home.write(".claude.json", before)
    assert "connected" in home.cu(*SETUP).stdout
    after = config.read_bytes()
    assert server(config)["command"] == str(CU)
    remaining = iter(after)
    assert all(byte in remaining for byte in before.encode())
    assert "already set up" in home.cu(*SETUP).stdout and config.read_bytes() == after


def test_the_user_s_additions_link_and_mode_survive(home):
    real = home.write(
        "dotfiles/claude.json", '{"mcpServers": {"cu": {"command": "old", "env": {"MINE": "1"}}}}'
    )
    real.chmod(0o640)
    (home.path / ".claude.json").symlink_to(real)
    assert home.cu(*SETUP).returncode == 0
    assert server(real)["env"]["MINE"] == "1" and server(real)["command"] == str(CU)
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_link_that_leads_nowhere_is_left_alone_and_gets_a_snippet(home):
    (home.path / ".claude.json").symlink_to(home.path / "dotfiles/gone.json")
    done = home.cu(*SETUP)
    assert done.returncode == 1 and ".claude.json" in done.stderr and '"mcpServers"' in done.stderr
    assert (home.path / ".claude.json").is_symlink() and not (home.path / "dotfiles").exists()


def test_a_config_that_does_not_parse_is_left_alone(home):
    config = home.write(".claude.json", '{\n"a": 1,\n}')
    done = home.cu(*SETUP)
    assert done.returncode == 1 and str(config) in done.stderr and "line " in done.stderr
    assert config.read_text() == '{\n"a": 1,\n}' and not (home.path / ".claude").exists()


def test_a_dry_run_shows_our_lines_only(home):
    config = home.write(".claude.json", '{"key": "sk-secret"}')
    done = home.cu("setup", "--agent", "claude-code", "--dry-run")
    assert "--harness" in done.stdout and "sk-secret" not in done.stdout
    assert config.read_text() == '{"key": "sk-secret"}'


def test_opt_ins_need_their_flags(home):
    moved = {"CLAUDE_CONFIG_DIR": str(home.path / "moved"), "CU_POLICY": "auto"}
    assert "left out" in home.cu(*SETUP, **moved).stdout
    assert "CU_POLICY" not in server(home.path / "moved/.claude.json")["env"]
    assert not (home.path / "moved/settings.json").exists()
    home.cu(*SETUP, "--unattended", "--approval", "auto", **moved)
    assert server(home.path / "moved/.claude.json")["env"]["CU_POLICY"] == "auto"
    allowed = json.loads((home.path / "moved/settings.json").read_text())["permissions"]["allow"]
    assert allowed == ["mcp__cu__js", "mcp__cu__js_reset", "mcp__cu__browser_js"]


def test_with_no_terminal_it_names_the_flags(home):
    done = home.cu("setup")
    assert done.returncode == 2 and "--agent" in done.stderr and "--yes" in done.stderr


def test_another_cu_on_the_path_is_reported(home):
    home.write("bin/cu", "#!/bin/sh\n").chmod(0o755)
    printed = home.cu(*SETUP, PATH=str(home.path / "bin")).stdout
    assert "is another program" in printed and f"Run this one as: {CU}" in printed


def test_a_broken_config_gets_a_snippet_and_stops_no_other_harness(home, files):
    home.write(".codex/config.toml", "a = 1\nb = = 2\n")
    home.write(".gemini/settings.json", "{}").chmod(0o444)
    before = files()
    done = home.cu("setup", "--agent", "codex", "--agent", "gemini", "--agent", "cursor", "--yes")
    assert done.returncode == 1 and "line 2" in done.stderr and "read-only" in done.stderr
    snippet = done.stderr.partition("config.toml:\n")[2].partition("\ncu: ")[0]
    assert tomllib.loads(snippet)["mcp_servers"]["cu"]["command"] == str(CU)
    assert (
        files().keys() - before.keys() == {".cursor/mcp.json", ".cursor/hooks.json"}
        and before.items() <= files().items()
    )


def test_a_write_that_fails_undoes_those_before_it(home, files):
    home.write("first.json", "{}")
    add_plugin(
        home,
        "clashing",
        """
from pathlib import Path
from cu_core import Harness, SetValue, WriteFile, hookimpl
@hookimpl
def cu_harnesses(): return [Harness("clash", "Clash", bool)]
@hookimpl
def cu_plan_setup():
    home = Path.home()
    return [SetValue(home / "first.json", ("a",), 1), WriteFile(home / "new/b", "x"), WriteFile(home / "new/b/c", "x")]
""",
    )
    done = home.cu("setup", "--agent", "clash", "--yes", PYTHONDONTWRITEBYTECODE="1")
    assert done.returncode == 1 and "cannot write" in done.stderr
    assert files()["first.json"] == b"{}" and not (home.path / "new").exists()
    assert "Nothing is set up" in home.cu("uninstall", "--yes").stdout


def test_choices_and_the_user_s_changes_outlast_a_second_run(home):
    codex = ("setup", "--agent", "codex", "--yes")
    flags = ("--approval", "auto", "--no-instructions", "--chrome", "--runtime", "builtin", "--unattended")
    assert home.cu(*codex, *flags, CU_POLICY="auto", CU_HEADLESS="on").returncode == 0
    config = home.path / ".codex/config.toml"
    text = config.read_text().replace("tool_timeout_sec = 3600", "tool_timeout_sec = 7 # Mine.")
    config.write_text(
        text.replace('CU_POLICY = "auto"', 'MINE = "1"').replace('"DISPLAY",', '"DISPLAY", "MORE",')
    )
    edited = config.read_bytes()
    assert "already set up" in home.cu(*codex).stdout and config.read_bytes() == edited
    assert not (home.path / ".codex/AGENTS.md").exists()
    settings = tomllib.loads((home.cu_home / "config.toml").read_text())
    assert settings == {"version": 1, "chrome": True, "runtime": "builtin"}
    home.cu(*codex, CU_HEADLESS="")
    assert tomllib.loads(config.read_text())["mcp_servers"]["cu"]["env"].keys() == {"CU_HOME", "MINE"}


def test_cross_turn_needs_a_person_and_yes_is_not_one(home, files):
    refused = home.cu(*SETUP, "--cross-turn", "on")
    assert refused.returncode == 1 and "terminal" in refused.stderr
    assert files() == {} and not (home.cu_home / "config.toml").exists()
    assert "cross_turn = true" in home.cu(*SETUP, "--cross-turn", "on", "--dry-run").stdout
    assert not home.cu_home.exists()
    home.cu(*SETUP, "--cross-turn", "on", "--unattended")
    assert "is on" in home.cu("cross-turn").stdout


def test_other_computer_use_tools_are_reported_and_stay(home):
    theirs = '[mcp_servers.lcu]\ncommand = "x"\n[mcp_servers.b]\ncommand = "/opt/codex-cu/run"\n'
    theirs += '[mcp_servers.calculus]\ncommand = "calculus"\n[plugins."computer-use@openai-bundled"]\nenabled = true\n'
    config = home.write(".codex/config.toml", theirs)
    printed = home.cu("setup", "--agent", "codex", "--yes").stdout
    assert printed.count("also registers") == 2 and "LCU" in printed and "codex-cu" in printed
    assert "Codex's own computer-use plugin" in printed and theirs in config.read_text()


def test_too_old_a_codex_is_told_to_update(home):
    home.write("bin/codex", "#!/bin/sh\necho codex-cli 0.145.0\n").chmod(0o755)
    done = home.cu("setup", "--agent", "codex", "--yes", PATH=str(home.path / "bin"))
    assert done.returncode == 1 and "Update Codex" in done.stderr and not (home.path / ".codex").exists()


def test_the_printed_snippet_starts_a_server_with_no_path(home, files):
    printed = home.cu("setup", "--print", CU_POLICY="auto", CU_HEADLESS="").stdout
    entry = json.loads(printed)["mcpServers"]["cu"]
    assert entry["env"] == {"CU_HOME": str(home.cu_home)} and files() == {}
    client = Client(home, command=[entry["command"], *entry["args"]], PATH="")
    assert client.js("6 * 7") == "42"
    client.close()


@pytest.mark.parametrize("flags", [("--agent", "nobody"), ("--agent", "codex", "--runtime", "nothing")])
def test_an_unknown_name_is_a_usage_error_that_lists_the_choices(home, flags):
    done = home.cu("setup", "--yes", *flags)
    assert done.returncode == 2 and "codex" in done.stderr and flags[-1] in done.stderr


def test_only_settings_are_saved_and_a_flag_beats_its_variable(home):
    exported = {"CU_PRIVATE_DESKTOP": "1", "CU_TOKEN": "sk-secret", "CU_AUDIO": "on", "CU_HEADLESS": "1"}
    done = home.cu(*SETUP, "--no-audio", CU_CHROME_PATH="bin/chrome", **exported)
    assert "sk-secret" not in done.stdout
    assert server(home.path / ".claude.json")["env"] == {
        "CU_CHROME_PATH": str(home.project / "bin/chrome"),
        "CU_HEADLESS": "1",
        "CU_HOME": str(home.cu_home),
    }


def test_a_second_run_respects_a_variable_that_was_commented_out_or_lengthened(home):
    both = ("setup", "--agent", "codex", "--agent", "pi", "--yes")
    home.cu(*both, "--unattended", CU_POLICY="auto", CU_IDLE_TURN_MS="1000", CU_HEADLESS="on")
    config, extension = home.path / ".codex/config.toml", home.path / ".pi/agent/extensions/cu.js"
    config.write_text(config.read_text().replace("CU_POLICY", "# CU_POLICY").replace('"1000"', '"10000"'))
    extension.write_text(extension.read_text().replace('"CU_POLICY"', '// "CU_POLICY"'))
    edited = config.read_text()
    assert home.cu(*both).returncode == 0 and config.read_text() == edited
    assert "CU_POLICY" not in extension.read_text() and "CU_HEADLESS" in extension.read_text()


def test_a_server_of_the_user_s_under_our_name_is_not_taken_silently(home):
    remote = '[mcp_servers.cu]\nurl = "https://example.test/sk-secret"\n'
    config = home.write(".codex/config.toml", remote)
    home.write(".claude.json", '{"mcpServers": {"cu": {"command": "npx", "args": ["sk-secret"]}}}')
    done = home.cu(*SETUP, "--agent", "codex")
    assert done.returncode == 1 and "is a remote server" in done.stderr and config.read_text() == remote
    assert "already a server of yours" in done.stdout and "sk-secret" not in done.stdout + done.stderr


def test_setup_ends_with_what_is_still_needed(home):
    needs = home.cu(*SETUP, CU_CHROME_PATH="no-such-browser").stdout.partition("Still needed:")[2]
    assert "no-such-browser" in needs and "desktop start" in needs and "doctor" in needs
    assert "Still needed" not in home.cu(*SETUP, CU_CHROME_PATH="", DISPLAY=":9999").stdout
