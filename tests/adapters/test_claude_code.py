import json
import subprocess
import threading
import time

import pytest

from support.claude_code import ClaudeCode, subagent
from support.harness import after, choose, filling, opening, say
from support.home import PATIENCE
from support.model import Call, js
from support.plugins import end_reasons, recorded
from support.site import FORM
from support.waiting import until

pytestmark = pytest.mark.harness
BEFORE_MODS = "2.1.286"


def ended_agents(home):
    return [entry[2] for entry in recorded(home, "turn_ended")]


def test_two_subagents_that_both_name_a_variable_tab_each_drive_their_own(claude, site, other_site):
    both_opened = threading.Barrier(2)

    def once_both_have_opened(name):
        return lambda seen: (both_opened.wait(PATIENCE), filling(name)(seen))[1]

    claude.set_up()
    claude.model.scripts.update(
        parent=[[subagent("one"), subagent("two")]],
        one=[opening(site.page(FORM)), once_both_have_opened("One")],
        two=[opening(other_site.page(FORM)), once_both_have_opened("Two")],
    )
    claude.headless("parent", CU_POLICY="auto")
    assert site.submitted == [{"name": "One", "colour": "g"}]
    assert other_site.submitted == [{"name": "Two", "colour": "g"}]


@pytest.mark.parametrize("reports", ["mod", "hooks"])
def test_a_subagents_end_does_not_end_its_parents_turn(claude, home, reports):
    if reports == "hooks":
        claude = ClaudeCode(home, claude.model, BEFORE_MODS)
    claude.set_up()
    assert (home.path / ".claude/skills/cu").exists() == (reports == "mod")
    claude.model.scripts.update(
        parent=[js("var who = 'parent'"), [subagent("child")], after(lambda: ended_agents(home), js("who"))],
        child=[js("'the child sees ' + typeof who")],
    )
    assert "parent" in claude.headless("parent")[2].text
    assert "the child sees undefined" in claude.model.seen["child"][0].text
    assert end_reasons(home, 2) == ["stop", "stop"]
    assert [agent is None for agent in ended_agents(home)] == [False, True]
    assert len(recorded(home, "turn_started")) == 2


@pytest.mark.parametrize("cross_turn", [False, True])
def test_a_background_subagent_outlasts_its_parents_turn_only_with_cross_turn(claude, home, cross_turn):
    claude.set_up()
    if cross_turn:
        assert home.cu("cross-turn", "on", "--unattended").returncode == 0
    claude.model.scripts.update(
        parent=[js("1"), [subagent("child", background=True)]],
        child=[after(lambda: None in ended_agents(home), js("'still ' + 'working'"))],
    )
    say(claude.terminal(), "RUN:parent")
    text = until(lambda: claude.model.seen.get("child"))[0].text
    assert ("still working" in text) == cross_turn
    assert ("Computer Use is unavailable because the current turn ended." in text) != cross_turn


def test_escape_while_the_model_works_ends_the_turn(claude, home):
    claude.set_up()
    thinking = threading.Event()
    claude.model.scripts["slow"] = [
        js("1"),
        after(lambda: (thinking.set(), ended_agents(home))[1], "Too late."),
    ]
    terminal = claude.terminal()
    say(terminal, "RUN:slow")
    assert thinking.wait(PATIENCE)
    terminal.press("Escape")
    assert end_reasons(home, 1) == ["interrupt"]


def test_the_list_can_be_dismissed_and_goes_when_its_call_is_stopped(claude, home, site):
    claude.set_up()
    claude.model.scripts.update(one=[opening(site.page(FORM))], two=[opening(site.page(FORM))])
    terminal = claude.terminal()
    say(terminal, "RUN:one")
    choose(terminal, claude, None)
    terminal.wait_for("DONE-one")
    assert "dismissed" in claude.model.seen["one"][0].text
    say(terminal, "RUN:two")
    terminal.wait_for("1. Deny")
    time.sleep(
        2
    )  # Claude Code drops an Enter that comes in a list's first moments, and shows no sign of when they end.
    terminal.press("4")
    terminal.wait_for("❯ 4")
    say(terminal, "yes please")
    terminal.wait_for(r"(?s)Choose one of the listed answers.*1. Deny")
    home.cu("stop")
    terminal.wait_for("DONE-two")
    assert "1. Deny" not in terminal.screen()
    assert not site.requests


def test_with_mods_off_the_form_asks_and_idle_time_ends_the_turn(claude, home, site):
    claude.set_up()
    claude.model.scripts["open"] = [opening(site.page(FORM))]
    terminal = claude.terminal("--settings", '{"disableAllHooks": true}', CU_IDLE_TURN_MS="200")
    say(terminal, "RUN:open")
    terminal.wait_for(r"(?s)requests your input.*Allow the agent to use")
    terminal.press("Escape")
    assert end_reasons(home, 1) == ["idle"]
    assert not site.requests


