"""What `cu watch` costs an agent, and how many frames it shows."""

import json
import random
import statistics
import sys
import threading
import time
from collections import defaultdict
from contextlib import closing, contextmanager, nullcontext

import psutil

from benchmarks.results import shuffled
from support.client import Client, index_of
from support.home import Home
from support.site import FORM, Site
from support.watching import Remote, Watch

MOVING = """<style>@keyframes slide { to { left: 900px } }</style>
<div style="position:fixed;top:400px;left:0;width:200px;height:200px;background:linear-gradient(red,blue);
animation:slide 3s linear infinite"></div>"""
COUNTER = "<button onclick=output.value++>Count</button><output id=output>0</output>"
SNAPSHOT = "await tab.getAXState({disableDiffing: true})"
SECONDS = 1.5
THINKING_SECONDS = 0.4


@contextmanager
def _watching(watch, client, frames):
    """A viewer that takes every frame and draws none, as one on another machine costs this one."""
    with closing(Remote(watch, client)) as remote:
        remote.look()
        is_over = threading.Event()

        def take():
            while not is_over.is_set():
                try:
                    message = json.loads(remote.socket.recv(0.1))
                except TimeoutError:
                    continue
                if message["type"] == "frame":
                    frames.append(bool(message["picture"]))
                    remote.socket.send(json.dumps({"type": "seen", "agent": message["agent"]}))

        (taking := threading.Thread(target=take)).start()
        yield
        is_over.set()
        taking.join()


def _mean_time(client, code, pause):
    times, end = [], time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        time.sleep(pause * random.uniform(0.5, 1.5))
        began = time.perf_counter()
        client.js(code)
        times.append((time.perf_counter() - began) * 1000)
    return statistics.mean(times)


def _compare(watch, client, row, code, rounds, pause=0):
    times, rates = defaultdict(list), []
    for _ in range(rounds):
        for is_watched in shuffled([False, True]):
            frames = []
            with _watching(watch, client, frames) if is_watched else nullcontext():
                began = time.perf_counter()
                times[is_watched].append(_mean_time(client, code, pause))
                rates += [sum(frames) / (time.perf_counter() - began)] * is_watched
    alone, seen, rate = map(statistics.median, (times[False], times[True], rates))
    print(f"| {row} | {alone:.1f} | {seen:.1f} | {seen / alone - 1:.0%} | {rate:.1f} |", flush=True)


def watched(rounds):
    print("\n| Watch | Unwatched, ms | Watched, ms | Slower by | Frames a second |\n|---|--:|--:|--:|--:|")
    with closing(Home()) as home, closing(Site()) as site, closing(Client(home, CU_POLICY="auto")) as client:
        watch = Watch(home)
        for name, page in (("Moving page", MOVING), ("Still page", "")):
            button = index_of(client.open(site.page(FORM + COUNTER + page)), "button Count")
            click = f"await tab.click({button})"
            _compare(watch, client, f"{name}: clicks, with pauses", click, rounds, THINKING_SECONDS)
            _compare(watch, client, f"{name}: clicks, back to back", click, rounds)
            _compare(watch, client, f"{name}: snapshots, back to back", SNAPSHOT, rounds)
            client.js("await tab.close()")
        if sys.platform == "linux":
            from support.desktop import Desk

            with closing(Desk(home)) as desk:
                seven = desk.open("galculator").bind(client, "7").index("toggle button 7")
                code = f"await app.click({seven}); await app.pressKey('Escape')"
                _compare(watch, client, "Calculator: click, key, tree", code, rounds)
        time.sleep(1)
        server = psutil.Process(watch.process.pid)
        before = sum(server.cpu_times()[:2])
        time.sleep(5)
        print(
            f"\nWith no page open, cu watch used {(sum(server.cpu_times()[:2]) - before) * 1000:.0f} ms of CPU in 5 s."
        )
        watch.close()
