"""Prints the ASCII characters that a Mac's keyboard layout has no key for, searching the keys that the runtime does."""

import itertools

from cu_core import typed_on_a_mac

_SHIFT, _OPTION, _CONTROL = 2, 8, 16
_MODIFIERS = [sum(held) for held in itertools.product((0, _SHIFT), (0, _OPTION), (0, _CONTROL))]


def keyless_characters() -> str:
    if not (typed := set(typed_on_a_mac(itertools.product(range(128), _MODIFIERS)).values())):
        raise SystemExit("the input source has no layout")
    return "".join(each for each in map(chr, range(ord(" "), ord("~") + 1)) if each not in typed)


if __name__ == "__main__":
    print(keyless_characters(), end="")
