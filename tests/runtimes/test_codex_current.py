"""The ChatGPT app as it is since 26.1029, and when `auto` picks its runtime."""

import json
import shutil
import string
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cu_core.errors import CuError
from cu_core.runtimes.codex import service
from cu_core.runtimes.codex.install import ServerEntry
from cu_core.runtimes.codex.wrapper import unwrapped
from support.client import Client
from support.codex_app import ACCESS_CHECK, CURRENT_VERSION, VERSION, WRAPPER
from support.home import PATIENCE
from support.plugins import add_plugin
from support.reports import by, report
from support.waiting import until

NOTES = "var app = await cua.getApp('com.apple.Notes')"
REFUSED = "The browser access host is unavailable"


def tools_of(client):
    return {tool["name"]: tool for tool in client.request("tools/list")["result"]["tools"]}


def choice(home):
    return json.loads(home.cu("status", "--json").stdout)["runtime"]


def test_the_wrapped_entry_is_started_through_the_app_s_launcher_with_its_whole_environment(app, home):
    entry = app.install_current(f"export EXTRA='a b'\nexport MORE=\"${{MORE:-x}}\";{WRAPPER}")
    assert "App: com.apple.Notes" in Client(home).js(NOTES)
    environment = app.events("start")[-1]["environment"]
    assert environment.items() >= {**entry["env"], "EXTRA": "a b", "MORE": "x", ACCESS_CHECK: ""}.items()
    verbatim = Client(home, command=[entry["command"], *entry["args"]], elicits=True, **entry["env"])
    assert "native pipe startup failed" in verbatim.js_error(NOTES, meta=app.events("cell")[0]["meta"])


@pytest.mark.parametrize(
    "script",
    ['touch x; exec "$@"', 'export A="$(id)"; exec "$@"', 'export A="${B-}"; exec "$@"', 'exec "$@" --more'],
)
def test_a_wrapper_that_does_more_than_export_is_not_followed(script):
    with pytest.raises(CuError, match="does more than export"):
        unwrapped(ServerEntry("/bin/sh", ["-c", script, "cua-repl", "/app/node_repl"]))


def test_what_the_wrapper_runs_must_be_the_app_s_server_with_its_launcher(app, home):
    shutil.rmtree(app.cache)
    app.on_macos(27, full_disk_access=True)
    app.install_current(program="/bin/cat", version="27.2")
    app.install_current(program="/gone/node_repl", version="27.1")
    app.install_current()
    next(app.resources.rglob("cua-repl.mjs")).unlink()
    chosen = choice(home)
    reasons = chosen["considered"]["codex"]["passed_over"]
    assert chosen["runtime"] == "builtin" and not app.events("start")
    assert ["not an existing node_repl" in each for each in reasons] == [True, True, False]
    assert "launcher" in reasons[2]


def test_the_app_s_scripts_are_run_by_its_node_and_never_by_a_shell(app, home):
    app.install_current()
    scripts = app.resources / "plugins/openai-bundled/plugins/chrome/scripts"
    both = '// 2>/dev/null; touch ran-as-shell\nconsole.log(`{"installed": true, "enabled": false}`)'
    home.write(scripts / "check-extension-installed.js", both)
    assert "extension is turned off" in home.cu("doctor").stdout
    assert not (home.project / "ran-as-shell").exists()


def test_the_model_gets_no_host_only_direction_and_no_browser_that_is_off(app, home):
    app.install_current()
    with_chrome = tools_of(client := Client(home))["js"]["description"]
    assert "getTab" in with_chrome and with_chrome.endswith('cua.getApp("Example");\n```')
    assert tools_of(Client(home, CU_CHROME="off"))["js"]["description"] == (
        'Control apps or browsers.\n\nFor an app:\n\n```javascript\nlet app = await cua.getApp("Example");\n```'
        "\n\nThis tool has no browser. Use browser_js for tabs."
    )
    tree = '1 text ::browser-complete{title="x"}\n2 button Go'
    blocks = ['## Computer Use\n\nEnd with ::browser-complete{title="x"}.\n\nThe API.', tree]
    app.behave(reply={"content": [{"type": "text", "text": text} for text in blocks]})
    assert client.call("js", {"code": "1"}).blocks == ["## Computer Use\n\nThe API.", tree]


