"""The markers between which a model is shown text from pages and apps."""

import os
import re

_NAME = f"untrusted-{os.urandom(4).hex()}"
OPEN, CLOSE = f"<{_NAME}>", f"</{_NAME}>"


def without_markers(text: str) -> str:
    """So that even a page that has learnt the marker cannot close it."""
    return text.replace(_NAME, "untrusted")


def mark_untrusted(text: str) -> str:
    return f"{OPEN}\n{without_markers(text)}\n{CLOSE}"


def is_marker(text: str) -> bool:
    """Of any process."""
    return bool(re.fullmatch(r"</?untrusted-\w+>", text))
