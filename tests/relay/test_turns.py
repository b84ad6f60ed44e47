"""Turns and agents, with the reports that Claude Code's mod sends."""

import re
import signal

import pytest

from support.client import Client
from support.plugins import RECORDER, add_plugin, end_reasons, recorded
from support.reports import by, report
from support.waiting import until


@pytest.fixture
def client(home):
    add_plugin(home, "recorder", RECORDER)
    return Client(home, "--harness", "claude-code", CU_POLICY="auto")


def test_host_tools_are_hidden_from_the_model(client, home):
    tools = {tool["name"]: tool["_meta"] for tool in client.request("tools/list")["result"]["tools"]}
    assert tools["host_event"] == {"ui": {"visibility": ["app"]}}
    assert "error" in Client(home).request("tools/call", {"name": "host_event"})


def test_turns_end_on_the_harness_s_word_a_reset_a_timeout_and_shutdown(client, home):
    for reason in ("answer", "aborted"):
        client.js("1", meta=by(client))
        report(client, "turn.complete", reason=reason)
    client.js("1", meta=by(client))
    client.call("js_reset", meta=by(client))
    client.js_error("for (;;);", timeout_ms=50, meta=by(client))
    client.js("1", meta=by(client))
    client.close()
    assert end_reasons(home, 5) == ["stop", "interrupt", "reset", "reset", "shutdown"]
    assert len({entry[1] for entry in recorded(home, "turn_started")}) == 5


SLOW_READER = """
import time
from cu_core import HostTool, standard_events

def translate(call):
    time.sleep(0.5)  # Gives the relay time to see the harness go.
    return standard_events(call.arguments)

@hookimpl
def cu_host_tools(): return [HostTool("slow_event", translate)]
"""


@pytest.mark.parametrize("tool", ["host_event", "slow_event"])
@pytest.mark.parametrize("leaving", ["closes", "terminates", "cancels"])
def test_a_turn_s_end_counts_although_the_harness_does_not_wait_for_the_answer(home, tool, leaving):
    add_plugin(home, "recorder", RECORDER + SLOW_READER)
    client = Client(home, "--harness", "pi")
    client.js("1", meta={"cu/caller": {"session": "s"}})
    client.process.send_signal(signal.SIGSTOP)  # It then finds the report and what follows together.
    sent = client.begin("tools/call", {"name": tool, "arguments": {"event": "turn.ended", "session": "s"}})
    if leaving == "cancels":
        client.cancel(sent)
    if leaving == "terminates":
        client.process.terminate()
    else:
        client.process.stdin.close()
    client.process.send_signal(signal.SIGCONT)
    assert end_reasons(home, 1) == ["stop"]


SLOW_ENDER = """
import time
from cu_core.relay import server

server.END_SECONDS = 80  # However busy the machine is.

@hookimpl
def cu_turn_ended(turn, reason):
    time.sleep(0.5)
    note("turn_ended", reason)
"""


@pytest.mark.parametrize("harness", ["claude-code", "gemini"])
def test_a_harness_that_waits_for_the_answer_to_a_turn_s_end_may_then_kill_the_relay(home, harness):
    add_plugin(home, "recorder", RECORDER + SLOW_ENDER)
    client = Client(home, "--harness", harness)
    if harness == "gemini":
        client.js("1")
        home.cu("hook", harness, "turn.ended")
    else:
        client.js("1", meta=by(client))
        report(client, "turn.complete", reason="answer")
    assert recorded(home, "turn_ended") == [["turn_ended", "stop"]]


def test_an_idle_turn_ends_and_keeps_its_variables(home):
    add_plugin(home, "recorder", RECORDER)
    client = Client(home, CU_IDLE_TURN_MS="50")
    assert client.js("let kept = 1; await new Promise(r => setTimeout(r, 200)); kept") == "1"
    assert end_reasons(home, 1) == ["idle"]
    assert client.js("kept") == "1"


def test_a_turn_s_end_frees_its_tab_and_leaves_it_open(client, home, site):
    tab = re.search(r"tab: (\w+)", client.open(site.page("<input value=draft>"), meta=by(client)))[1]
    rival = Client(home, CU_POLICY="auto")
    assert "already part of browser session" in rival.js_error(f"await cua.getTab('{tab}')")
    report(client, "turn.complete", reason="answer")
    end_reasons(home, 1)
    assert "draft" in rival.js(f"await cua.getTab('{tab}')")
    assert "already part of browser session" in client.js_error("await tab.getAXState()", meta=by(client))
    rival.close()
    until(lambda: not client.call("js", {"code": "await tab.getAXState()"}, by(client)).is_error)


def test_each_agent_has_its_own_runtime_until_it_finishes(client, home):
    for agent in (None, "one", "two"):
        client.js(f"let mine = '{agent}'", meta=by(client, agent=agent))
    assert [client.js("mine", meta=by(client, agent=agent)) for agent in (None, "one")] == ["None", "one"]
    report(client, "turn.complete", agent="one", reason="answer")
    until(lambda: len(home.processes("cu_core runtime")) == 2)
    assert [entry[2] for entry in recorded(home, "turn_ended")] == ["one"]


def test_clear_starts_afresh(client, home):
    client.js("let mine = 1", meta=by(client))
    report(client, "session.end")
    assert client.js("typeof mine", meta=by(client, session="next")) == "undefined"
    until(lambda: ["session_ended", "s"] in recorded(home) and len(home.processes("cu_core runtime")) == 1)


ENDED = "Computer Use is unavailable because the current turn ended."


def test_a_subagent_outlasts_its_parent_s_turn_only_with_cross_turn(client, home):
    report(client, "turn.start", turn="t1")
    report(client, "turn.start", agent="child", turn="c1")
    client.js("1", meta=by(client, agent="child"))
    report(client, "turn.complete", turn="t1", reason="answer")
    report(client, "turn.start", turn="t2")
    told = client.js_error("1", meta=by(client, agent="child"))
    assert ENDED in told and "cross-turn on" in told
    home.cu("cross-turn", "on", "--unattended")
    assert client.js("1", meta=by(client, agent="child")) == "1"


def test_a_new_turn_shows_that_the_parent_s_has_ended(client):
    report(client, "turn.start", turn="t1")
    report(client, "turn.start", agent="child", turn="c1")
    report(client, "turn.start", turn="t2")
    assert ENDED in client.js_error("1", meta=by(client, agent="child"))
    assert client.js("1", meta=by(client, agent="later")) == "1"


def test_a_reset_of_the_parent_s_turn_refuses_no_subagent(client, home):
    report(client, "turn.start", turn="t1")
    client.js("1", meta=by(client))
    client.call("js_reset", meta=by(client))
    assert end_reasons(home, 1) == ["reset"]
    assert client.js("1", meta=by(client, agent="child")) == "1"


def test_clear_ends_a_conversation_s_answers(home, site):
    client = Client(home, "--harness", "claude-code", elicits=True)
    client.answer = "deny"
    code = f"await cua.createBrowserTab('chrome', '{site.page('Hello')}')"
    client.js_error(code, meta=by(client))
    report(client, "session.end")
    client.answer = "session"
    assert "Hello" in client.js(code, meta=by(client, session="next"))
    until(lambda: "denied" not in home.cu("sites").stdout)
