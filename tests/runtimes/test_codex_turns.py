"""The Codex runtime holds a turn's tabs until it is told of the turn's end, whatever became of the relay."""

import os
import signal

import pytest

from support.client import Client
from support.plugins import RECORDER, add_plugin, end_reasons
from support.reports import by, report
from support.waiting import until

METADATA = "x-codex-turn-metadata"
TAKE = "const tab = await cua.getTab('7')"
CLICK_FOR_EVER = "for (;;) { await tab.click(1).catch(() => {}); await new Promise(r => setTimeout(r, 20)) }"


def turn_ids(app):
    return [cell["meta"][METADATA]["turn_id"] for cell in app.events("cell")]


def all_is_freed(app):
    until(lambda: not app.held_tabs() and not app.journal(), lambda: (app.held_tabs(), app.journal()))


def test_a_turn_s_end_frees_the_tab_tells_the_service_and_keeps_variables(app, home):
    client, rival = Client(home, "--harness", "claude-code"), Client(home)
    client.js(TAKE, meta=by(client, session="a/b"))
    assert "already part of browser session" in rival.js_error(TAKE)
    report(client, "turn.complete", session="a/b", reason="answer")
    [told] = app.wait_for("service told")
    [ended] = app.events("turn ended")
    assert (told["type"], told["turn-id"]) == ("agent-turn-complete", turn_ids(app)[0])
    assert (ended["hook_event_name"], ended["session_id"]) == ("Stop", told["thread-id"])
    assert ended["session_id"].isalnum() and not app.held_tabs()
    client.js("await tab.click(1)", meta=by(client, session="a/b"))
    assert turn_ids(app)[-1] != turn_ids(app)[0]


def test_codex_cli_s_metadata_is_kept_until_its_turn_id_has_ended(app, home):
    sent = {
        "session_id": "root",
        "turn_id": "t1",
        "thread_id": "child",
        "thread_source": "subagent",
        "model": "m",
    }
    meta = {METADATA: sent, "callId": "c1"}
    client = Client(home, CU_IDLE_TURN_MS="50")
    client.js(TAKE, meta=meta)
    assert app.events("cell")[0]["meta"].items() >= meta.items()
    assert app.wait_for("turn ended")[0]["session_id"] == "child"
    assert not app.held_tabs()
    client.js("await tab.click(1)", meta=meta)
    again = app.events("cell")[1]["meta"][METADATA]
    assert again["turn_id"] != "t1" and {**again, "turn_id": "t1"} == sent


@pytest.mark.parametrize("ignores_reset", [False, True])
def test_a_cancelled_cell_stops_and_the_model_is_told_what_it_lost(app, home, ignores_reset):
    app.behave(ignoresReset=ignores_reset)
    client = Client(home)
    call = client.begin_js(f"{TAKE}\n{CLICK_FOR_EVER}")
    app.wait_for("click")
    client.cancel(call)
    assert app.wait_for("turn ended")[0]["hook_event_name"] == "Interrupt"
    clicks = len(app.events("click"))
    all_is_freed(app)
    result = client.call("js", {"code": "nodeRepl.write(typeof tab)"})
    assert "variables are gone" in result.blocks[0]
    assert result.blocks[1].startswith("## Computer Use") and result.blocks[2] == "undefined"
    assert len(app.events("click")) == clicks
    assert client.js("nodeRepl.write(1)") == "1"


def test_cu_stop_stops_the_cell(app, home):
    client = Client(home)
    call = client.begin_js(f"{TAKE}\n{CLICK_FOR_EVER}")
    app.wait_for("click")
    assert home.cu("stop").returncode == 0
    assert "The user stopped computer use" in client.result(call).text
    all_is_freed(app)
    assert app.events("reset")


def test_a_timeout_frees_the_tab_and_the_documentation_comes_again(app, home):
    client = Client(home)
    assert "timed out" in client.js_error(f"{TAKE}\nfor (;;);", timeout_ms=500)
    all_is_freed(app)
    assert client.call("js", {"code": TAKE}).blocks[0].startswith("## Computer Use")


def test_the_turn_ends_before_a_reset(app, home):
    client = Client(home)
    client.js(TAKE)
    assert client.call("js_reset").text == "js kernel reset"
    assert not app.held_tabs() and len(app.events("cell")) == 1


def test_a_reset_in_mid_attach_leaves_no_stuck_debugger(app, home):
    app.behave(attachBlocks=True)
    client = Client(home)
    call = client.begin_js(TAKE)
    app.wait_for("attaching")
    app.behave()
    client.call("js_reset")
    assert client.result(call).text == "js execution reset"
    assert client.js(TAKE) == "Browser tab: 7"


def test_a_turn_that_the_user_stopped_in_the_app_is_not_renewed(app, home):
    client = Client(home)
    for error in ("This application session has been explicitly stopped by the user for this turn.",) * 2:
        app.behave(appError=error)
        client.js_error("await cua.listApps()")
    assert len(set(turn_ids(app))) == 1
    app.behave(appError="Computer Use is unavailable because the current turn ended.")
    client.js_error("await cua.listApps()")
    app.wait_for("turn ended")


