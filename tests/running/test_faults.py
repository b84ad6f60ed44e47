"""Kills and freezes every kind of process at random while eight sessions work.

`--faults 1000` is the long run. From 100 on, some sessions replay a flow or use `browser_js`, and a person watches.
"""

import contextlib
import json
import random
import re
import subprocess
import threading
import time
import tomllib

import psutil
import pytest
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from support.client import Client, Result
from support.codex_app import CodexApp
from support.home import CU
from support.waiting import until
from support.watching import Watch

SESSIONS = 8
LONG_RUN = 100
VICTIMS = {
    "client": "cat -u",
    "relay": " serve",
    "runtime": "cu_core runtime",
    "kernel": "builtin.kernel",
    "service": "browser.service",
    "chrome": "--remote-debugging-pipe",
    "watch": " watch --port",
}
PAGE = """<input aria-label=Field><p id=keys>Held: 0</p><script>
const held = new Set(), show = () => keys.textContent = `Held: ${held.size}`
onkeydown = e => show(held.add(e.code)); onkeyup = e => show(held.delete(e.code))
onmousedown = e => show(held.add(e.button)); onmouseup = e => show(held.delete(e.button))</script>"""
WORK = """
globalThis.tab ??= await cua.createBrowserTab('chrome', URL_, {emit: false})
try {
  const field = +/(\\d+) textbox/.exec(await tab.getAXState({emit: false}))[1]
  await tab.click(field); await tab.pressKey(field, 'ctrl+a'); await tab.typeText(null, 'Abc')
} catch (error) { globalThis.tab = undefined; throw error }"""
FLOW = """// cu flow, format 1
// @site ORIGIN_
// @param word "Abc"

const tab = await cua.createBrowserTab("chrome", URL_, {emit: false});
await tab.fill({Field: params.word});
const value = await tab.getValue("Field");
await tab.close();
return value;
"""
REPLAY = """
const word = 'w' + Math.random(), read = await cua.flows.run('typing', {word})
if (read !== word) throw new Error(`a fault in cu: the flow gave ${read}`)"""
HUNG_SECONDS = 80


class Session(threading.Thread):
    """Works until told to stop, and starts a new relay whenever its own has gone, as a harness does."""

    def __init__(self, home, stopping, code, tool="js", runtime="builtin"):
        super().__init__(daemon=True)
        self.home, self.stopping, self.runtime = home, stopping, runtime
        self.call = {"name": tool, "arguments": {"code": code, "timeout_ms": 20_000}}
        self.successes, self.complaints = 0, []

    def run(self):
        while not self.stopping.is_set():
            # The two cats stand for the client's ends of the pipes, so that it can be killed and frozen too.
            client = Client(
                self.home,
                command=["sh", "-c", 'cat -u | "$0" "$(echo serve)" | cat -u', CU],
                initialize=False,
                CU_RUNTIME=self.runtime,
            )
            with contextlib.suppress(OSError):
                self.work(client)
            with contextlib.suppress(OSError):
                client.process.stdin.close()
            if "Traceback" in client.stderr():
                self.complaints.append(client.stderr())

    def work(self, client):
        while not self.stopping.is_set():
            reply = client.reply_unless_gone(client.begin("tools/call", self.call), HUNG_SECONDS)
            if reply is None:
                return
            if reply == "hung":
                left = psutil.Process(client.process.pid).children(recursive=True)
                reply = f"{self.call} hung, with {left}\n{self.home.cu('status').stdout}"
            if isinstance(reply, str) or "result" not in reply or "a fault in cu" in str(reply):
                self.complaints.append(reply)
                return
            self.successes += not Result(reply["result"]).is_error
            self.stopping.wait(0.2)


class Watcher(threading.Thread):
    """Looks at every agent, takes one over now and then, and starts `cu watch` again whenever it has gone."""

    def __init__(self, home, stopping):
        super().__init__(daemon=True)
        self.home, self.stopping = home, stopping
        self.frames, self.take_overs, self.complaints = 0, 0, []

    @property
    def successes(self):
        return min(self.frames, self.take_overs)

    def run(self):
        while not self.stopping.is_set():
            with contextlib.suppress(AssertionError):  # It was killed before it printed its address.
                watch = Watch(self.home)
                with contextlib.suppress(OSError, WebSocketException):
                    self.look(watch)
                if "Traceback" in (printed := watch.close()):
                    self.complaints.append(printed)

    def look(self, watch):
        address, rng, agents, taken = f"127.0.0.1:{watch.port}", random.Random(2), set(), None
        with connect(f"ws://{address}/cu-watch/socket", origin=f"http://{address}", proxy=None) as page:

            def order(kind, agent):
                page.send(json.dumps({"type": kind, "agent": agent}))

            page.send(watch.token)
            while not self.stopping.is_set():
                message = {"type": "nothing"}
                with contextlib.suppress(TimeoutError):
                    message = json.loads(page.recv(1))
                if message["type"] == "agents":
                    known, agents = agents, {agent["id"] for agent in message["agents"]}
                    self.take_overs += any(agent["control"] == "person" for agent in message["agents"])
                    for agent in agents - known:
                        order("show", agent)
                elif message["type"] == "frame":
                    self.frames += bool(message.get("picture"))
                    order("seen", message["agent"])
                if taken and rng.random() < 0.3:
                    order("give", taken)
                    taken = None
                elif agents and not taken and rng.random() < 0.05:
                    order("take", taken := rng.choice(sorted(agents)))


