"""Trees as text, for tabs and windows alike: what changed between two reads, and which lines match.

Every line is tabs, an index, a space and the rest. The index names the same thing in every read.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from msgspec import Struct

MAX_MATCHES = 200
LONG_LINE = 1000
"""Of a longer line, only what is around each match is shown."""
AROUND_MATCH = 150
_BREAK = "\\n"
_INNER_INDEX = re.compile(
    r"(?<=\[)\d+(?= (?:link|button|generic|img|video|audio|\w+box|radio|slider|spinbutton|switch|tab|menuitem\w*"
    r"|option|treeitem|progressbar|meter|columnheader)\b)"
)
# Words are next to each other across a line break, and across the edge of a control in the line.
_BETWEEN_WORDS = r"(?:\s|\\n|~~|\]|\[\x00+ \w+(?: \([\w ,-]+\))?)+"


class View(Struct, frozen=True):
    """One read of a tab or a window, as text."""

    header: str
    body: str
    footer: str = ""
    is_whole: bool = False
    """Whether it holds what is out of sight too. Such a view is not used as the base for the next diff."""
    place: str = ""
    """Which of an app's windows and dialogs it shows. A diff is against the last view of the same one."""
    if_same: str | None = None
    """What to say of an unchanged tree, where the tree is not all that there is to see."""

    def render(self) -> str:
        return _join(self.header, self.body, self.footer)


def render_changes(before: View | None, after: View) -> str:
    """The diff between two views, or all of `after` if that is as short."""
    if before is None:
        return after.render()
    if before.body == after.body:
        return _join(after.header, after.if_same or "No change.", after.footer)
    old, new = _by_index(before.body), _by_index(after.body)
    if [index for index in old if index in new] != [index for index in new if index in old]:
        return after.render()  # A diff cannot show that lines changed places.
    changes = [
        f"{'~' if index in old else '+'}{line}" for index, line in new.items() if old.get(index) != line
    ]
    removed = _ranges(sorted(old.keys() - new.keys()))
    diff = _join("Diff (~ changed, + added):", removed and f"Removed element IDs: {removed}", *changes)
    return _join(after.header, min(after.body, diff, key=len), after.footer)


def render_matches(view: View, text: str) -> str:
    """The lines that hold some text. Indexes are not searched."""
    words = text.casefold().split()
    wanted, longest = re.compile(_BETWEEN_WORDS.join(map(re.escape, words))), max(words, key=len, default="")
    lines = (line.lstrip("\t") for line in view.body.split("\n") if longest in line.casefold())
    matches = (match for line in lines for match in _matches_in(line, wanted))
    shown, left_out = list(islice(matches, MAX_MATCHES)), sum(1 for _ in matches)
    ending = f"{left_out} more lines match. Search for longer text." if left_out else ""
    nothing = "No line matches in what was read." if view.footer else "No line matches."
    return _join(view.header, *shown or [nothing], ending, view.footer)


def _matches_in(line: str, wanted: re.Pattern[str]) -> Iterator[str]:
    index, _, rest = line.partition(" ")
    folded = _INNER_INDEX.sub(lambda found: "\0" * len(found[0]), rest).casefold()
    if len(rest) <= LONG_LINE:
        yield from [line] if wanted.search(folded) else []
        return
    # Folding makes some letters longer, such as ß.
    ends = list(accumulate(len(each.casefold()) for each in rest)) if len(folded) != len(rest) else None
    role, reached = rest.partition(" ")[0], 0
    for found in wanted.finditer(folded):
        start, end = (bisect_right(ends, at) if ends else at for at in found.span())
        if end <= reached:
            continue
        before = rest[max(len(role) + 1, start - AROUND_MATCH) : start].rpartition(_BREAK)[2]
        after = rest[end : end + AROUND_MATCH].partition(_BREAK)[0]
        reached = end + len(after)
        yield f"{index} {role} …{before}{rest[start:end]}{after}…"


def _join(*parts: str) -> str:
    return "\n".join(part for part in parts if part)


def _by_index(body: str) -> dict[int, str]:
    return {int(line.partition(" ")[0]): line for line in body.split("\n") if line}


def _ranges(numbers: list[int]) -> str:
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
