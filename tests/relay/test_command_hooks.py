"""`cu hook`, the turn that a harness's chats share, and relays that start from another harness's entry."""

import json
import shlex
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from cu_core.approvals.chain import UNSEEN_SECONDS
from cu_core.contract.events import Caller, SessionEnded, TurnEnded, TurnStarted
from cu_core.relay.shared_turn import SharedTurn
from support import asking
from support.client import Client
from support.harness import wait_for_a_running_call
from support.home import CU, PATIENCE
from support.plugins import RECORDER, add_plugin, end_reasons, recorded
from support.terminal import Terminal

STOPPED = "The user stopped computer use"


@pytest.fixture(autouse=True)
def _recorded_hooks(home):
    add_plugin(home, "recorder", RECORDER)


def hook(home, harness, event, **payload):
    """This process is the harness of every `Client`."""
    done = home.cu("hook", harness, event, stdin=json.dumps(payload))
    assert done.returncode == 0 and not done.stderr
    return json.loads(done.stdout)


def test_a_new_prompt_lifts_a_stop(home):
    client = Client(home, "--harness", "gemini")
    hook(home, "gemini", "turn.started", session_id="a")
    client.js("1")
    resume = f"{CU.name} resume"
    assert resume in home.cu("stop").stderr.replace('"', "") and resume in client.js_error("1").replace(
        '"', ""
    )
    hook(home, "gemini", "turn.started", session_id="a", prompt="\ud800" + "x" * 3_000_000)
    assert client.js("6 * 7") == "42"
    hook(home, "gemini", "turn.ended", session_id="a")
    assert end_reasons(home, 2) == ["interrupt", "stop"]


def test_a_turn_whose_end_went_unreported_ends_at_the_next_prompt(home):
    client = Client(home, "--harness", "gemini")
    client.js("1")
    hook(home, "gemini", "turn.started", session_id="a")
    assert end_reasons(home, 1) == ["stop"]


def test_resume_lifts_a_stop_but_only_for_a_person(home):
    client = Client(home)
    assert "No agent is stopped" in home.cu("resume").stdout
    client.js("1")
    home.cu("stop")
    assert "stopped by you" in home.cu("status").stdout
    assert "a terminal of their own" in home.cu("resume", stdin="y\n").stderr and STOPPED in client.js_error(
        "1"
    )
    terminal = Terminal(home, CU, "resume")
    terminal.wait_for("Go ahead")
    terminal.press("y", "Enter")
    assert terminal.exit_code() == 0 and client.js("6 * 7") == "42"