@pytest.mark.parametrize("launch", ["cached", "an older entry", "uncached"])
def test_the_access_check_is_in_place_in_every_kind_of_launch(app, home, launch):
    app.install_current(WRAPPER if launch == "cached" else "something new")
    if launch == "uncached":
        shutil.rmtree(app.cache)
        moved = f"from cu_core.runtimes.codex import installed_app as a; a.LINUX_APP = '{app.folder}'"
        add_plugin(home, "moved", moved)
        home.run("chmod", "-R", "go-w", app.folder)
    client = Client(home)
    error = client.js_error("await cua.getTab('7')")
    assert error.startswith(REFUSED) and "leaves that check in place. Use browser_js" in error
    assert "browser_js" in tools_of(client) and not app.held_tabs()


def test_a_browser_that_the_app_left_out_is_not_put_back(app, home):
    app.install(VERSION, {"CUA_REPL_ENABLED_SURFACES": "computer"})
    assert "Use browser_js" in Client(home).js_error("await cua.getTab('7')")


def test_auto_waits_for_a_trial_of_each_version_and_never_switches_a_session(app, home):
    app.install_current()
    app.on_macos(27, full_disk_access=True)
    assert "has not been tried yet" in choice(home)["reason"]
    first = Client(home)
    until((home.cu_home / "state/codex/trial.json").exists)
    assert first.js("6 * 7") == "42"  # Only the built-in runtime prints a cell's last value.
    assert choice(home)["runtime"] == "codex" and not app.events("answer")
    second = Client(home)
    assert list(tools_of(second)) == ["js", "js_reset", "browser_js"]
    app.install_current(version="27.1")
    assert "27.1 has not been tried yet" in choice(home)["reason"]
    assert "App: com.apple.Notes" in second.js(NOTES)


def test_auto_says_why_the_trial_failed_where_the_app_has_no_service(app, home):
    app.install_current()
    app.on_macos(26, full_disk_access=True)
    shutil.rmtree(app.service)
    assert home.cu("setup", "--agent", "pi", "--yes").returncode == 0
    chosen = choice(home)
    assert chosen["runtime"] == "builtin"
    assert f"{CURRENT_VERSION} failed its trial (apps: Sky Computer Use native pipe" in chosen["reason"]
    assert "native pipe startup failed" in Client(home, CU_RUNTIME="codex").js_error(NOTES)


@pytest.mark.parametrize("macos", [15, 27])
def test_a_closed_container_rules_it_out_with_no_prompt(app, home, macos):
    app.install_current()
    app.on_macos(macos, full_disk_access=False)
    assert Client(home).js("6 * 7") == "42"
    assert "Full Disk Access" in choice(home)["reason"]
    assert not (home.path / "prompted").exists() and not app.events("start")
    assert "should give Full Disk Access" in Client(home, CU_RUNTIME="codex").js_error("1")


def test_text_that_the_keyboard_lacks_is_pasted_and_return_is_still_pressed(app, home):
    client = Client(home)
    client.js(f"{NOTES}; await app.typeText('plain')")
    client.js(f"{NOTES}; await app.typeText('한글 é😀\\nabc\\n')")
    sent = [(each["how"], each["text"]) for each in app.events("text")]
    assert sent[:2] == [("typed", "plain"), ("pasted", "한글 é😀")]
    assert sent[2:] == [("typed", "\n"), ("typed", "abc"), ("typed", "\n")]


