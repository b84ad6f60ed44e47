"""Turns a chord into the keys that cua-driver presses, or refuses it. The driver would guess, and press another."""

from cu_core.desktop.cua_driver.layouts import Layout, Place, us_layout
from cu_core.errors import CuError
from cu_core.ui.keys import Chord

_SHARED = {
    **{
        name: name.lower()
        for name in ("Return", "Tab", "Escape", "BackSpace", "Home", "End", "ctrl", "alt", "shift")
    },
    **{
        name: name.lower()
        for name in ("Left", "Right", "Up", "Down", *(f"F{number}" for number in range(1, 13)))
    },
    " ": "space",
    "Page_Up": "pageup",
    "Page_Down": "pagedown",
    "KP_Enter": "return",
}
_NAMES = {
    "darwin": {**_SHARED, "Delete": "forward_delete", "super": "cmd"},
    "win32": {**_SHARED, "Delete": "delete", "Insert": "insert", "super": "win"},
    "linux": {**_SHARED, "Delete": "delete", "Insert": "insert", "super": "super"},
}
_KEYPAD = {
    **{f"KP_{digit}": str(digit) for digit in range(10)},
    "KP_Add": "+",
    "KP_Subtract": "-",
    "KP_Multiply": "*",
    "KP_Divide": "/",
    "KP_Decimal": ".",
}


class Keyboard:
    """The keys of one system, under the user's layout."""

    def __init__(self, system: str, layout: Layout) -> None:
        self._system = system
        self._layout = layout
        self.names = _NAMES[system]

    def keys_for(self, chord: Chord) -> list[str] | str:
        """The driver's names for the keys, modifiers first. Or a character, which must be sent as text."""
        held, key = [self.names[each] for each in chord.modifiers], chord.key
        if key in self.names:
            return [*held, self.names[key]]
        if (self._system, key, held) == ("win32", "Menu", []):
            return ["shift", "f10"]
        # With a modifier a keypad key is another command, such as alt+KP_1, so the main row cannot stand in for it.
        if len(key := key if held else _KEYPAD.get(key, key)) != 1:
            raise CuError(f"on this system cu has no way to press {chord.key} so. Use a menu or a button.")
        place = self._place(key, held)
        # Windows would bring the window to the front in order to hold Shift.
        if not held and (place is None or (place.is_shifted and self._system == "win32")):
            return key
        if place is None:
            raise CuError(
                f"the user's keyboard layout has no safe key for {key!r} in that chord. Use the app's menu."
            )
        return [*dict.fromkeys([*held, *["shift"] * place.is_shifted]), place.key]

    def select_all(self) -> list[list[str]]:
        """Chords that select all of a field's text."""
        if self._system != "darwin":
            return [["ctrl", "a"]]
        return [["cmd", "a"]] if self._place("a", ["cmd"]) else [["cmd", "up"], ["cmd", "shift", "down"]]

    def _place(self, character: str, held: list[str]) -> Place | None:
        if self._system == "win32" and held and character.isascii() and character.isalnum():
            return Place(character)  # Windows shortcuts go by these keys under every layout.
        place = self._layout(character, "cmd" in held)
        # The driver either finds the menu item by the key's name, or presses the key at that name's US position.
        # Where the two differ, as for A and Q on a French keyboard, either name could quit the app.
        return None if "cmd" in held and place != us_layout(character) else place
