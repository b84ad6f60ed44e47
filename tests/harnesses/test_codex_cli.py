"""The real Codex CLI, after nothing but `cu setup`."""

import base64
import json
import os
import time
from unittest import mock

import pytest

from cu_core.approvals.chain import UNSEEN_SECONDS
from cu_core.plugins.loading import load_plugins
from cu_core.setup.record import installations
from support.codex_cli import Codex, ResponsesModel, offered_tools, say, subagent
from support.harness import WAITING, filling, opening, wait_for_a_running_call
from support.model import Call, js
from support.plugins import RECORDER, add_plugin, end_reasons, recorded
from support.site import FORM

pytestmark = pytest.mark.harness

FULL_ACCESS = "--dangerously-bypass-approvals-and-sandbox"
THEIR_HOOK = {"hooks": [{"type": "command", "command": "true"}]}


@pytest.fixture
def codex(home):
    model = ResponsesModel()
    codex = Codex(home, model)
    add_plugin(home, "recorder", RECORDER)
    # The user's own addition to our entry, which the recorder needs to be found.
    with codex.config.open("a") as config:
        config.write('\n[mcp_servers.cu]\nenv_vars = ["PYTHONPATH"]\n')
    yield codex
    model.close()


def doctor(home):
    with mock.patch.dict(os.environ, home.env, clear=True), installations()[0].located() as context:
        return {check.name: check for check in load_plugins().doctor(context)}


def test_codex_fills_a_form_and_receives_a_screenshot(codex, home, site):
    codex.set_up("--unattended", CU_POLICY="auto")
    codex.model.scripts["form"] = [opening(site.page(FORM)), filling("Ada")]
    seen = codex.headless("form")
    assert site.submitted == [{"name": "Ada", "colour": "g"}]
    assert base64.b64decode(seen[1].images[0]).startswith(b"\xff\xd8\xff")
    (ours,) = [tool for tool in offered_tools(codex.model.requests[0]) if tool.get("name") == "mcp__cu"]
    assert [tool["name"] for tool in ours["tools"]] == ["js", "js_reset"]
    assert "precondition failed: no Computer Use surface" in ours["description"]
    assert end_reasons(home, 1) == ["stop"]


def test_browser_js_is_offered_and_allowed_beside_a_runtime_with_no_tabs(codex, home):
    codex.set_up()
    home.configure('runtime = "codex"\n')
    codex.model.scripts["tabs"] = [[Call("mcp__cu.browser_js", {"code": "typeof cua.createBrowserTab"})]]
    assert codex.headless("tabs")[0].text.endswith("function")
    assert end_reasons(home, 1) == ["stop"]


def test_the_display_reaches_the_relay_and_the_model_cannot_report_events(codex, home):
    codex.set_up()
    displays = []

    def look(seen):
        displays.extend(relay.environ().get("DISPLAY") for relay in home.processes("serve --harness codex"))
        return [Call("mcp__cu.host_event", {"event": "Interrupt", "session": "s", "turn": "t"})]

    codex.model.scripts["look"] = [js("1"), look]
    seen = codex.headless("look", DISPLAY=":4242")
    assert displays == [":4242"]
    assert "unsupported" in seen[1].text and end_reasons(home, 1) == ["stop"]


@pytest.mark.parametrize("flags", [[], [FULL_ACCESS]])
def test_exec_never_approves_unseen(codex, site, flags):
    codex.set_up()
    codex.model.scripts["open"] = [opening(site.page(FORM))]
    assert "not approved" in codex.headless("open", *flags)[0].text
    assert not site.requests


def test_full_access_in_the_terminal_never_approves_unseen(codex, site):
    codex.set_up()
    codex.model.scripts["open"] = [opening(site.page(FORM))]
    terminal = codex.terminal(FULL_ACCESS)
    say(terminal, "RUN:open")
    terminal.wait_for("DONE-open")
    assert "not approved" in codex.model.seen["open"][0].text and not site.requests


