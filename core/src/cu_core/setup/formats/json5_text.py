"""JSON5. It is JavaScript, so the JSON editor's grammar reads it, and what that editor writes is JSON5 too."""

import re
from typing import Any

import json5

from cu_core.setup.formats.json_text import append, put, remove, render

__all__ = ["append", "parse", "put", "remove", "render"]


def parse(text: str) -> Any:
    if re.fullmatch(r"(?>(?:\s|//[^\n]*|/\*.*?\*/)*)", text, re.DOTALL):
        return None
    try:
        return json5.loads(text)
    except ValueError as error:
        raise ValueError(str(error).replace("<string>:", "at line ")) from None
