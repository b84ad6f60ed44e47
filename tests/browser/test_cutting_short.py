# ruff: noqa: E501 (each page is one string)
"""A revoke or a stop ends input in mid-action, and a timeout says how far the cell got."""

import contextlib
import subprocess
import time

import psutil
import pytest

from support.browser_cli import BrowserCli
from support.client import Client
from support.home import CU
from support.waiting import until

# Each key takes the page 40 ms, so the whole text would take 12 s.
SLOW_FIELD = """<input aria-label=Name
  onkeydown="hit(event.key); for (const end = Date.now() + 40; Date.now() < end;);">"""
TEXT = "a" * 300
BUTTON = "<button onclick=hit(1)>Go</button>"


@pytest.mark.parametrize(
    "words, said", [(["sites", "revoke"], "took the approval back"), (["stop"], "stopped")]
)
@pytest.mark.parametrize("interface", ["js", "command"])
def test_typing_ends_at_once(home, site, interface, words, said):
    home.cu("sites", "allow", site.origin, "--unattended")
    if interface == "js":
        client = Client(home)
        client.open(site.page(SLOW_FIELD))
        call = client.begin_js(f"await tab.typeText(1, '{TEXT}')", timeout_ms=120_000)
    else:
        browser = BrowserCli(home)
        browser("open", site.page(SLOW_FIELD))
        command = [CU, "browser", "type-text", browser.ref("Name"), TEXT]
        typing = subprocess.Popen(
            command, env=home.env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
    site.next_hit()
    assert home.cu(*words, *[site.origin] * (words != ["stop"])).returncode == 0
    typed = len(site.all_hits())
    assert said in (client.result(call).text if interface == "js" else typing.communicate()[1])
    assert len(site.all_hits()) < min(typed + 20, 290)


def test_a_cell_that_was_only_waiting_keeps_its_variables_and_says_what_finished(agent, site):
    agent.open(site.page(BUTTON))
    code = "var kept = 7; await tab.click(1); await tab.click(1); await tab.playwright.getByText('Never').waitFor()"
    error = agent.js_error(code, timeout_ms=4000)
    assert (
        "Variables are kept" in error and "Finished: tab.click(1) 2 times.\nRunning: locator.waitFor" in error
    )
    assert agent.js("kept") == "7" and len(site.all_hits()) == 2


def test_a_busy_cell_loses_its_variables_and_still_says_what_finished(agent, site):
    agent.open(site.page(BUTTON))
    error = agent.js_error("await tab.click(1); for (;;);", timeout_ms=4000)
    assert "variables are gone" in error and "Finished: tab.click(1)." in error


def test_time_spent_suspended_does_not_count(home, site):
    client = Client(home, CU_POLICY="auto")
    client.open(site.page(BUTTON))
    code = (
        "for (let n = 0; n < 4; n++) { await tab.click(1); await new Promise(done => setTimeout(done, 300)) }"
    )
    call = client.begin_js(code, timeout_ms=10_000)
    site.next_hit()
    everything = home.processes()
    for process in everything:
        with contextlib.suppress(psutil.Error):
            process.suspend()
    time.sleep(14)  # The suspension itself, which is longer than the cell's limit.
    for process in everything:
        with contextlib.suppress(psutil.Error):
            process.resume()
    assert not (result := client.result(call)).is_error, result.text
    until(lambda: len(site.all_hits()) == 3)


def test_a_held_button_that_is_cut_short_is_released_without_a_click(home, site):
    home.cu("sites", "allow", site.origin, "--unattended")
    client = Client(home)
    client.open(
        site.page(
            "<button onmousedown=hit(1) onclick=hit('click')>Go</button><script>onmouseup = () => setTimeout(hit, 99, 2)</script>"
        )
    )
    call = client.begin_js("await tab.click(1, {durationMs: 10_000})")
    site.next_hit()
    home.cu("sites", "revoke", site.origin)
    assert client.result(call).is_error and site.next_hit() == "2"
