"""Finding the Codex runtime, launching it, and listing its tools."""

import json
import os
import shutil
import stat
import subprocess
import sys
import time

import pytest

from cu_core.drivers.runtime import explain_choice
from cu_core.errors import CuError
from cu_core.runtimes.builtin.plugin import BuiltinRuntime
from cu_core.runtimes.codex import choosing, installed_app, locations
from cu_core.runtimes.codex.discovery import discover
from cu_core.runtimes.codex.plugin import CodexRuntime
from cu_core.settings import Settings
from support.client import Client
from support.codex_app import VERSION
from support.plugins import add_plugin
from support.waiting import until

NO_SURFACE = "precondition failed: no Computer Use surface"


def tools_of(client):
    return {tool["name"]: tool for tool in client.request("tools/list")["result"]["tools"]}


def launched(app, **variables):
    client = Client(app.home, **variables)
    client.js("1")
    client.close()
    return next(each for each in app.events("start") if each["pid"] == app.events("cell")[-1]["pid"])


@pytest.fixture
def choose(app, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(app.codex_home))
    monkeypatch.setenv("HOME", "/Users/ada")

    def choice(platform, codex=None):
        if install := discover().install:
            with choosing.revising(install) as verdict:
                verdict.tried_at, verdict.failure = 1, None
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            return explain_choice({"builtin": BuiltinRuntime(), "codex": codex or CodexRuntime()}, Settings())

    return choice


def test_the_numerically_newest_whole_entry_is_used_and_the_others_are_explained(app, choose):
    newest = app.install("26.1007.71326")
    newest.write_bytes(b"\xef\xbb\xbf" + newest.read_bytes())
    app.install("latest")
    half = app.install("26.1013.1")
    half.write_text(half.read_text()[:200])
    app.install("26.1013.2", command="node")
    app.install("26.1013.3", enabled=False)
    app.install("26.1013.4", args=["/gone/launch.mjs"])
    (app.cache / "26.1013.5").mkdir()
    assert launched(app)["version"] == "26.1007.71326"
    found = choose("darwin").considered["codex"]
    reasons = dict(line.split(": ", 1) for line in found.passed_over)
    assert found.version == "26.1007.71326"
    for name, word in {
        "latest": "not a version",
        "26.1013.1": "half-written",
        "26.1013.2": "absolute",
        "26.1013.3": "disabled",
        "26.1013.4": "missing",
        "26.1013.5": "cannot read",
        VERSION: "older",
    }.items():
        assert word in reasons[name]


def test_auto_picks_it_only_where_it_can_drive_the_desktop(app, choose, monkeypatch):
    assert [choose(each).runtime for each in ("darwin", "linux", "win32")] == ["codex", "builtin", "builtin"]
    assert "sandbox off" in choose("linux").reason
    app.install(VERSION, {"SKY_CUA_NATIVE_PIPE_DIRECTORY": "pipe"})
    assert choose("win32").runtime == "codex"
    for name, runtime in (("a" * 13, "codex"), ("a" * 14, "builtin")):
        monkeypatch.setenv("HOME", f"/Users/{name}")
        assert choose("darwin").runtime == runtime
    monkeypatch.setenv("HOME", "/Users/ada")
    app.install(VERSION, {"NODE_REPL_TRUSTED_SERVICES": '{"browser": "x"}'})
    assert "has not enabled desktop control" in choose("darwin").reason


def test_auto_does_not_switch_runtimes_while_the_app_updates(app, choose):
    codex = CodexRuntime()
    assert choose("darwin", codex).runtime == "codex"
    shutil.rmtree(app.cache)
    assert (choose("darwin", codex).runtime, choose("darwin").runtime) == ("codex", "builtin")


def test_its_own_tools_are_listed_corrected_and_cached_by_version_and_options(app, home):
    client = Client(home)
    tools = tools_of(client)
    assert client.server["instructions"].endswith(f"Use js, of {VERSION}.")
    assert "experimental" not in client.server["capabilities"]
    assert list(tools) == ["js", "js_reset"]
    assert tools["js"]["description"] == f"Drive browser,computer, in {VERSION}."
    assert tools["js"]["annotations"]["readOnlyHint"] is False
    assert tools_of(Client(home)) == tools
    assert len(app.events("start")) == 1 and not app.events("cell")
    assert (
        "Drive computer with audio"
        in tools_of(Client(home, CU_CHROME="off", CU_AUDIO="on"))["js"]["description"]
    )
    app.install("27.1", enabled_tools=["js", "turn_ended"])
    assert list(tools_of(Client(home))) == ["js"]
    assert "error" in client.request("tools/call", {"name": "turn_ended", "arguments": {}})


def test_an_update_of_cu_lists_the_tools_afresh(app, home):
    Client(home)
    add_plugin(home, "newer", "import cu_core; cu_core.__version__ = '99'")
    Client(home)
    assert len(app.events("start")) == 2


def test_a_slow_signature_check_does_not_hold_up_the_harness_s_start(app, home):
    shutil.rmtree(app.cache)
    slow = f"""import threading
from cu_core.runtimes.codex import installed_app, surface
installed_app.LINUX_APP, surface.LISTING_SECONDS = '{app.folder}', 0.2
installed_app.verify = lambda app: threading.Event().wait()"""
    add_plugin(home, "slow", slow)
    client = Client(home)
    assert "js_reset" in tools_of(client) and "did not list its tools" in client.stderr()
    assert not app.events("start") and client.close() == 0


