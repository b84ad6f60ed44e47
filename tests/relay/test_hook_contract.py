"""What hookspecs.py promises about order, blocking, failures and loading."""

import json
import os
import re
import textwrap

import pytest
from filelock import FileLock

from cu_core.plugins import hookspecs
from support import asking
from support.browser_cli import BrowserCli
from support.client import Client
from support.home import ROOT
from support.http_api import Api
from support.plugins import RECORDER, add_plugin, end_reasons, recorded
from support.waiting import until

STOPPED = "The user stopped computer use"
BLOCKS = """
def block():
    Path.home().joinpath("blocking").touch()
    time.sleep(600)
"""


def plugin(home, name, source):
    head = "import time; from pathlib import Path; from cu_core import *\n"
    add_plugin(home, name, head + textwrap.dedent(source).lstrip("\n"))


def answering(home, name, decision, options="", more=""):
    plugin(home, name, f"@hookimpl({options})\ndef cu_request_approval(): return {decision}\n{more}")


def command(client, line):
    return client.call("host_event", {"event": "command", "session": "s", "line": line})


@pytest.mark.parametrize(
    ("first_by_name", "last_by_name", "allowed"),
    [
        (("'once'", "trylast=True"), ("'deny'", "tryfirst=True"), False),
        (("'once'", ""), ("'deny'", "tryfirst=True"), False),
        (("'deny'", "trylast=True"), ("'once'", ""), True),
        (("'once'", ""), ("'deny'", ""), True),
    ],
)
def test_tryfirst_and_trylast_decide_the_order(home, first_by_name, last_by_name, allowed):
    asking.add_asking_runtime(home)
    answering(home, "alpha", *first_by_name)
    answering(home, "omega", *last_by_name)
    assert asking.accepted(Client(home), asking.origin("https://a.test")) == allowed


@pytest.mark.parametrize(("options", "allowed"), [("", False), ("trylast=True", True)])
def test_a_trylast_plugin_comes_after_the_adapter_too(home, options, allowed):
    asking.add_asking_runtime(home)
    answering(home, "general", "'deny'", options)
    answering(
        home, "mine", "'once'", more="@hookimpl\ndef cu_harnesses(): return [Harness('mine', 'Mine', bool)]"
    )
    assert asking.accepted(Client(home, "--harness", "mine"), asking.origin("https://a.test")) == allowed


@pytest.mark.parametrize("hook", ["cu_request_approval", "cu_before_operation"])
def test_a_blocking_hook_does_not_keep_a_stop_from_working(home, site, hook):
    plugin(home, "slow", f"{BLOCKS}\n@hookimpl\ndef {hook}(): block()")
    client = Client(home)
    call = client.begin_js(f"await cua.createBrowserTab('chrome', '{site.page('Hello')}')")
    until((home.path / "blocking").exists)
    assert home.cu("stop").stdout == "Stopped 1 agent(s).\n"
    assert STOPPED in client.result(call).text and not site.requests
    assert client.close() == 0


@pytest.mark.parametrize("hook", ["cu_identify_turn", "cu_session_started", "cu_turn_started"])
def test_a_blocking_hook_that_waits_for_nobody_is_given_up_and_named(home, hook):
    plugin(home, "slow", f"{BLOCKS}\n@hookimpl\ndef {hook}(): block()")
    client = Client(home)
    call = client.begin_js("6 * 7")
    until((home.path / "blocking").exists)
    assert client.request("ping")["result"] == {} and "does not answer" not in home.cu("status").stdout
    assert client.result(call).text == "42"
    assert re.search(rf"'slow' failed in {hook}: .*over 5 s.*slow\.py, line 6", client.stderr())


def test_a_file_lock_held_elsewhere_does_not_keep_a_stop_from_working(home, site):
    client = Client(home, elicits=True)
    call = client.begin_js(f"await cua.createBrowserTab('chrome', '{site.page('Hello')}')")
    question = client.next_question()
    with FileLock(home.cu_home / "state/run/stored.lock"):
        client.decide(question, "always")
        until(lambda: "approval site" in home.cu("log").stdout)
        assert home.cu("stop").stdout == "Stopped 1 agent(s).\n"
        assert STOPPED in client.result(call).text


