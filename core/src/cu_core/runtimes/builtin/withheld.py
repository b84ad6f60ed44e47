"""Texts that an agent must not learn, though a page may put them in its address or repeat them."""

import re
from typing import Any
from urllib.parse import quote

from msgspec import Struct, structs

from cu_core.flows.values import DISTINCTIVE
from cu_core.operations.results import Opened, Picture
from cu_core.ui.credentials import MASKED

_VALUE_ENDS = r"""(?![^&#\s"'<>])"""
_ANY_SPACE = r"[\s+]|%20|%0[9AD]|\\[nrt]"


class WithheldTexts:
    """A replay's secrets, and what a person's forms sent in an address."""

    def __init__(self) -> None:
        self._patterns: dict[str, None] = {}
        self._any: re.Pattern[str] | None = None

    def add_secret(self, secret: str) -> None:
        """A short one may be a plain word or number, so it is masked only as a value in an address."""
        parts = re.findall(r"(\s+)|(.)", secret) if secret.strip() else [("", each) for each in secret]
        spelled = "".join(_white_space(run) if run else _in_any_spelling(other) for run, other in parts)
        self._add(spelled if len(secret) >= DISTINCTIVE else f"(?<==){spelled}{_VALUE_ENDS}")

    def add_sent(self, name: str, value: str) -> None:
        """Both as they stand in the address."""
        self._add(f"(?<=[?&]{re.escape(name)}=){re.escape(value)}{_VALUE_ENDS}")

    def mask(self, value: Any) -> Any:
        """An operation's result, with every text in it masked."""
        if self._any is None or isinstance(value, Picture | Opened):
            return value
        match value:
            case str():
                return self._any.sub(MASKED, value)
            case list():
                return [self.mask(each) for each in value]
            case dict():
                return {key: self.mask(each) for key, each in value.items()}
            case Struct():
                return structs.replace(value, **self.mask(structs.asdict(value)))
        return value

    def _add(self, pattern: str) -> None:
        self._patterns[pattern] = None
        self._any = re.compile("|".join(sorted(self._patterns, key=len, reverse=True)))


def _white_space(run: str) -> str:
    """A page collapses it and trims it, a field drops line breaks, and a form sends each of those as two characters."""
    others = [_in_any_spelling(each) for each in sorted(set(run) - set(" \t\r\n"))]
    return f"(?:{'|'.join([_ANY_SPACE, *others])}){{0,{len(run) + run.count(chr(10))}}}"


def _in_any_spelling(character: str) -> str:
    """As it is, in an address, or after a backslash as in JSON."""
    if character.isascii() and character.isalnum():
        return character
    encoded = f"%{ord(character):02X}" if character.isascii() else quote(character, errors="replace")
    return f"(?:{encoded}|\\\\?{'[ +]' if character == ' ' else re.escape(character)})"
