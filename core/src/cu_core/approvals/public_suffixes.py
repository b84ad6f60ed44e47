"""The Public Suffix List: the domains, such as co.uk and github.io, under which anyone can get a site."""

from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def public_suffix_within(host: str) -> str | None:
    """`host` if it is a public suffix, or else one that lies beneath it, as s3.amazonaws.com does. Otherwise None."""
    from publicsuffixlist import PSLFILE, PublicSuffixList

    name = ".".join(map(_in_unicode, host.removesuffix(".").split(".")))
    # Only the rules of this top-level domain, since parsing them all would delay an agent's first call.
    ending = f".{name.rpartition('.')[2]}"
    lines = Path(PSLFILE).read_text("utf-8").splitlines()
    rules = [line for line in lines if line.endswith(ending) and not line.startswith("//")]
    if PublicSuffixList(rules, accept_encoded_idn=False).is_public(name):
        return name
    beneath = [rule.removeprefix("*.") for rule in rules if rule.endswith(f".{name}") and rule[0] != "!"]
    return min(beneath, key=len, default=None)


def _in_unicode(label: str) -> str:
    with suppress(UnicodeError):
        if label.startswith("xn--"):
            return label[4:].encode().decode("punycode")
    return label
