"""Prints the ASCII characters that a Mac's keyboard layout has no key for, searching the keys that the runtime does."""

import itertools

from cu_core.system.mac_keyboard import CONTROL, OPTION, SHIFT, typed_by

_MODIFIERS = [sum(held) for held in itertools.product((0, SHIFT), (0, OPTION), (0, CONTROL))]


def keyless_characters() -> str:
    if not (typed := set(typed_by(itertools.product(range(128), _MODIFIERS)).values())):
        raise SystemExit("the input source has no layout")
    return "".join(each for each in map(chr, range(ord(" "), ord("~") + 1)) if each not in typed)


if __name__ == "__main__":
    print(keyless_characters(), end="")
