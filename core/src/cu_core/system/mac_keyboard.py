"""What each key types in a Mac's current keyboard layout."""

import ctypes
from collections.abc import Iterable

COMMAND, SHIFT = 1, 2

Stroke = tuple[int, int]
"""A key's code, and the sum of the modifiers that are held, as `UCKeyTranslate` takes them."""


def typed_on_a_mac(strokes: Iterable[Stroke]) -> dict[Stroke, str]:
    """The result is empty if the input source has no layout."""
    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
    pointer = ctypes.c_void_p
    carbon.TISCopyCurrentKeyboardLayoutInputSource.restype = pointer
    carbon.TISGetInputSourceProperty.restype = core.CFDataGetBytePtr.restype = pointer
    carbon.LMGetKbdType.restype = ctypes.c_uint8

    def translate(table: ctypes.c_void_p, code: int, modifiers: int) -> str:
        dead_keys, length, units = ctypes.c_uint32(), ctypes.c_ulong(), (ctypes.c_uint16 * 4)()
        key_down, with_dead_keys = 0, 0  # A dead key then types nothing.
        carbon.UCKeyTranslate(
            *(table, code, key_down, modifiers, carbon.LMGetKbdType(), with_dead_keys),
            *(ctypes.byref(dead_keys), ctypes.c_ulong(len(units)), ctypes.byref(length), units),
        )
        return "".join(map(chr, units[: length.value]))

    if not (source := pointer(carbon.TISCopyCurrentKeyboardLayoutInputSource())):
        return {}
    try:
        wanted = pointer.in_dll(carbon, "kTISPropertyUnicodeKeyLayoutData")
        if not (data := carbon.TISGetInputSourceProperty(source, wanted)):
            return {}
        table = pointer(core.CFDataGetBytePtr(pointer(data)))
        return {stroke: translate(table, *stroke) for stroke in strokes}
    finally:
        core.CFRelease(source)
