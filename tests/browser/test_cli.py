# ruff: noqa: E501 (each page is one string)
import json
import os
import pty
import re
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from cu_core.cli.commands.browser import COMMANDS
from support.browser_cli import BrowserCli
from support.client import Client
from support.home import CU, PATIENCE, ROOT
from support.site import FORM
from support.waiting import until
from support.xvfb import Screen


@pytest.fixture(scope="module")
def cli(shared_home):
    return BrowserCli(shared_home, CU_POLICY="auto")


def test_a_form_is_read_filled_and_sent(cli, site):
    url = site.page(FORM)
    assert cli("open", url) == f"navigated → {url}"
    snapshot = cli("snapshot")
    assert re.search(r'(?m)^e\d+ +heading    "Sign up"$', snapshot)
    assert "heading" not in cli("snapshot", "--interactive")
    name = cli.ref("Name")
    assert cli("select", cli.ref("Colour"), "Green").startswith("selected g")
    assert cli("click", cli.ref("Send news").replace("e", "ref")).startswith("clicked ref")
    assert cli("type", name, "--dry-run", "-x", "한글") == f"typed into {name}"
    nodes = cli.json("snapshot", "--interactive", "--max-nodes", "1")
    assert nodes["nodes"] == [
        {
            "ref": name,
            "role": "textbox",
            "name": "Name",
            "depth": 0,
            "value": "--dry-run -x 한글",
            "occurrence": 0,
        }
    ]
    assert (nodes["meta"]["total"], nodes["meta"]["shown"]) == (5, 1) and "cu's own" in nodes["profile"]
    cli("type", cli.ref("Password"), "--submit", "--", "--submit")
    assert site.submitted == [
        {"name": "--dry-run -x 한글", "password": "--submit", "colour": "g", "news": "on"}
    ]
    cli("wait-for-text", "Thank", "you")
    assert cli.error("click", name) == f"cu: ref {name} not found — re-run snapshot\n"
    assert cli("back") == f"navigated → {url}" and cli("reload") == f"reloaded → {url}"


def test_the_mouse_and_keys(cli, site):
    events = "mouseover dblclick contextmenu keydown"
    script = f"for (const type of '{events}'.split(' ')) b.addEventListener(type, e => (hit(type), e.preventDefault()))"
    drawn = "onmousedown='hit([event.x, event.y])' onmouseup='hit([event.x, event.y])'"
    cli(
        "open",
        site.page(
            f"<button id=b>Go</button><div style=height:3000px {drawn}></div><script>{script}</script>"
        ),
    )
    button = cli.ref("Go")
    for words in (
        ("hover", button),
        ("click", button, "--double"),
        ("click", button, "--right"),
        ("press", "ArrowDown"),
    ):
        cli(*words)
    for words in (
        ("move-mouse", 50, 60),
        ("mouse-down",),
        ("move-mouse", 70, 80),
        ("mouse-up",),
        ("mouse-click", 9, 99),
    ):
        cli(*words)
    assert site.all_hits() == [*events.split(), "50,60", "70,80", "9,99", "9,99"]
    cli("scroll", "--y", "300")
    cli("scroll", "--y", "-100")
    assert cli("evaluate", "({y:", "scrollY})") == '{\n  "y": 200\n}'


def test_reading_commands(cli, site):
    script = "<script>console.log('\\x1b[2J Bearer abcdefgh123'); fetch('/api?key=1')</script>"
    cli(
        "open",
        site.page(f"<p id=a>Hello <b>you</b></p><input type=password value=hunter2>{script}"),
        "--wait-until",
        "networkidle",
    )
    assert cli("text").strip() == "Hello you"
    assert "hunter2" not in cli("text", "--format", "html") + cli("get-dom")
    dom = cli.json("get-dom", "--selector", "#a", "--max-chars", "5")
    assert (dom["html"], dom["truncated"], dom["totalChars"]) == ("<p id", True, 30)
    failure = f"[error] Failed to load resource: GET {site.origin}/api → 404"
    assert cli("console", "--clear").splitlines() == ["[log] \\x1b[2J Bearer [masked]", failure]
    assert cli("console") == "" and "masked" in cli("console", "--reload")
    assert cli("network", "--filter", "/api", "--limit", "1") == f"GET {site.origin}/api (fetch) → 404"
    cli("wait-for-selector", "#gone", "--state", "detached")


