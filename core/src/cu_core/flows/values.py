"""Values as JavaScript, with a flow's parameters and secrets in place of what was recorded."""

import re
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import quote, quote_plus

from cu_core.errors import BadInput
from cu_core.flows.files import PARAMETER, readable_json
from cu_core.operations.parameters import STEP

SHORT = 3
"""A shorter value, or a number, is looked for inside other texts only if it stands alone nowhere."""
DISTINCTIVE = 8
"""A shorter password may be a plain word such as `admin`, so it is replaced only where it was typed as one."""
Where = Literal["text", "name", "url"]
"""Where a value stands: in what a step enters, in a target's name, or in an address."""


class Code(str):
    """JavaScript, to be written as it is."""


def literal(value: Any) -> str:
    """Whatever a page's text holds, it stays a string on one line."""
    if isinstance(value, Code):
        return value
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_key(key)}: {literal(each)}' for key, each in value.items())}}}"
    return readable_json(value)


def _key(key: str) -> str:
    if isinstance(key, Code) or key == "__proto__":
        return f"[{literal(key)}]"
    return key if PARAMETER.fullmatch(key) else literal(key)


class Substitution:
    """Puts `params.name` in place of each parameter's value, and keeps track of those that it has found."""

    def __init__(
        self, params: Mapping[str, Any], secrets: Mapping[str, str], inside: Mapping[str, bool] | None = None
    ) -> None:
        self.values = {**params, **secrets}
        self.secrets = list(secrets)
        self.found: set[str] = set()
        self.in_texts = {key for key, value in self.values.items() if _is_long_text(value)}
        """Those that are also looked for inside longer texts."""
        self._where_typed: set[str] = set()
        self._inside = inside or {}
        """Whether a parameter also varies as a part of a name or an address."""
        self._entered: set[str] = set()
        self._parts: dict[str, str] = {}
        if unknown := self._inside.keys() - params.keys():
            raise BadInput(f"inside names {min(unknown)[:50]!r}, which is not in params")
        for key, value in self.values.items():
            if not PARAMETER.fullmatch(key):
                raise BadInput(f"{key[:50]!r} cannot name a parameter. Use letters, digits and underscores.")
            if value in ("", []):
                raise BadInput(f"the parameter {key} needs the value that was used for it")
            if (first := next(each for each in self.values if _same(self.values[each], value))) != key:
                raise BadInput(
                    f"the parameters {first} and {key} have one value, so cu cannot tell them apart"
                )

    def secret(self, value: object, name: str = "password") -> Code:
        """What stands for a value that must not be saved. A closing Return is no part of it."""
        text = str(value).removesuffix("\n")
        key = next((key for key, known in self.values.items() if _same(known, text)), None)
        if key is None:
            names = (f"{name}{number if number > 1 else ''}" for number in range(1, len(self.values) + 2))
            self.values[key := next(each for each in names if each not in self.values)] = text
            (self.in_texts if len(text) >= DISTINCTIVE else self._where_typed).add(key)
        if key not in self.secrets:
            self.secrets.append(key)
        self.found.add(key)
        return Code(f"params.{key}" + ' + "\\n"' * str(value).endswith("\n"))

    def refuse_if_in_doubt(self) -> None:
        """The title "draft" is in the button "Save draft" by chance, and "Aegir" in "Open Aegir" is not."""
        for key in sorted((self._entered & self._parts.keys()) - self._inside.keys()):
            raise BadInput(
                f"the value of {key} was entered, and is also a part of {literal(self._parts[key][:200])}. "
                f"Pass {{inside: {{{key}: true}}}} if it varies there too, or false if it is there by chance."
            )

    def put_in(self, value: Any, where: Where = "text") -> Any:
        if isinstance(value, Code) or value is None:
            return value
        for key, known in self.values.items():
            if key not in self._where_typed and _same(known, value):
                self._note_found(key, where)
                is_retyped = isinstance(value, str) and not isinstance(known, str)
                return Code(f"String(params.{key})" if is_retyped else f"params.{key}")
        if isinstance(value, list):
            return [self.put_in(each) for each in value]
        if isinstance(value, dict):
            return {key: self.put_in(each) for key, each in value.items()}
        return self._in_text(value, where) if isinstance(value, str) else value

    def _note_found(self, key: str, where: Where) -> None:
        self.found.add(key)
        if where == "text":
            self._entered.add(key)

    def _in_text(self, text: str, where: Where) -> str:
        spellings: dict[str, tuple[str, str]] = {}
        for key, value in self.values.items():
            if key in self._where_typed or isinstance(value, bool | list):
                continue
            plain, code = str(value), f"params.{key}"
            if key in self.in_texts or key in self.secrets or plain in text.split(STEP):
                spellings[plain] = key, code
                if where == "url" and not text.startswith(plain) and not ("/" in plain and plain in text):
                    forms = (
                        plain,
                        quote(plain, "!*'()", errors="replace"),
                        quote_plus(plain, errors="replace"),
                    )
                    spellings.update(dict.fromkeys(forms, (key, f"encodeURIComponent({code})")))
        patterns = [
            re.escape(each) if self._is_long_secret(spellings[each][0]) else _as_whole_words(each)
            for each in sorted(spellings, key=len, reverse=True)
        ]
        written, copied = "", 0
        for found in re.finditer("|".join(patterns), text) if patterns else ():
            key, code = spellings[found[0]]
            if key not in self.secrets and _is_only_a_part(found, where):
                self._parts[key] = text
                if self._inside.get(key) is False:
                    continue
            self._note_found(key, where)
            written, copied = f"{written}{_in_template(text[copied : found.start()])}${{{code}}}", found.end()
        return Code(f"`{written}{_in_template(text[copied:])}`") if copied else text

    def _is_long_secret(self, key: str) -> bool:
        return key in self.secrets and len(str(self.values[key])) >= DISTINCTIVE


def _is_only_a_part(found: re.Match[str], where: Where) -> bool:
    """A step of a path is whole. So is an address's beginning, and a value in its query."""
    if where == "url":
        return found.start() > 0 and found.string[found.start() - 1] != "="
    return where == "name" and found[0] not in found.string.split(STEP)


def _in_template(text: str) -> str:
    return re.sub(r"`|\$(?=\{)", r"\\\g<0>", literal(text)[1:-1])


def _is_long_text(value: object) -> bool:
    return isinstance(value, str) and len(value) >= SHORT


def _same(one: object, other: object) -> bool:
    """A number may have been typed as text."""
    return isinstance(one, bool) == isinstance(other, bool) and (one == other or str(one) == str(other))


def _as_whole_words(text: str) -> str:
    return rf"(?:(?<!\w)|(?!\w)){re.escape(text)}(?:(?!\w)|(?<!\w))"
