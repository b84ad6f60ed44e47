"""All that a solver has: the text that `js` returns, and actions by index and keys."""

import json
import re
import time
from dataclasses import dataclass

WAIT_SECONDS = 10
"""For something that a page shows late. Only a failing episode waits this long."""
_ITEM = re.compile(r"([~+]?)(\t*)(\d+) (\w+)(?: \(([a-z, -]+)\))?(?: (.*))?")
_INLINE = re.compile(r"\[(\d+ [a-z]+\b[^\]]*)\]")
_DETAIL = re.compile(r"(?:^|, )(Value|Options|Range|Text|Markup): ")


class Stuck(Exception):
    """The solver cannot see what it needs, or an action was refused."""


@dataclass
class Item:
    index: int
    role: str
    flags: list[str]
    depth: int
    name: str
    details: dict[str, str]

    @property
    def value(self):
        return self.details.get("Value", "")

    def fits(self, role=None, name=None, *, like="", markup="", flag=None):
        return (
            role in (None, self.role)
            and name in (None, self.name)
            and (flag is None or flag in self.flags)
            and bool(re.search(like, self.name) and re.search(markup, self.details.get("Markup", "")))
        )


def parse(text):
    """A tree, a diff or the matches of `find`. The controls inside a line follow it."""
    items = []
    for line in text.split("\n"):
        if found := _ITEM.fullmatch(line):
            _, tabs, index, role, flags, rest = found.groups("")
            name, *details = [rest] if _INLINE.search(rest) else _DETAIL.split(rest)
            details = dict(zip(details[::2], details[1::2], strict=True))
            items.append(Item(int(index), role, flags.split(", "), len(tabs), name, details))
            items += parse("\n".join(f"{tabs}\t{control}" for control in _INLINE.findall(rest)))
    return items


class Page:
    def __init__(self, client, transcript, url):
        self._client = client
        self._transcript = transcript
        self._call("goto", url)
        self._items = parse(self._call("getAXState", {"disableDiffing": True}))
        self.goal = self._items[0].name

    def _call(self, method, *arguments):
        code = f"await tab.{method}({json.dumps(arguments)[1:-1]})"
        result = self._client.result(self._client.begin_js(code))
        self._transcript.append(f"> {code}\n{result.text}")
        if result.is_error:
            raise Stuck(result.text)
        return result.text

    def _act(self, method, item, *arguments):
        """Gives the lines that the cell printed as changed."""
        self._items = None
        return parse(self._call(method, item and item.index, *arguments))

    def click(self, item, **options):
        return self._act("click", item, options)

    def hover(self, item):
        return self._act("hover", item)

    def drag(self, item, onto):
        return self._act("drag", item, onto.index)

    def scroll(self, item, direction, pages):
        return self._act("scroll", item, direction, pages)

    def set_value(self, item, value):
        return self._act("setValue", item, value)

    def type(self, item, text):
        return self._act("typeText", item, text)

    def press(self, item, key):
        return self._act("pressKey", item, key)

    def select_text(self, item, text):
        return self._act("selectText", item, text)

    def find(self, text):
        return parse(self._call("find", text))

    @property
    def items(self):
        """What is in the viewport now, without the goal."""
        if self._items is None:
            self._items = parse(self._call("getAXState", {"disableDiffing": True}))
        return self._items[1:]

    def asked(self, pattern):
        """The parts of the goal that the pattern's groups match."""
        if not (found := re.search(pattern, self.goal)):
            raise Stuck(f"the goal does not match {pattern}")
        return found[1] if found.re.groups == 1 else found.groups()

    def all(self, *what, **how):
        return [item for item in self.items if item.fits(*what, **how)]

    def wait(self, look, wanted):
        """Reads the page again until `look()` gives something."""
        deadline = time.monotonic() + WAIT_SECONDS
        while not (found := look()):
            if time.monotonic() > deadline:
                raise Stuck(f"the tree does not show {wanted}")
            self._items = None
            time.sleep(0.05)
        return found

    def one(self, *what, **how):
        return self.wait(lambda: self.all(*what, **how), (what, how))[0]

    def after(self, item, *what, **how):
        """The first such item that follows `item`."""
        start = [each.index for each in self.items].index(item.index) + 1
        for each in self.items[start:]:
            if each.fits(*what, **how):
                return each
        raise Stuck(f"the tree does not show {what, how} after {item.index}")

    def submit(self, name="Submit"):
        return self.click(self.one("button", name))
