"""The same behaviour on X11, GNOME, KDE and sway, judged by what GTK and Qt windows received.

These are in one file so that each compositor starts once.
"""

import contextlib
import functools
import json
import re
import sys

import anyio
import psutil
import pytest
from PIL import Image, ImageDraw

from cu_core.errors import CuError
from support.client import Client, index_of
from support.compositors import SESSIONS
from support.desktop import add_entry
from support.home import CU
from support.users_desktop import (
    GREEN,
    MAGENTA,
    SQUARE_MIDDLE,
    UsersDesktop,
    area_of,
    press_button,
    window_of,
)
from support.waiting import until
from support.watching import Remote, Watch

COMPOSITORS = ("GNOME", "KDE", "sway")
BLUE = (0, 0, 255)
TEXT = "Z@é李😀y"
DOCTOR = """import anyio, msgspec
from cu_core.desktop.check import check_desktop
print(msgspec.json.encode(anyio.run(check_desktop)).decode())"""


def on(names, *kinds):
    """Runs a test on each of these desktops, with each kind of window."""
    cases = [
        pytest.param(name, *kind, marks=[pytest.mark.heavy] * (name != "X11"))
        for name in names
        for kind in [[each] for each in kinds if name != "X11" or "X11" not in each] or [[]]
    ]
    return pytest.mark.parametrize(["desktop", *["kind"] * bool(kinds)], cases, indirect=["desktop"])


@pytest.fixture(scope="module")
def desktop_named():
    with contextlib.ExitStack() as sessions:
        yield functools.cache(
            lambda name: UsersDesktop(sessions.enter_context(contextlib.closing(SESSIONS[name]())).start())
        )


@pytest.fixture
def desktop(request, desktop_named):
    desktop = desktop_named(request.param)
    yield desktop
    desktop.clear()


def is_near(point, expected, within=1):
    return all(abs(one - other) <= within for one, other in zip(point, expected, strict=True))


@on(SESSIONS, "GTK", "Qt", "Qt on X11")
def test_keys_and_text_arrive_whole(desktop, kind):
    probe = desktop.open(kind)
    desktop.agent.js("await app.pressKey('ctrl+shift+k'); await app.pressKey('F5')")
    probe.wait_for("key", "K", ["ctrl", "shift"])
    probe.wait_for("key", "F5", [])
    # One key at a time, since a field takes typed text over AT-SPI.
    desktop.agent.js(
        f"await app.click({probe.index('text (settable')}); for (const key of '{TEXT}') await app.pressKey(key)"
    )
    probe.wait_for("text", TEXT)
    desktop.assert_undisturbed()


@on(SESSIONS, "GTK", "Qt", "GTK on X11")
def test_a_covered_window_is_pictured_alone_and_takes_the_pointer(desktop, kind):
    probe = desktop.open(kind)
    x, y = probe.square()
    if probe.is_pictured:
        image = probe.screenshot()
        assert area_of(GREEN, image) and not area_of(MAGENTA, image)
    else:
        assert "cannot capture one Wayland window" in desktop.agent.js_error("await app.getScreenshot()")
    desktop.agent.js(f"await app.click([{x}, {y}], {{key: 'ctrl'}})")
    [[button, *point, held]] = until(lambda: probe.events("button"))
    assert (button, held) == (1, ["ctrl"]) and is_near(point, SQUARE_MIDDLE)
    desktop.agent.js(f"await app.click([{x + 50}, {y}], {{clickCount: 2}})")
    probe.wait_for("double click")
    desktop.agent.js(f"await app.click({probe.index('button Press')}, {{mouseButton: 'right'}})")
    probe.wait_for("on button", 3)
    for way in ("down", "up", "right", "left"):
        desktop.agent.js(f"await app.scroll([{x}, {y}], '{way}', {{pixels: 10}})")
        assert until(lambda: probe.events("wheel")[-1:] == [[way]], lambda: probe.events("wheel"))  # noqa: B023
    desktop.agent.js(f"await app.drag([{x}, {y}], [{x + 120}, {y + 60}])")
    until(lambda: is_near(probe.events("button up")[-1][1:], (230, 130)), lambda: probe.events("button up"))
    desktop.assert_undisturbed()


