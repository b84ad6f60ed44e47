"""A key, a click and a screenshot through `js` on each compositor, beside X11 in the same run."""

import contextlib
import statistics
import time

from benchmarks.results import shuffled
from support.compositors import SESSIONS
from support.users_desktop import UsersDesktop

BETWEEN_STEPS = 0.7
"""Seconds, not timed, so that two clicks are not kept apart as a double click."""


def compare(rounds):
    with contextlib.ExitStack() as sessions:
        desktops = {
            name: UsersDesktop(sessions.enter_context(contextlib.closing(kind())).start())
            for name, kind in SESSIONS.items()
        }
        points = {name: desktop.open("GTK").square() for name, desktop in desktops.items()}
        steps = {
            "Key, then read": "pressKey('a')",
            "Click, then read": "click({})",
            "Screenshot": "getScreenshot()",
        }
        print(f"\n| Median ms, and times X11's | {' | '.join(desktops)} |\n|---|{'--:|' * len(desktops)}")
        for title, code in steps.items():
            if title == "Screenshot" and not desktops["sway"].session.pictures_wayland_windows:
                desktops["sway"].clear()
                desktops["sway"].open("GTK on X11")
            times = {name: [] for name in desktops}
            for name in (name for _ in range(rounds) for name in shuffled(desktops)):
                time.sleep(BETWEEN_STEPS)
                start = time.perf_counter()
                desktops[name].agent.js(f"await app.{code.format(points[name])}")
                times[name].append((time.perf_counter() - start) * 1000)
            medians = {name: statistics.median(each) for name, each in times.items()}
            cells = (f"{each:.0f} ({each / medians['X11']:.1f})" for each in medians.values())
            print(f"| {title} | {' | '.join(cells)} |", flush=True)
        for desktop in desktops.values():
            desktop.assert_undisturbed()
