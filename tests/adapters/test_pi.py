"""Pi and Oh My Pi."""

import json

import pytest

from support.harness import WAITING, after, choose, opening, say, wait_for_a_running_call
from support.model import Call, js
from support.openai_chat import offered_tools
from support.plugins import end_reasons, recorded
from support.site import FORM
from support.waiting import until

pytestmark = pytest.mark.harness
both = pytest.mark.parametrize("harness", ["pi", "omp"], indirect=True)


@both
def test_stop_works_in_mid_turn_and_pick_only_drafts(harness, home, site):
    harness.set_up()
    model = harness.model
    model.scripts["work"] = [opening(site.page(FORM)), WAITING, js("'went ' + 'on'")]
    terminal = harness.terminal(CU_POLICY="auto")
    say(terminal, "RUN:work")
    until(lambda: model.seen.get("work"))
    wait_for_a_running_call(home)
    say(terminal, "/cu pick")
    terminal.wait_for("the agent is working")
    say(terminal, "/cu stop")
    terminal.wait_for("DONE-work")
    assert all("The user stopped computer use" in result.text for result in model.seen["work"][1:])
    assert end_reasons(home, 1) == ["interrupt"]

    requests = len(model.requests)
    say(terminal, "/cu pick Test page")
    terminal.wait_for(r"(?s)Pick an app or a tab.*Test page \(http")
    terminal.press("Enter")
    tab = terminal.wait_for(r'\$computer-use Use the tab with id "(\w+)"')[1]
    assert len(model.requests) == requests
    model.scripts["picked"] = [js(f"console.log('same:', (await cua.getTab('{tab}')).id === tab.id)")]
    say(terminal, "RUN:picked")
    terminal.wait_for("DONE-picked")
    assert "same: true" in model.seen["picked"][0].text
    assert "$computer-use Use the tab" in json.dumps(model.requests[-1])


@both
def test_a_relay_that_died_starts_again(harness, home):
    def kill_the_relay(seen):
        [relay] = home.processes("serve --harness")
        relay.kill()
        relay.wait()
        return js("0")

    harness.set_up()
    harness.model.scripts["crash"] = [js("1"), kill_the_relay, js("6 * 7")]
    assert "42" in harness.headless("crash")[2].text


@both
def test_the_users_and_the_projects_copy_give_one_relay(harness, home):
    harness.set_up()
    harness.set_up("--scope", "project")
    relays = []
    harness.model.scripts["count"] = [
        lambda seen: (relays.extend(home.processes("serve --harness")), js("1"))[1]
    ]
    harness.headless("count", *harness.trust_flags)
    assert len(relays) == 1
    assert offered_tools(harness.model.requests[-1]).count("js") == 1


@both
def test_project_scope_is_enough(harness, home):
    harness.set_up("--scope", "project")
    harness.model.scripts["sum"] = [js("6 * 7")]
    assert "42" in harness.headless("sum", *harness.trust_flags)[0].text


def test_a_retry_does_not_end_pis_turn(pi, home):
    failures = [503, 503]
    pi.set_up()
    pi.model.scripts["flaky"] = [js("1"), lambda seen: failures.pop() if failures else js("2")]
    pi.headless("flaky")
    assert not failures
    assert end_reasons(home, 1) == ["stop"]
    assert len(recorded(home, "turn_started")) == 1


def test_an_omp_subagent_asks_on_its_parents_screen_and_keeps_its_own_variables(omp, home, site):
    omp.set_up()
    task = Call("task", {"context": "none", "tasks": [{"agent": "task", "task": "RUN:child"}]})
    omp.model.scripts.update(
        parent=[js("var who = 'parent'"), [task], after(lambda: recorded(home, "turn_ended"), "Over.")],
        child=[js("'who is ' + typeof who"), opening(site.page(FORM)), [Call("yield", {"data": "done"})]],
        later=[opening(site.page(FORM))],
    )
    terminal = omp.terminal()
    say(terminal, "RUN:parent")
    choose(terminal, omp, "Allow for this conversation")
    end_reasons(home, 2)
    assert "who is undefined" in omp.model.seen["child"][0].text
    assert "textbox Name" in omp.model.seen["child"][1].text
    assert [entry[2] is None for entry in recorded(home, "turn_ended")] == [False, True]
    say(terminal, "RUN:later")
    terminal.wait_for("DONE-later")
    assert len(recorded(home, "approval")) == len(home.processes("serve --harness")) == 1


def test_pre_allowing_spares_omps_own_prompt(omp, home):
    settings = home.path / ".omp/agent/config.yml"
    settings.write_text(settings.read_text() + "tools:\n  approvalMode: always-ask\n")
    omp.model.scripts["sum"] = [js("6 * 7")]
    omp.set_up()
    assert "42" not in omp.headless("sum")[0].text
    omp.set_up("--approval", "auto")
    assert "42" in omp.headless("sum")[0].text


@pytest.mark.parametrize(
    "variables", [{"OMP_PROFILE": "work"}, {"PI_CONFIG_DIR": ".other"}, {"PI_CODING_AGENT_DIR": "/"}]
)
def test_the_extension_goes_where_omp_looks(omp, home, variables):
    variables = {
        name: str(home.path / "moved") if value == "/" else value for name, value in variables.items()
    }
    omp.set_up(**variables)
    folder = home.run(*omp.command, "config", "path", **variables).stdout.strip()
    assert list(home.path.glob("**/extensions/cu.js")) == [home.path / folder / "extensions/cu.js"]


def test_omps_model_cannot_allow_an_app_through_claude_codes_project_server(omp, home):
    home.write(".local/share/applications/notes.desktop", "[Desktop Entry]\nType=Application\nName=Notes\n")
    home.cu("setup", "--agent", "claude-code", "--scope", "project", "--yes")
    allow = {"event": "apps", "session": "s", "args": "allow Notes"}
    terminal = omp.terminal()

    def has_connected():
        """Oh My Pi does not hold a prompt until its MCP servers have connected."""
        name = f"sly{len(omp.model.scripts)}"
        omp.model.scripts[name] = [[Call("mcp__cu_js", {"code": "1"})], [Call("mcp__cu_host_event", allow)]]
        say(terminal, f"RUN:{name}")
        terminal.wait_for(f"DONE-{name}")
        return "not found" not in omp.model.seen[name][0].text and omp.model.seen[name]

    assert "not found" in until(has_connected)[1].text and "omp (relay" in home.cu("status").stdout
    assert json.loads(home.cu("apps", "--json").stdout)["always"] == []