def workers(home, site, stopping, is_long):
    url = json.dumps(site.page(PAGE))
    work = WORK.replace("URL_", url)
    if not is_long:
        return [Session(home, stopping, work) for _ in range(SESSIONS)]
    CodexApp(home)
    home.env["CU_RUNTIME"] = "builtin"
    home.write("cu/flows/typing.js", FLOW.replace("URL_", url).replace("ORIGIN_", json.dumps(site.origin)))
    jobs = [(work,), (work,), (REPLAY,), (work, "browser_js", "codex")] * (SESSIONS // 4)
    return [*(Session(home, stopping, *job) for job in jobs), Watcher(home, stopping)]


def inject(home, rng):
    kind = rng.choice(list(VICTIMS))
    with contextlib.suppress(psutil.Error):
        found = [each for each in home.processes(VICTIMS[kind]) if each.name() != "sh"]
        if not found:
            return False
        victim = rng.choice(found)
        # A client's two ends die together, and a pipeline would hide the relay's death from its client.
        pipeline = victim.parent().children() if kind in ("client", "relay") else []
        cats = [each for each in pipeline if each.name() == "cat"]
        if pipeline and len(cats) < 2:
            return False  # It is still starting, or ending.
        if frozen := rng.random() < 0.4:
            victim.suspend()
            time.sleep(rng.uniform(0, 1))
        if frozen and rng.random() < 0.7:
            victim.resume()
        else:
            for process in {victim, *cats}:
                with contextlib.suppress(psutil.NoSuchProcess):  # One's death can end the next.
                    process.kill()
        return True
    return False


def edit_and_maybe_die(home, rng, number):
    """Gives the site that was granted, if the command got as far as saying so."""
    site = f"https://site{number}.test"
    command = rng.choice(
        [
            ["sites", "allow", site, "--unattended"],
            ["cross-turn", "off"],
            ["setup", "--agent", "claude-code", "--yes"],
        ]
    )
    with subprocess.Popen(
        [CU, *command],
        env={**home.env, "CU_IDLE_TURN_MS": str(9000 + number)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    ) as editor:
        with contextlib.suppress(subprocess.TimeoutExpired):
            editor.wait(rng.uniform(0.05, 1))
        editor.kill()
        return site if b"Always allowed" in editor.stdout.read() else None


@pytest.mark.timeout(0)
def test_nothing_is_left_behind_or_lost(home, site, request):
    rng, stopping, granted = random.Random(1), threading.Event(), {site.origin}
    config = home.configure("# Mine.\naudio = false\n")
    harness_config = home.write(".claude.json", '{"mine": 1}')
    home.cu("sites", "allow", site.origin, "--unattended")
    faults = request.config.getoption("--faults")
    sessions = workers(home, site, stopping, faults >= LONG_RUN)
    for session in sessions:
        session.start()
    until(
        lambda: all(session.successes for session in sessions), lambda: [each.complaints for each in sessions]
    )

    for number in range(faults):
        while not inject(home, rng):
            time.sleep(0.05)
        granted.add(edit_and_maybe_die(home, rng, number))
    before = {session: session.successes for session in sessions}
    until(lambda: all(each.complaints or each.successes > count for each, count in before.items()))
    stopping.set()
    for session in sessions:
        session.join()
    complaints = [str(complaint) for session in sessions for complaint in session.complaints]
    assert not complaints, "\n".join(complaints)

    until(lambda: not any(home.processes(VICTIMS[kind]) for kind in ("client", "relay", "runtime", "kernel")))
    until(lambda: len(home.processes(VICTIMS["service"])) <= 1)  # A killed starter's spare is still leaving.
    assert {row["id"] for row in json.loads(home.cu("sites", "--json").stdout)["always"]} >= granted - {None}
    assert "# Mine." in config.read_text() and tomllib.loads(config.read_text())["audio"] is False
    assert json.loads(harness_config.read_text())["mine"] == 1

    client = Client(home)
    assert "textbox Field" in client.open(site.page(PAGE))
    for tab in re.findall(r'"id":"(\w+)","title":"Test page"', client.js("await cua.listTabs()")):
        seen = client.call("js", {"code": f"await cua.getTab('{tab}')"}).text
        assert "already part of" not in seen and not re.search("Held: [1-9]", seen)
    client.close()
    for service in home.processes(VICTIMS["service"]):
        service.terminate()
    until(lambda: not home.processes(), lambda: [each.cmdline() for each in home.processes()])
