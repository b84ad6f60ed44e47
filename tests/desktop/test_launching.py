"""Opening files, browsers that cu launches, and which processes are an app's own."""

import shlex
import shutil
import sys

import pytest

from cu_core.desktop.identity import is_in_folder_of
from cu_core.desktop.launching import CHROMIUM_TREE, launch_command
from cu_core.system.installed_apps import installed_apps
from support.client import Client
from support.desktop import CANVAS, CHROMIUM, add_entry
from support.office import start_afresh, write_picture
from support.waiting import until

LONG = {"timeout_ms": 85_000}


@pytest.fixture
def asker(bare_desk):
    start_afresh(bare_desk)
    client = Client(bare_desk.home, elicits=True, CU_PROMPTS="harness")
    client.answer = "session"
    yield client
    client.close()
    start_afresh(bare_desk)


def test_a_file_goes_where_the_entry_puts_it(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home.path / ".local/share"))
    home.write("opt/notes/resources.pak", "")
    (electron := home.write("opt/notes/notes", "")).chmod(0o755)
    add_entry(home, "boxed", "Boxed", "true run %i --name=50%% @@u %U @@")
    add_entry(home, "notes", "Notes", f"{electron} --quiet -- %F")
    apps = {app.id: app for app in installed_apps()}
    assert launch_command(apps["boxed"], "/a b") == ["true", "run", "--name=50%", "@@u", "/a b", "@@"]
    assert launch_command(apps["notes"], "/a") == [str(electron), "--quiet", CHROMIUM_TREE, "--", "/a"]


def test_a_file_is_opened_in_a_running_app_too(bare_desk, asker):
    for name in ("first", "--second; $(x)"):
        bare_desk.home.write(f"project/{name}", f"in {name}")
        assert f"Value: in {name}" in asker.js(f"await cua.getApp('Mousepad', {{file: '{name}'}})", **LONG)


def test_a_bad_file_is_refused_and_a_denied_app_tells_nothing_of_it(bare_desk, asker):
    bare_desk.home.write("run.sh", "touch ran").chmod(0o755)
    for code, says in (
        ("'Mousepad', {file: '~/missing.txt'}", "there is no file"),
        (f"'Mousepad', {{file: '{bare_desk.home.cu_home}/grants.json'}}", "cu's own state"),
        ("'Thunar', {file: '~/run.sh'}", "would run the file"),
        ("'galculator', {file: '~/run.sh'}", "not started with a file"),
        ("{windowId: 1}, {file: '~/run.sh'}", "by an app's name"),
        ("'Manager Viewer'", "no app is called"),
    ):
        assert says in asker.js_error(f"await cua.getApp({code})"), code
    asker.answer = "deny"
    assert "missing" not in asker.js_error("await cua.getApp('FeatherPad', {file: '~/missing.txt'})")
    assert not bare_desk.windows()


def test_a_launched_chromium_has_its_tree(bare_desk, asker):
    add_entry(bare_desk.home, "chromium", "Chromium", f"{shlex.join(CHROMIUM)} %U")
    bare_desk.home.write("page.html", "<p>Plain <b>words</b><div style='height: 3000px'></div><p>Far down")
    asker.js(
        "var app = await cua.getApp('Chromium', {file: '~/page.html'}); await app.waitFor('Plain')", **LONG
    )
    assert "Plain words\nFar down" in asker.js("await app.getText()")


@pytest.mark.heavy
def test_firefox_takes_every_kind_of_text_call(bare_desk, asker):
    bare_desk.home.write(
        "page.html",
        "<h1>Big news</h1><input aria-label=One><textarea aria-label=Two></textarea>"
        "<input aria-label=Digits onkeydown='return !/^[a-z]$/.test(event.key)'><input aria-label=Key type=password>",
    )
    seen = asker.js(
        "var app = await cua.getApp('Firefox', {file: '~/page.html'}); await app.waitFor('Big news')", **LONG
    )
    seen += asker.js(
        """await app.click('One'); await app.typeText('a😀b\\tc\\nd'); await app.paste(' é')
        await app.selectText('One', 'b'); await app.typeText('x'); await app.setValue('Key', 'hunter2')
        await app.selectText('Big news', 'news'); await app.getText()""",
        **LONG,
    )
    assert "One: a😀x\nTwo: c\nd é\n" in seen and "hunter2" not in seen
    assert "address, Value: file:///" in asker.js("await app.getAXState({disableDiffing: true})")
    assert "did not take the text" in asker.js_error(
        "await app.click('Digits'); await app.typeText('abc')", **LONG
    )


@pytest.mark.heavy
def test_gimps_export_dialog_is_gimps_own(bare_desk, asker):
    path = write_picture(bare_desk.home, "photo.png").with_suffix(".jpg")
    asker.js(
        "var app = await cua.getApp('GIMP', {file: '~/photo.png'}); await app.waitFor('[photo]')", **LONG
    )
    asker.js(f"await app.click('File > Export As'); await app.setValue('Name', '{path}')", **LONG)
    asker.js("await app.click('Export'); await app.waitFor('Quality'); await app.click('Export')", **LONG)
    until(path.exists)
    assert len(asker.asked) == 1


def test_only_a_helper_in_the_apps_own_folder_shares_its_grant(bare_desk, asker):
    home = bare_desk.home
    helper, stranger = (
        home.write(".local/lib/sketch/export.py", ""),
        home.write("Downloads/sketch/tool.py", ""),
    )
    terminal = home.path / ".local/lib/sketch/xterm"
    for source, copy in ((CANVAS, helper), (CANVAS, stranger), (shutil.which("xterm"), terminal)):
        shutil.copy(source, copy)
    children = [[sys.executable, str(each), each.stem, "/dev/null", "99x99"] for each in (helper, stranger)]
    children += [["galculator"], [str(terminal), "-e", "cat"]]
    host = home.write(
        "sketch", f"import subprocess\nfor each in [*map(subprocess.Popen, {children})]: each.wait()"
    )
    add_entry(home, "sketch", "Sketch", f"{sys.executable} {host}")
    bare_desk.open(sys.executable, host)
    until(lambda: len(bare_desk.windows()) == 4)
    listed = asker.js(
        "console.log((await cua.listWindows({emit: false})).map(each => each.app).sort().join())"
    )
    assert ",".join(sorted(["sketch", str(stranger), "galculator", str(terminal)])) in listed


@pytest.mark.parametrize(
    ("program", "host", "is_own"),
    [
        ("/usr/lib/gimp/2.0/plug-ins/file-jpeg/file-jpeg", "/usr/bin/gimp-2.10", True),
        ("/usr/lib/x86_64-linux-gnu/gimp/3.0/plug-ins/a/a", "/usr/bin/gimp-3.0", True),
        ("/opt/Tool/bin/crash-reporter", "/opt/Tool/tool", True),
        ("/usr/bin/zenity", "/usr/bin/thunar", False),
        ("/opt/Other/other", "/opt/Tool/tool", False),
        ("/usr/lib/gimpish/a", "/usr/bin/gimp-2.10", False),
        ("/usr/lib/x86_64-linux-gnu/b/b", "/usr/lib/x86_64-linux-gnu/a/a", False),
    ],
)
def test_which_folders_are_an_apps_own(program, host, is_own):
    assert is_in_folder_of(program, host) == is_own
