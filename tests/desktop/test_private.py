"""The private desktop, and machines with no X screen for an agent."""

import json
import subprocess
import sys

import psutil
import pytest

from support.client import Client
from support.desktop import EDITORS, App, Desk
from support.home import CU
from support.waiting import until
from support.xvfb import Screen

NO_SURFACE = "precondition failed: no Computer Use surface"
DOCTOR = """import anyio, msgspec
from cu_core.desktop.check import check_desktop
print(msgspec.json.encode(anyio.run(check_desktop)).decode())"""


def doctor(home, **variables):
    done = home.run(sys.executable, "-c", DOCTOR, **variables)
    assert done.returncode == 0, done.stderr
    return {check["name"]: check["status"] for check in json.loads(done.stdout)}


def test_start_exec_status_and_stop(home):
    assert home.cu("desktop", "status").returncode == 1
    assert "cu desktop start" in home.cu("desktop", "exec", "--", "true").stderr
    assert home.cu("desktop", "start", "--size", "9x9").returncode == 2
    assert "has started" in home.cu("desktop", "start", "--size", "800x600").stdout
    assert "already running" in home.cu("desktop", "start").stdout
    assert "800x600" in home.cu("desktop", "status").stdout
    script = "xdotool getdisplaygeometry; echo $CU_PRIVATE_DESKTOP $WAYLAND_DISPLAY $DISPLAY; exit 7"
    done = home.cu("desktop", "exec", "--", "sh", "-c", script, WAYLAND_DISPLAY="wayland-0")
    width, height, mark, display = done.stdout.split()
    assert (done.returncode, width, height, mark) == (7, "800", "600", "1")
    assert home.run("xdotool", "getdisplaygeometry", DISPLAY=display).returncode != 0, "it needs no cookie"
    assert "cannot run nothing" in home.cu("desktop", "exec", "nothing").stderr
    subprocess.Popen([CU, "desktop", "exec", "galculator"], env=home.env, stderr=subprocess.DEVNULL)
    until(lambda: home.cu("desktop", "exec", "xdotool", "search", "--name", "galculator").stdout)
    assert "has stopped" in home.cu("desktop", "stop").stdout
    until(lambda: not home.processes(), lambda: str(home.processes()))
    assert not list((home.path / "tmp").iterdir())
    assert "was not running" in home.cu("desktop", "stop").stdout


def test_missing_programs_are_named(home):
    assert "apt install dbus openbox xvfb" in home.cu("desktop", "start", PATH="/nowhere").stderr


def test_the_runtime_follows_the_private_desktop_and_never_falls_back_unasked(home):
    screen = Screen(home)
    screen.start("galculator")
    agent = Client(home, CU_POLICY="auto", DISPLAY=screen.display)
    until(lambda: "galculator" in agent.js("await cua.listWindows()"))
    assert "private desktop" not in agent.js("var app = await cua.getApp('galculator')")
    Desk(home)
    listed = agent.js("await cua.listWindows()")
    assert "private desktop" in listed and "galculator" not in listed
    assert "no longer in use" in agent.js_error("await app.pressKey('1')")
    agent.js("await cua.getApp('Mousepad')")
    assert not screen.windows("Mousepad")
    (server,) = home.processes("-auth")
    server.terminate()
    until(lambda: not home.processes("-auth"))
    assert "private desktop has died" in agent.js_error("await cua.listWindows()")
    assert "has died" in home.cu("desktop", "status").stdout
    home.cu("desktop", "stop")
    assert "galculator" in agent.js("await cua.listWindows()")


def test_with_no_display_apps_fail_with_the_fix_and_the_state_still_lists_tabs(home):
    agent = Client(home, CU_POLICY="auto")
    for code in ("listApps()", "listWindows()", "getApp('Mousepad')"):
        refusal = agent.js_error(f"await cua.{code}")
        assert NO_SURFACE in refusal and "desktop start" in refusal
    state = agent.js("await cua.getState()")
    assert NO_SURFACE in state and '"chrome"' in state
    assert doctor(home) == {"desktop": "warn"}


def test_a_browser_task_does_not_import_the_engine(home):
    code = "import sys, cu_core.runtimes.builtin.server; print(*sys.modules)"
    loaded = set(home.run(sys.executable, "-c", code).stdout.split())
    assert "cu_core.runtimes.builtin.apps" in loaded
    assert not loaded & {"Xlib", "dbus_fast", "PIL", "cua_driver", "cu_core.desktop.session"}


def test_the_doctor_reads_and_captures_a_real_window(bare_desk):
    bare_desk.open("galculator")
    until(lambda: doctor(bare_desk.home) == {"desktop": "ok", "window tree": "ok", "window capture": "ok"})


@pytest.fixture
def wayland(home):
    """The variables of a real compositor with no screen, which borrows a private desktop's buses."""
    desk = Desk(home)
    variables = {name: desk.variables[name] for name in ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")}
    variables.update(CU_HOME=str(home.path / "wayland"), GSK_RENDERER="cairo", CU_POLICY="auto")
    command = ["weston", "--backend=headless-backend.so", "--socket=test", "--shell=kiosk-shell.so"]
    subprocess.Popen(command, env={**home.env, **variables}, stderr=subprocess.DEVNULL)
    until(lambda: next((home.path / "tmp").glob("*/test"), None))
    return {**variables, "WAYLAND_DISPLAY": "test"}


def test_on_an_unknown_compositor_elements_and_text_work_and_the_rest_is_refused(home, wayland):
    process = subprocess.Popen(EDITORS["GTK 3"], env={**home.env, **wayland}, stderr=subprocess.DEVNULL)
    agent = Client(home, **wayland)
    until(lambda: "mousepad" in agent.js("await cua.listWindows()"))
    agent.js("var app = await cua.getApp('Mousepad'); await app.typeText('Привет 😀')")
    for code in (
        "pressKey('ctrl+s')",
        "click([5, 5])",
        "getScreenshot()",
        "drag([1, 1], [9, 9])",
        "scroll(0, 'down')",
    ):
        refusal = agent.js_error(f"await app.{code}")
        assert "GNOME, KDE and sway, not in weston" in refusal and "desktop start" in refusal
    editor = App(None, process, None)
    editor.agent = agent
    agent.js(f"await app.click({editor.find('Save As', 'menu item Save As')})")
    editor.wait_for("Modal dialog")
    agent.js(f"await app.setValue({editor.index('text (settable')}, '{home.path}/note.txt')")
    editor.click("button Save")
    until(
        lambda: (
            (home.path / "note.txt").exists() and (home.path / "note.txt").read_text().strip() == "Привет 😀"
        )
    )
    assert doctor(home, **wayland) == {
        "compositor": "warn",
        "desktop": "ok",
        "window tree": "ok",
        "window capture": "fail",
    }
    psutil.Process(process.pid).suspend()
    assert "mousepad" in agent.js("await cua.listWindows()", timeout_ms=4000)
    assert "not responding" in agent.js_error("await app.getAXState()")