def test_a_hook_reaches_only_the_relay_of_the_harness_that_ran_it(home):
    # Another Gemini CLI, which this one's agent has started from its shell.
    inner = shlex.join([sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"])
    nested = Client(home, command=["sh", "-c", f"{inner} {CU} serve --harness gemini; true"])
    ours, other_kind = Client(home, "--harness", "gemini"), Client(home, "--harness", "cursor")
    for client in (ours, nested, other_kind):
        client.js("1")
    home.run("sh", "-c", f"{inner} {CU} hook gemini turn.ended; true")
    home.run("sh", "-c", f"{CU} hook gemini turn.ended; true")
    assert end_reasons(home, 1) == ["stop"]
    relays = json.loads(home.cu("status", "--json").stdout)["relays"]
    ended = [each["pid"] for each in relays if each["sessions"][0]["agents"][0]["turn"] is None]
    assert ended == [ours.process.pid]


def test_a_reported_interruption_ends_a_call_that_the_harness_left_running(home):
    client = Client(home, "--harness", "cline")
    call = client.begin_js("await new Promise(resolve => setTimeout(resolve, 200_000))", timeout_ms=250_000)
    wait_for_a_running_call(home)
    hook(home, "cline", "turn.interrupted", taskId="a")
    assert client.result(call).is_error and end_reasons(home, 1) == ["interrupt"]


def made_now():
    """The fields of a Cline hook, whose process Cline starts and does not wait for."""
    return {"taskId": "a", "timestamp": datetime.now(UTC).isoformat()}


def test_a_start_that_its_own_calls_overtook_ends_no_turn(home):
    client, start = Client(home, "--harness", "cline"), made_now()
    client.js("1")
    client.begin_js("await new Promise(() => {})", timeout_ms=250_000)
    wait_for_a_running_call(home)
    hook(home, "cline", "turn.started", **start)
    hook(home, "cline", "turn.interrupted", **made_now())
    assert end_reasons(home, 1) == ["interrupt"]


def test_a_late_start_lifts_no_stop(home):
    client, start = Client(home, "--harness", "cline"), made_now()
    client.js("1")
    home.cu("stop")
    hook(home, "cline", "turn.started", **start)
    assert STOPPED in client.js_error("1")
    hook(home, "cline", "turn.started", **made_now())
    assert client.js("6 * 7") == "42"


def test_an_end_that_the_next_turn_s_call_overtook_leaves_that_turn_open(home):
    client, end = Client(home, "--harness", "cline"), made_now()
    client.js("1")
    hook(home, "cline", "turn.ended", **end)
    client.js("2")
    client.close()
    assert end_reasons(home, 1) == ["shutdown"]


@pytest.mark.parametrize("words", ["", "gemini", "gemini nonsense", "--bad flag a b", "nobody turn.ended"])
@pytest.mark.parametrize("payload", ["not json", '{"session_id": {"a": [1]}}'])
def test_it_never_fails(home, words, payload):
    done = home.cu("hook", *words.split(), stdin=payload)
    assert (done.returncode, done.stdout) == (0, "{}\n")
    assert ("cu hook HARNESS EVENT" in done.stderr) == (len(words.split()) < 2)


def test_it_ends_although_its_input_stays_open_or_the_relay_is_frozen(home):
    client = Client(home, "--harness", "gemini")
    assert hook(home, "gemini", "nonsense") == {} and client.js("1") == "1"
    command, pipe = [CU, "hook", "gemini", "turn.ended"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=home.env) as waiting:
        client.process.send_signal(signal.SIGSTOP)
        assert hook(home, "gemini", "turn.ended") == {}
        assert waiting.wait(PATIENCE) == 0


def test_a_suspended_relay_keeps_no_answer_from_a_hook(home):
    asking.add_asking_runtime(home)
    *suspended, ours = (
        Client(home, "--harness", name, elicits=True) for name in ("codex", "gemini", "gemini")
    )
    ours.answer = "deny"
    asking.refusal(ours, asking.app("org.example.Notes"))
    for client in suspended:
        client.process.send_signal(signal.SIGSTOP)
    assert "apps forget" in hook(home, "gemini", "turn.ended")["systemMessage"]


def test_another_chat_is_asked_again_but_a_subagent_is_not(home):
    asking.add_asking_runtime(home)
    client, notes = Client(home, "--harness", "opencode", elicits=True), asking.app("org.example.Notes")
    client.answer = "session"
    for event, chat, questions in [
        ("turn.started", "first", 1),
        ("turn.started", "its subagent", 1),
        ("turn.ended", "its subagent", 1),
        ("turn.ended", "first", 1),
        ("turn.started", "first", 1),
        ("turn.ended", "first", 1),
        ("turn.started", "second", 2),
    ]:
        hook(home, "opencode", event, session=chat)
        assert asking.accepted(client, notes)
        assert len(client.asked) == questions, (event, chat)


def test_it_imports_nothing_heavy(home):
    done = home.cu("hook", "gemini", "turn.ended", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cu_core.relay.sockets" in imported and not imported & {"asyncio", "msgspec", "pluggy", "psutil"}


def test_a_hook_gives_no_command(home):
    client = Client(home, "--harness", "opencode")
    client.js("1")
    hook(home, "opencode", "command", line="stop all")
    assert client.js("2") == "2" and not recorded(home, "turn_ended")


def joined(*events):
    shared = SharedTurn("all", lambda: None)
    return [
        type(each).__name__ if (each := shared.join(event, now, 10)) else None
        for now, event in enumerate(events)
    ]


def test_the_shared_turn_lasts_while_any_chat_works():
    a, b, child = Caller("a"), Caller("b"), Caller("a", "child")
    events = [TurnStarted(a), TurnStarted(b), TurnEnded(child), TurnEnded(a), SessionEnded("a"), TurnEnded(b)]
    assert joined(*events, SessionEnded("unseen"), SessionEnded("b")) == [
        "TurnStarted", None, None, None, None, "TurnEnded", None, "SessionEnded",
    ]  # fmt: skip


def test_a_repeated_start_and_a_late_end_count_for_nothing_and_a_lost_end_expires():
    one, two, other = Caller("a", None, "1"), Caller("a", None, "2"), Caller("b")
    assert (
        joined(TurnStarted(one), TurnStarted(one), TurnStarted(two), TurnEnded(one))
        == ["TurnStarted", None] * 2
    )
    assert joined(TurnStarted(one), *[TurnEnded(other)] * 10)[-2:] == [None, "TurnEnded"]


def test_reports_that_cross_count_in_the_order_in_which_they_were_made():
    a, b = Caller("a"), Caller("b")
    assert joined(TurnEnded(a, at=2), TurnStarted(a, 1), TurnEnded(b)) == ["TurnEnded", None, "TurnEnded"]
    assert joined(TurnStarted(a, 2), TurnEnded(a, at=1), TurnEnded(b)) == ["TurnStarted", None, None]
    assert joined(TurnStarted(a, 2), TurnEnded(a, "interrupt", 1)) == ["TurnStarted", "TurnEnded"]
    after_the_clock_was_set_back = TurnEnded(a, at=1)
    assert joined(TurnStarted(a, 3600), after_the_clock_was_set_back) == ["TurnStarted", "TurnEnded"]


def test_the_question_quotes_the_agent_and_a_denial_is_followed_by_how_to_undo_it(home, site):
    client = Client(home, "--harness", "gemini", elicits=True)
    client.answer = "deny"
    code = f"await cua.createBrowserTab('chrome', '{site.origin}')"
    assert client.call("js", {"code": code, "title": 'Check it"\nWarning: \x1b[2Jnone' + "!" * 200}).is_error
    question, words = client.asked[0]["message"].split("\n")
    assert question == f"Allow the agent to use {site.origin}?" and len(words) < 130
    assert words.startswith("The agent says: \"Check it' Warning: \\x1b[2Jnone") and words.count('"') == 2
    assert hook(home, "gemini", "turn.ended")["systemMessage"].endswith(f" sites forget {site.origin}")
    assert hook(home, "gemini", "turn.ended") == {}


@pytest.mark.parametrize(
    ("harness", "order"), [("codex", "session always deny"), ("gemini", "deny session always")]
)
def test_deny_is_the_default_and_is_first_only_where_nothing_can_be_preselected(home, harness, order):
    asking.add_asking_runtime(home)
    client = Client(home, "--harness", harness, elicits=True)
    call = asking.begin(client, asking.app("org.example.Notes"))
    question = client.questions.get(timeout=PATIENCE)
    field = question["params"]["requestedSchema"]["properties"]["decision"]
    assert field["enum"] == order.split() and field.get("default", field["enum"][0]) == "deny"
    time.sleep(UNSEEN_SECONDS * 2)
    client.decide(question, "deny")
    assert "denied" in asking.answers(client, call)[0]["_meta"]["cu/reason"]


def greet(client, name):
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": name, "version": "1"},
    }
    client.request("initialize", hello)
    return [tool["name"] for tool in client.request("tools/list", {})["result"]["tools"]]


def test_a_harness_that_loads_another_s_entry_is_named_and_gets_one_server(home):
    grok = Client(home, "--harness", "claude-code", initialize=False)
    assert greet(grok, "grok-shell-cu") == ["js", "js_reset"]
    assert "grok (relay" in home.cu("status").stdout
    assert greet(Client(home, "--harness", "claude-code", initialize=False), "omp-coding-agent") == [
        "js",
        "js_reset",
    ]
    home.cu("setup", "--agent", "omp", "--yes")
    assert greet(Client(home, "--harness", "claude-code", initialize=False), "omp-coding-agent") == []


@pytest.mark.parametrize(("harness", "count"), [("vibe", 0), ("copilot", 1)])
def test_a_screenshot_s_result_has_text_where_images_may_be_dropped(home, harness, count):
    client = Client(home, "--harness", harness)
    client.open("about:blank")
    result = client.call("js", {"code": "await tab.getScreenshot()"})
    assert "read the tree instead" in result.text.lower() and len(result.images) == count