@on(["sway"], "GTK", "GTK on X11")
def test_a_notice_is_never_pictured_and_takes_no_input(desktop, kind):
    probe, agent = desktop.open(kind), desktop.agent
    x, y = probe.square()
    with desktop.session.notice(BLUE, probe.process.pid):
        until(lambda: desktop.session.screen_at(probe.process.pid).getpixel((x, y)) == BLUE)
        if probe.is_pictured:
            assert area_of(GREEN, image := probe.screenshot()) and not area_of(BLUE, image)
        else:
            assert "cannot capture one Wayland window" in agent.js_error("await app.getScreenshot()")
        under, below = [x, y], [x, 300]
        for action in (
            f"click({under})",
            f"scroll({under}, 'down')",
            f"drag({under}, {below})",
            f"drag({below}, {under})",
        ):
            assert "a notification" in agent.js_error(f"await app.{action}")
        assert probe.events("button") == []
        agent.js(f"await app.click({below})")
        until(lambda: probe.events("button"))
        until(lambda: re.search(r"wl_pointer[@#]\d+\.leave", desktop.session.log()))
        assert not re.search(r"wl_pointer[@#]\d+\.(button|axis)\(", desktop.session.log())
    assert probe.events("wheel") == []
    desktop.assert_undisturbed()


@pytest.mark.parametrize(
    ("menu", "is_found"),
    [
        (None, True),
        ((450, 300, 600, 340), True),
        ((10, 10, 150, 150), True),
        ((200, 350, 300, 550), True),
        ((450, 0, 600, 600), False),  # The window could as well be at the right.
        ((0, 200, 600, 240), False),
    ],
)
def test_sways_capture_is_cut_to_the_window_or_refused(menu, is_found):
    from cu_core.desktop.linux.display import PixelBox
    from cu_core.desktop.linux.wayland.sway import cut_to_window

    picture, content = Image.new("RGB", (600, 600)), PixelBox(5, 5, 400, 300)
    ImageDraw.Draw(picture).rounded_rectangle((100, 90, 499, 389), 12, GREEN)
    if menu:
        picture.paste(BLUE, menu)
    if is_found:
        assert cut_to_window(picture, content) == picture.crop((100, 90, 500, 390))
    else:
        with pytest.raises(CuError, match="cannot tell where"):
            cut_to_window(picture, content)


@on(SESSIONS, "GTK", "Qt", "GTK on X11")
def test_a_context_menu_is_pictured_and_used(desktop, kind):
    probe = desktop.open(kind)
    x, y = probe.square()
    desktop.agent.js(f"await app.click([{x + 50}, {y}], {{mouseButton: 'right'}})")
    item = probe.index("menu item Pick")
    until(lambda: probe.screenshot().getpixel((x + 60, y + 12)) != GREEN)
    desktop.agent.js(f"await app.click({item})")
    probe.wait_for("picked")
    desktop.assert_undisturbed()


@on(COMPOSITORS, "GTK", "Qt on X11")
def test_points_match_the_screenshot_on_a_scaled_second_monitor(desktop, kind):
    try:
        for scale in (1.5, 2):
            desktop.session.scale_second_monitor(scale)
            probe = desktop.open(kind, monitor=1)
            desktop.agent.js(f"await app.click({probe.square()})")
            [[_, *point, _]] = until(lambda: probe.events("button"))  # noqa: B023
            assert is_near(point, SQUARE_MIDDLE, 2), scale
            desktop.assert_undisturbed()
            desktop.clear()
    finally:
        desktop.session.scale_second_monitor(1)


@on(["KDE"])
def test_no_click_goes_astray_in_an_x11_window_that_was_open_as_the_scale_changed(desktop):
    def x11_screen():
        return desktop.session.home.run("xwininfo", "-root", **desktop.session.variables).stdout

    probe, before = desktop.open("Qt on X11", monitor=1), x11_screen()
    try:
        desktop.session.scale_second_monitor(1.5)
        until(lambda: x11_screen() != before)
        result = desktop.agent.result(desktop.agent.begin_js(f"await app.click({probe.square()})"))
        clicks = probe.events("button") if result.is_error else until(lambda: probe.events("button"))
        assert [is_near(each[1:3], SQUARE_MIDDLE, 2) for each in clicks] == [True] * (not result.is_error)
    finally:
        desktop.session.scale_second_monitor(1)


@on(["KDE"])
def test_windows_are_listed_while_kwin_restarts_its_drawing(desktop):
    probe = desktop.open("GTK")
    request = desktop.agent.begin_js(
        "while (JSON.stringify(await cua.listWindows({emit: false})).includes('Target'));"
    )
    desktop.session.restart_drawing()
    probe.close()
    result = desktop.agent.result(request)
    assert not result.is_error, result.text