def test_hooks_end_a_conversation_at_clear(claude, home, site):
    claude = ClaudeCode(home, claude.model, BEFORE_MODS)
    claude.set_up()
    claude.model.scripts.update(fatal=[js("var kept = 1"), 400], later=[js("'kept is ' + typeof kept")])
    terminal = claude.terminal()
    say(terminal, "RUN:fatal")
    assert end_reasons(home, 1) == ["stop"]
    terminal.wait_for("scripted failure")
    say(terminal, "/clear")
    until(lambda: recorded(home, "session_ended") and "scripted failure" not in terminal.screen())
    say(terminal, "RUN:later")
    terminal.wait_for("DONE-later")
    assert "kept is undefined" in claude.model.seen["later"][0].text
    assert end_reasons(home, 2) == ["stop", "stop"]
    assert "hook error" not in terminal.screen()


def test_a_host_that_declines_forms_unseen_is_asked_through_its_question_tool(claude, home, site):
    """The protocol that the desktop app and the editor extensions speak."""
    claude.set_up()
    claude.model.scripts["open"] = [opening(site.page(FORM))]
    flags = (
        "-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([claude.program, *flags.split()], env=home.env, cwd=home.project, **pipes) as host:

        def send(**message):
            print(json.dumps(message), file=host.stdin, flush=True)

        send(type="user", message={"role": "user", "content": "RUN:open"})
        for message in map(json.loads, host.stdout):
            if message["type"] == "result":
                break
            if message["type"] == "control_request":
                request, response = message["request"], {"action": "decline"}
                if request.get("tool_name") == "AskUserQuestion":
                    [asked] = request["input"]["questions"]
                    answers = {asked["question"]: asked["options"][1]["label"]}
                    response = {"behavior": "allow", "updatedInput": {**request["input"], "answers": answers}}
                reply = {"subtype": "success", "request_id": message["request_id"], "response": response}
                send(type="control_response", response=reply)
    assert "textbox Name" in claude.model.seen["open"][0].text


def test_the_model_cannot_reach_a_host_tool_or_the_allow_field(claude, home):
    claude.set_up()
    home.write(".local/share/applications/notes.desktop", entry("Notes"))
    allow = {"event": "apps", "session": "s", "args": "allow Notes"}
    claude.model.scripts["sly"] = [
        [Call("mcp__cu__host_event", allow)],
        [Call("mcp__cu__hook_event", {"hook_event_name": "Stop", "session_id": "s"})],
        [Call("Skill", {"skill": "computer-use-apps", "args": "allow Notes"})],
    ]
    seen = claude.headless("sly", "--allowedTools=mcp__cu,Skill")
    assert all("No such tool" in result.text for result in seen[:2])
    assert always_allowed(home) == []


def entry(name):
    return f"[Desktop Entry]\nType=Application\nName={name}\nExec=/bin/true\n"


def always_allowed(home):
    return [row["id"] for row in json.loads(home.cu("apps", "--json").stdout)["always"]]


def test_the_apps_pane_lists_allows_and_revokes(claude, home, site):
    claude.set_up()
    home.write(".local/share/applications/notes.desktop", entry("Notes"))
    removed = home.write(".local/share/applications/album.desktop", entry("Album"))
    assert home.cu("apps", "allow", "Album", "--unattended").returncode == 0
    removed.unlink()
    claude.model.scripts["open"] = [opening(site.page(FORM))]
    terminal = claude.terminal()
    say(terminal, "RUN:open")
    choose(terminal, claude, "Allow for this conversation")
    terminal.wait_for("DONE-open")

    say(terminal, "/computer-use-apps")
    terminal.wait_for(r"(?s)No longer installed.*album \[ Revoke \].*This conversation.*http://127.0.0.1")
    say(terminal, "Nots")
    terminal.wait_for("Did you mean")
    terminal.press(*["BSpace"] * 4)
    say(terminal, "Notes")
    terminal.wait_for(r"(?s)Notes \(notes\) \[ Revoke \].*No longer installed")
    assert always_allowed(home) == ["notes", "album"]
    terminal.press("Tab")
    terminal.press("Enter")
    terminal.wait_for("Revoked: notes")
    assert always_allowed(home) == ["album"]


@pytest.mark.parametrize("flags", [[], ["--no-instructions"]])
def test_the_instruction_to_prefer_cu_can_be_skipped(claude, flags):
    claude.set_up(*flags)
    claude.headless("nothing")
    assert ("prefer the `js` tool" in json.dumps(claude.model.requests[-1])) == (not flags)


def test_project_scope_leaves_the_users_configuration_alone(claude, home):
    before = json.loads((home.path / ".claude.json").read_text())
    claude.set_up("--scope", "project")
    # Setup asks Claude Code for its servers, and Claude Code adds its own bookkeeping whenever it runs.
    after = json.loads((home.path / ".claude.json").read_text())
    assert before.items() <= after.items() and "mcpServers" not in after
    assert not (home.path / ".claude/skills").exists()
    claude.model.scripts["sum"] = [js("6 * 7")]
    assert "42" in claude.headless("sum")[0].text
    assert end_reasons(home, 1) == ["stop"]


def test_an_old_config_file_is_the_one_that_is_edited(claude, home):
    home.write(".claude/.config.json", (home.path / ".claude.json").read_text())
    assert "connected" in claude.set_up()
    assert "Connected" in home.run(claude.program, "mcp", "list").stdout
