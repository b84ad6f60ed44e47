"""Which keys make which symbols, by libxkbcommon, which every compositor uses too."""

import ctypes
from functools import cache

from cu_core.desktop.linux.display import DELETE
from cu_core.ui.keys import Modifier

XKB_OFFSET = 8
"""What XKB adds to the kernel's code for a key."""
MODIFIER_MASKS: dict[Modifier, int] = {"shift": 1, "ctrl": 4, "alt": 8, "super": 64}
_CAPS_LOCK, _NUM_LOCK, _LEVEL_3 = 2, 16, 128
_NAMES = {
    "shift": "Shift_L", "ctrl": "Control_L", "alt": "Alt_L", "super": "Super_L",
    "\n": "Return", "\t": "Tab", DELETE: "Delete",
}  # fmt: skip
_FUNCTION_KEYS = range(0xFD00, 0x10000)
_TEXT_FORMAT, _ANY_CASE = 1, 1


@cache
def _xkb() -> ctypes.CDLL:
    library = ctypes.CDLL("libxkbcommon.so.0")
    for maker in (library.xkb_context_new, library.xkb_keymap_new_from_string, library.xkb_state_new):
        maker.restype = ctypes.POINTER(ctypes.c_char)
    return library


def named_keysym(name: str) -> int:
    return int(_xkb().xkb_keysym_from_name(name.encode(), _ANY_CASE))


def keysym(key: str) -> int:
    """`key` is a character, a keysym's name or a modifier."""
    name = _NAMES.get(key, key)
    return named_keysym(name) if len(name) > 1 else int(_xkb().xkb_utf32_to_keysym(ord(name)))


class XkbLayout:
    """One layout of a keymap, with the locks as they are."""

    def __init__(self, text: bytes, group: int = 0, caps_lock: bool = False, num_lock: bool = False) -> None:
        xkb, locks = _xkb(), _CAPS_LOCK * caps_lock | _NUM_LOCK * num_lock
        context = xkb.xkb_context_new(0)
        keymap = xkb.xkb_keymap_new_from_string(context, text, _TEXT_FORMAT, 0)
        self._codes: dict[int, list[int]] = {}
        self.group_count: int = xkb.xkb_keymap_num_layouts(keymap) if keymap else 0
        if keymap:
            state = xkb.xkb_state_new(keymap)
            shift = (MODIFIER_MASKS["shift"], "shift")
            level_3 = (_LEVEL_3, "ISO_Level3_Shift")
            for held in ([], [shift], [level_3], [level_3, shift]):
                xkb.xkb_state_update_mask(state, sum(mask for mask, _ in held), 0, locks, 0, 0, group)
                first = [code for _, name in held for code in self.codes(name)]
                for code in range(1, 256 - XKB_OFFSET) if len(first) == len(held) else ():
                    found = xkb.xkb_state_key_get_one_sym(state, code + XKB_OFFSET)
                    self._codes.setdefault(_canonical(found), [*first, code])
            xkb.xkb_state_unref(state)
        self._codes.pop(0, None)
        xkb.xkb_keymap_unref(keymap)
        xkb.xkb_context_unref(context)

    def codes(self, key: str) -> list[int]:
        """Return the kernel's codes of the keys to press together for this key, or none if the layout lacks it."""
        return self._codes.get(keysym(key), [])


def _canonical(symbol: int) -> int:
    """Many characters have an old keysym and a Unicode one."""
    point = 0 if symbol in _FUNCTION_KEYS else _xkb().xkb_keysym_to_utf32(symbol)
    return int(_xkb().xkb_utf32_to_keysym(point)) if point else symbol
