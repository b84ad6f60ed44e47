"""Key chords as xdotool writes them, such as `ctrl+shift+Tab`, for tabs and windows alike."""

import re
import string
import sys
from typing import Literal

from msgspec import Struct

from cu_core.errors import BadInput, CuError, Refused

Modifier = Literal["ctrl", "alt", "shift", "super"]

_MODIFIERS: dict[str, Modifier] = {
    "ctrl": "ctrl", "control": "ctrl", "alt": "alt", "option": "alt", "shift": "shift",
    "super": "super", "meta": "super", "cmd": "super", "command": "super", "win": "super",
    "controlormeta": "super" if sys.platform == "darwin" else "ctrl",
}  # fmt: skip
_NAMED = [
    *"Return Tab Escape BackSpace Delete Insert Home End Page_Up Page_Down Left Up Right Down Menu".split(),  # noqa: SIM905
    *(f"F{number}" for number in range(1, 25)),
    *(f"KP_{name}" for name in [*string.digits, "Enter", "Add", "Subtract", "Multiply", "Divide", "Decimal"]),
]
_PUNCTUATION = """space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright
    asterisk plus comma minus period slash colon semicolon less equal greater question at bracketleft
    backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde"""
_KEYS = {
    **{name.lower(): name for name in _NAMED},
    **dict(zip(_PUNCTUATION.split(), " " + string.punctuation, strict=True)),
    **{f"arrow{name.lower()}": name for name in ("Left", "Up", "Right", "Down")},
    "enter": "Return", "esc": "Escape", "del": "Delete",
    "pageup": "Page_Up", "prior": "Page_Up", "pagedown": "Page_Down", "next": "Page_Down",
    # The codes of a keyboard event, which Playwright takes too.
    **{f"key{letter}": letter for letter in string.ascii_lowercase},
    **{f"digit{digit}": digit for digit in string.digits},
    **{name.lower().replace("kp_", "numpad"): name for name in _NAMED if name.startswith("KP_")},
    "backquote": "`", "quote": "'", "contextmenu": "Menu",
}  # fmt: skip
_SWITCH_WITH_ALT = {"Tab", "Escape", " ", "`", *(f"F{number}" for number in range(1, 13))}


class Chord(Struct, frozen=True):
    """One key, with the modifiers that are held while it is pressed."""

    modifiers: tuple[Modifier, ...]
    key: str
    """One character, an X11 keysym name, or a modifier that is pressed alone."""


def parse_chord(text: str) -> Chord:
    spelled = {" ": "space", "+": "plus", "\n": "Return"}.get(text, text)
    spelled = spelled[:-1] + "plus" if spelled.endswith("++") else spelled
    *held, last = (part.strip() for part in spelled.split("+"))
    modifiers = tuple(dict.fromkeys(_modifier(name) for name in held))
    key = last if len(last) == 1 else _KEYS.get(last.lower()) or _modifier(last)
    if key is None or None in modifiers:
        raise BadInput(
            f"unknown key {text!r}. Use one chord of X11 key names, such as Return, Down or ctrl+a."
        )
    # "Control+A" means select all, not a chord with Shift.
    return Chord(tuple(filter(None, modifiers)), key.lower() if held and len(key) == 1 else key)


def chord_of(key: str, modifiers: tuple[Modifier, ...]) -> Chord:
    """For a key as `KeyboardEvent.key` names it."""
    return Chord(modifiers, key if len(key) == 1 else parse_chord(key).key)


def parse_modifiers(text: str) -> tuple[Modifier, ...]:
    """The keys to hold during a click, such as `ctrl+shift`."""
    modifiers = [_modifier(name.strip()) for name in text.split("+")] if text else []
    if None in modifiers:
        raise BadInput(f"a click can hold ctrl, shift, alt or super, not {text!r}")
    return tuple(dict.fromkeys(filter(None, modifiers)))


def is_desktop_chord(chord: Chord, platform: str = sys.platform) -> bool:
    """Whether the desktop takes it by convention, so that it would not reach an app."""
    held = {*chord.modifiers, chord.key}
    if platform == "darwin":
        return "super" in held and (
            chord.key in ("Tab", " ")
            or {"alt", "Escape"} <= held
            or {"ctrl", "q"} <= held
            or {"shift", "q"} <= held
        )
    if platform == "win32" and {"ctrl", "Escape"} <= held:
        return True
    return "super" in held or {"ctrl", "alt"} <= held or ("alt" in held and chord.key in _SWITCH_WITH_ALT)


def desktop_chord() -> CuError:
    return Refused(
        "that chord belongs to the desktop and would not reach the app, so it was not sent. Use the app's "
        'menus, or performSecondaryAction(0, "close"). Outside macOS, shortcuts take ctrl and not super.'
    )


def _modifier(name: str) -> Modifier | None:
    return _MODIFIERS.get(re.sub("(_l|_r|left|right)$", "", name.lower()))
