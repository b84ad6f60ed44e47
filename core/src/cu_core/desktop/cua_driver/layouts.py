"""Where the user's keyboard layout has a character, in the key names that cua-driver takes."""

import ctypes
import string
import sys
from collections.abc import Callable

from msgspec import Struct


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
    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
    pointer = ctypes.c_void_p
    carbon.TISCopyCurrentKeyboardLayoutInputSource.restype = pointer
    carbon.TISGetInputSourceProperty.restype = core.CFDataGetBytePtr.restype = pointer
    carbon.LMGetKbdType.restype = ctypes.c_uint8
    source = pointer(carbon.TISCopyCurrentKeyboardLayoutInputSource())
    wanted = pointer.in_dll(carbon, "kTISPropertyUnicodeKeyLayoutData")
    if not (source and (data := carbon.TISGetInputSourceProperty(source, wanted))):
        if source:
            core.CFRelease(source)
        return {}
    table = pointer(core.CFDataGetBytePtr(pointer(data)))

    def typed(code: int, modifiers: int) -> str:
        dead_keys, length, units = ctypes.c_uint32(), ctypes.c_ulong(), (ctypes.c_uint16 * 4)()
        key_down, with_dead_keys = 0, 0  # A dead key then types nothing, so no character is mapped to it.
        carbon.UCKeyTranslate(
            *(table, code, key_down, modifiers, carbon.LMGetKbdType(), with_dead_keys),
            *(ctypes.byref(dead_keys), ctypes.c_ulong(len(units)), ctypes.byref(length), units),
        )
        return "".join(map(chr, units[: length.value]))

    command, shift = 1, 2
    keys = [(code, name) for code, name in enumerate(_MAC_KEYS) if name != " "]
    places = {typed(code, shift): Place(name, True) for code, name in keys}
    places |= {typed(code, command * with_command): Place(name) for code, name in keys}
    core.CFRelease(source)
    return places
