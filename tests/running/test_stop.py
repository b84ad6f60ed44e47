import re
import signal
import time
from contextlib import closing

import pytest

from support.client import Client
from support.desktop import Desk
from support.plugins import RECORDER, add_plugin, end_reasons
from support.reports import by, report
from support.waiting import until

CLICKING = "while (true) try { await tab.click(1) } catch {}"
STOPPED = "The user stopped computer use for this turn"


def clicking(home, site, *arguments, **variables):
    client = Client(home, *arguments, CU_POLICY="auto", **variables)
    announce = (lambda: by(client)) if arguments else dict
    tree = client.open(site.page("<button onclick=hit(1)>Go</button>"), meta=announce())
    call = client.begin_js(CLICKING, timeout_ms=600_000, meta=announce())
    site.next_hit()
    return client, call, re.search(r"tab: (\w+)", tree)[1]


def test_stop_ends_the_cell_and_the_turn_and_refuses_the_rest_of_it(home, site):
    add_plugin(home, "recorder", RECORDER)
    client, call, tab = clicking(home, site, "--harness", "claude-code")
    assert home.cu("stop").stdout == "Stopped 1 agent(s).\n"
    assert STOPPED in client.result(call).text and end_reasons(home, 1) == ["interrupt"]
    assert "button Go" in Client(home, CU_POLICY="auto").js(f"await cua.getTab('{tab}')")
    clicks = len(site.all_hits())
    assert STOPPED in client.js_error("1", meta=by(client))
    assert STOPPED in client.js_error("1", meta=by(client, agent="new"))
    report(client, "turn.complete", reason="answer")
    assert client.js("1", meta=by(client)).endswith("1")
    assert len(site.all_hits()) == clicks


def test_where_no_turns_are_reported_the_stop_lasts_for_the_idle_time(home, site):
    client, call, _ = clicking(home, site, CU_IDLE_TURN_MS="2000")
    earliest_end = time.monotonic() + 2
    home.cu("stop")
    assert STOPPED in client.result(call).text
    until(lambda: STOPPED not in client.call("js", {"code": "1"}).text)
    assert time.monotonic() >= earliest_end and client.js("6 * 7").endswith("42")


@pytest.mark.parametrize("named_by", ["site", "tab"])
def test_a_target_stops_only_the_agents_that_use_it(home, site, other_site, named_by):
    client, call, tab = clicking(home, site)
    bystander = Client(home, CU_POLICY="auto")
    bystander.open(other_site.page("Hello"))
    assert "In use: " in home.cu("stop", "unused.test").stderr
    assert home.cu("stop", site.origin + "/" if named_by == "site" else tab).stdout == "Stopped 1 agent(s).\n"
    assert STOPPED in client.result(call).text
    assert "No change" in bystander.js("await tab.getAXState()")


def test_a_stop_withdraws_a_waiting_question(home, site):
    client = Client(home, elicits=True)
    call = client.begin_js(f"await cua.createBrowserTab('chrome', '{site.origin}')")
    question = client.next_question()
    home.cu("stop")
    assert STOPPED in client.result(call).text
    assert client.notifications.get(timeout=60)["params"]["requestId"] == question["id"]


def test_a_frozen_relay_is_named_and_a_dead_one_is_swept_up(home, site):
    frozen, dead = Client(home), Client(home)
    client, call, _ = clicking(home, site)
    frozen.process.send_signal(signal.SIGSTOP)
    dead.process.kill()
    dead.process.wait()
    assert f"may be frozen: {frozen.process.pid}" in home.cu("stop", "unused.test").stderr
    done = home.cu("stop", "all")
    assert done.returncode == 1 and str(frozen.process.pid) in done.stderr
    assert STOPPED in client.result(call).text
    assert not (home.cu_home / f"state/run/relay-{dead.process.pid}.sock").exists()


def test_stop_reaches_a_desktop_call_and_lets_go_of_its_keys_and_buttons(home):
    with closing(Desk(home)) as desk:
        desk.cover()
        client = Client(home, CU_POLICY="auto")
        canvas = desk.canvas().bind(client)
        call = client.begin_js(
            "while (true) await app.click([5, 5], {key: 'shift', durationMs: 10000})", timeout_ms=600_000
        )
        until(lambda: len(canvas.events("key", "button")) >= 2)
        assert desk.held()
        assert home.cu("stop").stdout == "Stopped 1 agent(s).\n"
        assert STOPPED in client.result(call).text
        until(lambda: not desk.held() and desk.active() == desk.decoy.window)
        assert STOPPED in client.js_error("await app.pressKey('a')")
