"""Trees as text, for tabs and windows alike: what changed between two reads, and which lines match.

Every line is tabs, an index, a space and the rest. The index names the same thing in every read.
"""

from msgspec import Struct

MAX_MATCHES = 200


class View(Struct, frozen=True):
    """One read of a tab or a window, as text."""

    header: str
    body: str
    footer: str = ""
    is_whole: bool = False
    """Whether it holds what is out of sight too. Such a view is not used as the base for the next diff."""

    def render(self) -> str:
        return _join(self.header, self.body, self.footer)


def render_changes(before: View | None, after: View) -> str:
    """The diff between two views, or all of `after` if that is as short."""
    if before is None:
        return after.render()
    if before.body == after.body:
        return _join(after.header, "No change.", after.footer)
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
    wanted = " ".join(text.split()).casefold()
    lines = (line.lstrip("\t") for line in view.body.split("\n"))
    matches = [line for line in lines if wanted in line.partition(" ")[2].casefold()]
    left_out = len(matches) - MAX_MATCHES
    ending = f"{left_out} more lines match. Search for longer text." if left_out > 0 else ""
    return _join(view.header, *matches[:MAX_MATCHES] or ["No line matches."], ending, view.footer)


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
