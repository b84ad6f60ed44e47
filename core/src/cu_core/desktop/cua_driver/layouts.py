"""Where the user's keyboard layout has a character, in the key names that cua-driver takes."""

import ctypes
import string
import sys
from collections.abc import Callable

from msgspec import Struct

from cu_core.system.mac_keyboard import COMMAND, SHIFT, typed_on_a_mac


class Place(Struct, frozen=True):
    """A key by the driver's name for it, and whether the character needs Shift."""

    key: str
    is_shifted: bool = False


Layout = Callable[[str, bool], Place | None]
"""Takes a character, and whether Command is held, since some Mac layouts change then."""

_US_PLAIN = string.ascii_lowercase + "`1234567890-=[]\\;',./"
_US_SHIFTED = string.ascii_uppercase + '~!@#$%^&*()_+{}|:"<>?'
_US = {
    **{key: Place(key) for key in _US_PLAIN},
    **{shifted: Place(key, True) for key, shifted in zip(_US_PLAIN, _US_SHIFTED, strict=True)},
}
# A Mac key's code is its position in this text. The driver names each key by what a US keyboard has there.
_MAC_KEYS = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `"


def us_layout(character: str, with_command: bool = False) -> Place | None:
    return _US.get(character)


def current_layout(character: str, with_command: bool) -> Place | None:
    if sys.platform == "darwin":
        return _mac_places(with_command).get(character)
    elif sys.platform == "win32":
        # The driver finds the same key, and drops the modifiers that come with it.
        found = (
            ctypes.windll.user32.VkKeyScanW(ord(character)) & 0xFFFF if ord(character) <= 0xFFFF else 0xFFFF
        )
        return Place(character.lower(), found >> 8 == 1) if found >> 8 in (0, 1) else None
    else:
        return us_layout(character)


def _mac_places(with_command: bool) -> dict[str, Place]:
    codes = [code for code, name in enumerate(_MAC_KEYS) if name != " "]
    # The plain key comes last, so it wins where both type one character.
    typed = typed_on_a_mac((code, held) for held in (SHIFT, COMMAND * with_command) for code in codes)
    return {text: Place(_MAC_KEYS[code], held == SHIFT) for (code, held), text in typed.items()}
