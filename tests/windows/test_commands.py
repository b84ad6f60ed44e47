"""What differs on Windows for someone who installs cu and runs its commands."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing

import anyio
import psutil
import pytest

from cu_core import activity
from cu_core.system import process_groups
from cu_core.system.shared_files import WatchedFile, write_atomically
from cu_core.wire import local
from cu_core.wire.peer import Peer, answer_ping
from support.client import Client
from support.home import CU, PATIENCE, ROOT
from support.waiting import until


def relay_of(home):
    [address] = (home.cu_home / "state/run").glob("relay-*.sock")
    return psutil.Process(int(address.stem.removeprefix("relay-")))


def test_setup_registers_the_installed_program_and_uninstall_takes_it_out(home):
    harnesses = [
        word for name in ("claude-code", "codex", "pi", "hermes", "gemini") for word in ("--agent", name)
    ]
    planted = "@echo ran> %~dp0ran.txt"
    for name in ("codex", "claude", "cu", "node"):
        home.write(f"project/{name}.bat", planted)
    done = home.cu("setup", *harnesses, "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads((home.path / ".claude.json").read_bytes())["mcpServers"]["cu"]["command"] == str(CU)
    assert home.cu("uninstall", "--yes").returncode == 0
    left = [path for path in home.path.rglob("*") if path.is_file() and not path.is_relative_to(home.cu_home)]
    assert sorted(path.suffix for path in left) == [".bat"] * 4


def test_cells_keep_variables_time_out_and_are_stopped(home):
    with closing(Client(home)) as client:
        assert client.js("var kept = 'é😀'; kept") == "é😀"
        assert "timed out" in client.js_error("while (true) {}", timeout_ms=500)
        assert client.js("typeof kept") == "undefined"
        assert "Stopped 1" in home.cu("stop").stdout
        assert "user stopped" in client.js_error("1")
    assert "by the user" in home.cu("log").stdout


def test_stop_gives_up_on_a_frozen_relay_and_status_still_lists_it(home):
    with closing(Client(home)):
        (frozen := relay_of(home)).suspend()
        try:
            for _ in range(2):  # The second finds its pipe busy.
                assert "did not answer" in home.cu("stop").stderr
            assert f"relay {frozen.pid} does not answer" in home.cu("status").stdout
        finally:
            frozen.resume()


def test_piped_output_is_utf8(home):
    assert home.cu("run", "'é😀日'").stdout == "é😀日\n"


def test_a_suggested_command_runs_when_pasted(home):
    words = ["sites", "allow", "https://*.a.example", "--unattended"]
    code = f"import cu_core; print(cu_core.spoken_command(*{words}))"
    line = home.run(sys.executable, "-c", code).stdout.strip()
    assert not line.startswith(('"', "'"))
    subprocess.run(line, shell=True, env=home.env, stdin=subprocess.PIPE, check=True, timeout=PATIENCE)
    assert "https://*.a.example" in home.cu("sites").stdout


def test_a_console_with_no_window_is_not_asked(home):
    done = subprocess.run(
        [CU, "sites", "allow", "example.com"],
        env=home.env,
        capture_output=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
        timeout=PATIENCE,
    )
    assert done.returncode == 1 and b"in a terminal of their own" in done.stderr


def test_the_first_message_on_a_new_connection_arrives(tmp_path):
    async def serve(channel):
        await Peer(channel, {"ping": answer_ping}).serve()

    async def ask():
        async with local.listening(path := tmp_path / "one.sock", serve):
            with anyio.fail_after(PATIENCE), closing(await local.connect(path)) as channel:
                async with Peer(channel, {}).serving() as peer:
                    return bytes(await peer.request("ping", {}))

    assert anyio.run(ask) == b"{}"


def test_a_file_is_replaced_while_others_read_it(tmp_path):
    path, done, failures = tmp_path / "grants.json", threading.Event(), []
    write_atomically(path, b"0")

    def read():
        try:
            while not done.wait(0.001):
                int(WatchedFile(path, bytes).read())
        except Exception as error:
            failures.append(error)

    readers = [threading.Thread(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    try:
        with open(path, "rb") as held:
            threading.Timer(0.1, held.close).start()
            for number in range(50):
                write_atomically(path, b"%d" % number)
    finally:
        done.set()
        for reader in readers:
            reader.join()
    assert (path.read_bytes(), failures) == (b"49", [])


@pytest.mark.parametrize("count", [1, 3])
def test_the_log_loses_nothing_to_other_writers_or_to_rotation(home, monkeypatch, count):
    monkeypatch.setenv("CU_HOME", str(home.cu_home))
    activity.log_activity("call", "js")  # As an idle relay has.
    code = (
        "from cu_core import activity; activity.MAX_FILE_BYTES = 50_000; input()\n"
        f"for _ in range({900 // count}): activity.log_activity('call', 'js')"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", code], env=home.env, stdin=subprocess.PIPE)
        for _ in range(count)
    ]
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()
    assert [writer.wait(PATIENCE) for writer in writers] == [0] * count
    entries = [json.loads(line) for file in activity.log_files() for line in file.read_bytes().splitlines()]
    assert len(entries) == 901


def test_a_kill_reaches_a_child_s_children_but_not_what_it_started_apart(home):
    code = """import os, subprocess, sys
