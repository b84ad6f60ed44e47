import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

from cu_core.approvals.chain import UNSEEN_SECONDS
from support.harness import choose, opening, say
from support.home import PATIENCE
from support.installs import node_24
from support.model import Call, js
from support.plugins import end_reasons, recorded
from support.site import FORM
from support.terminal import Terminal
from support.waiting import until

pytestmark = [pytest.mark.harness, pytest.mark.heavy]


def test_repeated_script_errors_do_not_take_the_tool_away(hermes):
    hermes.set_up()
    assert hermes.config.read_text().startswith("# The user's comment.")
    hermes.model.scripts["errors"] = [*(js(f"missing{number}") for number in range(5)), js("6 * 7")]
    seen = hermes.headless("errors")
    assert all(result.text.startswith("Error: ") and "is not defined" in result.text for result in seen[:5])
    assert "42" in seen[5].text


def test_a_retry_keeps_the_turn_and_the_last_one_ends_it(hermes, home):
    hermes.config.write_text(hermes.config.read_text() + "agent: {api_max_retries: 2}\n")
    hermes.set_up()
    failures = [500]
    hermes.model.scripts["flaky"] = [js("1"), lambda seen: failures.pop() if failures else js("2"), 500]
    say(hermes.terminal(), "RUN:flaky")
    assert end_reasons(home, 1) == ["stop"]
    assert len(hermes.model.seen["flaky"]) == 2
    assert len(recorded(home, "turn_started")) == 1


def test_a_subagent_asks_on_the_screen_and_shares_its_parents_grants(hermes, home, site):
    hermes.set_up()
    hermes.model.scripts.update(
        parent=[js("var who = 'parent'"), [Call("delegate_task", {"goal": "RUN:child"})]],
        child=[js("'who is ' + typeof who"), opening(site.page(FORM))],
    )
    terminal = hermes.terminal()
    say(terminal, "RUN:parent")
    choose(terminal, hermes, "Allow for this conversation")
    until(lambda: len(hermes.model.seen["child"]) == 2)
    assert "who is undefined" in hermes.model.seen["child"][0].text
    until(lambda: {entry[2] is None for entry in recorded(home, "turn_ended")} == {True, False})
    assert len(recorded(home, "session_started")) == 1
    say(terminal, "/computer-use apps")
    terminal.wait_for(r"This conversation:\s+http://127.0.0.1")


def newer_tui(hermes):
    path = f"{node_24()}{os.pathsep}{hermes.home.env['PATH']}"
    terminal = Terminal(hermes.home, *hermes.command, "--tui", PATH=path)
    terminal.wait_for("─ ready")
    return terminal


def test_the_newer_tui_asks_with_deny_first_and_a_stop_takes_the_question_down(
    hermes, home, site, other_site
):
    hermes.set_up()
    third = site.page(FORM).replace("127.0.0.1", "localhost")
    hermes.model.scripts["open"] = [opening(url) for url in (site.page(FORM), other_site.page(FORM), third)]
    terminal = newer_tui(hermes)
    say(terminal, "RUN:open")
    choose(terminal, hermes, "Allow for this conversation")
    terminal.wait_for(r"ask Allow the agent to use http://127.0.0.2")
    time.sleep(UNSEEN_SECONDS * 2)
    terminal.press("Enter")
    terminal.wait_for(r"(?s)ask Allow the agent to use http://localhost.*quick pick")
    home.cu("stop")
    terminal.wait_for("DONE-open")
    seen = hermes.model.seen["open"]
    assert "textbox Name" in seen[0].text and "The user denied it" in seen[1].text
    assert "The user stopped" in seen[2].text
    assert not other_site.requests and "quick pick" not in terminal.screen()


def test_a_subagent_asks_in_the_newer_tui(hermes, site):
    hermes.set_up()
    hermes.model.scripts.update(
        parent=[[Call("delegate_task", {"goal": "RUN:child"})]], child=[opening(site.page(FORM))]
    )
    terminal = newer_tui(hermes)
    say(terminal, "RUN:parent")
    choose(terminal, hermes, "Allow for this conversation")
    assert "textbox Name" in until(lambda: hermes.model.seen["child"])[0].text


def test_the_plugin_goes_into_the_chosen_profile(hermes, home):
    for words in (["create", "work", "--clone", "--no-alias"], ["use", "work"]):
        assert home.run(*hermes.command, "profile", *words).returncode == 0
    hermes.set_up()
    assert not (home.path / ".hermes/plugins/cu").exists()
    hermes.model.scripts["sum"] = [js("6 * 7")]
    assert "42" in hermes.headless("sum")[0].text


class Gateway:
    """Hermes's runs API."""

    KEY = "a-dummy-key-for-the-tests-0123456789"

    def __init__(self, hermes):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self._port = spare.getsockname()[1]
        server = {
            "API_SERVER_ENABLED": "true",
            "API_SERVER_KEY": self.KEY,
            "API_SERVER_PORT": str(self._port),
        }
        home = hermes.home
        subprocess.Popen([*hermes.command, "gateway", "run"], env={**home.env, **server}, cwd=home.project)
        until(self._is_up)

    def _is_up(self):
        with suppress(OSError):
            return self.request("/health")

    def request(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.KEY}", "Content-Type": "application/json"}
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self._port}{path}", data, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=PATIENCE
        ) as reply:
            return json.load(reply)

    def start(self, session, script):
        return (
            "/v1/runs/"
            + self.request("/v1/runs", {"input": f"RUN:{script}", "session_id": session})["run_id"]
        )

    def wait(self, run, status):
        until(lambda: self.request(run)["status"] == status, lambda: self.request(run))


def test_gateway_sessions_keep_their_variables_questions_and_grants_apart(hermes, home, site):
    hermes.set_up()
    url, seen = site.page(FORM), hermes.model.seen
    hermes.model.scripts.update(
        ada=[js("var who = 'Ada'"), opening(url), js("'I am ' + who")],
        bob=[js("var who = 'Bob'"), opening(url), js("'I am ' + who")],
        again=[opening(url)],
    )
    gateway = Gateway(hermes)
    runs = {name: gateway.start(name, name) for name in ("ada", "bob")}
    for run in runs.values():
        gateway.wait(run, "waiting_for_approval")
    gateway.request(f"{runs['ada']}/approval", {"choice": "session"})
    gateway.wait(runs["ada"], "completed")
    assert gateway.request(runs["bob"])["status"] == "waiting_for_approval"
    gateway.request(f"{runs['bob']}/approval", {"choice": "deny"})
    gateway.wait(runs["bob"], "completed")
    assert "textbox Name" in seen["ada"][1].text
    assert "not approved" in seen["bob"][1].text
    assert "I am Ada" in seen["ada"][2].text
    assert "I am Bob" in seen["bob"][2].text
    assert end_reasons(home, 2) == ["stop", "stop"]
    gateway.wait(gateway.start("ada", "again"), "completed")
    assert "textbox Name" in seen["again"][0].text
