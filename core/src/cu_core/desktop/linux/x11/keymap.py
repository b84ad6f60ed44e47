"""Which keys make which symbols, and what state the user has left the keyboard in."""

from collections.abc import Sequence
from typing import Any

from Xlib import XK, X, error
from Xlib.protocol import rq

from cu_core.desktop.linux.display import DELETE
from cu_core.ui.keys import Modifier

MODIFIER_MASKS: dict[Modifier, int] = {
    "shift": X.ShiftMask, "ctrl": X.ControlMask, "alt": X.Mod1Mask, "super": X.Mod4Mask,
}  # fmt: skip
_MODIFIER_KEYS = {"shift": "Shift_L", "ctrl": "Control_L", "alt": "Alt_L", "super": "Super_L"}
_UNICODE = 0x0100_0000
_CORE_KEYBOARD = 0x100


def keysym(key: str) -> int:
    if len(key) > 1:
        return int(XK.string_to_keysym(_MODIFIER_KEYS.get(key, key)))
    return {"\n": XK.XK_Return, "\t": XK.XK_Tab, DELETE: XK.XK_Delete}.get(key) or (
        ord(key) if ord(key) < 256 else _UNICODE + ord(key)
    )


class Keymap:
    """Finds the keys for a symbol in the first layout, and assigns spare keys to symbols that it lacks."""

    def __init__(self, display: Any) -> None:
        first, last = display.display.info.min_keycode, display.display.info.max_keycode
        rows = dict(enumerate(display.get_keyboard_mapping(first, last - first + 1), first))
        self._spare = [code for code, row in rows.items() if not any(row) and code > first]
        self._spares_used = 0
        self._assigned: dict[int, list[int]] = {}
        self._codes: dict[int, list[int]] = {}
        for code, row in reversed(rows.items()):
            self._codes[row[0]] = [code]
        for code, row in rows.items():
            # Num Lock, not Shift, chooses between a keypad key's symbols.
            if not XK.XK_KP_Space <= row[1] <= XK.XK_KP_9:
                self._codes.setdefault(row[1], [*self._codes[XK.XK_Shift_L], code])

    def codes(self, key: str) -> list[int]:
        """Return the key codes to press together for this key, or none if nothing makes it at the moment."""
        return self._codes.get(keysym(key)) or self._assigned.get(keysym(key), [])

    def assign_spare_keys(self, symbols: Sequence[str]) -> dict[int, tuple[int, int]]:
        """Return the spare keys to map, each with two symbols, so that these symbols can be typed.

        The app must have read all earlier keys, since spares are reused. A key takes two symbols because each
        change makes the window manager grab all its chords again, which is slow.
        """
        if self._spares_used == len(self._spare) and not self.codes(symbols[0]):
            self._spares_used, self._assigned = 0, {}
        missing = list(dict.fromkeys(keysym(each) for each in symbols if not self.codes(each)))
        changes = {}
        for code, start in zip(self._spare[self._spares_used :], range(0, len(missing), 2), strict=False):
            plain, shifted = changes[code] = missing[start], missing[start : start + 2][-1]
            self._assigned[shifted], self._assigned[plain] = [*self.codes("shift"), code], [code]
        self._spares_used += len(changes)
        return changes

    def modifier_codes(self, modifiers: Sequence[Modifier]) -> list[int]:
        return [code for modifier in modifiers for code in self.codes(modifier)]


def is_grabbed(display: Any, code: int, mask: int) -> bool:
    """Say whether another program has claimed this key with these modifiers."""
    root, refusal = display.screen().root, error.CatchError(error.BadAccess)
    root.grab_key(code, mask, False, X.GrabModeAsync, X.GrabModeAsync, onerror=refusal)
    root.ungrab_key(code, mask)
    display.sync()
    return refusal.get_error() is not None


def _xkb_request(minor: int, *fields: Any) -> Any:
    return rq.Struct(rq.Card8("opcode"), rq.Opcode(minor), rq.RequestLength(), *fields)


def _xkb_reply(*fields: Any) -> Any:
    return rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), *fields)


# python-xlib lacks the XKEYBOARD extension. These are three of its requests, from XKBproto.h.
class _UseExtension(rq.ReplyRequest):  # type: ignore[misc]
    _request = _xkb_request(0, rq.Card16("major"), rq.Card16("minor"))
    _reply = _xkb_reply(rq.Pad(24))


class _GetState(rq.ReplyRequest):  # type: ignore[misc]
    _request = _xkb_request(4, rq.Card16("device"), rq.Pad(2))
    _reply = _xkb_reply(rq.Pad(3), rq.Card8("locked"), rq.Pad(1), rq.Card8("group"), rq.Pad(18))


class _LatchLockState(rq.Request):  # type: ignore[misc]
    _request = _xkb_request(
        5,
        rq.Card16("device"),
        rq.Card8("affected"),
        rq.Card8("locked"),
        rq.Bool("sets_group"),
        rq.Card8("group"),
        rq.Pad(6),
    )


def _xkb(display: Any) -> dict[str, object]:
    header = {"display": display.display, "opcode": display.query_extension("XKEYBOARD").major_opcode}
    _UseExtension(**header, major=1, minor=0)
    return {**header, "device": _CORE_KEYBOARD}


def get_locks(display: Any) -> tuple[int, int]:
    """Return the state of Caps Lock, and which of the user's layouts is in use."""
    state = _GetState(**_xkb(display))
    return state.locked & X.LockMask, state.group


def set_locks(display: Any, caps: int, group: int) -> None:
    _LatchLockState(**_xkb(display), affected=X.LockMask, locked=caps, sets_group=True, group=group)