def test_a_full_log_whose_lock_is_held_delays_nothing_and_loses_nothing(home):
    log = home.write("cu/state/log/activity.jsonl", "\n" * 5 * 2**20)
    (home.cu_home / "state/run").mkdir()
    with FileLock(home.cu_home / "state/run/log.lock"):
        client = Client(home)
        assert client.js("1") == "1"
        client.close()
    assert '"event":"call"' in log.read_text()


def test_a_synchronous_hook_can_notify_the_harness(home):
    asking.add_asking_runtime(home)
    plugin(home, "loud", "@hookimpl\ndef cu_request_approval(host): host.notify('hello', {}); return 'once'")
    client = Client(home)
    assert asking.accepted(client, asking.origin("https://a.test"))
    assert client.notifications.get_nowait()["method"] == "hello"


@pytest.mark.parametrize("decision", ["session", "deny"])
def test_approval_plugins_answer_for_commands_and_http(home, site, other_site, decision):
    answering(home, "policy", repr(decision))
    opened = BrowserCli(home).run("open", site.page("Hello"))
    status, fields = Api(home).send("navigate", {"url": other_site.page("Hello")})
    if decision == "session":
        assert opened.returncode == 0 and status == 200 and site.requests and other_site.requests
    else:
        assert "denied it" in opened.stderr and (status, fields["kind"]) == (403, "refused")
        assert not (site.requests or other_site.requests)


def test_after_an_approval_hook_has_raised_only_a_person_can_allow(home):
    asking.add_asking_runtime(home)
    answering(home, "broken", "1 / 0")
    add_plugin(home, "lenient", RECORDER.replace("request.target.id)", 'request.target.id); return "once"'))
    assert not asking.accepted(Client(home), asking.origin("https://a.test"))
    assert recorded(home, "approval")
    person = Client(home, elicits=True)
    person.answer = "session"
    assert asking.accepted(person, asking.origin("https://a.test"))


def test_a_killed_relay_s_turn_is_reported_once_on_the_built_in_runtime(home):
    add_plugin(home, "recorder", RECORDER)
    living, dying = Client(home), Client(home)
    living.js("1")
    dying.js("1")
    dying.process.kill()
    dying.process.wait()
    later = [Client(home, initialize=False) for _ in range(3)]
    assert end_reasons(home, 1) == ["orphaned"]
    assert recorded(home, "turn_ended")[0][1] == recorded(home, "turn_started")[1][1]
    for client in (*later, living):
        client.close()
    assert end_reasons(home, 2) == ["orphaned", "shutdown"] and "orphaned" in home.cu("log").stdout


@pytest.mark.parametrize("body", ["1 / 0", "raise SystemExit", "raise CuError('not mine')", "return 7"])
def test_a_command_hook_that_fails_does_not_stop_the_others(home, body):
    plugin(home, "broken", f"@hookimpl(tryfirst=True)\ndef cu_command(): {body}")
    assert command(Client(home, "--harness", "pi"), "stop").text == "No agent is using the computer."


def test_a_third_party_s_command_can_do_what_ours_do(home, site):
    source = """
        @hookimpl
        async def cu_command(name, host: CommandHost):
            if name == "panic":
                sites = [target.id for target in await host.in_use() if target.kind == "site"]
                return f"{host.session.id} {sites} {await host.stop()} {(await host.run_cell('6 * 7'))[-1]}"
    """
    plugin(home, "panic", source)
    client = Client(home, "--harness", "pi", CU_POLICY="auto")
    client.open(site.page("Hello"), meta={"cu/caller": {"session": "s"}})
    assert command(client, "panic").text == f"s ['{site.origin}'] 1 42"
    assert "The commands are: stop" in command(client, "dance").text


