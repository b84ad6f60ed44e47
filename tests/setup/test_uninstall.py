import json
import os
import shutil
import tomllib
from unittest import mock

import pytest

from cu_core.plugins.loading import load_plugins
from cu_core.setup.plans import reapply
from cu_core.setup.record import installations
from support.browser_cli import BrowserCli
from support.plugins import add_plugin

# Two harnesses that share a file of ours, a passage and a list item.
TWINS = """
import os
from pathlib import Path
from cu_core import AddToList, Harness, SetValue, TextBlock, WriteFile, hookimpl
@hookimpl
def cu_harnesses(): return [Harness(name, name, bool) for name in ("one", "two")]
@hookimpl
def cu_plan_setup(context):
    home = Path.home()
    return [
        WriteFile(home / "shims/cu.js", "shim"),
        TextBlock(home / "RULES.md", "Use cu."),
        AddToList(home / "shared.yml", ("plugins",), "cu", "yaml"),
        SetValue(home / "shared.yml", ("servers", context.harness), {"on": True}, "yaml"),
    ]
"""


def set_up(home, *names, **variables):
    done = home.cu("setup", "--yes", *(word for name in names for word in ("--agent", name)), **variables)
    assert done.returncode == 0, done.stderr


def test_later_edits_stay_through_a_second_setup_and_an_uninstall(home):
    config = home.write(".codex/config.toml", '# Mine.\r\nkey = "sk-secret"\r\n')
    rules = home.write(".codex/AGENTS.md", "Be brief.\n")
    set_up(home, "codex")
    config.write_bytes(
        b"first = 1\r\n" + config.read_bytes() + b'\r\n[mcp_servers.b]\r\ncommand = "b" # Too.\r\n'
    )
    rules.write_text(rules.read_text() + "Be kind.\n")
    home.cu("setup", "--agent", "codex", "--yes", "--approval", "auto")
    done = home.cu("uninstall", "--yes")
    assert done.returncode == 0 and "sk-secret" not in done.stdout
    assert config.read_bytes() == (
        b'first = 1\r\n# Mine.\r\nkey = "sk-secret"\r\n\r\n[mcp_servers.b]\r\ncommand = "b" # Too.\r\n'
    )
    assert rules.read_text() == "Be brief.\nBe kind.\n"
    assert sorted(path.name for path in config.parent.iterdir()) == ["AGENTS.md", "config.toml"]


def test_a_rule_and_an_entry_that_the_user_had_first_come_back(home):
    theirs = {"mcpServers": {"cu": {"command": "mine"}}, "tools": {"allowed": ["mcp_cu_js"]}}
    config = home.write(".gemini/settings.json", json.dumps(theirs))
    home.cu("setup", "--agent", "gemini", "--yes", "--approval", "auto")
    config.write_text(
        json.dumps({**json.loads(config.read_text()), "theme": "dark"}, indent=4, sort_keys=True)
    )
    home.cu("uninstall", "--yes")
    assert json.loads(config.read_text()) == {**theirs, "theme": "dark"}


def test_what_two_harnesses_share_stays_until_both_are_gone(home, files):
    add_plugin(home, "twins", TWINS)
    home.env["PYTHONDONTWRITEBYTECODE"] = "1"
    home.write("shared.yml", "plugins:   # None yet.\n")
    before = files()
    set_up(home, "one", "two")
    home.cu("uninstall", "--agent", "one", "--yes")
    assert files()["shims/cu.js"] == b"shim" and b"Use cu." in files()["RULES.md"]
    assert files()["shared.yml"] == b"plugins:   # None yet.\n  - cu\nservers:\n  two:\n    on: true\n"
    del home.env["PYTHONPATH"]  # The adapter has been removed.
    assert home.cu("uninstall", "--agent", "two", "--yes").returncode == 0
    assert files() == before


def test_an_edited_file_of_ours_is_kept_and_records_are_private(home):
    add_plugin(home, "twins", TWINS)
    set_up(home, "one")
    home.write("shims/cu.js", "my version")
    records = [*(home.cu_home / "state/setup").rglob("*"), home.cu_home / "state/setup"]
    assert len(records) > 1 and not any(path.stat().st_mode & 0o077 for path in records)
    printed = home.cu("uninstall", "--yes").stdout
    (copy,) = (home.cu_home / "state/setup/backups").iterdir()
    assert str(copy) in printed and copy.read_text() == "my version" and not copy.stat().st_mode & 0o077
    assert not (home.path / "shims").exists()


