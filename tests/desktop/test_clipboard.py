"""On the user's own desktop, what they copied is not pasted unasked, and is back when the turn ends."""

import os
import subprocess

import pytest

from support.browser_cli import BrowserCli
from support.client import Client, index_of
from support.home import Home
from support.waiting import until

PAGE = """<textarea aria-label=Notes onpaste="hit(event.clipboardData.getData('text/plain'))">agent's words</textarea>
<button onclick="navigator.clipboard.writeText('a link')">Share</button>"""


class User:
    """To a second home, the first one's private desktop is the user's own."""

    def __init__(self, desk):
        self.desk, self.home = desk, Home()
        self.agent = Client(self.home, elicits=True, **desk.variables)
        self.agent.answer = "session"

    def copy(self, data, selection="clipboard", kind="UTF8_STRING"):
        command = ["xclip", "-selection", selection, "-target", kind]
        subprocess.run(
            command, input=data, env=self.desk.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        until(lambda: self.paste(selection, kind) == data)

    def paste(self, selection="clipboard", kind="UTF8_STRING"):
        command = ["xclip", "-out", "-selection", selection, "-target", kind]
        return subprocess.run(command, env=self.desk.env, capture_output=True, timeout=30).stdout

    def denies(self):
        self.agent.answer, self.agent.asked = "deny", []

    def end_turn(self):
        """The harness exits, and cu's relay and runtime with it."""
        self.agent.close()


@pytest.fixture
def user(bare_desk):
    user = User(bare_desk)
    user.copy(b"my secret")
    user.copy(b"my selection", "primary")
    yield user
    user.agent.close()
    user.home.close()


@pytest.fixture
def notes(user, site):
    index = index_of(user.agent.open(site.page(PAGE)), "textbox")
    user.denies()
    return index


@pytest.fixture
def editor(user):
    editor = user.desk.open("mousepad", "--disable-server", user.home.write("a.txt", "agent's words"))
    editor.bind(user.agent, "Value: agent's words")
    user.denies()
    return editor


def test_a_tab_is_given_nothing_of_the_users_until_they_allow_it(user, notes, site):
    steps = [f"pressKey({notes}, '{key}')" for key in ("ctrl+v", "shift+Insert", "Control+Shift+V")]
    for step in (*steps, f"click({notes}, {{mouseButton: 'middle'}})"):
        assert "not approved" in user.agent.js_error(f"await tab.{step}"), step
    assert f"paste what you have copied into {site.origin}" in user.agent.asked[0]["message"]
    assert not site.all_hits()


def test_an_approved_paste_goes_in(user, notes, site):
    user.agent.answer = "session"
    assert "my secret" in user.agent.js(f"await tab.pressKey({notes}, 'ctrl+v')")
    assert len(user.agent.asked) == 1


def test_the_auto_policy_and_commands_do_not_paste_unasked(user, site):
    browser = BrowserCli(user.home, CU_POLICY="auto", **user.desk.variables)
    browser("open", site.page(PAGE))
    browser("click", browser.ref("Notes"))
    assert "not approved" in browser.error("press", "ctrl+v")
    assert not site.all_hits()


@pytest.mark.parametrize(
    "copy, copied", [("pressKey(null, 'ctrl+c')", "agent's words"), ("click(2)", "a link")]
)
def test_the_agent_pastes_its_own_copy_and_the_users_comes_back(user, notes, site, copy, copied):
    user.agent.js(f"await tab.pressKey({notes}, 'ctrl+a'); await tab.{copy}")
    until(lambda: user.paste() == copied.encode())
    user.agent.js(f"await tab.pressKey({notes}, 'ctrl+v')")
    assert site.next_hit() == copied and not user.agent.asked
    user.end_turn()
    until(lambda: (user.paste(), user.paste("primary")) == (b"my secret", b"my selection"))


def test_a_large_picture_comes_back(user, notes):
    user.copy(picture := os.urandom(3_000_000), kind="image/png")
    user.agent.js(f"await tab.pressKey({notes}, 'ctrl+a'); await tab.pressKey(null, 'ctrl+c')")
    until(lambda: user.paste() == b"agent's words")
    user.end_turn()
    until(lambda: user.paste(kind="image/png") == picture)


def test_what_the_user_copies_in_mid_turn_is_theirs(user, notes, site):
    user.agent.js(f"await tab.pressKey({notes}, 'ctrl+a'); await tab.pressKey(null, 'ctrl+c')")
    until(lambda: user.paste() == b"agent's words")
    user.copy(b"my newer secret")
    assert "not approved" in user.agent.js_error("await tab.pressKey(null, 'ctrl+v')")
    user.end_turn()
    until(lambda: user.paste("primary") == b"my selection")
    assert user.paste() == b"my newer secret" and not site.all_hits()


def test_an_app_is_given_nothing_by_keys_menus_or_the_middle_button(user, editor):
    paste = editor.find("Paste", "menu item Paste")
    for step in (
        "pressKey('ctrl+v')",
        "pressKey('shift+Insert')",
        "click([200, 200], {mouseButton: 'middle'})",
    ):
        assert "not approved" in user.agent.js_error(f"await app.{step}"), step
    assert "not approved" in user.agent.js_error(f"await app.click({paste})")
    seen = user.agent.js("await app.pressKey('alt+e'); await app.pressKey('p')") + editor.tree()
    assert "was given nothing" in seen and "my se" not in seen
    assert user.paste() == b"my secret"


def test_a_clipboard_that_cannot_be_held_makes_every_action_a_paste(user, editor):
    user.copy(b"my secret, from a slow app")
    owners = user.desk.home.processes("xclip -selection clipboard")
    for owner in owners:
        owner.suspend()
    refusal = user.agent.js_error("await app.pressKey('alt+e')")
    for owner in owners:
        owner.resume()
    assert "not approved" in refusal and "too large or slow" in refusal
    assert "paste what you have copied" in user.agent.asked[0]["message"]
    assert "not approved" in user.agent.js_error("await app.pressKey('p')")
    assert user.paste() == b"my secret, from a slow app" and "my secret" not in editor.tree()
    user.copy(b"something else")
    assert "Value: x" in user.agent.js("await app.pressKey('ctrl+Home'); await app.pressKey('x')")


def test_a_copy_in_a_tab_is_pasted_in_an_app(user, editor, site):
    user.agent.answer = "session"
    user.agent.open(site.page(PAGE))
    user.denies()
    user.agent.js("await tab.click(2)")
    until(lambda: user.paste() == b"a link")
    user.agent.js("await app.pressKey('ctrl+v')")
    editor.wait_for("a link")
    user.agent.js("await app.pressKey('ctrl+a'); await app.pressKey('ctrl+x'); await app.pressKey('ctrl+v')")
    assert not user.agent.asked
    user.end_turn()
    until(lambda: user.paste() == b"my secret")


def test_where_only_text_can_be_kept_the_same_holds(user, site):
    """What macOS, Windows and unknown compositors use. Here it goes through xclip, even if wl-clipboard is installed."""
    for name, way in (("wl-copy", "-in"), ("wl-paste", "-out")):
        user.home.write(f"bin/{name}", f"#!/bin/sh\nexec xclip {way} -selection clipboard\n").chmod(0o755)
    path = f"{user.home.path}/bin:{user.home.env['PATH']}"
    agent = Client(user.home, elicits=True, **user.desk.variables, WAYLAND_DISPLAY="none", PATH=path)
    agent.answer = "session"
    notes = index_of(agent.open(site.page(PAGE)), "textbox")
    agent.answer = "deny"
    assert "not approved" in agent.js_error(f"await tab.pressKey({notes}, 'ctrl+v')")
    agent.js(f"for (const key of ['a', 'c', 'v']) await tab.pressKey({notes}, 'ctrl+' + key)")
    assert site.next_hit() == "agent's words"
    agent.close()
    until(lambda: user.paste() == b"my secret")


def test_a_page_that_copies_late_is_still_the_agents_doing(user, site):
    late = "setTimeout(() => navigator.clipboard.writeText('late link'), 2000)"
    user.agent.open(site.page(f'<button onclick="{late}">Share</button>'))
    user.agent.js("await tab.click(1)")
    until(lambda: user.paste() == b"late link")
    user.end_turn()
    until(lambda: user.paste() == b"my secret")


def test_what_the_user_copies_in_the_agents_app_is_theirs(user, editor):
    user.agent.js("await app.pressKey('ctrl+Home')")
    user.desk.run("xdotool", "key", "ctrl+a", "ctrl+c")
    until(lambda: user.paste() == b"agent's words")
    assert "not approved" in user.agent.js_error("await app.pressKey('ctrl+v')")


def test_on_the_users_desktop_a_focus_notice_is_given_once(user, editor):
    first, second = (user.agent.js(f"await app.click([200, {y}])") for y in (200, 250))
    assert "pointer was moved" in first and "pointer was moved" not in second
