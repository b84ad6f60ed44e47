"""Regular expressions that match alike on every supported Python."""

import ast
import re

from support.home import ROOT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_group_is_repeated_possessively():
    """Before 3.11.5, as on Debian 12, `(?:x)*+` can end in the wrong place and unmask a secret. Write `(?>(?:x)*)`."""
    sources = [*ROOT.glob("core/src/**/*.py"), *ROOT.glob("adapters/*/src/**/*.py")]
    found = [
        f"{path}:{node.lineno}"
        for path in sources
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and POSSESSIVE_GROUP.search(str(node.value))
    ]
    assert sources and not found