def test_a_config_that_broke_since_is_left_alone_until_it_is_repaired(home):
    set_up(home, "cursor")
    config = home.path / ".cursor/mcp.json"
    good = config.read_text()
    config.write_text(good + "}")
    done = home.cu("uninstall", "--yes")
    assert done.returncode == 1 and "line" in done.stderr and config.read_text() == good + "}"
    config.write_text(good + "\n")
    assert home.cu("uninstall", "--yes").returncode == 0 and not config.parent.exists()


def test_each_profile_is_remembered_where_it_was_set_up(home, files):
    for profile in ("work", "play"):
        set_up(home, "codex", CODEX_HOME=str(home.path / profile))
    config, installed = home.path / "work/config.toml", files()
    config.write_text(config.read_text().replace('"--harness"', '"--stale"'))
    with mock.patch.dict(os.environ, home.env, clear=True):
        changed = [reapply(load_plugins(), each) for each in installations()]
    assert [bool(lines) for lines in changed] == [True, False]
    assert tomllib.loads(config.read_text()) == tomllib.loads(installed["work/config.toml"].decode())
    assert home.cu("uninstall", "--yes").returncode == 0 and files() == {}


def test_the_profile_and_the_grants_go_only_when_asked(home):
    cookies = home.write("cu/state/browser-profile/Cookies", "x")
    home.cu("sites", "allow", "https://example.test", "--unattended")
    assert "Kept" in home.cu("uninstall", "--yes").stdout and cookies.exists()
    assert home.cu("uninstall", "--purge").returncode == 2 and cookies.exists()
    home.cu("uninstall", "--yes", "--purge")
    assert not cookies.parent.exists() and "example.test" not in home.cu("sites").stdout


def test_a_purge_closes_the_browser_and_says_what_stays(home, site):
    browser = BrowserCli(home, CU_POLICY="auto")
    browser("open", site.page("Hello"))
    browser("screenshot")
    done = home.cu("uninstall", "--yes", "--purge")
    assert done.returncode == 0 and "screenshots." in done.stdout, done.stderr
    assert not (home.cu_home / "state/browser-profile").exists()


@pytest.mark.parametrize("order", [("codex", "gemini"), ("gemini", "codex")])
def test_one_file_linked_under_two_names_keeps_its_passage_for_the_last(home, files, order):
    rules = home.write("dotfiles/AGENTS.md", "Be brief.")
    for link in (home.path / ".codex/AGENTS.md", home.path / ".gemini/GEMINI.md"):
        link.parent.mkdir()
        link.symlink_to(rules)
    before = files()
    set_up(home, "codex", "gemini")
    home.cu("uninstall", "--agent", order[0], "--yes")
    assert rules.read_text().count("$computer-use") == 1
    home.cu("uninstall", "--agent", order[1], "--yes")
    assert files() == before


def test_what_the_user_added_to_our_entry_is_kept_in_a_copy(home):
    set_up(home, "codex", "gemini")
    config = home.path / ".codex/config.toml"
    config.write_text(config.read_text().replace("CU_HOME =", 'MY_KEY = "sk-secret"\nCU_HOME ='))
    set_up(home, "codex")
    printed = home.cu("uninstall", "--yes").stdout
    (copy,) = (home.cu_home / "state/setup/backups").iterdir()
    assert str(copy) in printed and "sk-secret" in copy.read_text() and "sk-secret" not in printed


def test_a_deleted_project_is_not_made_again_and_can_be_forgotten(home):
    home.cu("setup", "--agent", "cursor", "--scope", "project", "--yes")
    shutil.rmtree(home.project)
    with mock.patch.dict(os.environ, home.env, clear=True):
        (installation,) = installations()
        assert reapply(load_plugins(), installation) == [] and not home.project.exists()
    assert "uninstall --scope project" in installation.context.fix
    home.project.mkdir()
    assert home.cu("uninstall", "--scope", "project", "--yes").returncode == 0
    assert "Nothing is set up" in home.cu("uninstall", "--yes").stdout
