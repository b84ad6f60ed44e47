"""Addresses, parsed by the same standard as Chrome's, so that the origin asked about is the one reached."""

import re

from cu_core.errors import BadInput

BLANK = "about:blank"
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_LOOPBACK = re.compile(r"(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\])(?:[:/?#]|$)", re.IGNORECASE)


def destination(typed: str) -> tuple[str, str | None]:
    """The address to load, and its origin. A bare host gets https, or http on this machine."""
    import upa_url

    text = typed.strip()
    if text == BLANK:
        return BLANK, None
    if not _SCHEME.match(text):
        text = f"{'http' if _LOOPBACK.match(text) else 'https'}://{text}"
    if _HALF_A_PAIR.search(text) or (url := upa_url.URL.parse(text)) is None:
        raise BadInput(f"{typed[:200]!r} is not a valid URL")
    if url.protocol not in ("http:", "https:"):
        raise BadInput(f"{url.protocol} addresses are refused. Only http: and https: pages can be used.")
    if "*" in url.host:  # Chrome escapes it, so the origin asked about would not be the one reached.
        raise BadInput(f"{typed[:200]!r} is not a valid URL")
    return url.href, url.origin


def origin_in(url: str) -> str | None:
    """The site that an address names: that of an http or https page, or of the page that made a `blob:`."""
    address = url.removeprefix("blob:")
    try:
        return destination(address)[1] if address.startswith(("http:", "https:")) else None
    except BadInput:
        return None


def shown_origin(url: str) -> str:
    """All that may be said of an address whose site is not approved."""
    return origin_in(url) or (url if url == BLANK else url.partition(":")[0] + ":")


def is_same_endpoint(origin: str, endpoint: str) -> bool:
    """Whether an origin reaches the port of `endpoint`, under any of this machine's names for itself."""
    import ipaddress
    from urllib.parse import urlsplit

    def place(url: str) -> tuple[str, int]:
        parts = urlsplit(url)
        host = (parts.hostname or "").rstrip(".")
        try:
            address = ipaddress.ip_address(host)
            address = getattr(address, "ipv4_mapped", None) or address
            is_here = address.is_loopback or address.is_unspecified
        except ValueError:
            is_here = f".{host}".endswith(".localhost")
        return "localhost" if is_here else host, parts.port or (
            443 if parts.scheme in ("https", "wss") else 80
        )

    return place(origin) == place(endpoint)
