"""Pure functions that the kernel's JavaScript borrows from Python. None touches a file or the network."""

import binascii
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_URL_PARTS = ("href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname")


def _url(
    href: str, base: str | None = None, part: str | None = None, value: str = ""
) -> dict[str, str] | None:
    import upa_url

    try:
        url = upa_url.URL.parse(href, base)
    except TypeError:  # Half of a surrogate pair.
        return None
    if url is None:
        return None
    if part in (*_URL_PARTS, "search", "hash") and part != "origin":
        with suppress(TypeError):  # As in browsers, a bad value leaves the part alone.
            setattr(url, part, value)
    return {name: getattr(url, name) for name in (*_URL_PARTS, "search", "hash")}


def _parse_query(query: str) -> list[tuple[str, str]]:
    from urllib.parse import parse_qsl

    return parse_qsl(query, keep_blank_values=True)


def _uuid() -> str:
    import uuid

    return str(uuid.uuid4())


def _decode(data: str, encoding: str, fatal: bool) -> str | None:
    try:
        return binascii.a2b_base64(data).decode(encoding, "strict" if fatal else "replace")
    except UnicodeDecodeError:
        return None


def _encode(text: str, encoding: str) -> str:
    return binascii.b2a_base64(text.encode(encoding, "replace"), newline=False).decode()


_NATIVES: dict[str, Callable[..., Any]] = {
    "url": _url,
    "parseQuery": _parse_query,
    "uuid": _uuid,
    "platform": lambda: {"darwin": "mac", "win32": "windows"}.get(sys.platform, sys.platform),
    "decode": _decode,
    "encode": _encode,
}


def call_native(message: str) -> str:
    name, *arguments = json.loads(message)
    return json.dumps(_NATIVES[name](*arguments))
