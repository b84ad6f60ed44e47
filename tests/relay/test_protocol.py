import json
import signal
import socket

import pytest

from support.client import Client
from support.home import CU
from support.plugins import add_plugin
from support.waiting import until

RUNTIME = "cu_core runtime"


def test_listing_starts_no_runtime(home):
    client = Client(home)
    assert [tool["name"] for tool in client.request("tools/list")["result"]["tools"]] == ["js", "js_reset"]
    assert client.call("js_reset").text == "js kernel reset"
    assert not home.processes(RUNTIME)


def test_tool_definitions_are_flat_and_short_enough_for_every_harness(home):
    for tool in Client(home).request("tools/list")["result"]["tools"]:
        schema = tool["inputSchema"]
        assert schema["type"] == "object" and not schema.keys() & {"oneOf", "anyOf", "allOf"}
        assert len(json.dumps(tool)) < 850


def test_discover_is_refused_and_initialize_follows(home):
    client = Client(home, initialize=False)
    assert client.request("server/discover")["error"]["code"] == -32601
    assert (
        client.request("initialize", {"protocolVersion": "2025-11-25"})["result"]["protocolVersion"]
        == "2025-11-25"
    )


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"{not json", -32700),
        (b"\xff\xfe", -32700),
        (b"[1, 2]", -32600),
        (b"{}", -32600),
        (b'{"id": {}, "method": "ping"}', -32600),
        (b'{"params": ' + b"[" * 100_000, -32700),
        (b"x" * (65 << 20), -32600),
    ],
    ids=range(7),
)
def test_a_malformed_line_is_answered_and_the_relay_lives_on(agent, line, code):
    agent.write(line + b"\n")
    assert agent.reply(None)["error"]["code"] == code
    assert agent.js("1") == "1"


def test_unknown_methods_tools_and_arguments_are_named(agent):
    assert "nope" in agent.request("nope")["error"]["message"]
    assert "turn_ended" in agent.request("tools/call", {"name": "turn_ended"})["error"]["message"]
    assert "$.arguments" in agent.request("tools/call", {"name": "js", "arguments": 1})["error"]["message"]
    for arguments, named in [
        ({}, "code"),
        ({"code": 1}, "code"),
        ({"code": "", "timeout_ms": "x"}, "timeout_ms"),
    ]:
        result = agent.call("js", arguments)
        assert result.is_error and named in result.text


def test_string_ids_come_back_as_they_were_sent(agent):
    agent.send(id="first", method="tools/call", params={"name": "js", "arguments": {"code": "1"}})
    assert agent.result("first").text == "1"


def test_a_dead_runtime_is_started_again(home):
    client = Client(home)
    client.js("let kept = 1")
    [runtime] = home.processes(RUNTIME)
    runtime.kill()
    until(lambda: not runtime.is_running() and not home.processes("builtin.kernel"))
    client.request("ping")  # By its answer, the relay has read the end of the runtime's output.
    assert client.js("typeof kept").splitlines() == [
        "The runtime had ended and was started again, so earlier variables are gone.",
        "undefined",
    ]


def test_a_runtime_that_dies_under_a_call_fails_it(home):
    client = Client(home)
    running = client.begin_js("for (;;);", timeout_ms=600_000)
    until(lambda: home.processes("builtin.kernel"))
    home.processes(RUNTIME)[0].kill()
    assert "runtime ended (signal 9" in client.result(running).text
    assert client.js("1") == "1"


def test_reset_stops_the_running_cell(agent):
    running = agent.begin_js("for (;;);", timeout_ms=600_000)
    assert agent.call("js_reset").text == "js kernel reset"
    assert agent.result(running).text == "js execution reset"
    assert agent.js("1") == "1"


@pytest.mark.parametrize("ending", [None, "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_nothing_outlives_the_relay(home, ending):
    client = Client(home)
    client.js("1")
    client.begin_js("for (;;);", timeout_ms=600_000)
    if ending:
        client.process.send_signal(signal.Signals[ending])
    assert client.close() == (-9 if ending == "SIGKILL" else 0)
    until(lambda: not home.processes())
    assert client.stderr() == ""


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("policy = ", "line 1"),
        ('polcy = "safe"', "Did you mean policy?"),
        ("policy = “safe”", "curly quote “"),
        ('policy = "safe”', "curly quote ”"),
        ('policy = "yes"', "Choose from ask, auto, safe"),
        ('runtime = "other"', "names 'other'"),
        ("version = 2", "newer cu"),
    ],
)
def test_a_broken_config_fails_calls_until_it_is_mended(home, config, named):
    home.configure(config + "\n")
    client = Client(home)
    assert len(client.request("tools/list")["result"]["tools"]) == 2
    assert named in client.js_error("1")
    home.configure('\ufeffpolicy = "safe"\r\n')
    assert client.js("1") == "1"


def test_stdout_carries_protocol_only(home):
    add_plugin(home, "noisy", "import os; print('noise'); os.system('echo more noise')")
    done = home.cu("serve", stdin='{"jsonrpc": "2.0", "id": 1, "method": "ping"}')
    assert json.loads(done.stdout) == {"jsonrpc": "2.0", "id": 1, "result": {}}
    assert "more noise" in done.stderr


def test_harness_keys_do_not_reach_the_runtime(home):
    Client(home, ANTHROPIC_API_KEY="secret").js("1")
    assert "ANTHROPIC_API_KEY" not in home.processes(RUNTIME)[0].environ()


def test_the_control_socket_is_private_and_reports_agents(home):
    client = Client(home)
    client.js("1")
    [path] = (home.cu_home / "state/run").glob("relay-*.sock")
    assert path.parent.stat().st_mode & 0o777 == 0o700
    with socket.socket(socket.AF_UNIX) as control:
        control.connect(str(path))
        control.sendall(b'{"id": 1, "method": "status"}\n')
        status = json.loads(control.makefile().readline())["result"]
    assert status["pid"] == client.process.pid and status["sessions"][0]["agents"][0]["turn"]
    client.close()
    assert not path.exists()


def test_a_home_too_long_for_a_socket_address_works(home, site):
    client = Client(home, CU_HOME=str(home.path / ("long" * 30)), CU_POLICY="auto")
    assert "text Hello" in client.open(site.page("Hello"))


def test_a_runtime_that_floods_its_stderr_is_neither_blocked_nor_passed_on(home):
    command = ["sh", "-c", 'head -c 5000000 /dev/zero >&2; exec "$0" runtime', str(CU)]
    home.configure(f'runtime = "command"\nruntime_command = {json.dumps(command)}\n')
    client = Client(home)
    assert client.js("6 * 7").endswith("42") and client.stderr() == ""
