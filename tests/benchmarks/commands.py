"""Whole commands, the HTTP API, and a call through each in-harness shim."""

import http.client
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from itertools import pairwise

from benchmarks.contenders import AgentBrowser, DevTools
from benchmarks.pages import LAST_WORDS, open_site
from benchmarks.results import Results, shuffled
from support.client import Client
from support.hermes import Hermes
from support.home import CU, Home
from support.model import js
from support.openai_chat import OpenAIChatModel
from support.pi import Pi
from support.waiting import until

PAGES = ("form", "stdtypes")


def commands(rounds):
    results = Results("Commands")
    with closing(Home()) as home:
        lines = {
            "cu --help": [CU, "--help"],
            "cu apps": [CU, "apps"],
            "cu hook": [CU, "hook", "gemini", "turn.ended"],
        }
        relay = Client(home, "--harness", "gemini")
        home.cu("apps", "allow", "sh", "--unattended")
        for _ in range(rounds * 3):
            for row, command in lines.items():
                for name, line in shuffled([("cu", command), ("empty Python", [sys.executable, "-c", ""])]):
                    assert results.time(row, name, lambda line=line: home.run(*line)).returncode == 0
        relay.close()
        _stop(results, home, rounds)
    results.print()


def _stop(results, home, rounds):
    for _ in range(rounds):
        with closing(Client(home, CU_POLICY="auto")) as client:
            client.open("about:blank")
            call = client.begin_js("for (;;) await tab.getAXState({emit: false})")
            time.sleep(0.1)
            began = time.perf_counter()
            with subprocess.Popen([CU, "stop"], env=home.env, stdout=subprocess.DEVNULL):
                assert "stopped" in client.result(call).text
                results.add(
                    "cu stop, until the model is told, ms", "cu", (time.perf_counter() - began) * 1000
                )


def interfaces(rounds):
    """A whole-page snapshot with the browser already running."""
    site, urls = open_site()
    results = Results("CLI and HTTP")
    home, devtools, agent_browser = Home(), DevTools(), AgentBrowser()
    with ExitStack() as stack:
        for each in (home, devtools.home, agent_browser.home):
            stack.callback(each.close)
        home.env["CU_POLICY"] = "auto"
        devtools.home.run("chrome-devtools", "start", *devtools.flags())
        home.cu("browser", "start")
        snapshots = {
            "cu": lambda: home.cu("browser", "snapshot").stdout,
            "cu HTTP": _http_snapshot(home),
            "chrome-devtools CLI": lambda: devtools.home.run("chrome-devtools", "take_snapshot", "1").stdout,
            "agent-browser": agent_browser.snapshot,
        }
        for page in PAGES:
            home.cu("browser", "navigate", urls[page])
            devtools.home.run("chrome-devtools", "navigate_page", "1", "--url", urls[page])
            agent_browser.navigate(urls[page])
            time.sleep(3)
            for _ in range(rounds):
                for name in shuffled(snapshots):
                    assert LAST_WORDS[page] in results.time(f"{page}: snapshot", name, snapshots[name]), name
    site.close()
    results.print()


def _http_snapshot(home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    headers = {"Authorization": f"Bearer {home.cu('browser', 'token').stdout.strip()}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen([CU, "browser", "serve", "--port", str(port)], env=home.env, **quiet)
    until(lambda: server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)) == 0)

    def snapshot():
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/api/browser/snapshot", headers=headers)
            return connection.getresponse().read().decode()

    return snapshot


def shims(rounds):
    """From the scripted model's reply to its next request, so the harness's own work is in it."""
    site, urls = open_site()
    results = Results("Shims")
    cells = {
        "small call": "6 * 7",
        **{f"{page}: viewport": f"await {page}.getAXState({{disableDiffing: true}})" for page in PAGES},
    }
    opening = "; ".join(
        f"var {page} = await cua.createBrowserTab('chrome', '{urls[page]}')" for page in PAGES
    )
    order = [row for row in cells for _ in range(rounds)]
    for rig in (Pi, Hermes):
        with closing(Home()) as home, closing(OpenAIChatModel()) as model:
            home.env["CU_POLICY"] = "auto"
            harness, times = rig(home, model), []
            harness.set_up("--unattended")

            def step(code, times=times):
                return lambda seen: (times.append(time.perf_counter()), js(code))[1]

            # The comment makes each call differ, since a harness may object to repeats.
            timed = [step(f"{cells[row]} // {number}") for number, row in enumerate(order)]
            model.scripts["timed"] = [js(opening), *timed, step("0")]
            seen = harness.headless("timed")
            assert "42" in seen[1].text and "Built-in Types" in seen[-2].text, json.dumps(seen[-2].text)
            for row, (began, ended) in zip(order, pairwise(times), strict=True):
                results.add(f"{row}, ms", f"cu in {rig.__name__}", (ended - began) * 1000)
    with closing(Home()) as home:
        client = Client(home, CU_POLICY="auto")
        client.js(opening)
        for row in order:
            results.time(row, "cu", lambda row=row: client.js(cells[row]))
    site.close()
    results.print()
