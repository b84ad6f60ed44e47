"""Masks credentials in what a page logs, sends and receives. They are known by their names and their shapes."""

import re
from collections.abc import Mapping

from cu_core.ui.cards import is_card_number
from cu_core.ui.credentials import MASKED, mask_credentials, shortest_secret

_JWT = r"\beyJ[\w-]++\.[\w-]++\.[\w-]*+"
_CREDENTIAL = re.compile(
    r"""(?ix) ( \b(?:bearer|basic)\s+ (?=[\w.~+/=-]{8})
              | (?:token|secret|password|passwd|api[_-]?key|session[_-]?id)["']?\s*[:=]\s*["']? ) [^\s"',;&}]+
            | ( \b(?:cookie|authorization)["']?\s*[:=]\s* ) [^\n]+
            | """
    + _JWT
)
_SECRET_HEADER = re.compile(r"cookie|authorization|[cx]srf|\bauth\b")
# Each has a name and then a value. A JSON member may be inside a string, with its quotes escaped.
_JSON_MEMBER = re.compile(r'"([\w .\[\]-]{1,64}+)"\s*+:\s*+("(?>(?:[^"\\]++|\\.)*)"|\d++(?![.\deE]))')
_ESCAPED_MEMBER = re.compile(r'\\"([\w .\[\]-]{1,64}+)\\"\s*+:\s*+\\"((?>(?:[^"\\]++|\\[^"])*))')
_MULTIPART_FIELD = re.compile(r'\bname="([^"\r\n]{1,64}+)"\r\n\r\n([^\r]*+)')
_XML_FIELD = re.compile(r"<(?:\w++:)?(\w{1,64}+)>([^<]++)(?=</)")
_HTML_FIELD = re.compile(r"<(?:input|meta)\b[^<>]*+>", re.IGNORECASE)
_HTML_NAME = re.compile(r"""\b(?:name|id|type|autocomplete)\s*=\s*["']?([^"'\s>]++)""", re.IGNORECASE)
_HTML_VALUE = re.compile(r"""(\b(?:value|content)\s*=\s*)("[^"]*+"|'[^']*+'|[^\s>]++)""", re.IGNORECASE)
_FORM = re.compile(r"[\w.%\[\]+*-]++=\S*+")
_WRITTEN_NUMBER = re.compile(r"""(?<=["'=>\n])\d(?>(?:[ +-]?\d){12,18})(?=["'&<\r]|$)""")


def mask_prose(text: str) -> str:
    return _CREDENTIAL.sub(lambda found: f"{found[1] or found[2] or ''}{MASKED}", text)


def _is_secret(name: str, value: str) -> bool:
    return 0 < shortest_secret(name) <= len(value)


def mask_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Their names are in lower case."""
    lowered = {name.lower(): value for name, value in headers.items()}
    return {
        name: MASKED
        if _SECRET_HEADER.search(name) or (_is_secret(name, value) and not name.startswith("access-control-"))
        else re.sub(_JWT, MASKED, mask_credentials(value))
        for name, value in lowered.items()
    }


def mask_body(body: bytes) -> bytes:
    """JSON stays valid. What is not text is left as it is."""
    try:
        text = body.decode()
    except UnicodeDecodeError:
        # A form with a file in it still has fields.
        is_form = body.startswith(b"--")
        return _mask_text(body.decode("latin-1")).encode("latin-1") if is_form else body
    return _mask_text(text).encode()


def _mask_text(text: str) -> str:
    if _FORM.fullmatch(text):
        text = mask_credentials(f"?{text}")[1:]
    text = _mask_named(_JSON_MEMBER, text, f'"{MASKED}"')
    for pattern in (_ESCAPED_MEMBER, _MULTIPART_FIELD, _XML_FIELD):
        text = _mask_named(pattern, text, MASKED)
    text = _HTML_FIELD.sub(_mask_html_field, text)
    text = _WRITTEN_NUMBER.sub(
        lambda found: MASKED if is_card_number(found[0].replace("+", "")) else found[0], text
    )
    return mask_credentials(re.sub(_JWT, MASKED, text))


def _mask_named(pattern: re.Pattern[str], text: str, mask: str) -> str:
    def masked(found: re.Match[str]) -> str:
        is_secret = _is_secret(found[1], found[2].strip('"'))
        return found[0].removesuffix(found[2]) + mask if is_secret else found[0]

    return pattern.sub(masked, text)


def _mask_html_field(tag: re.Match[str]) -> str:
    is_secret = any(shortest_secret(name) == 1 for name in _HTML_NAME.findall(tag[0]))
    return _HTML_VALUE.sub(rf'\1"{MASKED}"', tag[0]) if is_secret else tag[0]