def test_a_crashed_runtime_s_tab_is_freed(app, home):
    client = Client(home)
    call = client.begin_js(f"{TAKE}\n{CLICK_FOR_EVER}")
    os.kill(app.wait_for("click")[0]["pid"], signal.SIGKILL)
    assert "the codex runtime ended" in client.result(call).text
    all_is_freed(app)
    client.js(TAKE)


def test_cleanup_that_is_slower_than_the_relay_s_death_is_finished(app, home):
    add_plugin(home, "recorder", RECORDER)
    client = Client(home)
    client.js(TAKE)
    app.behave(turnEndMs=1500)
    client.process.send_signal(signal.SIGINT)
    app.wait_for("ending turn")
    os.killpg(client.process.pid, signal.SIGKILL)
    all_is_freed(app)
    assert app.wait_for("service told")[0]["turn-id"] == turn_ids(app)[0]


def test_the_next_relay_stops_a_dead_one_s_cell_and_ends_its_turn_alone(app, home):
    add_plugin(home, "recorder", RECORDER)
    living, dying = Client(home), Client(home)
    living.js("await cua.getTab('1')")
    dying.begin_js(f"{TAKE}\n{CLICK_FOR_EVER}")
    clicker = app.wait_for("click")[0]["pid"]
    dying.process.kill()
    app.wait_for("click", len(app.events("click")) + 3)
    Client(home, CU_RUNTIME="builtin")
    assert end_reasons(home, 1) == ["orphaned"]
    assert app.held_tabs() == ["1"] and until(lambda: len(app.journal()) == 1)
    assert clicker not in [process.pid for process in home.processes()]


def test_ten_relays_starting_at_once_lose_no_journal_entry(app, home):
    clients = [Client(home, initialize=False) for _ in range(10)]
    calls = [client.begin_js(f"await cua.getTab('{tab}')") for tab, client in enumerate(clients)]
    assert not any(client.result(call).is_error for client, call in zip(clients, calls, strict=True))
    assert {entry["owner"]["pid"] for entry in app.journal()} == {client.process.pid for client in clients}
    for client in clients:
        client.process.kill()
        client.process.wait()
    for _ in range(3):
        Client(home, initialize=False)
    all_is_freed(app)
    assert sorted(event["turn_id"] for event in app.events("turn ended")) == sorted(set(turn_ids(app)))


def test_a_sweep_that_cannot_reach_chrome_is_tried_again(app, home):
    client = Client(home)
    client.js(TAKE)
    client.process.kill()
    client.process.wait()
    app.behave(browserError="Codex auth token is unavailable")
    Client(home)
    app.wait_for("service told")
    until(lambda: not home.processes("sweeper"))
    assert app.held_tabs() == ["7"] and len(app.journal()) == 1
    app.behave()
    Client(home)
    all_is_freed(app)


def test_js_reset_replaces_a_runtime_that_has_frozen_between_turns(app, home):
    add_plugin(home, "hasty", "from cu_core.runtimes.codex import driver; driver.TURN_END_SECONDS = 3")
    client = Client(home)
    client.js("1")
    client.call("js_reset")
    os.kill(app.events("cell")[0]["pid"], signal.SIGSTOP)
    assert client.call("js_reset").text == "js kernel reset"
    assert client.js("nodeRepl.write(1)").endswith("1")


def test_a_damaged_journal_is_left_alone_and_stops_no_work(app, home):
    journal = home.write("cu/state/codex/turns.json", "{broken")
    client = Client(home)
    client.js(TAKE)
    client.call("js_reset")
    assert not app.held_tabs() and journal.read_text() == "{broken" and "damaged" in client.stderr()


def test_the_service_is_told_of_a_crashed_turn_that_no_sweeper_can_find(app, home):
    home.write("cu/state/codex/turns.json", "{broken")
    client = Client(home)
    call = client.begin_js(f"{TAKE}\n{CLICK_FOR_EVER}")
    os.kill(app.wait_for("click")[0]["pid"], signal.SIGKILL)
    assert client.result(call).is_error
    assert app.wait_for("service told")[0]["turn-id"] == turn_ids(app)[0]


def test_an_esc_during_a_turn_s_end_costs_neither_the_tab_nor_the_variables(app, home):
    client = Client(home)
    client.js(TAKE)
    app.behave(turnEndMs=500)
    reset = client.begin("tools/call", {"name": "js_reset"})
    app.wait_for("ending turn")
    client.cancel(reset)
    assert client.js("nodeRepl.write(tab.id)") == "7"
    assert not app.held_tabs() and not home.processes("sweeper")
    until(lambda: len(app.journal()) == 1)  # The old turn leaves it once the native service has been told.


def test_a_relay_that_is_closed_in_mid_cell_stops_it_and_frees_the_tab(app, home):
    client = Client(home)
    client.begin_js(f"{TAKE}\n{CLICK_FOR_EVER}")
    clicker = app.wait_for("click")[0]["pid"]
    client.process.terminate()
    assert app.wait_for("reset")[0]["pid"] == clicker
    all_is_freed(app)
    until(lambda: not home.processes())


def test_with_chrome_off_a_dead_relay_s_turn_is_ended_too(app, home):
    client = Client(home, CU_CHROME="off")
    client.js("await cua.listApps()")
    client.process.kill()
    client.process.wait()
    Client(home)
    assert (
        app.wait_for("service told")[0]["turn-id"]
        == app.events("turn ended")[0]["turn_id"]
        == turn_ids(app)[0]
    )
