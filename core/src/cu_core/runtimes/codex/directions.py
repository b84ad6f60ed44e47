"""Takes out of the runtime's own prose what would mislead a model that is not in the ChatGPT app."""

import re

from cu_core import BROWSER_TOOL

_HOST_ONLY = re.compile(r"::[a-z][a-z-]*\{|^Write a headline for the observed outcome")
"""The app draws a directive such as `::browser-complete{…}` as a card. Any other harness shows it to the user."""
_ABOUT_TABS = re.compile(r"cua\.(?:getTab|createBrowserTab|getBrowser)\b")


def without_host_directions(text: str) -> str:
    return _without(_HOST_ONLY, text)


def without_tabs(description: str) -> str:
    return f"{_without(_ABOUT_TABS, description)}\n\nThis tool has no browser. Use {BROWSER_TOOL} for tabs."


def _without(unwanted: re.Pattern[str], text: str) -> str:
    """Drop the paragraphs that match, and those that only lead up to one with a colon."""
    kept, is_next_dropped = [], False
    for paragraph in reversed(text.split("\n\n")):
        is_next_dropped = bool(unwanted.search(paragraph)) or (is_next_dropped and _is_lead_in(paragraph))
        if not is_next_dropped:
            kept.append(paragraph)
    return "\n\n".join(reversed(kept))


def _is_lead_in(paragraph: str) -> bool:
    return "```" not in paragraph and any(line.endswith(":") for line in paragraph.splitlines())
