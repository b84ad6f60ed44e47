"""Window trees and clicks: cu through `js`, beside cua-driver in its own process with no relay in between."""

import argparse
import asyncio
import json
import os
import random
import re
import statistics
import time

from support.client import Client, index_of
from support.desktop import CALC, CHROMIUM, EDITORS, Desk, write_files, write_sheet
from support.home import Home
from support.office import clause, start_afresh, write_document
from support.waiting import until

ROWS = "<title>Rows</title>" + "".join(
    f"<p><a href=#{row}>Row{row}</a> text <button>Go</button>" for row in range(300)
)
BETWEEN_CLICKS = 0.4
"""Seconds, not timed, for the last button to come back up."""


class Cu:
    def __init__(self, home):
        self.client = Client(home, CU_POLICY="auto")

    def choose(self, app):
        app.bind(self.client)

    def tree(self):
        return self.client.js("await app.getAXState({disableDiffing: true})")

    def button(self, tree, label):
        return index_of(tree, re.search(rf"(?<=\d )(toggle )?button {label}\n", tree)[0])

    def click_then_observe(self, button):
        return self.client.js(f"await app.click({button})")


class CuaDriver:
    """Tuned as far as it helps: no screenshot, no drawn cursor, and no wait for a window to change."""

    def __init__(self, desk):
        os.environ.clear()
        os.environ.update(
            desk.env,
            CUA_DRIVER_RS_TELEMETRY_ENABLED="0",
            CUA_DRIVER_RS_UPDATE_CHECK="0",
            CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS="0",
        )
        import cua_driver

        self._run = asyncio.new_event_loop().run_until_complete
        self._driver = cua_driver.CuaDriver.create()
        self._window = {}
        self._call("set_agent_cursor_enabled", enabled=False)

    def _call(self, tool, **arguments):
        result = self._run(self._driver.call_tool(tool, json.dumps({"session": "bench", **arguments})))
        assert not result.is_error, result.text
        return result

    def choose(self, app):
        windows = json.loads(self._call("list_windows").structured_json)["windows"]
        self._window = next(
            {"pid": each["pid"], "window_id": app.window}
            for each in windows
            if each["window_id"] == app.window
        )

    def tree(self):
        return self._call("get_window_state", **self._window, include_screenshot=False).text

    def button(self, tree, label):
        snapshot = re.search(r"snapshot_id=(\w+)", tree)[1]
        return snapshot + ":" + re.search(rf'\[(\d+)\] [a-z ]*button "{label}[ "]', tree)[1]

    def click_then_observe(self, button):
        self._call("click", **self._window, element_token=button)
        return self.tree()

    def close(self):
        self._run(self._driver.shutdown())


def timed(action, *arguments):
    start = time.perf_counter()
    result = action(*arguments)
    return (time.perf_counter() - start) * 1000, result


def race(title, contenders, rounds, step):
    """`step` gives a time, and what it found to be right."""
    results = {contender: [] for contender in contenders}
    for _ in range(rounds):
        for contender in random.sample(contenders, len(contenders)):
            results[contender].append(step(contender))
    ours, theirs = (statistics.median(taken for taken, _ in found) for found in results.values())
    said = " / ".join(min(right for _, right in found) for found in results.values())
    print(f"{title:<34}{ours:8.1f}{theirs:12.1f}{theirs / ours:8.1f}x   {said}", flush=True)


def race_trees(title, contenders, rounds, app, pattern, least):
    for contender in contenders:
        contender.choose(app)
    until(lambda: len(set(re.findall(pattern, contenders[0].tree()))) >= least)
    contenders[1].tree()

    def step(contender):
        taken, tree = timed(contender.tree)
        count = len(set(re.findall(pattern, tree)))
        assert count >= least or contender is not contenders[0], tree
        return taken, f"{count} found"

    race(title, contenders, rounds, step)


def race_clicks(title, contenders, rounds):
    cu, digits = contenders[0], ["1", "2"]

    def display():
        return re.search(r"text.* Value: ([\d,]+)", cu.tree())[1].replace(",", "")

    def step(contender):
        digits.reverse()
        if len(before := display()) > 8:
            cu.client.js("await app.pressKey('Escape'); await app.typeText('98')")
            before = display()
        taken, seen = timed(contender.click_then_observe, contender.button(contender.tree(), digits[0]))
        time.sleep(BETWEEN_CLICKS)
        assert display() == before + digits[0], f"{type(contender).__name__}'s click did not land"
        is_fresh = before + digits[0] in seen.replace(",", "")
        assert is_fresh or contender is not cu, seen
        return taken, "shows the click" if is_fresh else "can miss the click"

    cu.client.js("await app.typeText('98')")
    race(title, contenders, rounds, step)


def time_long_reads(desk, cu, rounds):
    """cua-driver has nothing like these, so each is set beside the same window's ordinary tree."""
    document = write_document(desk.home, "long.fodt", *map(clause, range(300)))
    sheet = write_sheet(desk.home, "wide.fods", 1000, 10)
    for title, path, call, last in (
        ("getText, 300 paragraphs", document, "getText({length: 30000})", clause(299)),
        ("getRange, 1,000 cells", sheet, "getRange('A1:J100')", "v99x9"),
    ):
        cu.choose(desk.open(*CALC[:-1], path, titled=path.name))
        until(lambda: last in cu.client.js(f"await app.{call}"))  # noqa: B023
        pairs = [(timed(cu.client.js, f"await app.{call}")[0], timed(cu.tree)[0]) for _ in range(rounds)]
        read, tree = map(statistics.median, zip(*pairs, strict=True))
        print(f"{title:<34}{read:8.1f}   {read / tree:.1f}x the window's tree, of {tree:.1f}", flush=True)
        start_afresh(desk)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.desktop")
    parser.add_argument("--rounds", type=int, default=7)
    rounds, home = parser.parse_args().rounds, Home()
    try:
        desk = Desk(home)
        contenders = [Cu(home), CuaDriver(desk)]
        print(f"Medians of {rounds} in ms, load {os.getloadavg()[0]:.1f}")
        print(f"{'':<34}{'cu':>8}{'cua-driver':>12}{'cu is':>9}   cu / cua-driver")
        for toolkit, program in (("GTK 3", "galculator"), ("GTK 4", "gnome-calculator")):
            race_trees(
                f"Tree, {toolkit} calculator", contenders, rounds, desk.open(program), r'button "?(\d)\b', 10
            )
            race_clicks(f"Click then observe, {toolkit}", contenders, rounds)
            desk.clear()
        page, sheet = home.write("rows.html", ROWS), write_sheet(home, "sheet.fods", 1000)
        chooser = ("zenity", "--file-selection", f"--filename={write_files(home, 1000)}/")
        for title, command, titled, pattern, least in (
            ("Tree, Qt editor", EDITORS["Qt"], "", r'button "?(New|Open|Find|Replace)\b', 4),
            (
                "Tree, Chromium with 300 rows",
                (*CHROMIUM, "--force-renderer-accessibility", page),
                "Rows",
                r"Row\d+",
                15,
            ),
            ("Tree, chooser on 1,000 files", chooser, "", r"file\d+\.txt", 20),
            ("Tree, sheet of 8,000 cells", (*CALC, sheet), sheet.name, r"v\d+x\d", 200),
        ):
            race_trees(title, contenders, rounds, desk.open(*command, titled=titled), pattern, least)
            desk.clear()
        start_afresh(desk)
        time_long_reads(desk, contenders[0], rounds)
        contenders[1].close()
        desk.close()
    finally:
        home.close()


if __name__ == "__main__":
    main()