@on(COMPOSITORS)
def test_typed_keys_follow_the_users_layout(desktop):
    probe = desktop.open("GTK", "Blind", has_tree=False)
    desktop.session.set_layout("de")
    try:
        desktop.agent.js("await app.typeText('zy@Ü/')")
        probe.wait_for("text", "zy@Ü/")
        desktop.agent.js("await app.typeText(' и 李')")
        probe.wait_for("text", "zy@Ü/ и 李")
    finally:
        desktop.session.set_layout("us")
    desktop.assert_undisturbed()


@on(SESSIONS)
def test_a_held_key_is_let_go_when_the_user_takes_the_focus(desktop):
    probe = desktop.open("GTK")
    request = desktop.agent.begin_js("await app.pressKey('shift', {durationMs: 10000})")
    until(lambda: ["Shift_L", []] in probe.events("key") and not desktop.decoy.is_active())
    desktop.decoy.focus()
    assert "lost the focus" in desktop.agent.result(request).text
    desktop.assert_undisturbed()


@on(SESSIONS)
def test_nothing_stays_pressed_after_a_kill(desktop):
    probe = desktop.open("GTK")
    desktop.agent.begin_js(f"await app.click({probe.square()}, {{key: 'ctrl', durationMs: 10000}})")
    until(lambda: probe.events("button"))
    psutil.Process(desktop.agent.process.pid).children()[0].kill()
    until(lambda: probe.events("button up"))
    desktop.restart_agent()
    until(lambda: not (desktop.session.desktop and desktop.session.is_controlled()))
    probe = desktop.open("GTK", "Next")
    desktop.agent.js("await app.pressKey('F5')")
    probe.wait_for("key", "F5", [])


@on(COMPOSITORS)
def test_the_desktops_chords_are_refused_and_control_ends_with_the_turn(desktop):
    probe = desktop.open("GTK")
    for chord in ("super+a", "ctrl+F9"):
        assert "belongs to the desktop" in desktop.agent.js_error(f"await app.pressKey('{chord}')")
    assert "F9" not in str(probe.events("key")) and desktop.session.is_controlled()
    desktop.agent.end_turn()
    until(lambda: not desktop.session.is_controlled())
    desktop.assert_undisturbed()


@on(["GNOME"])
def test_only_the_user_answers_the_desktops_question(desktop):
    desktop.end_turn()
    probe, other = (
        desktop.open("GTK", consents=False),
        Client(desktop.session.home, CU_POLICY="auto", **desktop.session.variables),
    )
    request = desktop.agent.begin_js("await app.pressKey('F5')")
    dialog = window_of(other, "portal")
    assert "never a target" in other.js_error(f"await cua.getApp({{windowId: {dialog}}})")
    other.close()
    press_button(desktop.session, "portal", "Cancel")
    assert desktop.agent.result(request).is_error
    assert "did not let cu" in desktop.agent.js_error("await app.pressKey('F5')")
    assert probe.events("key") == []
    desktop.end_turn()


@on(COMPOSITORS, "GTK", "Qt", "GTK on X11")
def test_what_the_user_copied_is_not_pasted_unasked_and_comes_back(desktop, kind):
    desktop.session.copy("my secret")
    probe, agent = desktop.open(kind), desktop.agent
    agent.answer = "deny"
    agent.js(f"await app.click({probe.index('text (settable')}); await app.pressKey('李')")
    assert "not approved" in agent.js_error("await app.pressKey('ctrl+v')")
    agent.js("await app.pressKey('F2')")  # The probe pastes on this key, which cu cannot know.
    probe.wait_for("pasted", "")
    agent.js("for (const key of ['ctrl+a', 'ctrl+c', 'End', 'ctrl+v']) await app.pressKey(key)")
    probe.wait_for("text", "李李")
    desktop.end_turn()
    until(lambda: desktop.session.paste() == "my secret", desktop.session.paste)
    assert "secret" not in str(probe.events("text") + probe.events("pasted"))


@on(["KDE", "sway"])
def test_a_paste_of_a_copy_just_replaced_leaves_later_pastes_whole(desktop):
    from cu_core.clipboard.wayland.choice import open_wayland_board

    async def paste_late_and_then_again():
        owner, reader, other = [await open_wayland_board(desktop.session.variables) for _ in range(3)]
        owner.write("CLIPBOARD", owner.as_copied("first"))
        reader.catch_up()
        other.write("CLIPBOARD", other.as_copied("second"))
        await reader.read_text("CLIPBOARD")  # Neither it nor the owner has heard of the second yet.
        owner.write("CLIPBOARD", owner.as_copied("third"))
        reader.catch_up()
        pasted = await reader.read_text("CLIPBOARD")
        for board in (owner, reader, other):
            board.close()
        return pasted

    desktop.end_turn()
    assert anyio.run(paste_late_and_then_again) == b"third"


