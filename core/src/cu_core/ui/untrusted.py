"""The markers between which a model is shown text from pages and apps."""

import os
import re

_NAME = f"untrusted-{os.urandom(4).hex()}"
OPEN, CLOSE = f"<{_NAME}>", f"</{_NAME}>"


def without_markers(text: str) -> str:
    """Remove the marker's name from the text, so that even a page that has learnt it cannot close the marker."""
    return text.replace(_NAME, "[marker]")


def mark_untrusted(text: str) -> str:
    return f"{OPEN}\n{without_markers(text)}\n{CLOSE}"


def is_marker(text: str) -> bool:
    """Whether the text is a marker, from this process or any other."""
    return bool(re.fullmatch(r"</?untrusted-\w+>", text))
