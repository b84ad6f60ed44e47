"""The browser service on Windows. Under Wine, chrome.exe is a stand-in that leads to a Linux Chromium."""

import json
import subprocess

from support.home import CU, PATIENCE


def service_of(home):
    return home.processes("cu_core.browser.service")


def test_the_service_outlives_the_cu_run_that_started_it(home, site):
    url = site.page("<h1>Café 😀</h1><button onclick=hit('clicked')>Go</button>")
    code = f"const tab = await cua.createBrowserTab('chrome', '{url}'); await tab.playwright.getByText('Go').click()"
    done = home.cu("run", code, CU_POLICY="auto")
    assert "Café 😀" in done.stdout, done.stderr
    assert site.next_hit() == "clicked" and service_of(home)
    home.cu("browser", "open", url, CU_POLICY="auto")
    assert "Café 😀" in json.dumps(
        json.loads(home.cu("browser", "snapshot", "--json", CU_POLICY="auto").stdout), ensure_ascii=False
    )


def test_nul_is_not_a_person(home, site):
    nul = subprocess.DEVNULL
    command = [CU, "browser", "open", site.page("secret")]
    done = subprocess.run(command, env=home.env, stdin=nul, stdout=nul, stderr=nul, timeout=PATIENCE)
    assert done.returncode == 1 and not site.requests


def test_a_command_gives_up_on_a_frozen_service(home, site):
    assert home.cu("browser", "open", site.page(""), CU_POLICY="auto").returncode == 0
    for process in service_of(home):
        process.suspend()
    assert "did not answer" in home.cu("browser", "tabs").stderr
