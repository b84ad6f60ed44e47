"""Masks the credentials in addresses, wherever in a text they stand.

Every pattern starts at a delimiter, and is bounded or stops at the next one, so the time is linear.
"""

import re
from functools import lru_cache

from cu_core.ui.cards import names_a_card, words_of

MASKED = "[masked]"
_LONG = 16
"""From this length on, a `code` or a `key` is taken for a credential, and not for a coupon or a column."""

_USER = re.compile(r"""/\\?/((?>(?:[^\s/?#@"<>\\]*+@)+))""")
# A parameter may be written plainly, in HTML, in JSON, or percent-encoded inside another address.
_PARAMETER = re.compile(
    r"""(?: \? | \# | &(?>(?:(?:amp|\#38|\#x26);)*) | \\u0026(?:amp;)? | ;(?=jsessionid) | %(?:25)?(?:3F|26|23) )
        ( (?>(?:[\w.\[\]-]|%(?:25)?5[BD]){1,64}) ) ( =(?!=) | \\u003d | &\#x3D; | %(?:25)?3D )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PART = r"""[^&#\s"'<>\\%]++|\\*+'(?=\w)|\\++(?!["'nrt]|u00(?:2[267]|3[ceCE]))"""
_VALUE = re.compile(rf"(?>(?:{_PART}|%)*)")
_NESTED_VALUE = re.compile(rf"(?>(?:{_PART}|%(?!(?:25)?2[36]))*)")
# Chrome titles a page that has no title by its address, without the scheme and with its spaces decoded.
_TITLE = re.compile(r"""(?m)(?:^|["']|  )(?:[\w-]++(?>(?:\.[\w-]++)+)|localhost)(?::\d++)?[/?][^\n"]*+""")
_TITLE_VALUE = re.compile(rf"(?>(?:{_PART}|%| (?! ))*)")

_SECRET_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)|(?:secret|token|signature|credentials?|jwt|pwd)$"
    r"|(?:api|access|secret|private|auth|app|subscription|license) ?key$|sess(?:ion)? ?id$"
    r"|\b(?:pass|pw|sig|otp|totp|pin|hmac|authorization|assertion|code verifier|token hint)$|^saml ?response$"
)
_SECRET_IF_LONG = re.compile(
    r"^(?:code|key|auth|session|sid|ticket)$|\b(?:auth\w*|oauth|oob|device|reset|access|login|verif\w+) ?code$"
    r"|^(?:oauth verifier|token hash|(?:reset|session) key)$"
)
_PLACE_IN_A_LIST = re.compile(r"(?:page|pagination|next|continuation|cursor|sync|skip) ?token$")


def mask_credentials(text: str) -> str:
    """The text with `MASKED` in place of each password, token and the like in an address. Masking twice adds nothing."""
    if "@" in text:
        text = _USER.sub(_mask_user, text)
    masked = _mask_parameters(text, _VALUE)
    if MASKED + " " not in masked:
        return masked
    return _TITLE.sub(lambda title: _mask_title(title[0]), masked)


def _mask_user(found: re.Match[str]) -> str:
    """A short name alone, as in `ssh://git@host`, is no secret. A long one is a token."""
    user = found[1]
    return f"{found[0].removesuffix(user)}{MASKED}@" if ":" in user or len(user) > _LONG else found[0]


def _mask_title(title: str) -> str:
    return _mask_parameters(title, _TITLE_VALUE) if MASKED + " " in title else title


def _mask_parameters(text: str, plain_value: re.Pattern[str]) -> str:
    pieces: list[str] = []
    copied = looked = 0
    for parameter in _PARAMETER.finditer(text):
        start = parameter.end()
        shortest = 1 if text.startswith("eyJ", start) else shortest_secret(parameter[1])  # A JWT begins so.
        if not shortest or start < looked:
            continue
        found = (_NESTED_VALUE if parameter[2][0] == "%" else plain_value).match(text, start)
        assert found
        value, looked = found[0].rstrip(",;)"), found.end()
        if len(value) >= shortest and value not in ("true", "false"):
            pieces += text[copied:start], MASKED
            copied = start + len(value)
    return "".join([*pieces, text[copied:]])


@lru_cache(maxsize=1024)
def shortest_secret(name: str) -> int:
    """From what length a parameter's value is a credential, or 0 if it never is."""
    words = words_of(re.sub("(?i)%(?:25)?5[BD]", " ", name))
    if names_a_card(words) or (_SECRET_NAME.search(words) and not _PLACE_IN_A_LIST.search(words)):
        return 1
    return _LONG if _SECRET_IF_LONG.search(words) else 0
