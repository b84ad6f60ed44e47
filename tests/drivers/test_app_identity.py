"""Which app a process counts as, where one program runs many things or runs from a copy."""

import os
import plistlib

import pytest

from cu_core.approvals import protected
from cu_core.desktop.launching import launch_command
from cu_core.errors import CuError
from cu_core.system import installed_apps
from cu_core.system.installed_apps import app_of_program, find_app, program_of


def bundle(folder, identifier):
    (folder / "Contents").mkdir(parents=True)
    (folder / "Contents/Info.plist").write_bytes(plistlib.dumps({"CFBundleIdentifier": identifier}))
    return str(folder)


@pytest.mark.parametrize(
    "name", ["python.exe", "PythonW.EXE", "python3.13", "javaw.exe", "node.exe", "wscript.exe"]
)
def test_no_two_things_that_an_interpreter_runs_share_an_id(tmp_path, name):
    for script in ("a", "b", "lib.jar"):
        (tmp_path / script).touch()
    arguments = [
        [],
        ["a"],
        ["-X", "utf8", "b"],
        ["-m", "idlelib", "a"],
        ["-m", "b"],
        ["-c", "key('s3')"],
        ["-c", "2+2"],
    ]
    arguments += [["-cp", "lib.jar", "org.One"], ["-cp", "lib.jar", "org.Two"]]
    ids = [program_of([str(tmp_path / name), *each], lambda: str(tmp_path)) for each in arguments]
    assert len(set(ids)) == len(ids) and ids[1] == os.path.realpath(tmp_path / "a") and "s3" not in ids[5]


def test_a_bundle_is_known_from_its_running_copy_and_launched_only_if_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(installed_apps, "_MAC_FOLDERS", [str(tmp_path.resolve() / "Applications")])
    chrome = find_app(bundle(tmp_path / "Applications/Google Chrome.app", "com.google.Chrome"), [])
    copy = bundle(tmp_path / "code_sign_clone.x/Google Chrome.app.bundle", "com.google.Chrome")
    assert app_of_program(f"{copy}/Contents/MacOS/Google Chrome", [chrome]) == chrome
    assert chrome.path in launch_command(chrome)
    with pytest.raises(CuError, match="not an installed app"):
        launch_command(find_app(bundle(tmp_path / "Made Up.app", "com.google.Chrome"), [chrome]))


def test_an_interpreter_above_cu_does_not_make_its_other_apps_hosts(monkeypatch):
    monkeypatch.setattr(
        protected, "_ancestors", lambda: {1: "/x/python.exe", 2: "/x/node.exe", 3: "/x/code.exe"}
    )
    hosts = {os.path.basename(each) for each in protected._hosts.__wrapped__()}
    assert hosts & {"python.exe", "node.exe", "code.exe"} == {"code.exe"}