def test_in_the_terminal_a_person_approves_a_subagent_shares_it_and_esc_interrupts(codex, home, site):
    codex.set_up()
    codex.model.scripts.update(
        open=[opening(site.page(FORM))],
        parent=[[subagent("child")], [Call("collaboration.wait_agent", {"timeout_ms": 120_000})]],
        child=[opening(site.page(FORM)), filling("Child")],
        wait=[WAITING],
    )
    terminal = codex.terminal()
    say(terminal, "RUN:open")
    terminal.wait_for(r"1\. Allow for this conversation[\s\S]*› 3\. Deny")
    assert not site.requests
    terminal.press("1")
    terminal.wait_for("DONE-open")
    assert "textbox Name" in codex.model.seen["open"][0].text and end_reasons(home, 1) == ["stop"]

    say(terminal, "RUN:parent")
    terminal.wait_for("DONE-parent")
    assert site.submitted == [{"name": "Child", "colour": "g"}]
    assert len(recorded(home, "approval")) == 1
    assert end_reasons(home, 2) == ["stop", "stop"]
    assert [bool(entry[2]) for entry in recorded(home, "turn_ended")] == [False, True]
    assert len({entry[1] for entry in recorded(home, "session_started")}) == 1

    say(terminal, "RUN:wait")
    wait_for_a_running_call(home)
    terminal.press("Escape")
    assert end_reasons(home, 3) == ["stop", "stop", "interrupt"]


def test_enter_denies_and_the_user_is_told_how_to_undo_it(codex, site):
    codex.set_up()
    codex.model.scripts["open"] = [
        js(f"await cua.createBrowserTab('chrome', '{site.origin}')", title="Read the menu")
    ]
    terminal = codex.terminal()
    say(terminal, "RUN:open")
    terminal.wait_for(r'The agent says: "Read the menu"[\s\S]*› 3\. Deny')
    time.sleep(UNSEEN_SECONDS * 2)  # A quicker refusal counts as a question that nobody saw.
    terminal.press("Enter")
    terminal.wait_for(r"Denied for this conversation\. To undo that")
    assert not site.requests


def test_hooks_that_are_turned_off_are_named(codex, home):
    text = codex.config.read_text()
    has_table = "[features]\n" in text
    home.write(
        codex.config,
        text.replace("[features]\n", "[features]\nhooks = false\n")
        if has_table
        else f"{text}[features]\nhooks = false\n",
    )
    assert "hooks = false" in home.cu("setup", "--agent", "codex", "--yes").stdout
    check = doctor(home)["Codex hooks"]
    assert "hooks = false" in check.detail and "cu setup" not in check.fix


@pytest.mark.parametrize("layout", ["hooks.json", "config.toml", "linked folder", "CODEX_HOME", "project"])
def test_codex_itself_finds_our_hooks_trusted(codex, home, layout):
    folder = codex.config.parent
    if layout == "config.toml":
        home.write(
            codex.config,
            codex.config.read_text() + '\n[[hooks.Stop]]\nhooks = [{type="command", command="true"}]\n',
        )
    else:
        home.write(folder / "hooks.json", json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}))
    if layout in ("linked folder", "CODEX_HOME"):
        folder.rename(home.path / "dotfiles")
        folder.symlink_to(home.path / "dotfiles")
    if layout == "project":
        home.write(codex.config, codex.config.read_text().partition("[mcp_servers.cu]")[0])
    flags = ["--scope", "project"] if layout == "project" else []
    codex.set_up(*flags, **({"CODEX_HOME": str(folder)} if layout == "CODEX_HOME" else {}))
    assert {name: check.status for name, check in doctor(home).items()} == dict.fromkeys(
        ["Codex entry", "Codex version", "Codex hooks"], "ok"
    )
    assert (folder / "hooks.json").exists() == (layout != "config.toml")


def test_doctor_sees_a_hook_lose_its_trust_and_setup_restores_it(codex, home):
    codex.set_up()
    file = codex.config.with_name("hooks.json")
    hooks = json.loads(file.read_text())
    hooks["hooks"]["Stop"].insert(0, THEIR_HOOK)
    hooks["hooks"]["Interrupt"].append(THEIR_HOOK)
    file.write_text(json.dumps(hooks))
    assert doctor(home)["Codex hooks"].detail == "not loaded, or not trusted: Stop"
    codex.set_up()
    assert doctor(home)["Codex hooks"].status == "ok"
    assert "Your Interrupt hooks that follow cu's" in home.cu("uninstall", "--yes").stdout
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [THEIR_HOOK], "Interrupt": [THEIR_HOOK]}}
