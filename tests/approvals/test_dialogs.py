import base64
import subprocess
import sys
import types

import pytest
import tree_sitter_powershell
from tree_sitter import Language, Parser

from cu_core import CuError, Target
from cu_core.approvals import dialog, presence
from cu_core.approvals.kinds import build_request
from support.asking import accepted, answers, app, begin, refusal
from support.client import Client
from support.model import js
from support.waiting import until
from support.xvfb import Screen

NOTES = app("org.example.Notes")
AWKWARD = '<b>"A" & $(touch x) \\n -é'
REQUEST = build_request(Target("app", "org.example.Notes"), AWKWARD)


@pytest.fixture
def screen(home):
    screen = Screen(home)
    home.env["DISPLAY"] = screen.display
    return screen


def the_dialog(screen):
    [window] = until(lambda: screen.windows(dialog.TITLE))
    return window


def click(screen, position):
    """The three buttons share the bottom of the window."""
    window = the_dialog(screen)
    width, height = screen.size(window)
    screen.click(window, width * (1 + 2 * position) // 6, height - 18)


@pytest.mark.parametrize(("position", "outcome"), [(0, "denied"), (1, "allowed"), (2, "Always allowed")])
def test_a_client_that_declines_unseen_gets_a_dialog(asking_home, screen, position, outcome):
    client = Client(asking_home, elicits=True, LANG="C")
    client.reflex = {"result": {"action": "decline"}}
    call = begin(client, app("org.example.Notes", AWKWARD))
    the_dialog(screen)
    assert AWKWARD in " ".join(asking_home.processes("zenity")[0].cmdline())
    click(screen, position)
    assert answers(client, call)[0]["action"] == ("accept" if position else "cancel")
    assert outcome in asking_home.cu("apps").stdout


@pytest.mark.parametrize("key", ["Return", "Escape"])
def test_a_stray_key_allows_nothing(asking_home, screen, key):
    client = Client(asking_home)
    call = begin(client, NOTES)
    screen.press(the_dialog(screen), key)
    assert answers(client, call)[0]["action"] == "cancel"
    assert ("denied" in asking_home.cu("apps").stdout) == (key == "Return")


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_the_dialog_goes_with_its_call(asking_home, screen, ending):
    client = Client(asking_home)
    call = begin(client, NOTES)
    the_dialog(screen)
    client.cancel(call) if ending == "cancel" else client.close()
    until(lambda: not asking_home.processes("zenity"))


@pytest.mark.parametrize(
    "variables", [{"CU_PRIVATE_DESKTOP": "1"}, {"CI": "true"}, {"CU_PROMPTS": "harness"}, {"DISPLAY": ""}]
)
def test_no_dialog_opens_where_no_person_would_see_it(asking_home, screen, variables):
    assert "apps allow org.example.Notes" in refusal(Client(asking_home, **variables), NOTES)


def test_the_dialog_setting_skips_the_harness(asking_home, screen):
    client = Client(asking_home, elicits=True, CU_PROMPTS="dialog")
    call = begin(client, NOTES)
    click(screen, 1)
    assert answers(client, call)[0]["action"] == "accept" and accepted(client, NOTES) and not client.asked


@pytest.mark.harness
def test_headless_claude_code_on_a_desktop_gets_the_dialog(claude, home, screen, site):
    claude.set_up()
    claude.model.scripts["open"] = [js(f"await cua.createBrowserTab('chrome', '{site.page('Hello')}')")]
    environment = {**home.env, "CU_HEADLESS": "true"}
    running = subprocess.Popen(
        [claude.program, "-p", "RUN:open"], env=environment, cwd=home.project, stdin=subprocess.DEVNULL
    )
    the_dialog(screen)
    assert not site.requests
    click(screen, 1)
    assert running.wait() == 0 and "text Hello" in claude.model.seen["open"][0].text


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [
        (["Return"], "denied"),
        (["Escape"], "No app is allowed"),
        (["Home", "Return"], "Notes: allowed"),
        (["Up", "Return"], "Always allowed"),
    ],
)
def test_kde_gets_kdialog(asking_home, screen, keys, outcome):
    client = Client(asking_home, XDG_CURRENT_DESKTOP="KDE")
    call = begin(client, app("org.example.Notes", AWKWARD))
    window = the_dialog(screen)
    assert asking_home.processes("kdialog")
    for key in keys:
        screen.press(window, key)
    answers(client, call)
    assert outcome in asking_home.cu("apps").stdout


@pytest.mark.parametrize("desktop", ["GNOME", "KDE"])
def test_a_long_name_leaves_the_whole_dialog_on_the_screen(asking_home, screen, desktop):
    begin(Client(asking_home, XDG_CURRENT_DESKTOP=desktop), app("org.example.Notes", "W" * 400))
    width, height = screen.size(the_dialog(screen))
    assert width < 1280 and height < 800


@pytest.mark.parametrize("desktop", ["GNOME", "KDE"])
def test_a_display_that_has_gone_means_that_nobody_was_asked(asking_home, desktop):
    client = Client(asking_home, XDG_CURRENT_DESKTOP=desktop, DISPLAY=f"{asking_home.path}/gone:0")
    assert "apps allow org.example.Notes" in refusal(client, NOTES)


def test_kdialog_gets_escaped_text():
    command = dialog.kdialog_dialog(REQUEST).command
    text = command[command.index("--menu") + 1]
    assert (
        "&lt;b&gt;&quot;A&quot; &amp; $(touch x) &#92;n" in text
        and command[command.index("--default") + 1] == "Deny"
    )


def test_the_macos_script_parses_and_takes_its_words_as_arguments():
    _, _, _, script, *arguments = dialog.macos_dialog(REQUEST).command
    subprocess.run(["node", "--check", script], check=True)
    assert arguments == [dialog.TITLE, REQUEST.message, "Deny", "Allow for this conversation", "Always allow"]


def test_the_windows_script_parses_and_takes_its_words_from_variables():
    built = dialog.windows_dialog(REQUEST)
    script = base64.b64decode(built.command[-1]).decode("utf-16-le")
    assert not Parser(Language(tree_sitter_powershell.language())).parse(script.encode()).root_node.has_error
    assert all(f"$env:{name}" in script for name in built.variables)
    assert AWKWARD in built.variables["CU_DIALOG_TEXT"] and AWKWARD not in script


@pytest.mark.parametrize("success", [True, False])
def test_presence_on_macos_asks_for_the_device_owner(monkeypatch, success):
    asked = []
    context = types.SimpleNamespace(
        canEvaluatePolicy_error_=lambda policy, error: (True, None),
        evaluatePolicy_localizedReason_reply_=lambda *words: (
            asked.append(words[:2]),
            words[2](success, None),
        ),
    )
    framework = types.SimpleNamespace(LAContext=types.SimpleNamespace(new=lambda: context))
    monkeypatch.setitem(sys.modules, "LocalAuthentication", framework)
    monkeypatch.setattr(presence, "sys", types.SimpleNamespace(platform="darwin"))
    if success:
        presence.require_presence("allow Notes")
    else:
        with pytest.raises(CuError, match="not confirmed"):
            presence.require_presence("allow Notes")
    assert asked == [(2, "allow Notes")]