def test_a_runtime_that_freezes_at_its_start_leaves_codex_cli_time_to_connect(app, home):
    app.behave(freezesAtStart=True)
    client = Client(home, initialize=False)
    hello = client.begin("initialize", {})
    app.wait_for("start")
    started = time.monotonic()
    assert "result" in client.reply(hello) and time.monotonic() - started < 9.5
    app.behave()
    assert client.js("nodeRepl.write(1)") == "1"
    assert client.notifications.get_nowait()["method"] == "notifications/tools/list_changed"


def test_a_running_relay_follows_an_update_at_its_next_launch(app, home):
    client = Client(home)
    assert client.request("server/discover")["error"]["code"] == -32601
    app.install("27.1")
    assert client.call("js", {"code": "1"}).blocks[0].startswith("## Computer Use")
    assert app.events("start")[-1]["version"] == "27.1"
    assert client.notifications.get_nowait()["method"] == "notifications/tools/list_changed"
    assert "27.1" in tools_of(client)["js"]["description"]


def test_the_child_has_its_own_group_and_only_what_it_needs(app, home):
    folder = home.write("elsewhere/file", "").parent
    app.install(VERSION, {"SKY_ENABLE_AUDIO": "1"}, env_vars=["WANTED", "OPENAI_API_KEY"], cwd=str(folder))
    secrets = {"ANTHROPIC_API_KEY": "s3cret", "OPENAI_API_KEY": "s3cret", "GITHUB_TOKEN": "s3cret"}
    client = Client(home, WANTED="yes", CU_CHROME="off", **secrets)
    assert "Use browser_js" in client.js_error("await cua.getTab('1')")
    start = app.events("start")[-1]
    environment = start["environment"]
    assert "s3cret" not in json.dumps(environment) and "SKY_ENABLE_AUDIO" not in environment
    assert (environment["WANTED"], start["cwd"]) == ("yes", str(folder))
    assert environment["CUA_REPL_ENABLED_SURFACES"] == "computer"
    assert list(json.loads(environment["NODE_REPL_TRUSTED_SERVICES"])) == ["sky"]
    assert os.getpgid(start["pid"]) != os.getpgid(client.process.pid)


def test_its_stderr_goes_to_a_private_file_alone(app, home):
    client = Client(home)
    client.js_error("for (;;); // hunter2", timeout_ms=50)

    def holders():
        return [
            path for path in home.cu_home.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()
        ]

    until(lambda: app.events("turn ended") and not app.journal())
    [log] = until(holders)
    assert log.parent.name == "stderr" and stat.S_IMODE(log.stat().st_mode) == 0o600
    assert "hunter2" not in client.stderr()


def test_with_no_runtime_a_call_fails_and_no_other_is_used(app, home):
    shutil.rmtree(app.cache)
    client = Client(home)
    assert list(tools_of(client)) == ["js", "js_reset", "browser_js"]
    error = client.js_error("1")
    assert error.startswith(NO_SURFACE) and "cu setup --runtime builtin" in error
    app.install(VERSION, {"CUA_REPL_ENABLED_SURFACES": "browser"})
    assert client.js("nodeRepl.write(1)") == "1"
    assert Client(home, CU_CHROME="off").js_error("1").startswith(NO_SURFACE)


def test_with_no_cache_it_starts_from_an_app_that_only_its_owner_can_change(app, home):
    shutil.rmtree(app.cache)
    add_plugin(
        home, "moved", f"from cu_core.runtimes.codex import installed_app as a; a.LINUX_APP = '{app.folder}'"
    )
    home.run("chmod", "-R", "go-w", app.folder)
    start = launched(app)
    assert start["version"] == "0.0.27/2026-b77d"
    assert start["environment"]["PATH"].startswith(f"{app.resources}/cua_node/bin:")
    kernel = next(app.resources.rglob("kernel.mjs"))
    kernel.chmod(0o666)
    assert f"other users can write to {kernel}" in Client(home).js_error("1")


def test_doctor_ends_its_turn_even_when_a_reply_is_unknown(app, home):
    app.behave(reply={"output": "hi"})
    assert "replied in a way that cu does not know" in home.cu("doctor").stdout
    assert app.wait_for("service told")[0]["thread-id"].startswith("cu-doctor-")


def test_a_mac_app_must_carry_its_maker_s_signature(app, home, monkeypatch):
    bundle = home.path / "ChatGPT.app"
    shutil.copytree(app.resources, bundle / "Contents/Resources")
    plist = "<plist><dict><key>CFBundleShortVersionString</key><string>26.9</string></dict></plist>"
    home.write(bundle / "Contents/Info.plist", plist)
    assert installed_app.install_in(bundle).version == "26.9"
    commands = []

    def codesign(command, **options):
        commands.append(command)
        return subprocess.CompletedProcess(
            command, 3, "", "code failed to satisfy specified code requirement(s)"
        )

    monkeypatch.setattr(subprocess, "run", codesign)
    with pytest.raises(CuError, match="does not carry OpenAI's signature"):
        installed_app.verify(bundle)
    assert commands[0][-1] == str(bundle) and locations.TEAM_ID in commands[0][commands[0].index("-R") + 1]


def test_windows_copy_of_the_runtime_is_understood(home):
    for name in ("node.exe", "node_repl.exe", "node_modules/@oai/cua-repl/bin/cua-repl.mjs"):
        home.write(f"cua_node/1b23/bin/{name}", "")
    home.write("cua_node/1b23/manifest.json", '{"runtime_archive_version": "0.0.28"}')
    entry = installed_app.install_in(home.path / "cua_node/1b23").entry
    assert entry.command.endswith("bin/node.exe")
    assert entry.env["NODE_REPL_NODE_MODULE_DIRS"].endswith("bin/node_modules")
