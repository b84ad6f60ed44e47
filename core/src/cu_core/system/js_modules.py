"""Joins ES modules into one scope, for places that cannot load modules: a page's isolated world and the kernel.

This takes the place of a build step, and understands only what cu's own scripts use: an import on one line that
renames nothing, and `export` in front of a declaration. Any other form stays in, and fails as a syntax error.
"""

import re
from collections.abc import Iterable
from pathlib import Path

_MODULE_SYNTAX = r"^import \{ \w+(?:, \w+)* \} from '[^']+';\n|^export (?=\w)"
_COMMENTS = r"/\*\*\s[\s\S]*?\*/\n?|^ *//.*\n"
_LEFT_OUT = re.compile(f"{_MODULE_SYNTAX}|{_COMMENTS}", re.MULTILINE)


def join_modules(files: Iterable[Path]) -> str:
    """The files run in the order given. Their comments are dropped, since every page is sent a copy."""
    return "".join(_LEFT_OUT.sub("", file.read_text("utf-8")) for file in files)
