"""Sends keys to a tab as a US keyboard would."""

from collections.abc import Collection, Iterable

import anyio

from cu_core.browser.chromium.cdp import CdpSession
from cu_core.browser.chromium.mac_editing import editing_commands, is_on_a_mac
from cu_core.ui.keys import Chord, Modifier

NO_KEY = Chord((), "Unidentified")
MODIFIERS: tuple[Modifier, ...] = ("ctrl", "alt", "super", "shift")
_BITS = {"alt": 1, "ctrl": 2, "super": 4, "shift": 8}
# For each keysym: KeyboardEvent.key, KeyboardEvent.code and the Windows virtual key code.
_NAMED = {
    "alt": ("Alt", "AltLeft", 18),
    "ctrl": ("Control", "ControlLeft", 17),
    "super": ("Meta", "MetaLeft", 91),
    "shift": ("Shift", "ShiftLeft", 16),
    "Return": ("Enter", "Enter", 13),
    "KP_Enter": ("Enter", "NumpadEnter", 13),
    "BackSpace": ("Backspace", "Backspace", 8),
    "Page_Up": ("PageUp", "PageUp", 33),
    "Page_Down": ("PageDown", "PageDown", 34),
    "Menu": ("ContextMenu", "ContextMenu", 93),
    "Unidentified": ("Unidentified", "", 229),
    " ": (" ", "Space", 32),
    **{name: (name, name, number) for name, number in
       {"Tab": 9, "Escape": 27, "End": 35, "Home": 36, "Insert": 45, "Delete": 46}.items()},
    **{name: (f"Arrow{name}", f"Arrow{name}", 37 + n) for n, name in enumerate(("Left", "Up", "Right", "Down"))},
    **{f"F{n}": (f"F{n}", f"F{n}", 111 + n) for n in range(1, 25)},
    **{f"KP_{n}": (str(n), f"Numpad{n}", 96 + n) for n in range(10)},
    **{f"KP_{name}": (key, f"Numpad{name}", number) for name, key, number in
       (("Multiply", "*", 106), ("Add", "+", 107), ("Subtract", "-", 109), ("Decimal", ".", 110), ("Divide", "/", 111))},
}  # fmt: skip
# For each key: its plain and shifted characters, its code and its number.
_LAYOUT = [
    *((chr(number).lower(), chr(number), f"Key{chr(number)}", number) for number in range(65, 91)),
    *((str(n), shifted, f"Digit{n}", 48 + n) for n, shifted in enumerate(")!@#$%^&*(")),
    (";", ":", "Semicolon", 186), ("=", "+", "Equal", 187), (",", "<", "Comma", 188), ("-", "_", "Minus", 189),
    (".", ">", "Period", 190), ("/", "?", "Slash", 191), ("`", "~", "Backquote", 192),
    ("[", "{", "BracketLeft", 219), ("\\", "|", "Backslash", 220), ("]", "}", "BracketRight", 221),
    ("'", '"', "Quote", 222),
]  # fmt: skip
_SHIFTED = {plain: shifted for plain, shifted, _, _ in _LAYOUT}
_KEYS = {**{key: (key, code, number) for *keys, code, number in _LAYOUT for key in keys}, **_NAMED}


def modifier_bits(held: Iterable[Modifier]) -> int:
    return sum(_BITS[name] for name in held)


async def insert_text(session: CdpSession, text: str) -> None:
    """Insert the text all at once, inside one nameless key, as a phone's keyboard does. Some pages listen only for keys."""
    down, up = _events(NO_KEY)
    session.send("Input.dispatchKeyEvent", **down)
    try:
        await session.call("Input.insertText", text=text)
    except BaseException:
        session.send("Input.dispatchKeyEvent", **up)
        raise
    await session.call("Input.dispatchKeyEvent", **up)


async def shortcut(session: CdpSession, key: str) -> Chord:
    return Chord(("super" if await is_on_a_mac(session) else "ctrl",), key)


def has_key(character: str) -> bool:
    return character in _KEYS


def key_event(chord: Chord, *, is_down: bool) -> dict[str, object]:
    """The chord's last key alone, while its modifiers are down."""
    events = _events(chord, chord.modifiers)
    return events[0] if is_down else {**events[1], "modifiers": modifier_bits(chord.modifiers)}


async def move(session: CdpSession, chord: Chord, *, is_down: bool, is_repeat: bool) -> None:
    commands = await editing_commands(session, chord) if is_down else []
    event = key_event(chord, is_down=is_down)
    await session.call("Input.dispatchKeyEvent", **event, autoRepeat=is_repeat, commands=commands or [])


async def press(session: CdpSession, chord: Chord, hold_ms: float = 0, down: Collection[str] = ()) -> None:
    """`down` are those of the chord's modifiers that are down already, and stay so."""
    events = _events(chord, down)
    if commands := await editing_commands(session, chord):
        events[len(events) // 2 - 1]["commands"] = commands
    downs, (*ups, last) = events[: len(events) // 2], events[len(events) // 2 :]
    for event in downs:
        session.send("Input.dispatchKeyEvent", **event)
    try:
        if hold_ms:
            await anyio.sleep(hold_ms / 1000)
    except BaseException:
        ups.append(last)  # A stop ends the hold, and must leave no key down.
        raise
    finally:
        for event in ups:
            session.send("Input.dispatchKeyEvent", **event)
    await session.call("Input.dispatchKeyEvent", **last)


def _events(chord: Chord, down: Collection[str] = ()) -> list[dict[str, object]]:
    name = _SHIFTED.get(chord.key, chord.key) if "shift" in chord.modifiers else chord.key
    downs: list[dict[str, object]] = []
    held = sum(_BITS[each] for each in down)
    for each in (*(each for each in chord.modifiers if each not in down), name):
        key, code, number = _KEYS.get(each, (each, "", 0))
        held |= _BITS.get(each, 0)
        downs.append(
            {
                "type": "rawKeyDown",
                "key": key,
                "code": code,
                "windowsVirtualKeyCode": number,
                "modifiers": held,
            }
        )
    ups = [{**each, "type": "keyUp"} for each in reversed(downs)]
    text = "\r" if key == "Enter" else key if len(key) == 1 else ""
    if text and set(chord.modifiers) <= {"shift"}:
        downs[-1].update(type="keyDown", text=text)
    return downs + ups
