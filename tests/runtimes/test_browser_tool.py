"""`browser_js`, which gives tabs beside a runtime that has none."""

import json
from contextlib import closing

import pytest

from support.client import Client
from support.codex_app import CodexApp
from support.plugins import RECORDER, add_plugin, end_reasons, recorded
from support.reports import by, report


@pytest.fixture
def app(home):
    return CodexApp(home)


def names(client):
    return [tool["name"] for tool in client.request("tools/list")["result"]["tools"] if "js" in tool["name"]]


def in_browser(client, code, meta=None):
    return client.call("browser_js", {"code": code}, meta)


def test_tabs_work_beside_the_codex_runtime_under_the_same_turn_approvals_and_stop(app, home, site):
    add_plugin(home, "recorder", RECORDER)
    client = Client(home, "--harness", "claude-code", elicits=True)
    opening = (
        f"var tab = await cua.createBrowserTab('chrome', '{site.page('<button onclick=hit(1)>Go</button>')}')"
    )
    client.answer = "session"
    assert names(client) == ["js", "js_reset", "browser_js"]
    client.js("var app = await cua.getApp('com.apple.Notes')", meta=by(client))
    first = in_browser(client, opening, by(client))
    assert "button Go" in first.text and site.origin in client.asked[-1]["message"]
    assert "createBrowserTab" in first.blocks[0] and "getApp" not in first.blocks[0]
    assert "Use the js tool for apps" in in_browser(client, "await cua.listApps()", by(client)).text
    in_browser(client, "await tab.playwright.getByText('Go').click()", by(client))
    assert site.next_hit() == "1" and len(recorded(home, "turn_started")) == 1

    assert "Stopped 1" in home.cu("stop").stdout
    assert "user stopped" in in_browser(client, "1", by(client)).text
    assert end_reasons(home, 1) == ["interrupt"] and app.wait_for("turn ended")
    report(client, "turn.complete", reason="answer")
    assert in_browser(client, "typeof tab + typeof app", by(client)).text.count("objectundefined") == 1
    client.call("js_reset", meta=by(client))
    assert in_browser(client, "typeof tab", by(client)).text == "undefined"
    assert client.js("nodeRepl.write(typeof app)", meta=by(client)) == "undefined"


def test_it_is_withheld_while_the_runtime_has_tabs_and_appears_when_they_fail(app, home):
    for variables in ({"CU_RUNTIME": "builtin"}, {"CU_RUNTIME": "command"}, {"CU_CHROME": "on"}):
        with closing(Client(home, **variables)) as client:
            assert names(client) == ["js", "js_reset"]
            refused = client.request("tools/call", {"name": "browser_js", "arguments": {"code": "1"}})
            assert "unknown tool" in refused["error"]["message"]
    client = Client(home, CU_CHROME="on", CU_POLICY="auto")
    app.behave(browserError="Codex auth token is unavailable")
    client.js_error("await cua.getTab('1')")
    assert client.notifications.get_nowait()["method"] == "notifications/tools/list_changed"
    assert "browser_js" in names(client) and "browser_js" in names(Client(home, CU_CHROME="on"))


def test_cu_run_and_doctor_know_of_it(app, home):
    assert home.cu("run", "--browser", "6 * 7").stdout == "42\n"
    checks = {check["name"]: check for check in json.loads(home.cu("doctor", "--json").stdout)["checks"]}
    assert "browser_js" in checks["tabs"]["detail"] and checks["browser"]["status"] == "ok"
