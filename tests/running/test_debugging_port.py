"""`cu status` says when cu's browser has a debugging port."""

import contextlib
import json
import socket
import sys

import psutil

from support.browser_cli import BrowserCli
from support.waiting import until


def ports(home):
    return json.loads(home.cu("status", "--json").stdout)["debugging_ports"]


def test_the_port_is_named_while_it_is_open(home):
    cli = BrowserCli(home)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    cli("start", "--port", port)
    assert ports(home) == [port] and f"Debugging port: {port} is open" in home.cu("status").stdout
    for process in home.processes("cu_core.browser.service") + home.processes("--user-data-dir"):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    until(lambda: not home.processes("--user-data-dir"))
    assert ports(home) == [] and not home.processes("cu_core.browser.service")


def test_a_browser_with_no_port_costs_no_imports(home):
    BrowserCli(home)("start")
    done = home.run(sys.executable, "-X", "importtime", "-m", "cu_core", "status")
    assert done.returncode == 0 and "Debugging" not in done.stdout and "chromium.ownership" not in done.stderr
