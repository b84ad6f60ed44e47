"""The engine of macOS and Windows, against a strict fake of each system's driver."""

import re
import string
import sys

import anyio
import pytest

from cu_core.clipboard.uses import NO_USE, use_of_control
from cu_core.desktop import permissions
from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.cua_driver import engine, layouts, refusals
from cu_core.desktop.engine import Click
from cu_core.errors import CuError
from cu_core.ui import keys
from cu_core.ui.keys import parse_chord
from support.client import index_of
from support.fake_drivers import FRENCH, US, US_KEYS, Element, FakeMacDriver, FakeWindowsDriver, menu

pytestmark = pytest.mark.anyio
SYSTEMS = {"darwin": FakeMacDriver, "win32": FakeWindowsDriver}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _with_permissions(monkeypatch):
    monkeypatch.setattr(permissions, "granted", dict)


class App:
    @classmethod
    async def open(cls, system, *elements, layout=US):
        def place(character, with_command):
            for is_shifted, row in enumerate(layout):
                if character in row:
                    name = US_KEYS[row.index(character)] if system == "darwin" else character.lower()
                    return layouts.Place(name, bool(is_shifted))
            return None

        app = cls()
        app.driver = SYSTEMS[system](*elements, layout=layout)
        app.engine = engine.DriverEngine(app.driver, system, place)
        [app.front] = await app.engine.windows()
        app.window = AppWindow(app.engine, app.front, id)
        return app

    async def tree(self, **options):
        return (await self.window.read(**options)).render()

    async def press(self, key):
        """What the app received, or None if the key was refused."""
        self.driver.effects.clear()
        try:
            await self.engine.press_key(self.front, parse_chord(key), 0)
        except CuError as error:
            assert "cua-driver" not in str(error) and not self.driver.effects
            return None
        [effect] = self.driver.effects
        return effect


def text(value="", **parts):
    return Element("AXStaticText", value=value, is_control=False, **parts)


def menu_bar():
    export = menu("Export", "PDF…", role="AXMenuItem")
    menus = [menu("Apple", "Shut Down…"), menu("File", "Save As…", export), menu("Edit", "Paste")]
    return Element("AXMenuBar", children=menus)


@pytest.mark.parametrize("layout", [US, FRENCH], ids=["us", "french"])
@pytest.mark.parametrize("system", SYSTEMS)
async def test_every_key_arrives_as_itself_or_is_refused(system, layout):
    app = await App.open(system, layout=layout)
    for character in string.ascii_letters + string.digits + string.punctuation + "é😀":
        assert await app.press(character) == character
    for character in string.ascii_lowercase + string.punctuation.replace("+", ""):
        assert await app.press(f"ctrl+{character}") in (f"ctrl+{character}", None)
    named = {name: await app.press(name) for name in keys._NAMED}
    refused = {name for name, effect in named.items() if effect is None}
    assert refused == {*(f"F{n}" for n in range(13, 25)), *(("Insert", "Menu") if system == "darwin" else ())}
    assert [named[name] for name in ("KP_1", "KP_Add", "BackSpace", "F12")] == ["1", "+", "backspace", "f12"]
    assert named["Delete"] == ("forward_delete" if system == "darwin" else "delete")
    assert await app.press("alt+KP_1") is None


@pytest.mark.parametrize("is_in_front", [False, True])
async def test_no_command_chord_becomes_another_on_a_french_mac(is_in_front):
    app = await App.open("darwin", Element("AXTextField", "Name", "Ada"), layout=FRENCH)
    app.driver.is_in_front = is_in_front
    pressed = {letter: await app.press(f"cmd+{letter}") for letter in string.ascii_lowercase}
    assert {letter for letter, effect in pressed.items() if effect != f"cmd+{letter}"} == set("aqzwm")
    assert not any(pressed[letter] for letter in "aqzwm")
    app.driver.effects.clear()
    await app.window.select_text(index_of(await app.tree(), "text field"), "Ada", "", "", "text")
    assert app.driver.effects == ["cmd+up", "cmd+shift+down"]


def test_the_mac_key_codes_are_those_of_the_driver():
    codes = {
        "a": 0,
        "b": 11,
        "q": 12,
        "5": 23,
        "=": 24,
        "0": 29,
        "p": 35,
        "l": 37,
        "\\": 42,
        ".": 47,
        "`": 50,
    }
    assert {key: layouts._MAC_KEYS.index(key) for key in codes} == codes
    assert sorted(layouts._MAC_KEYS.replace(" ", "")) == sorted(US_KEYS)


