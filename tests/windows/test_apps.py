"""Which programs are apps on Windows, and keys as the real driver delivers them to a plain Win32 window."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pythoncom
from win32com.shell import shell

from support.client import Client
from support.waiting import until

WINDOW = """
import sys, win32con, win32gui
def handle(window, message, word, long):
    if message in (win32con.WM_CHAR, win32con.WM_KEYDOWN):
        with open(sys.argv[0] + ".keys", "a") as keys:
            print("char" if message == win32con.WM_CHAR else "key", word, file=keys)
    return win32gui.DefWindowProc(window, message, word, long)
kind = win32gui.WNDCLASS()
kind.lpszClassName, kind.lpfnWndProc = "Keys", handle
style = win32con.WS_OVERLAPPEDWINDOW | win32con.WS_VISIBLE
win32gui.CreateWindow(win32gui.RegisterClass(kind), "Keys", style, 50, 50, 300, 200, 0, 0, 0, None)
win32gui.PumpMessages()
"""
PLAIN_WINDOW = """
import ctypes, sys
from ctypes import wintypes
user, title, parent = ctypes.windll.user32, sys.argv[1], wintypes.HWND(int(sys.argv[2]))
visible, child, overlapped = 0x10000000, 0x40000000, 0xCF0000
style = visible | (child if parent else overlapped)
print(user.CreateWindowExW(0, "Static", title, style, 50, 50, 300, 200, parent, None, None, None), flush=True)
message = wintypes.MSG()
while user.GetMessageW(ctypes.byref(message), None, 0, 0) > 0:
    user.DispatchMessageW(ctypes.byref(message))
"""


def add_shortcut(home, name, program, *arguments):
    link = home.write(f"AppData/Roaming/Microsoft/Windows/Start Menu/Programs/{name}.lnk", "")
    shortcut = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    shortcut.SetPath(program)
    shortcut.SetArguments(subprocess.list2cmdline(arguments))
    shortcut.QueryInterface(pythoncom.IID_IPersistFile).Save(str(link), 0)


def test_only_listed_apps_are_launched(home):
    script = home.write("project/note.bat", "@echo ran> %~dp0ran.txt")
    with closing(Client(home, CU_POLICY="auto")) as client:
        for name in (str(script), sys.executable, "whoami"):
            assert "not an installed app" in client.js_error(f"await cua.getApp({json.dumps(name)})")
        assert "no app is called" in client.js_error("await cua.getApp('note')")
    assert not script.with_name("ran.txt").exists()


def test_an_app_is_allowed_by_name_under_the_id_that_its_window_has(home):
    assert home.cu("apps", "allow", "notepad", "--unattended").returncode == 0
    assert (
        os.path.join(os.environ["SYSTEMROOT"], "system32", "notepad.exe").lower()
        in home.cu("apps").stdout.lower()
    )
    assert "no app is called" in home.cu("apps", "allow", "no-such-app", "--unattended").stderr


def test_a_script_is_an_app_of_its_own_and_gets_the_keys_that_were_named(home):
    script, other = (home.write(f"my scripts/{name}.py", WINDOW) for name in ("keys", "other"))
    add_shortcut(home, "Key Log", sys.executable, str(script))
    add_shortcut(home, "Other", sys.executable, str(other))
    assert home.cu("apps", "allow", "Key Log", "--unattended").returncode == 0
    with closing(Client(home)) as client:
        client.js("var app = await cua.getApp('Key Log')", timeout_ms=80_000)
        assert "not approved" in client.js_error("await cua.getApp('Other')")
        # On a slow machine, the first action can come before the clipboard keeper is up.
        until(lambda: not client.call("js", {"code": "await app.pressKey('F6')"}).is_error)
        keys = ["plus", "question", "at", "KP_1", "A", "equal", "F5"]
        client.js(f"for (const key of {keys}) await app.pressKey(key)", timeout_ms=80_000)
        assert "no way to press F13" in client.js_error("await app.pressKey('F13')")
    log = script.with_name("keys.py.keys")
    until(lambda: "key 116" in log.read_text(), log.read_text)
    typed = [chr(int(line.split()[1])) for line in log.read_text().splitlines() if line.startswith("char")]
    assert "".join(typed) == "+?@1A="


def test_a_store_app_is_the_process_inside_its_frame(home):
    # Windows frames every Store app in a window of one program, for which a copy of Python stands in.
    host = shutil.copy(sys._base_executable, home.path / "ApplicationFrameHost.exe")
    variables = {"PYTHONHOME": sys.base_prefix, "PATH": f"{sys.base_prefix};{home.env['PATH']}"}
    script = home.write("inside.py", PLAIN_WINDOW)

    def show(program, title, parent=0):
        command = [program, script, title, str(parent)]
        process = subprocess.Popen(command, env={**home.env, **variables}, stdout=subprocess.PIPE)
        return int(process.stdout.readline())

    framed, empty = show(host, "Notes"), show(host, "Starting")
    show(sys._base_executable, "Content", framed)
    with closing(Client(home, CU_POLICY="auto")) as client:
        listed = client.js("JSON.stringify(await cua.listWindows({emit: false}))", timeout_ms=80_000)
    apps = {each["id"]: each["app"] for each in json.loads(listed)}
    assert apps[framed].lower() == str(script).lower() and empty not in apps
