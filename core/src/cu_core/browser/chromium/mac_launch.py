"""What keeps cu's own browser out of the user's way on macOS."""

import os
from collections.abc import Iterator
from glob import glob
from pathlib import Path

FOR_TESTING = "Google Chrome for Testing"
_PROGRAM = f"{FOR_TESTING}.app/Contents/MacOS/{FOR_TESTING}"
# Where a user, Puppeteer and Playwright put it.
_PLACES = (
    "/Applications",
    "~/Applications",
    "~/Applications/chrome/*/*",
    "~/.cache/puppeteer/chrome/*/*",
    "~/Library/Caches/ms-playwright/chromium-*/*",
)
INSTALL_FOR_TESTING = "npx @puppeteer/browsers install chrome@stable --path ~/Applications"
_NO_KEYCHAIN = "cu-no-keychain"


def browsers_for_testing(profile: Path) -> Iterator[str]:
    """macOS sends links and Dock clicks to any running copy of a browser. This one has an identity of its own."""
    if not _needs_keychain(profile):
        for place in _PLACES:
            yield from sorted(
                glob(os.path.expanduser(f"{place}/{_PROGRAM}")), key=os.path.getmtime, reverse=True
            )


def link_opener(program: str) -> tuple[str, ...]:
    """A command that opens a link in the user's own copy of this browser. Chrome for Testing is sent no links.

    Without `-n`, macOS would pick cu's copy again. The new process hands the link to the one on the user's profile,
    or becomes that one.
    """
    bundle, is_in_bundle, name = os.path.realpath(program).rpartition("/Contents/MacOS/")
    return ("/usr/bin/open", "-n", "-a", bundle, "--args") if is_in_bundle and name != FOR_TESTING else ()


def keychain_flags(profile: Path) -> list[str]:
    """The keychain would ask the user for their password."""
    if _needs_keychain(profile):
        return []
    (profile / _NO_KEYCHAIN).touch()
    return ["--use-mock-keychain"]


def _needs_keychain(profile: Path) -> bool:
    """A profile that began with the keychain has its cookies locked with the key that one browser keeps there."""
    return (profile / "Local State").exists() and not (profile / _NO_KEYCHAIN).exists()