def test_screenshots(cli, site):
    box = "<button style='position:absolute;left:10px;top:19000px;width:40px;height:20px;background:red;border:0'>"
    cli("new-tab", site.page(f"<body style=margin:0;height:20000px>{box}<span hidden>x</span></button>"))
    assert cli("resize", 800, 600) == "resized to 800x600"
    path = Path(cli("screenshot"))
    assert Image.open(path).size == (800, 600) and path.stat().st_mode & 0o777 == 0o600
    assert Image.open(cli("screenshot", "--clip", 5, 5, 30, 20, "--type", "jpeg")).size == (30, 20)
    assert Image.open(cli("screenshot", "--full-page")).size == (640, 16000)
    element = Image.open(cli("screenshot", "--ref", cli.ref("")))
    assert element.size == (40, 20) and element.getpixel((20, 10))[:3] == (255, 0, 0)


def test_dialogs_uploads_and_downloads(cli, site, shared_home):
    file = site.page(
        lambda request: request.reply("data", headers={"Content-Disposition": "attachment; filename=a.bin"})
    )
    controls = "<button onclick=hit(prompt('Who?'))>Ask</button><input type=file title=CV aria-label=CV onchange=hit(files[0].size)>"
    cli("open", site.page(f"{controls}<a href={file}>Get</a>"))
    assert 'prompt dialog blocks the page: "Who?"' in cli.run("click", cli.ref("Ask")).stderr
    assert "dialog command" in cli.error("snapshot") and cli("dialog") == 'prompt: "Who?"'
    cli("dialog", "accept", "Ada", "L")
    shared_home.write("project/cv.txt", "12345")
    cli("upload", cli.ref("CV"), "cv.txt")
    assert [site.next_hit(), site.next_hit()] == ["Ada L", "5"]
    assert Path(cli("download", cli.ref("Get"))).read_text() == "data"


def test_each_session_has_its_own_tab(home, site):
    cli, first, second = BrowserCli(home, CU_POLICY="auto"), site.page("One"), site.page("Two")
    assert "No active page" in cli.error("snapshot") + cli.error("active-tab")
    cli("open", first)
    cli("open", second, CU_BROWSER_SESSION="other")
    assert (cli("text"), cli("text", "--session", "other")) == ("One", "Two")
    spare = cli.json("new-tab", first, "--no-activate")["targetId"]
    assert [(tab["index"], tab["url"], tab["active"]) for tab in cli.json("tabs")["tabs"]] == [
        (1, first, True), (2, second, False), (3, first, False),
    ]  # fmt: skip
    assert cli.json("tab-cleanup")["closed"] == 0
    assert cli.json("tab-cleanup", "--idle-after", "0s")["idleClosed"] == 1
    assert cli.json("tab-close", spare)["alreadyClosed"]
    cli("tab-switch", 2)
    assert cli("text") == "Two"
    cli("tab-close", cli.json("active-tab")["tab"]["targetId"])
    assert "No active page" in cli.error("text")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("click x7", 1, 'nothing fits the name "x7"'),
        ("click e99999", 1, "ref e99999 not found"),
        ("open http://[", 1, "not a valid URL"),
        ("open file:///", 1, "refused"),
        ("get-dom --selector a[", 1, '"a[" is not a valid CSS selector'),
        ("wait-for-selector nav --timeout 50", 1, "gave up on 'nav'"),
        ("screenshot --clip 0 0 0 5", 1, "invalid clip"),
        ("screenshot --ref e1 --clip 0 0 5 5", 1, "screenshot cannot combine ref and clip"),
        ("resize 5 5", 1, "from 100 to 8000"),
        ("mouse-click nan 1", 2, "nan"),
        ("tab-switch 99", 1, "no tab is '99'"),
        ("tab-cleanup --idle-after soon", 1, "not a duration"),
        ("cleanup-runtimes --close", 1, "requires force=true"),
        ("attach ftp://x", 1, "not a CDP address"),
        ("click", 2, "REF"),
        ("evaluate", 2, "expression required"),
        ("reset", 2, "--force"),
    ],
)
def test_bad_input_is_named(cli, site, words, status, message):
    if cli.run("active-tab").returncode:
        cli("open", site.page("Hello"))
    assert message in cli.error(*words.split(), status=status)
    assert cli("status").startswith("running: true")


