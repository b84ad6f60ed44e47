"""Setup makes no file that a harness would read in place of one of the user's."""

import json

import pytest

from cu_core.setup.blocks import marked

MINE = "Use tabs.\n"
SERVERS = '{"mcpServers": {"theirs": {"command": "true"}}}'


def set_up(home, harness, *flags, scope="project"):
    done = home.cu("setup", "--agent", harness, "--scope", scope, "--yes", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def mend(home, how):
    """Doctor's other checks are slow, and may fail for want of a browser."""
    done = home.cu(*how.split(), CU_RUNTIME="command")
    assert "Traceback" not in done.stderr and " files: missing" not in done.stdout
    return done.stdout


@pytest.mark.parametrize(
    ("harness", "theirs", "ours"),
    [
        ("codex", "CLAUDE.md", "AGENTS.md"),
        ("codex", ".cursor/rules/style.mdc", "AGENTS.md"),
        ("codex", "CONTEXT.md", "AGENTS.md"),
        ("codex", "TEAM.md", "AGENTS.md"),
        ("codex", "../CLAUDE.md", "AGENTS.md"),
        ("codex", "packages/web/CLAUDE.md", "AGENTS.md"),
        ("copilot", "AGENTS.md", ".github/copilot-instructions.md"),
    ],
)
def test_the_passage_is_left_out_where_its_file_would_hide_another(home, files, harness, theirs, ours):
    home.write(".git/HEAD", "")
    home.write(".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]\n')
    theirs = home.write(f"project/{theirs}", MINE).resolve()
    before = files()
    assert f"in place of {theirs}" in set_up(home, harness)
    assert not (home.project / ours).exists() and theirs.read_text() == MINE
    home.cu("uninstall", "--yes")
    assert files() == before


def test_an_empty_file_is_not_filled_where_that_would_hide_another(home):
    empty, _ = home.write("project/AGENTS.md", "\n"), home.write("project/CLAUDE.md", MINE)
    set_up(home, "codex")
    assert empty.read_text() == "\n"


@pytest.mark.parametrize(
    "theirs", [(), ("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")]
)
def test_the_passage_is_added_where_it_hides_nothing_new(home, theirs):
    for name in theirs:
        home.write(f"project/{name}", MINE)
    set_up(home, "gemini", "--agent", "codex")
    assert "already set up" in set_up(home, "codex", "--dry-run")
    assert all("$computer-use" in (home.project / name).read_text() for name in ("AGENTS.md", "GEMINI.md"))


@pytest.mark.parametrize("how", ["update --refresh", "doctor"])
@pytest.mark.parametrize("cloned", [False, True])
def test_a_file_that_hides_another_is_taken_out(home, how, cloned):
    if cloned:
        home.write("project/AGENTS.md", marked("An earlier rule."))
    set_up(home, "codex")  # With no CLAUDE.md yet, this leaves what release 0.1 left beside one.
    theirs = home.write("project/CLAUDE.md", MINE)
    said = mend(home, how)
    assert "deleted" in said and "CLAUDE.md" in said
    assert not (home.project / "AGENTS.md").exists() and theirs.read_text() == MINE
    assert "deleted" not in mend(home, how) and "already set up" in set_up(home, "codex", "--dry-run")


def test_one_that_the_user_has_written_in_stays(home):
    set_up(home, "codex")
    home.write("project/CLAUDE.md", MINE)
    ours = home.write("project/AGENTS.md", (home.project / "AGENTS.md").read_text() + "Be brief.\n")
    before = ours.read_text()
    mend(home, "update --refresh")
    assert ours.read_text() == before


def test_a_blank_override_does_not_come_to_hide_the_user_s_instructions(home):
    override, theirs = home.write(".codex/AGENTS.override.md", "\n"), home.write(".codex/AGENTS.md", MINE)
    set_up(home, "codex", scope="user")
    assert override.read_text() == "\n" and "$computer-use" in theirs.read_text()


@pytest.mark.parametrize("enabled", ["[]", "[codex, gemini]"])
def test_the_user_s_file_that_oh_my_pi_borrows_is_not_hidden(home, enabled):
    home.write(".omp/agent/config.yml", f"enabledProviders: {enabled}\n")
    home.write(".gemini/GEMINI.md", MINE)
    set_up(home, "codex", scope="user")
    assert (home.path / ".codex/AGENTS.md").exists() == (enabled == "[]")


@pytest.mark.parametrize("name", ["config.yaml", "settings.json"])
def test_oh_my_pi_s_settings_are_not_hidden(home, name):
    theirs = home.write(
        f".omp/agent/{name}", "theme: dark\n" if name.endswith("yaml") else '{"theme": "dark"}'
    )
    set_up(home, "omp", "--approval", "auto", scope="user")
    assert not theirs.with_name("config.yml").exists()
    assert ("js_reset" in theirs.read_text()) == (name == "config.yaml")


@pytest.mark.parametrize("how", ["setup", "update --refresh", "doctor"])
def test_a_project_s_servers_for_copilot_are_not_hidden(home, how):
    if how != "setup":
        set_up(home, "claude-code")
    home.write("project/.github/mcp.json", SERVERS)
    set_up(home, "claude-code") if how == "setup" else mend(home, how)
    assert not (home.project / ".mcp.json").exists()
    state = json.loads((home.path / ".claude.json").read_text())
    assert "cu" in state["projects"][home.project.as_posix()]["mcpServers"] and "mcpServers" not in state
