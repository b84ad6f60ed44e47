"""Origins as people type them, and wildcard grants."""

import re

from cu_core.errors import BadInput
from cu_core.ui.urls import destination

_WILDCARD = "://*."


def parse_site(typed: str) -> str:
    """The origin that the user means: `Example.com/path` becomes `https://example.com`. A leading `*.` stays."""
    plain, wildcards = re.subn(r"^(\w+://)?\*\.", r"\1", typed.strip())
    origin = destination(plain)[1]
    if origin is None:
        raise BadInput(f"{typed!r} is not a site")
    if not re.fullmatch(r"\w+://(([\w-]+\.)*[\w-]+\.?|\[.*\])(:\d+)?", origin):
        raise BadInput(f"{typed!r} is not a site. Name one, as in example.com or *.example.com.")
    if not wildcards:
        return origin
    if "." not in origin.rstrip(".") and not re.search(r"://localhost(:|$)", origin):
        raise BadInput(f"{typed!r} covers a whole top-level domain. Name a site, as in *.example.com.")
    return origin.replace("://", _WILDCARD)


def sites_meant(typed: str) -> list[str]:
    """Every origin that the text can mean, for revoking and forgetting. A host with no scheme means https and http."""
    spellings = (
        [typed] if "://" in typed else [typed, *(f"{each}://{typed.strip()}" for each in ("https", "http"))]
    )
    return list(dict.fromkeys(map(parse_site, spellings)))


def wildcard_covers(granted: str, origin: str) -> bool:
    """Whether `granted` is a wildcard that covers `origin`.

    `https://*.example.com` covers subdomains at any depth, on that scheme and port, and not example.com itself.
    """
    scheme, wildcard, rest = granted.partition(_WILDCARD)
    return bool(wildcard) and origin.startswith(f"{scheme}://") and origin.endswith(f".{rest}")