def test_a_script_needs_approval_and_a_person_at_a_terminal_does_not(home, site):
    url = site.page("Hello")
    BrowserCli(home, CU_POLICY="auto")(
        "start"
    )  # The policy of whoever started the service is not anyone else's.
    assert "not approved" in BrowserCli(home).error("open", url) and not site.requests
    leader, terminal = pty.openpty()
    at_terminal = partial(
        subprocess.run, [CU, "browser", "open", url], stdin=terminal, stderr=terminal, timeout=PATIENCE
    )
    assert at_terminal(env={**home.env, "CODEX_THREAD_ID": "1"}).returncode == 1 and not site.requests
    typed = at_terminal(env=home.env)
    os.close(leader), os.close(terminal)
    assert typed.returncode == 0 and site.requests
    assert "not approved" in BrowserCli(home).error("text")
    assert url not in BrowserCli(home)("tabs")


def test_a_dialog_s_answer_lasts_until_the_browser_stops(home, site):
    screen, url = Screen(home), site.page("Hello")
    cli = BrowserCli(home, CU_HEADLESS="1")
    environment = {**home.env, **cli.variables, "DISPLAY": screen.display}
    asking = subprocess.Popen([CU, "browser", "open", url], env=environment)
    [window] = until(lambda: screen.windows("cu: computer use"))
    assert not site.requests
    width, height = screen.size(window)
    until(lambda: screen.click(window, width // 2, height - 25) or asking.poll() is not None)
    assert asking.returncode == 0 and cli("text") == "Hello"
    assert "not approved: evaluate" in cli.error("evaluate", "1")
    cli("stop")
    assert "not approved" in cli.error("open", url)


def test_windows_open_on_the_private_desktop_while_there_is_one(home, site):
    screen = Screen(home)
    assert home.cu("desktop", "start").returncode == 0
    cli = BrowserCli(home, CU_POLICY="auto", DISPLAY=screen.display)
    cli("open", site.page("Hello"))
    until(lambda: home.cu("desktop", "exec", "--", "xdotool", "search", "--name", "Test page").stdout)
    assert not screen.windows("Test page")
    cli("stop")
    home.cu("desktop", "stop")


def test_a_port_is_opened_only_on_request_and_is_refused_as_a_site(home):
    cli = BrowserCli(home, CU_POLICY="auto")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} cannot be used" in cli.error("start", "--port", port)
    assert cli.json("start", "--port", port, "--agent")["cdpUrl"] == f"http://127.0.0.1:{port}"
    agent = Client(home, CU_POLICY="auto")
    for host in ("127.0.0.1", "localhost", "0x7f.1"):
        assert "own debugging address" in agent.js_error(
            f"await cua.createBrowserTab('chrome', 'http://{host}:{port}/json')"
        )
    assert cli("stop") == "stopped" and not home.processes("--remote-debugging-pipe")


def test_logins_outlast_a_restart_and_not_a_reset(home, site):
    cli, url = (
        BrowserCli(home, CU_POLICY="auto"),
        site.page("<script>hit(document.cookie); document.cookie = 'in=1; max-age=999'</script>"),
    )
    for ending in (("stop",), ("reset", "--force"), ("stop",)):
        cli("open", url)
        cli(*ending)
    assert site.all_hits() == ["", "in=1", ""]


def test_a_command_imports_no_event_loop(cli):
    cli("start")
    done = cli.home.run(sys.executable, "-X", "importtime", "-m", "cu_core", "browser", "status")
    assert done.returncode == 0 and not re.search(r"\| +(asyncio|anyio|msgspec|psutil)\n", done.stderr)


def test_the_manual_names_every_command_and_flag():
    manual = (ROOT / "docs/browser.md").read_text()
    for name, command in COMMANDS.items():
        flags = [word for word in command["arguments"] if word.startswith("-")]
        assert re.search(rf"`(cu browser )?{name}[ `]", manual) and all(flag in manual for flag in flags), (
            json.dumps(name)
        )