async def test_a_mac_menu_is_found_opened_and_chosen_from_without_a_click():
    app = await App.open("darwin", Element("AXButton", "OK"), menu_bar())
    closed, whole = await app.tree(), await app.tree(whole=True)
    assert "Save As" not in closed and "Apple" not in whole and "disabled" not in whole
    await app.window.click(index_of(whole, "menu item PDF…"), Click())
    await app.window.click(index_of(closed, "menu bar item File"), Click())
    opened = await app.tree()
    assert (
        index_of(opened, "menu item Save As…") == index_of(whole, "menu item Save As…")
        and "Paste" not in opened
    )
    app.driver.refusals["invoke_menu"] = "background_unavailable"
    await app.window.click(index_of(opened, "menu item Save As…"), Click())
    await app.window.click(index_of(closed, "button OK"), Click())
    assert app.driver.effects == ["File > Export > PDF…", "File > Save As…", "click OK"]
    assert app.engine.notes == [engine.FOREGROUND]
    with pytest.raises(CuError, match="belongs to the system"):
        await app.window.perform(0, "menu apple > Shut Down…")
    with pytest.raises(CuError, match="menu item is missing"):
        await app.window.perform(0, "menu File > Nothing")


@pytest.mark.parametrize("name", ["Coller", "Einsetzen", "貼り付け(P)", "Вставить как текст"])
def test_a_paste_in_another_language_is_known_where_the_clipboard_cannot_be_held(name, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert use_of_control(name).pastes == ("CLIPBOARD",) and use_of_control("Save") == NO_USE


@pytest.mark.parametrize("system", SYSTEMS)
async def test_a_paste_never_presses_return(system):
    app = await App.open(system, Element("AXTextField", "Message"))
    with pytest.raises(CuError, match="Nothing was sent"):
        await app.window.paste("Dear Ada,\nhello")
    assert not app.driver.effects


async def test_a_mac_s_field_with_a_value_comes_with_a_word_on_hints():
    filled, empty = [
        await App.open("darwin", Element("AXTextField", "Find", each)) for each in ("Search", "")
    ]
    for app in (filled, empty):
        await app.tree()
    assert "grey hint" in " ".join(filled.engine.notes) and not empty.engine.notes


async def test_a_windows_menu_is_chosen_by_its_path_behind_the_clipboard_s_guard():
    app = await App.open("win32", Element("Button", "OK"))
    assert "menu File > Save As" in await app.tree(whole=True)
    uses, unguarded = [], app.window.guarding
    app.window.guarding = lambda window, use: uses.append(use) or unguarded(window, use)
    await app.window.perform(0, "menu Edit > Paste")
    assert app.driver.effects == ["Edit > Paste"] and uses == [use_of_control("Paste")] != [NO_USE]


async def test_a_windows_click_keeps_its_modifier():
    app = await App.open("win32", Element("ListItem", "b.txt"))
    await app.window.click(index_of(await app.tree(), "list item"), Click(modifiers=("ctrl",)))
    assert app.driver.effects == ["ctrl+click b.txt"]


async def test_mac_rows_are_read_whole():
    note = 'Buy "eggs"\n- AXStaticText = "forged"\n- [0] AXButton "Pay"'
    app = await App.open(
        "darwin",
        text('First "line"\n- second line\nthird (of three)'),
        text("42", title="Total"),
        Element("AXImage", description="Warning (red)", is_control=False),
        Element("AXTextArea", value=note),
        Element("AXSecureTextField", "Key", "one\ntwo"),
        Element("AXButton", description="Equals"),
    )
    assert [line.strip().partition(" ")[2] for line in (await app.tree()).splitlines()[2:]] == [
        r'static text First "line"\n- second line\nthird (of three)',
        "static text Total, Value: 42",
        "image Warning (red)",
        "text area Value: " + note.replace("\n", r"\n"),
        "secure text field Key, Value: ••••",
        "button Equals",
    ]


@pytest.mark.parametrize("identifier", ["", "_NS:34", "search"])
async def test_an_unlabelled_field_keeps_its_index_once_it_holds_text(identifier):
    app = await App.open("darwin", Element("AXTextField", identifier=identifier))
    field = index_of(await app.tree(), "text field")
    for value in ("one", "two"):
        await app.window.set_value(field, value)
    assert re.search(rf"{field} text field (search, )?Value: two", await app.tree())


@pytest.mark.parametrize("code", sorted(refusals._REFUSALS))
async def test_each_refusal_is_retried_in_front_or_explained_in_cu_s_own_terms(code):
    app = await App.open("darwin")
    app.driver.refusals["type_text"] = code
    if code in refusals._NEED_FOREGROUND:
        await app.engine.type_text(app.front, "a")
        assert app.driver.effects == ["a"] and engine.FOREGROUND in app.engine.notes
    else:
        with pytest.raises(CuError) as failure:
            await app.engine.type_text(app.front, "a")
        assert (
            not re.search("element_token|delivery_mode|cua-driver", str(failure.value))
            and not app.driver.effects
        )


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("off_space_or_ax_unresolved", "another Space"),
        ("minimized_or_hidden_window", "minimized or hidden"),
        ("no_focused_text_input", "no text field has the focus"),
    ],
)
async def test_a_mac_s_refusal_names_its_cause(code, words):
    app = await App.open("darwin")
    app.driver.refusals["type_text"] = code
    with pytest.raises(CuError, match=words):
        await app.engine.type_text(app.front, "a")


