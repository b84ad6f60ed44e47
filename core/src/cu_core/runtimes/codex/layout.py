"""Prints the ASCII characters that a Mac's keyboard layout has no key for, searching the keys that the runtime does."""

import ctypes
import itertools

_SHIFT, _OPTION, _CONTROL = 2, 8, 16
_MODIFIERS = [sum(held) for held in itertools.product((0, _SHIFT), (0, _OPTION), (0, _CONTROL))]


def keyless_characters() -> str:
    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
    pointer = ctypes.c_void_p
    carbon.TISCopyCurrentKeyboardLayoutInputSource.restype = pointer
    carbon.TISGetInputSourceProperty.restype = core.CFDataGetBytePtr.restype = pointer
    carbon.LMGetKbdType.restype = ctypes.c_uint8
    source = pointer(carbon.TISCopyCurrentKeyboardLayoutInputSource())
    wanted = pointer.in_dll(carbon, "kTISPropertyUnicodeKeyLayoutData")
    if not (source and (data := carbon.TISGetInputSourceProperty(source, wanted))):
        raise SystemExit("the input source has no layout")
    table, keyboard = pointer(core.CFDataGetBytePtr(pointer(data))), carbon.LMGetKbdType()
    typed = set()
    for code, modifiers in itertools.product(range(128), _MODIFIERS):
        dead_keys, length, units = ctypes.c_uint32(), ctypes.c_ulong(), (ctypes.c_uint16 * 4)()
        key_down, with_dead_keys = 0, 0
        carbon.UCKeyTranslate(
            *(table, code, key_down, modifiers, keyboard, with_dead_keys),
            *(ctypes.byref(dead_keys), ctypes.c_ulong(len(units)), ctypes.byref(length), units),
        )
        if length.value == 1:
            typed.add(units[0])
    return "".join(chr(each) for each in range(ord(" "), ord("~") + 1) if each not in typed)


if __name__ == "__main__":
    print(keyless_characters(), end="")
