"""Real keys and clicks, on a window with no tree that logs all that it gets."""

import io
import re

import psutil
import pytest
from PIL import Image
from Xlib import X

from cu_core.desktop.linux.x11.keymap import get_locks, set_locks
from support.client import Client
from support.waiting import until


@pytest.fixture
def canvas(desk, agent):
    return desk.canvas().bind(agent)


@pytest.fixture
def other_agent(desk):
    client = Client(desk.home, CU_POLICY="auto")
    yield client
    client.close()


def keys(canvas, count):
    until(lambda: len(canvas.events("key")) >= count)
    return [event[1] for event in canvas.events("key")]


def test_a_window_with_no_tree_says_once_how_to_get_one_and_takes_points(desk, other_agent):
    canvas, agent = desk.canvas(), other_agent
    assert "To turn an app's tree on" in agent.js(
        f"var app = await cua.getApp({{windowId: {canvas.window}}})"
    )
    seen = agent.js("""await app.click([30, 40], {mouseButton: 'r', key: 'ctrl'}); await app.click([5, 6], {clickCount: 2})
        await app.scroll([9, 9], 'down', {pixels: 120}); await app.drag([10, 20], [300, 200])""")
    assert not re.search("pointer was moved|Focus was borrowed|To turn|No change", seen)
    until(lambda: len(canvas.events("button up")) == 6)
    wanted = [(3, 30, 40, X.ControlMask), *[(1, 5, 6, 0)] * 2, *[(5, 9, 9, 0)] * 2, (1, 10, 20, 0)]
    for (_, button, x, y, held), expected in zip(canvas.events("button"), wanted, strict=True):
        # A press that the window manager held back can land one pixel aside.
        assert expected in ((button, x, y, held), (button, x + 1, y, held))
    assert canvas.events("button up")[-1][1:4] == [1, 300, 200]
    desk.assert_undisturbed()


def test_a_large_window_is_scaled_down_and_points_are_scaled_up(bare_desk, agent):
    canvas = bare_desk.canvas(size="3136x400").bind(agent)
    bare_desk.run(
        "xdotool",
        "windowmove",
        "--sync",
        canvas.window,
        0,
        50,
        "windowsize",
        "--sync",
        canvas.window,
        3136,
        400,
    )
    assert Image.open(
        io.BytesIO(agent.result(agent.begin_js("await app.getScreenshot()")).images[0])
    ).size == (1568, 200)
    agent.js("await app.click([100, 50])")
    assert until(lambda: canvas.events("button"))[0][2:4] == [200, 100]
    assert "off the screen" in agent.js_error("await app.click([1500, 50])")


BAD_CALLS = [
    ("click([400, 10])", "outside the window, whose screenshot is 400x300"),
    ("click([-1, 10])", "outside the window"),
    ("drag([5, 5], [5, 900])", "outside the window"),
    ("click(7)", "7 is not an element"),
    ("click([5, 5], {button: 'right'})", "has no option `button`"),
    ("click([5, 5], {key: 'super'})", "window manager"),
    ("click([5, 5], {key: 'q'})", "can hold ctrl"),
    ("pressKey('ctrl+Nope')", "unknown key"),
    ("pressKey('')", "unknown key"),
    ("typeText('a\\0b')", "control character"),
    ("typeText('a'.repeat(10001))", "at most 10000"),
    ("paste('<b>', {format: 'html'})", "bad format"),
    ("scroll([5, 5], 'down', -1)", "bad pages"),
    ("performSecondaryAction(0, 'dance')", "'raise', 'close'"),
    *(
        (f"pressKey('{chord}')", "belongs to the desktop")
        for chord in ("super", "super+d", "ctrl+alt+t", "alt+F2", "alt+Tab")
    ),
]


def test_bad_input_fails_clearly_and_does_nothing(desk, agent, canvas):
    for code, says in BAD_CALLS:
        assert says in agent.js_error(f"await app.{code}"), code
    agent.js("await app.pressKey('z')")
    assert keys(canvas, 1) == ["z"] and not canvas.events("button")
    desk.assert_undisturbed()


def test_a_chord_that_another_program_has_claimed_is_refused(desk, agent, canvas):
    code = desk.display.keysym_to_keycode(ord("k"))
    desk.root.grab_key(code, X.ControlMask, False, X.GrabModeAsync, X.GrabModeAsync)
    desk.display.sync()
    assert "belongs to the desktop" in agent.js_error("await app.pressKey('ctrl+k')")
    desk.root.ungrab_key(code, X.ControlMask)
    desk.display.sync()
    agent.js("await app.pressKey('ctrl+k')")
    assert keys(canvas, 2) == ["Control_L", "k"]


def test_nothing_is_sent_while_another_program_has_the_keyboard(desk, agent, canvas):
    assert desk.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.GrabSuccess
    try:
        for code in ("typeText('secret')", "click([5, 5])"):
            assert "no keys were sent" in agent.js_error(f"await app.{code}")
        desk.display.sync()
        assert X.KeyPress not in [
            desk.display.next_event().type for _ in range(desk.display.pending_events())
        ]
    finally:
        desk.display.ungrab_keyboard(X.CurrentTime)
        desk.display.sync()
    assert not canvas.events("key", "button")