from cu_core import apart
idle = [sys._base_executable, "-c", "import time; time.sleep(600)"]
print(subprocess.Popen(idle).pid, subprocess.Popen(idle, **apart(os.environ)).pid, flush=True)
input()"""
    options = process_groups.apart(home.env)
    child = subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    )
    ordinary, separate = (psutil.Process(int(pid)) for pid in child.stdout.readline().split())
    process_groups.kill_group(child.pid)
    ordinary.wait(PATIENCE)
    assert separate.is_running()


def test_ctrl_c_in_the_harness_s_console_misses_what_was_started_apart(home):
    waiting = "import time; print(flush=True)\nwhile True: time.sleep(0.05)"
    code = f"""import ctypes, os, signal, subprocess, sys
from cu_core import apart
def start(code, **options):
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    child = subprocess.Popen([sys.executable, "-c", code], **pipes, **options)
    child.stdout.readline()
    return child
ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)  # Whether Ctrl+C is ignored is inherited.
signal.signal(signal.SIGINT, lambda *_: None)
separate = start("print(flush=True); print(input())", **apart(os.environ))
ordinary = start({waiting!r})
os.kill(0, signal.CTRL_C_EVENT)
print(ordinary.communicate()[1].split()[-1].decode(), separate.communicate(b"alive")[0].decode())"""
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=home.env,
        input="",
        capture_output=True,
        text=True,
        creationflags=subprocess.CREATE_NO_WINDOW,  # A console of its own, which pytest is not on.
        timeout=PATIENCE,
    )
    assert done.stdout.split() == ["KeyboardInterrupt", "alive"], done.stderr


def test_the_marketplace_s_starter_takes_its_lock_and_knows_a_windows_venv(home):
    code = f"""import runpy, sys
from pathlib import Path
start = runpy.run_path({str(ROOT / "adapters/claude_code/marketplace/start.py")!r})
with open("lock", "w") as lock:
    start["_wait_for_lock"](lock.fileno())
print(start["PYTHON"].with_stem("cu").relative_to(start["DATA"]))"""
    done = home.run(sys.executable, "-c", code)
    assert done.stdout.strip() == os.path.join("venv", "Scripts", "cu.exe"), done.stderr


def test_a_conversation_belongs_to_the_harness_and_not_to_a_launcher(home, site):
    client = Client(home, elicits=True)
    client.answer = "deny"
    assert "not approved" in client.js_error(f"await cua.createBrowserTab('chrome', '{site.origin}')")
    [stored] = until(lambda: list((home.cu_home / "state/run/conversations").glob("*.json")))
    assert json.loads(stored.read_bytes())["owner"]["pid"] == os.getpid()
    client.close()
