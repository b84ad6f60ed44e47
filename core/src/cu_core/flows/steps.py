"""One operation that succeeded, as it is remembered until a flow is saved."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from cu_core.contract.approval import Target
from cu_core.flows.trace import Trace

TYPED = ("text", "value", "values", "rows", "password", "input")
"""The fields of an action that hold what it enters."""
_TREE_HEADER = re.compile("(?:Browser tab|Window|Dialog|Modal dialog): ")
# Each starts with a literal, which makes it several times faster on a long page.
_LINE = re.compile(r"\n\t*\d+ (.*)")
_INNER_INDEX = re.compile(r"\[\d+ ")


class Workplace(Struct, eq=False):
    """A tab or a window, and how to get it in a replay."""

    kind: str
    address: str
    """A URL, or an app's name."""
    file: str | None = None
    window_id: int | None = None
    is_found: bool = False
    """A page opened it, or it was picked by its window's id. So it cannot be opened by its address."""


class FlowStep(Struct):
    name: str
    place: Workplace
    arguments: dict[str, Any] = {}
    options: dict[str, Any] = {}
    """Both by their names in JavaScript."""
    elements: list[str] = []
    """The fields that name an element."""
    trace: Trace = field(default_factory=Trace)
    uses: list[Target] = []
    is_action: bool = True
    digest: str = ""
    """Of what a read gave."""
    unwritten: set[str] = set()
    """The words that it entered and that no cell's code holds. The code must have worked them out."""
    turn: int = 0


def digest_of(value: object) -> str:
    """A tree's indexes and its title differ from one run to the next, so they are left out."""
    text = _as_content(value) if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _as_content(text: str) -> str:
    if not _TREE_HEADER.match(text):
        return text
    return _INNER_INDEX.sub("[", "\n".join(_LINE.findall(text)))


def leaves_of(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves_of(each)
    elif value is not None:
        yield value


def words_in(value: object) -> set[str]:
    texts = (str(each) for each in leaves_of(value) if not isinstance(each, bool))
    return {word for text in texts for word in re.findall(r"\w+", text)}