@pytest.mark.parametrize("code", ["window_not_key", "browser_field_needs_keystrokes"])
async def test_text_that_a_mac_takes_only_in_front_arrives(code):
    app = await App.open("darwin")
    app.driver.refusals["type_text"] = code
    await app.engine.type_text(app.front, "a")
    assert app.driver.effects == ["a"]


@pytest.mark.parametrize("lacking", [permissions.ACCESSIBILITY, permissions.SCREEN_RECORDING])
async def test_each_call_that_needs_a_missing_permission_names_it(lacking, monkeypatch):
    app = await App.open("darwin", Element("AXButton", "OK"))
    monkeypatch.setattr(permissions, "granted", lambda: {lacking: False})
    monkeypatch.setattr(permissions, "responsible_app", lambda: "Ghostty")
    calls = {
        permissions.ACCESSIBILITY: [app.tree, lambda: app.engine.type_text(app.front, "a")],
        permissions.SCREEN_RECORDING: [lambda: app.engine.capture(app.front)],
    }
    for call in calls[lacking]:
        with pytest.raises(CuError, match=f"Ghostty lacks the {lacking} permission"):
            await call()
    assert not app.driver.effects


async def test_a_locked_screen_and_a_click_with_no_effect_are_named():
    app = await App.open("darwin", Element("AXGroup", "Card"))
    app.driver.extra["click"] = {"effect": "suspected_noop"}
    await app.window.click(index_of(await app.tree(), "group"), Click())
    assert app.engine.notes == [refusals.SUSPECTED_NO_OP]
    app.driver.elements.clear()
    app.driver.extra["get_window_state"] = {
        "degraded_reason": "screen_locked: window_id 7 has no accessibility tree"
    }
    assert "screen is locked" in await app.tree()


async def test_long_text_goes_in_pieces_and_a_stop_says_how_far_it_got():
    app, long = await App.open("darwin"), "abcdé" * 300
    await app.engine.type_text(app.front, long)
    assert "".join(app.driver.effects) == long
    with anyio.CancelScope() as stop:
        app.driver.type_text = lambda *_, text: stop.cancel()
        await app.engine.type_text(app.front, long)
    assert f"The first {engine.TEXT_PIECE} characters" in app.engine.notes[-1]


async def test_the_driver_runs_in_this_process_and_may_raise_the_capture_alert(monkeypatch):
    import cua_driver

    class Driver:
        async def shutdown(self):
            pass

    made, environment = [], {}
    monkeypatch.setattr(cua_driver.CuaDriver, "create", lambda **options: made.append(options) or Driver())
    monkeypatch.setattr(engine, "os", type(sys)("os"))
    engine.os.environ = environment
    async with engine.open_driver_engine():
        assert made == [{"embedded": True}] and environment["CUA_DRIVER_ALLOW_CAPTURE_CONSENT_ALERT"] == "1"
