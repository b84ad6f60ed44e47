"""What cu does for a browser on macOS, as far as another system can show it."""

import os
import sys
from unittest.mock import AsyncMock, Mock

import anyio
import pytest

from cu_core.approvals import dialog
from cu_core.approvals.kinds import build_request
from cu_core.browser.chromium import attach, keyboard, launch, locate, mac_launch
from cu_core.browser.chromium.options import AttachOptions
from cu_core.browser.chromium.profile import make_profile
from cu_core.contract.approval import Target
from cu_core.desktop import permissions
from cu_core.errors import CuError
from cu_core.runtimes.builtin.needs import needs
from cu_core.settings import Settings
from cu_core.ui.keys import parse_chord
from support.client import Client, index_of


def test_editing_keys_follow_the_browser_s_system(home, site):
    script = f'#!/bin/sh\nexec "{locate.find_browser(None)}" --user-agent="Mozilla/5.0 (Macintosh)" "$@"\n'
    (mac := home.write("chrome", script)).chmod(0o755)
    client = Client(home, CU_POLICY="auto", CU_CHROME_PATH=str(mac))
    field = index_of(
        client.open(site.page("<textarea aria-label=Text oninput=hit(value)></textarea>")), "textbox"
    )
    for keys, left in (
        (["cmd+BackSpace"], "one two\n"),
        (["cmd+Up", "Delete"], "ne two\nthree four"),
        (["cmd+shift+Left", "Delete"], "one two\n"),
        (["alt+BackSpace"], "one two\nthree "),
        (["ctrl+Home", "alt+shift+Right", "Delete"], " two\nthree four"),
        (["cmd+a", "x"], "x"),
    ):
        client.js(f"await tab.setValue({field}, 'one two\\nthree four')")
        client.js(f"for (const key of {keys}) await tab.pressKey(null, key)")
        assert site.all_hits()[-1] == left, keys


@pytest.mark.parametrize(
    ("key", "command"),
    [
        ("ctrl+Home", "moveToBeginningOfDocument"),
        ("ctrl+End", "moveToEndOfDocument"),
        ("ctrl+Left", "moveWordLeft"),
        ("ctrl+shift+Right", "moveWordRightAndModifySelection"),
        ("cmd+Right", "moveToEndOfLine"),
        ("cmd+Down", "moveToEndOfDocument"),
    ],
)
def test_only_a_mac_s_browser_is_told_a_chord_s_command(key, command):
    """Judged by what is sent, since a Linux browser acts on the ctrl chords with no command."""
    for system, expected in (("Macintosh", [[command]]), ("X11", [])):
        session = Mock(call=AsyncMock(return_value={"userAgent": f"Mozilla/5.0 ({system})"}))
        anyio.run(keyboard.press, session, parse_chord(key))
        assert [
            each.kwargs["commands"] for each in session.mock_calls if "commands" in each.kwargs
        ] == expected


def test_a_new_profile_needs_no_keychain_and_takes_a_browser_of_its_own_but_an_old_one_is_kept(
    home, monkeypatch
):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home.path))
    monkeypatch.setattr(mac_launch, "_PLACES", mac_launch._PLACES[1:])
    profile = make_profile(None)
    name = mac_launch.FOR_TESTING
    installed = home.write(
        f"Applications/chrome/mac_arm-156/chrome-mac-arm64/{name}.app/Contents/MacOS/{name}", ""
    )
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        assert next(locate._candidates()) == str(installed)
    old = home.write("old/Local State", "{}").parent
    assert not mac_launch.keychain_flags(old) and not list(mac_launch.browsers_for_testing(old))
    for _ in range(2):
        assert mac_launch.keychain_flags(profile) == ["--use-mock-keychain"]
        (profile / "Local State").touch()


@pytest.mark.parametrize("system", ["darwin", "linux"])
def test_only_a_mac_s_browser_is_started_without_the_keychain(tmp_path, monkeypatch, system):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        command = launch.browser_command(Mock(), tmp_path)
    assert ("--use-mock-keychain" in command) == (system == "darwin")


def test_a_closed_data_folder_names_the_permission(tmp_path, monkeypatch):
    def refuse(folder):
        raise PermissionError(1, "Operation not permitted")

    async def connect():
        with monkeypatch.context() as patch:
            patch.setattr(os, "listdir", refuse)
            await attach._connect(AttachOptions(None, (str(tmp_path),), {}))

    with pytest.raises(CuError, match="Full Disk Access"):
        anyio.run(connect)


def needs_on_a_mac(monkeypatch, **settings):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(permissions, "granted", dict)
        return {check.name: check for check in needs(Settings(**settings))}


def test_setup_and_doctor_name_each_missing_permission(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setattr(permissions, "granted", lambda: {"Accessibility": False, "Screen Recording": True})
    monkeypatch.setattr(permissions, "responsible_app", lambda: "Ghostty")
    found = {check.name: check for check in needs(Settings(chrome=True))}
    assert found["Accessibility"].status == "fail" and "Screen Recording" not in found
    assert "Privacy & Security > Accessibility" in found["Accessibility"].fix


def test_setup_and_doctor_name_full_disk_access_for_a_closed_data_folder(home, monkeypatch):
    def refuse(folder):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setenv("HOME", str(home.path))
    assert "remote debugging off" in needs_on_a_mac(monkeypatch, chrome=True)["browser"].detail
    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refuse)
        check = needs_on_a_mac(monkeypatch, chrome=True)["browser"]
    assert check.status == "fail" and "Google/Chrome" in check.detail and "Full Disk Access" in check.fix


@pytest.mark.parametrize(("name", "is_shared"), [("Google Chrome", True), (mac_launch.FOR_TESTING, False)])
def test_setup_and_doctor_warn_of_a_browser_that_may_take_the_user_s_dock_icon(
    home, monkeypatch, name, is_shared
):
    (program := home.write(f"Applications/{name}.app/Contents/MacOS/{name}", "")).chmod(0o755)
    found = needs_on_a_mac(monkeypatch, chrome_path=str(program))
    assert [check.name for check in found.values() if "in the Dock" in check.detail] == [
        "browser identity"
    ] * is_shared


@pytest.mark.parametrize(
    ("variables", "is_shown"), [("TMUX", True), ("TMUX SSH_CONNECTION", False), ("", False)]
)
def test_tmux_at_the_screen_gets_the_dialog(monkeypatch, variables, is_shown):
    async def launchctl(*_, **__):
        return type("Done", (), {"stdout": b"Background\n"})

    async def choose():
        request, own = build_request(Target("app", "x")), os.stat(os.path.expanduser("~"))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "darwin")
            patch.setattr(os, "stat", lambda *_, **__: own)
            return await dialog._dialog_for(request)

    for name in ("CI", "TMUX", "SSH_CONNECTION"):
        monkeypatch.delenv(name, raising=False)
    for name in variables.split():
        monkeypatch.setenv(name, "1")
    monkeypatch.setattr(anyio, "run_process", launchctl)
    assert bool(anyio.run(choose)) == is_shown