@on(COMPOSITORS)
def test_what_the_user_copies_while_the_agent_presses_the_copy_key_is_theirs(desktop):
    desktop.session.copy("older")
    probe, agent = desktop.open("GTK"), desktop.agent
    request = agent.begin_js("await app.pressKey('ctrl+c', {durationMs: 10000})")  # Nothing is selected.
    probe.wait_for("key", "c", ["ctrl"])
    desktop.session.copy("newer")
    desktop.decoy.focus()
    agent.result(request)
    agent.answer = "deny"
    assert "not approved" in agent.js_error("await app.pressKey('ctrl+v')")
    desktop.end_turn()
    until(lambda: desktop.session.paste() == "newer", desktop.session.paste)


@on(["sway"])
def test_a_password_copied_during_an_action_is_the_users(desktop):
    probe, agent = desktop.open("GTK"), desktop.agent
    request = agent.begin_js("await app.pressKey('shift', {durationMs: 10000})")
    until(lambda: ["Shift_L", []] in probe.events("key"))
    desktop.session.spawn("wl-copy", "--foreground", "--type", "x-kde-passwordManagerHint", "secret")
    until(lambda: "x-kde" in desktop.session.home.run("wl-paste", "-l", **desktop.session.variables).stdout)
    desktop.decoy.focus()
    agent.result(request)
    agent.answer = "deny"
    assert "not approved" in agent.js_error("await app.pressKey('ctrl+v')")
    desktop.end_turn()


@on(COMPOSITORS)
def test_a_hover_lasts_the_turn_and_the_watch_page_shows_the_window(desktop):
    probe = desktop.open("GTK on X11" if desktop.session.desktop == "sway" else "GTK")
    with (
        contextlib.closing(Watch(desktop.session.home, **desktop.session.variables)) as watch,
        contextlib.closing(Remote(watch, desktop.agent)) as remote,
    ):
        before = len(probe.events("over button"))
        desktop.agent.js(f"await app.hover({probe.index('button Press')})")
        until(lambda: len(probe.events("over button")) > before)
        assert area_of(GREEN, remote.look().convert("RGB"))
    desktop.end_turn()
    desktop.assert_undisturbed()


@on(COMPOSITORS)
def test_an_app_is_launched_and_its_combo_box_is_set(desktop):
    home, agent = desktop.session.home, desktop.agent
    desktop.open("GTK")
    form = home.write(
        "form", "#!/bin/sh\nzenity --forms --add-combo=Fruit '--combo-values=figs|pears' >~/picked\n"
    )
    form.chmod(0o755)
    add_entry(home, "fruit", "Fruit", form)
    tree = agent.js("var app = await cua.getApp('Fruit')")
    agent.js(f"await app.setValue({index_of(tree, 'combo box')}, 'pears'); await app.click('OK')")
    until(lambda: (home.path / "picked").read_text() == "pears\n")
    desktop.assert_undisturbed()


@on(COMPOSITORS)
def test_the_doctor_names_the_compositor_and_its_routes(desktop):
    desktop.open("GTK on X11" if desktop.session.desktop == "sway" else "GTK", consents=False)
    checks = json.loads(desktop.session.run(sys.executable, "-c", DOCTOR))
    assert {check["name"]: check["status"] for check in checks} == {
        "compositor": "ok" if desktop.session.pictures_wayland_windows else "warn",
        **dict.fromkeys(("keys and clicks", "desktop", "window tree", "window capture"), "ok"),
    }, checks
    assert checks[0]["detail"].startswith(desktop.session.desktop.replace("KDE", "KWin"))


@on(COMPOSITORS)
def test_the_user_is_asked_in_a_dialog_and_the_browser_opens_a_window(desktop, site):
    session = desktop.session
    desktop.restart_agent()
    until(lambda: not session.is_controlled())
    only_wayland = {name: value for name, value in session.variables.items() if name != "DISPLAY"}
    agent = Client(session.home, **{**only_wayland, "XDG_CURRENT_DESKTOP": "any"})
    request = agent.begin_js(
        f"await cua.createBrowserTab('chrome', '{site.page('<h1>Hello</h1>')}')", timeout_ms=80_000
    )
    press_button(session, "zenity", "Allow for")
    assert "Hello" in agent.result(request).text
    until(lambda: "chromium" in desktop.agent.js("await cua.listWindows()").lower())
    agent.close()
    for process in session.home.processes("chromium"):
        with contextlib.suppress(psutil.Error):
            process.kill()


@on(COMPOSITORS)
def test_the_demo_passes(desktop):
    desktop.end_turn()
    assert "Demo passed" in desktop.session.run(CU, "demo")