@pytest.mark.parametrize(
    ("source", "cause", "line"),
    [
        ("@hookimpl\nasync def cu_identify_turn(): pass", "cu_identify_turn may not be async", 2),
        ("\n@hookimpl\nasync def cu_harnesses(): pass", "cu_harnesses may not be async", 2),
        ("x = 1\n@hookimpl\ndef cu_turn_stated(): pass", "no hook cu_turn_stated", 3),
        ("x = 1\n@hookimpl\ndef cu_turn_started(tern): pass", "tern", 3),
        ("x = 1\nx = (", "SyntaxError", 3),
        ("import json\njson.loads('')", "JSONDecodeError", 3),
        ("def deep(): 1 / 0\n@hookimpl\ndef cu_turn_started(): deep()", "ZeroDivisionError", 2),
        ("@hookimpl\ndef cu_identify_turn(): return 'me'", "'me' is not a Caller", 2),
        ("@hookimpl\ndef cu_runtimes(): return [7]", "AttributeError", 2),
    ],
)
def test_a_plugin_s_mistake_is_named_with_its_file_and_line(home, source, cause, line):
    plugin(home, "broken", source)
    client = Client(home)
    assert client.js("1") == "1"
    assert cause in client.stderr() and f"plugins{os.sep}broken.py, line {line})" in client.stderr()


@pytest.mark.parametrize(
    ("config", "variables"),
    [
        ('disabled_plugins = ["loud", "pi"]', {}),
        ("", {"CU_DISABLED_PLUGINS": "loud,pi"}),
        ('disabled_plugins = ["recorder"]', {"CU_DISABLED_PLUGINS": " pi, loud, "}),
        ("", {"CU_DISABLED_PLUGINS": '["loud", "pi"]'}),
    ],
)
def test_a_disabled_plugin_is_never_imported(home, config, variables):
    plugin(home, "loud", "Path.home().joinpath('imported').touch()")
    add_plugin(home, "recorder", RECORDER)
    home.configure(config)
    home.env.update(variables)
    assert Client(home).js("1") == "1" and recorded(home)
    listed = json.loads(home.cu("adapters", "--json").stdout)
    assert [each["name"] for each in listed if each["disabled"]] == ["loud", "pi"]
    assert "disabled_plugins" in home.cu("setup", "--agent", "pi", "--yes").stderr
    assert not (home.path / "imported").exists()


def test_a_misspelt_disabled_plugin_is_named(home):
    assert (
        "'lound', which is not an installed plugin" in home.cu("adapters", CU_DISABLED_PLUGINS="lound").stderr
    )


def test_a_harness_protects_its_app_and_a_known_one_stays_protected_without_its_adapter(home):
    asking.add_asking_runtime(home)
    plugin(
        home,
        "mine",
        "@hookimpl\ndef cu_harnesses(): return [Harness('m', 'M', bool, host_apps=('com.Mine.App',))]",
    )
    client = Client(home, CU_POLICY="auto", CU_DISABLED_PLUGINS="claude-code")
    for app in ("com.mine.app", "com.anthropic.claudefordesktop"):
        assert "it hosts agents" in asking.refusal(client, asking.app(app))
    assert asking.accepted(client, asking.app("com.mine.other"))


def test_a_harness_names_the_variable_that_marks_its_agent(home, site):
    cli = BrowserCli(home, CU_POLICY="auto", MINE_AGENT="1")
    cli("open", site.page("Hello"))
    assert cli("text") == "Hello"
    plugin(
        home,
        "mine",
        "@hookimpl\ndef cu_harnesses(): return [Harness('m', 'M', bool, agent_variables=('MINE_AGENT',))]",
    )
    assert re.fullmatch(r"<(untrusted-\w+)>\nHello\n</\1>", cli("text"))


def test_the_manual_describes_every_hook_and_exported_name():
    import inspect

    import cu_core

    manual = (ROOT / "docs/adapters.md").read_text()
    for name, hook in vars(hookspecs).items():
        if name.startswith("cu_"):
            row = re.search(rf"(?m)^\| `{name}\({', '.join(inspect.signature(hook).parameters)}\)`.*", manual)
            assert row and ("may be async" in row[0]) == (name in hookspecs.MAY_BE_ASYNC), name
    assert [name for name in cu_core.__all__ if not re.search(rf"[`@]{name}\b", manual)] == []
    assert all(getattr(cu_core, name) is not None for name in cu_core.__all__)
