"""JSON with comments and trailing commas."""

import itertools
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from cu_core.setup.formats import json_text
from cu_core.setup.formats.json_text import append, put, remove, render

__all__ = ["append", "parse", "put", "remove", "render"]


def parse(text: str) -> Any:
    """Parse as JSON, with comments and trailing commas turned into spaces so that an error still names the right line."""
    source, program = json_text.as_expression(text)
    plain = bytearray(source)
    tokens = list(_tokens(program))
    code = [token for token in tokens if token.type != "comment"]
    trailing = [
        comma for comma, after in itertools.pairwise(code) if comma.type == "," and after.type in ("}", "]")
    ]
    for token in trailing + [token for token in tokens if token.type == "comment"]:
        span = slice(token.start_byte, token.end_byte)
        plain[span] = bytes(byte if byte == ord("\n") else ord(" ") for byte in plain[span])
    return json_text.parse(plain[1:-2].decode())


def _tokens(node: Node) -> Iterator[Node]:
    if node.type == "string" or not node.children:
        yield node
    else:
        for child in node.children:
            yield from _tokens(child)