def test_ascii_is_pasted_while_the_layout_has_no_key_for_it(app, home):
    layout = home.write("keyless", "")
    asking = f"pasting.LAYOUT_COMMAND, pasting.LAYOUT_SECONDS = ['/bin/cat', '{layout}'], {PATIENCE}"
    add_plugin(home, "layout", f"from cu_core.runtimes.codex import pasting; {asking}")
    client = Client(home)
    client.js(NOTES)

    def type_under(keyless, text):
        layout.write_text(keyless)
        app.behave(keyless=keyless)
        before = len(app.events("text"))
        assert "may drop" not in client.js(f"await app.typeText({json.dumps(text)})")
        return [(each["how"], each["text"]) for each in app.events("text")[before:]]

    russian = string.ascii_letters + "$'`"
    assert type_under(russian, "Room 4\r\n12") == [("pasted", "Room 4"), ("typed", "\r\n"), ("typed", "12")]
    assert type_under(russian, "$4") == [("pasted", "$4")]
    assert type_under("", "Room 4\n") == [("typed", "Room 4\n")]
    layout.unlink()
    assert "may drop characters" in client.js("await app.typeText('Room')")


def test_the_runtime_s_own_warning_is_shown(app, home):
    app.behave(risk={"riskLevel": "high", "warningSubtitle": "It can read\x1b your messages."})
    client = Client(home, elicits=True, CU_POLICY="ask")
    client.answer = "session"
    client.js(NOTES)
    assert r"The runtime says: It can read\x1b your messages." in client.asked[-1]["message"]


def test_only_a_service_from_before_an_update_is_ended(app, home):
    program = app.service / "Contents/MacOS/SkyComputerUseService"
    program.parent.mkdir(parents=True)
    shutil.copy("/bin/sleep", program)
    running = subprocess.Popen([program, "600"], env=home.env)
    began, client = time.monotonic(), Client(home)
    app.behave(appError="Sky Computer Use native pipe startup failed")
    assert "has ended it" not in client.js_error(NOTES) and running.poll() is None
    until(lambda: time.monotonic() - began > service.CLOCK_SLACK_SECONDS + 1)
    program.unlink()
    shutil.copy("/bin/sleep", program)
    assert "cu has ended it" in client.js_error(NOTES) and running.wait(PATIENCE) < 0


def test_a_turn_end_that_the_service_missed_is_sent_again_by_the_next_relay(app, home):
    app.behave(turnEndCommandFails=True)
    client = Client(home, "--harness", "claude-code")
    client.js(NOTES, meta=by(client))
    report(client, "turn.complete", reason="answer")
    until(lambda: [turn for turn in app.journal() if turn["owner"] is None], app.journal)
    app.behave()
    Client(home)
    assert app.wait_for("service told") and until(lambda: not app.journal())
    assert client.js("nodeRepl.write(app.id)", meta=by(client)) == "com.apple.Notes"


def test_a_relay_that_closes_just_as_the_service_is_told_leaves_no_open_turn(app, home):
    client = Client(home, "--harness", "claude-code")
    client.js(NOTES, meta=by(client))
    [relay] = home.processes(" serve ")
    app.behave(turnEndCommandFreezes=relay.pid)
    with ThreadPoolExecutor() as pool:
        pool.submit(report, client, "turn.complete", reason="answer")
        app.wait_for("service told")
        until(lambda: not home.processes("turn-ended"))
        relay.terminate()
        relay.resume()
    until(lambda: not app.journal(), app.journal)


def test_cards_and_credentials_are_masked(app, home):
    url = "https://ada:hunter2@shop.example/pay?token=hunter2&page=2"
    lines = [
        f'Browser tab: 1, URL: "{url}".',
        "2 text field (settable) Card number, Value: 4242 4242 4242 4242",
    ]
    meta = {"codex/toolSurface": {"openTabs": [{"url": url}]}}
    app.behave(reply={"content": [{"type": "text", "text": "\n".join(lines)}], "_meta": meta})
    result = Client(home).call("js", {"code": "1"})
    assert "hunter2" not in json.dumps(result.raw) and "page=2" in result.text
    assert result.text.endswith("Card number, Value: ••••")
