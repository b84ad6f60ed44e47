import subprocess

import psutil
import pytest

from support.client import Client
from support.waiting import until

OPEN = "await cua.createBrowserTab('chrome', 'about:blank')"


def test_relays_share_one_browser_with_a_private_profile_and_no_port(home):
    clients = [Client(home) for _ in range(3)]
    for client, call in [(client, client.begin_js(OPEN, timeout_ms=80_000)) for client in clients]:
        assert not client.result(call).is_error
    assert len(home.processes("browser.service")) == 1
    assert (home.cu_home / "state/browser-profile").stat().st_mode & 0o777 == 0o700
    sockets = [
        each
        for process in home.processes("--remote-debugging-pipe")
        for each in process.net_connections("tcp")
    ]
    assert not [each for each in sockets if each.status == psutil.CONN_LISTEN]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"PATH": "/nowhere"}, "no browser found"),
        ({"CU_CHROME_PATH": "/nowhere/chrome"}, "/nowhere/chrome, which is not a program"),
        ({"CU_CHROME_PATH": "false"}, "did not start (exit code 1)"),
    ],
)
def test_a_missing_browser_is_named(home, variables, message):
    client = Client(home, **variables)
    assert message in client.js_error(OPEN)
    assert client.js("1") == "1"


def test_the_browser_ends_with_the_service_and_both_come_back(home):
    client = Client(home)
    client.open("about:blank")
    home.processes("browser.service")[0].kill()
    until(lambda: not home.processes("--remote-debugging-pipe"))
    assert "is not open" in client.js_error("await tab.getAXState()")
    assert "Browser tab" in client.open("about:blank")


def test_a_second_service_leaves_at_once_while_the_first_serves(home):
    client = Client(home)
    client.open("about:blank")
    [first] = home.processes("browser.service")
    second = subprocess.run(first.cmdline(), env=home.env, capture_output=True, timeout=20, check=False)
    assert second.returncode == 1 and home.processes("browser.service") == [first]
    client.close()