def test_checking_who_has_the_keyboard_does_not_take_it_from_the_app(agent, canvas):
    agent.js("await app.typeText('a\\nb')")
    assert keys(canvas, 3) == ["a", "Return", "b"]
    assert not canvas.events("keyboard grabbed")


def test_a_click_is_not_sent_to_a_window_that_stays_on_top(desk, agent, canvas):
    lid = desk.root.create_window(0, 0, 1440, 900, 0, X.CopyFromParent, override_redirect=True)
    lid.map()
    desk.display.sync()
    assert "under another app's window" in agent.js_error("await app.click([5, 5])")
    lid.destroy()
    desk.assert_undisturbed()


def test_typing_stops_when_the_user_takes_the_focus(desk, agent, canvas):
    typing = agent.begin_js("await app.typeText('a'.repeat(10000))")
    keys(canvas, 1)
    desk.run("xdotool", "windowactivate", desk.decoy.window)
    assert "lost the focus after" in agent.result(typing).text
    desk.assert_undisturbed()


def test_caps_lock_and_the_second_layout_are_set_aside_and_put_back(desk, agent, canvas):
    desk.run("setxkbmap", "us,ru")
    set_locks(desk.display, X.LockMask, 1)
    assert get_locks(desk.display) == (X.LockMask, 1)
    agent.js("await app.typeText('a')")
    assert until(lambda: canvas.events("key")) == [["key", "a", 0]]
    assert get_locks(desk.display) == (X.LockMask, 1)
    set_locks(desk.display, 0, 0)
    desk.run("setxkbmap", "us")


HOLDS = ["pressKey('shift+Down', {durationMs: 10000})", "click([5, 5], {key: 'shift', durationMs: 10000})"]


@pytest.mark.parametrize("hold", HOLDS)
@pytest.mark.parametrize("ending", ["cancel", "reset", "kill -9"])
def test_nothing_stays_down(desk, other_agent, hold, ending):
    canvas = desk.canvas().bind(other_agent)
    request = other_agent.begin_js(f"await app.{hold}")
    until(lambda: len(canvas.events("key", "button")) >= 2)
    assert desk.held()
    if ending == "cancel":
        other_agent.cancel(request)
    elif ending == "reset":
        other_agent.call("js_reset")
    else:
        psutil.Process(other_agent.process.pid).children()[0].kill()
    until(lambda: not desk.held() and desk.active() == desk.decoy.window)
    assert desk.decoy.events("key", "button") == []


def test_the_input_of_two_relays_is_queued(desk, agent, other_agent):
    first, second = desk.canvas("First").bind(agent), desk.canvas("Second").bind(other_agent)
    requests = [
        (client, client.begin_js(f"for (let i = 0; i < 5; i++) await app.typeText('{letter}'.repeat(100))"))
        for client, letter in ((agent, "a"), (other_agent, "b"))
    ]
    for client, request in requests:
        assert not (result := client.result(request)).is_error, result.text
    assert keys(first, 500) == ["a"] * 500 and keys(second, 500) == ["b"] * 500
    desk.assert_undisturbed()


def test_a_revoke_ends_a_held_key(desk):
    client = Client(desk.home, elicits=True)
    client.answer = "always"
    canvas = desk.canvas().bind(client)
    app = client.js("app.id").splitlines()[0]
    request = client.begin_js("await app.pressKey('a', {durationMs: 10_000})", timeout_ms=60_000)
    until(desk.held)
    assert desk.home.cu("apps", "revoke", app).returncode == 0
    assert "took the approval back" in client.result(request).text
    until(lambda: not desk.held())
    assert canvas.events("key")
    client.close()


def cut_short(desk, agent, at, is_pressed=lambda: True):
    request = agent.begin_js(f"await app.click({at}, {{durationMs: 10_000}})")
    until(lambda: desk.held() and is_pressed())
    agent.cancel(request)
    until(lambda: not desk.held())


def test_a_held_button_that_is_cut_short_is_let_go_elsewhere_with_no_drag(desk, agent, canvas):
    cut_short(desk, agent, [50, 60], lambda: canvas.events("button"))
    ((_, _, x, y, _),) = until(lambda: [each for each in canvas.events("button up") if each[1] == 1])
    assert not (0 <= x < 400 and 0 <= y < 300) and not canvas.events("dragged")
    desk.assert_undisturbed()


@pytest.mark.parametrize(
    ("program", "button"),
    [("galculator", "toggle button 7"), ("gnome-calculator", "button 7"), ("featherpad", "button New")],
)
def test_a_held_button_that_is_cut_short_does_not_click(bare_desk, agent, program, button):
    app = bare_desk.open(program).bind(agent, button)
    index = app.index(button + "\n")

    def clicks():
        agent.js("await app.pressKey('shift')")  # The app takes its input in order.
        tree = app.tree()
        return tree.count("page tab ") + len("".join(re.findall("Value: (7+)", tree)))

    before = clicks()
    cut_short(bare_desk, agent, index)
    assert clicks() == before
    agent.js(f"await app.click({index}, {{durationMs: 20}})")
    until(lambda: clicks() == before + 1)
