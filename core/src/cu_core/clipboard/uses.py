"""Which keys and clicks are known to paste or to copy."""

import sys

from msgspec import Struct

from cu_core.clipboard.board import Selection
from cu_core.ui.keys import Chord
from cu_core.ui.pointer import Button


class Use(Struct, frozen=True):
    """What an action is expected to do with the clipboard. Any action may copy, as a click on "Copy link" does."""

    pastes: tuple[Selection, ...] = ()
    copies: bool = False


NO_USE = Use()
_PASTE = (
    *("coller", "einfügen", "einsetzen", "pegar", "colar", "incolla", "plak", "wklej", "vložit", "yapıştır"),
    *("klistra in", "lim inn", "sæt ind", "indsæt", "liitä", "sijoita", "вставить", "вставити"),
    *("ペースト", "貼り付け", "粘贴", "貼上", "붙여넣기"),
)


def use_of_chord(chord: Chord) -> Use:
    held = set(chord.modifiers)
    if "shift" in held and chord.key in (
        "Insert",
        "KP_0",
    ):  # Some toolkits paste one selection, some the other.
        return Use(("CLIPBOARD", "PRIMARY") if sys.platform == "linux" else ("CLIPBOARD",))
    if held & {"ctrl", "super"} and chord.key == "v":
        return Use(("CLIPBOARD",))
    is_copy = held & {"ctrl", "super"} and chord.key in ("c", "x", "Insert")
    return Use(copies=bool(is_copy or (held == {"shift"} and chord.key == "Delete")))


def use_of_button(button: Button) -> Use:
    return Use(("PRIMARY",)) if button == "middle" and sys.platform == "linux" else NO_USE


def use_of_control(name: str) -> Use:
    """On Linux, what is not recognised here is caught when the app asks for the clipboard.

    So other languages count only elsewhere. In some, the word for Paste is also that of the Insert menu.
    """
    words = name.casefold().split()
    pastes = words[:1] == ["paste"] or (
        sys.platform != "linux" and name.casefold().lstrip().startswith(_PASTE)
    )
    return Use(("CLIPBOARD",) if pastes else (), words[:1] in (["copy"], ["cut"]))


class Action(Struct, frozen=True):
    """An action that is about to be sent."""

    agent: str
    use: Use
    pid: int | None
    """Of the app or the browser that gets it, if that is known."""
    is_on_app: bool
    is_approved: bool = False
