"""`cu_before_operation` and `cu_after_operation`, through the manual's audit-log example."""

import json
import signal
import subprocess
from functools import partial

import pytest

from support.browser_cli import BrowserCli
from support.client import Client
from support.codex_app import CodexApp
from support.desktop import Desk
from support.home import CU, ROOT
from support.http_api import Api
from support.plugins import add_plugin
from support.waiting import until

EXAMPLE = ROOT / "docs/examples/cu-audit-log/cu_audit_log.py"
BUTTON = "<button onclick=hit(1)>Go</button>"


@pytest.fixture
def audit(home):
    add_plugin(home, "cu_audit_log", EXAMPLE.read_text())
    home.env["CU_POLICY"] = "auto"

    def entries(*fields):
        log = home.cu_home / "state/audit.jsonl"
        lines = log.read_text().splitlines() if log.exists() else []
        return [tuple(json.loads(line)[field] for field in fields) for line in lines]

    return entries


def test_each_operation_of_a_cell_is_told_with_its_target_and_turn(home, site, other_site, audit):
    client = Client(home)
    client.open(site.page(BUTTON))
    client.js_error(f"await tab.click(1); await tab.goto('{other_site.page('Hello')}'); await tab.click(1)")
    assert audit("operation", "target", "outcome") == [
        ("cua.createBrowserTab", site.origin, "ok"),
        ("tab.getAXState", site.origin, "ok"),
        ("tab.click", site.origin, "ok"),
        ("tab.goto", other_site.origin, "ok"),
        ("tab.click", other_site.origin, "failed"),
        ("tab.getAXState", other_site.origin, "ok"),
    ]
    [(turn,)] = set(audit("turn"))
    assert turn in home.cu("status").stdout


def test_a_refusal_holds_on_every_interface(home, site, audit):
    home.env["AUDIT_READ_ONLY"] = site.origin
    url, client, cli, api = site.page(BUTTON), Client(home), BrowserCli(home), Api(home)
    client.open(url)
    for click in ("tab.click(1)", "tab.playwright.getByText('Go').click()"):
        assert (
            f"tab.click was refused: plugin 'cu_audit_log' says: {site.origin} is read-only"
            in client.js_error(f"await {click}")
        )
    assert client.js("await tab.click(1).catch(error => error.code)") == "refused"
    cli("open", url)
    button = cli.ref("Go")
    for words in (("click", button), ("mouse-click", 20, 20), ("download", button), ("console", "--reload")):
        assert "is read-only" in cli.error(*words)
    status, fields = api.send("act", {"kind": "click", "ref": button})
    assert (status, fields["kind"]) == (403, "refused")
    assert not site.all_hits()
    assert audit("operation", "target", "turn", "outcome")[-1] == ("tab.click", site.origin, None, "refused")


def test_a_refusal_holds_on_a_site_that_the_operation_reaches_later(home, site, other_site, audit):
    home.env["AUDIT_READ_ONLY"] = other_site.origin
    client, cli, guarded = Client(home), BrowserCli(home), other_site.page(BUTTON)
    client.open(site.page(f"<iframe src={guarded}></iframe>"))
    assert "is read-only" in client.js_error(
        "await tab.playwright.frameLocator('iframe').locator('button').click()"
    )
    leaving = f"tab.playwright.evaluate(url => {{ location = url }}, '{guarded}')"
    client.call(
        "js",
        {"code": f"await Promise.all([tab.goto('{guarded}'), {leaving}.catch(String), tab.click([20, 15])])"},
    )
    cli("open", guarded)
    cli("open", site.page("Hello"))
    assert "is read-only" in cli.error("back") and not other_site.all_hits()


def test_an_interrupted_command_and_an_unknown_app_are_reported_too(home, site, audit):
    add_plugin(home, "loud", "print('hello')")
    BrowserCli(home)("open", site.page("Hello"))
    assert BrowserCli(home).json("status")["running"]
    never = site.page(lambda request: (site.hits.put("asked"), request.rfile.read(1)))
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.
    command = subprocess.Popen([CU, "browser", "open", never], env=home.env, preexec_fn=heed)
    site.next_hit()
    command.send_signal(signal.SIGINT)
    assert command.wait() == 130 and audit("operation", "outcome")[-1] == ("tab.goto", "cancelled")
    Client(home).js_error("await cua.getApp('no-such-app')")
    assert audit("operation", "target", "outcome")[-1] == ("cua.getApp", None, "failed")


def test_an_app_s_operations_name_the_app(home, audit):
    desk = Desk(home)
    Client(home).js("var app = await cua.getApp('Mousepad'); await app.typeText('a')", timeout_ms=80_000)
    assert [name for name, _ in audit("operation", "target")] == [
        "cua.getApp", "app.getAXState", "app.typeText", "app.getAXState",
    ]  # fmt: skip
    assert set(audit("target", "outcome")) == {("org.xfce.mousepad", "ok")}
    desk.close()


@pytest.mark.parametrize("ending", ["cancel", "timeout", "runtime dies"])
def test_an_operation_that_is_cut_short_is_still_reported(home, site, audit, ending):
    client = Client(home)
    client.open(site.page("Hello"))
    never = site.page(lambda request: (site.hits.put("asked"), request.rfile.read(1)))
    call = client.begin_js(f"await tab.goto('{never}')", timeout_ms=2000 if ending == "timeout" else 60_000)
    site.next_hit()
    if ending == "cancel":
        client.cancel(call)
    elif ending == "runtime dies":
        home.processes("cu_core runtime")[0].kill()
    outcome = "failed" if ending == "runtime dies" else "cancelled"
    until(lambda: audit("operation", "outcome")[2:] == [("tab.goto", outcome)], lambda: audit("outcome"))


def test_a_guard_that_breaks_lets_nothing_through_and_the_others_still_hear(home, site, audit):
    add_plugin(home, "broken", "from cu_core import hookimpl\n@hookimpl\ndef cu_before_operation(): 1 / 0")
    url, cli = site.page("Hello"), BrowserCli(home)
    for error in (
        Client(home).js_error(f"await cua.createBrowserTab('chrome', '{url}')"),
        cli.error("open", url),
    ):
        assert "broken.py, line 3" in error and "disabled_plugins" in error
    assert not site.requests and audit("outcome") == [("refused",)] * 2
    assert cli("stop") == "not running"
    cli("open", url, CU_DISABLED_PLUGINS="broken")


def test_on_the_codex_runtime_a_cell_is_one_operation(home, audit):
    app = CodexApp(home)
    assert Client(home).js("nodeRepl.write('ran')").endswith("ran") and app.events("cell")
    assert audit("operation", "outcome") == [("js", "ok")]


def test_a_command_notices_a_plugin_that_is_installed_or_changed_later(home, site):
    add_plugin(home, "later", "from inner import *")
    home.write("plugins/inner.py", "")
    cli = BrowserCli(home, CU_POLICY="auto")
    cli("open", site.page("Hello"))
    refusing = (
        "from cu_core import CuError, hookimpl\n@hookimpl\ndef cu_before_operation(): raise CuError('no')"
    )
    home.write("plugins/inner.py", refusing)
    assert "'later' says: no" in cli.error("text")
    home.configure('disabled_plugins = ["later"]')
    assert cli("text") == "Hello"
    add_plugin(home, "another", refusing)
    assert "'another' says: no" in cli.error("text")


def test_the_manual_shows_the_example_whole():
    assert EXAMPLE.read_text() in (ROOT / "docs/adapters.md").read_text()
