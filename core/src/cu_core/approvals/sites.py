"""Origins as people type them, and wildcard grants."""

import re
from functools import cache

from cu_core.approvals.public_suffixes import public_suffix_within
from cu_core.contract.approval import as_name
from cu_core.errors import BadInput
from cu_core.ui.urls import destination

_WILDCARD = "://*."
_PLAINLY_AN_ORIGIN = r"https?://(\*\.)?([a-z0-9-]+\.)*[a-z]+(:(?!80$|443$)[1-9][0-9]{0,3})?"

_INSIDE_WORDS = "\u00b7\u0375\u05f3\u05f4\u0f0b\u200c\u200d\u30fb"
"""The punctuation and joiners that IDNA allows in a host, since some languages spell with them."""


def parse_site(typed: str) -> str:
    """The origin that the user means: `Example.com/path` becomes `https://example.com`. A leading `*.` stays."""
    site = _spelled_out(typed)
    if fault := _wildcard_fault(site):
        raise BadInput(f"{typed!r} {fault}")
    return site


def sites_meant(typed: str) -> list[str]:
    """Every origin that the text can mean, for revoking and forgetting. A host with no scheme means https and http."""
    spellings = (
        [typed] if "://" in typed else [typed, *(f"{each}://{typed.strip()}" for each in ("https", "http"))]
    )
    return list(dict.fromkeys(map(_spelled_out, spellings)))


@cache
def stored_site(written: str) -> str:
    """The site that an entry in a file means, or the entry itself if it means no one site."""
    if re.fullmatch(_PLAINLY_AN_ORIGIN, written):  # This saves loading the URL parser.
        return written
    try:
        return written if _is_more_than_a_site(written) else _spelled_out(written)
    except BadInput:
        return written


def stored_site_fault(written: str) -> str | None:
    """Why an entry in a file matches no page, if it does not."""
    try:
        site = _spelled_out(written)
    except BadInput as error:
        return str(error)
    if fault := _wildcard_fault(site):
        return f"it {fault}"
    if _is_more_than_a_site(written):
        return f"it has more than a scheme, host and port, and a grant is for a whole site. For that, write {site}"
    return None


def wildcard_covers(granted: str, origin: str) -> bool:
    """Whether `granted` is a wildcard that covers `origin`. One over a public suffix covers nothing.

    `https://*.example.com` covers subdomains at any depth, on that scheme and port, and not example.com itself.
    """
    return wildcard_matches(granted, origin) and not _wildcard_fault(stored_site(granted))


def wildcard_matches(written: str, origin: str) -> bool:
    """Whether `origin` fits the wildcard, however wide that is."""
    scheme, wildcard, rest = stored_site(written).partition(_WILDCARD)
    return bool(wildcard) and origin.startswith(f"{scheme}://") and origin.endswith(f".{rest}")


def is_whole_wildcard(written: str) -> bool:
    """Whether an entry in a file is a wildcard with no path."""
    return _WILDCARD in stored_site(written) and not _is_more_than_a_site(written)


def _spelled_out(typed: str) -> str:
    plain, wildcards = re.subn(r"^(\w+://)?\*\.", r"\1", typed.strip())
    if found := re.match(r"[^/:@]*:[^/]*@([^/?#]*)", plain):  # The address parser would see a scheme.
        raise BadInput(f"a site has no user name or password. Write {as_name(found[1])}")
    if re.match(r"([\w-]+\.[\w.-]+|localhost):(?!\d+([/?#]|$))", plain):
        raise BadInput(f"{typed!r} is not a site: what follows its colon is not a port's number")
    # The address parser drops these, and would join two lines into one host.
    origin = None if re.search(r"[\t\r\n]", plain) else destination(plain)[1]
    if origin is None:
        raise BadInput(f"{typed!r} is not a site")
    if not re.fullmatch(r"\w+://(([\w-]+\.)*[\w-]+\.?|\[.*\])(:\d+)?", origin):
        raise BadInput(f"{typed!r} is not a site. Name one, as in example.com or *.example.com.")
    if stray := _stray_character(origin, plain):
        raise BadInput(f"{typed!r} is not a site: no host has the character {stray!r} (U+{ord(stray):04X})")
    return origin.replace("://", _WILDCARD) if wildcards else origin


def _stray_character(origin: str, typed: str) -> str | None:
    """Punctuation that came with a pasted host, which the address parser encodes as if it were a letter.

    A label that was written as `xn--…` is taken at its word, as cu stores every label so.
    """
    import unicodedata

    for label in re.findall(r"(?<=[/.])xn--([\w-]+)", origin):
        for each in "" if f"xn--{label}" in typed.lower() else label.encode().decode("punycode", "ignore"):
            kind = unicodedata.category(each)
            # A few hosts have emoji, some of which are newer than this Python.
            if not (each.isascii() or kind[0] in "LMN" or kind in ("So", "Cn") or each in _INSIDE_WORDS):
                return each
    return None


def _is_more_than_a_site(written: str) -> bool:
    """Whoever wrote a path may have meant only that part, and a file cannot tell them that they get the whole site."""
    return not re.fullmatch(r"(\w+://)?[^/\\?#@]*(/+\*?)?", written.strip())


def _wildcard_fault(site: str) -> str | None:
    if _WILDCARD not in site:
        return None
    host = re.sub(r"\.?(:\d+)?$", "", site.partition(_WILDCARD)[2], count=1)
    if re.fullmatch(r"[\d.]+|\[.*\]", host):
        return "puts a wildcard before an IP address, which has no subdomains. Name the address itself."
    if host == "localhost":
        return None
    if "." not in host:
        return "covers a whole top-level domain. Name a site, as in *.example.com."
    if suffix := public_suffix_within(host):
        return f"covers {suffix}, a public suffix, under which unrelated people have sites. Name a narrower site."
    return None
