"""Trees as text, for tabs and windows alike: what changed between two reads, and which lines match.

Every line is tabs, an index, a space and the rest. The index names the same thing in every read.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, groupby, islice

from msgspec import Struct

MAX_MATCHES = 200
LONG_LINE = 1000
"""Of a longer line, only what is around each match is shown."""
AROUND_MATCH = 150
SHORTEST_FOLD = 5
FOLD_END = 24
OUT_OF_SIGHT = "Out of sight: "
MAX_JOINED = 150
_BAR_ITEM = re.compile(
    r"(?P<indent>\t*)\d+ (?P<role>link|button) (?!\(|Markup: )(?P<name>(?:(?!, \w+: | / ).)+)"
)
MAX_COMPARED = 500**2
_INDEXES = re.compile(r"(?<![^\t\[])\d+ (?=[a-z])")
_KEPT = re.compile(r"\t*(row|textbox|combobox|checkbox|radio|switch|slider|spinbutton|alert|status|dialog)\b")
_TAB_HEADER = re.compile(
    r'(Browser tab: \w+), (?P<title>Title: ".*"), (?P<url>URL: ".*"), (?P<profile>Profile: .*)\.'
)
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
    folds: bool = False
    """Whether a run of lines that the last view had too, under other indexes, is shown as one."""

    def render(self) -> str:
        return _join(self.header, self.body, self.footer)


def render_changes(before: View | None, after: View) -> str:
    """The diff between two views, or all of `after` if that is as short."""
    if before is None:
        return after.render()
    if before.body == after.body:
        return _join(after.header, after.if_same or "No change.", after.footer)
    old, new = _by_index(before.body), _by_index(after.body)
    is_new_page = not old.keys() & new.keys()
    forms = [
        _with_bars_joined(_folded(before.body, after.body, is_new_page=is_new_page))
        if after.folds
        else after.body
    ]
    # A diff cannot show that lines changed places.
    if [index for index in old if index in new] == [index for index in new if index in old]:
        changes = [
            f"{'~' if index in old else '+'}{line}" for index, line in new.items() if old.get(index) != line
        ]
        removed = _ranges(sorted(old.keys() - new.keys()))
        forms.append(_join("Diff:", removed and f"Removed: {removed}", *changes))
    return _join(after.header, min(forms, key=len), after.footer)


def without_legends(text: str, said: dict[str, str]) -> str:
    """A tab's read without the parts of its header, and the hints, that are as they were when it was last shown."""
    header, *lines = text.split("\n")
    if not (parts := _TAB_HEADER.fullmatch(header)):
        return text
    new = [part for name, part in parts.groupdict().items() if said.get(name) != part]
    old_hints = said.get("hints", "").split("\n")
    said.update(parts.groupdict(), hints="\n".join(line for line in lines if line.startswith(OUT_OF_SIGHT)))
    return _join(", ".join([parts[1], *new]) + ".", *(line for line in lines if line not in old_hints))


def _folded(before: str, after: str, *, is_new_page: bool) -> str:
    """A site repeats its navigation and sidebars on each page. Fields are never folded, nor rows that were drawn again."""
    lines = after.split("\n")
    old, new = ([_INDEXES.sub("", line) for line in body.split("\n")] for body in (before, after))
    new = [
        f"\0{line}" if (found := _KEPT.match(line)) and not (is_new_page and found[1] == "row") else line
        for line in new
    ]
    if len(old) * len(new) > MAX_COMPARED:
        return after
    for _, start, size in reversed(SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()):
        if size >= SHORTEST_FOLD:
            first, last = (new[at].strip()[:FOLD_END] for at in (start, start + size - 1))
            indent = lines[start][: len(lines[start]) - len(lines[start].lstrip("\t"))]
            lines[start : start + size] = [f"{indent}({size} lines as before: {first} … {last})"]
    return "\n".join(lines)


def _with_bars_joined(body: str) -> str:
    """A run of links or of buttons becomes one line of their names, if a name is enough to click each."""
    lines = [(line, _BAR_ITEM.fullmatch(line)) for line in body.split("\n")]
    counts, shown = Counter(item["name"] for _, item in lines if item), []

    def kind_of(item: re.Match[str] | None) -> tuple[str, ...]:
        return item.group("indent", "role") if item and counts[item["name"]] == 1 else ()

    for kind, grouped in groupby(lines, lambda each: kind_of(each[1])):
        run = list(grouped)
        if not kind or len(run) < SHORTEST_FOLD:
            shown += [line for line, _ in run]
            continue
        (indent, role), names = kind, " / ".join(item["name"] for _, item in run if item)
        if (
            role == "button" and len(names) > MAX_JOINED
        ):  # A tool bar. A list of links is often the page's content.
            names = f"{names[: MAX_JOINED // 2].rpartition(' / ')[0]} / … / {names[-MAX_JOINED // 2 :].partition(' / ')[2]}"
        shown.append(f"{indent}({len(run)} {role}s: {names})")
    return "\n".join(shown)


def render_matches(view: View, text: str, after: int = 0) -> str:
    """The lines that hold some text. Indexes are not searched."""
    words = text.casefold().split()
    wanted, longest = re.compile(_BETWEEN_WORDS.join(map(re.escape, words))), max(words, key=len, default="")
    lines = view.body.split("\n")
    found = {
        place: list(_matches_in(line.lstrip("\t"), wanted))
        for place, line in enumerate(lines)
        if longest in line.casefold()
    }
    places = {
        each for place in found if found[place] for each in range(place, min(place + after + 1, len(lines)))
    }
    matches = (
        match
        for place in sorted(places)
        for match in found.get(place) or [lines[place].lstrip("\t")[:LONG_LINE]]
    )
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
