"""What has happened in a tab, in order, for a cell's `page.on` and its waits."""

from collections import deque
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.changes import Changes

MAX_EVENTS = 5000
EventKind = Literal[
    "console", "pageerror", "dialog", "download", "filechooser", "popup", "framenavigated", "domcontentloaded",
    "load", "request", "response", "requestfinished", "requestfailed", "route",
]  # fmt: skip


class TabEvent(Struct, frozen=True):
    number: int
    kind: EventKind
    sites: frozenset[str]
    """Those that must be approved before it is told."""
    fields: Params
    subject: object = None
    """The dialog or the request that it is about."""


class TabEvents:
    def __init__(self) -> None:
        self.count = 0
        self.count_before_action = 0
        self.added = Changes()
        self._latest: deque[TabEvent] = deque(maxlen=MAX_EVENTS)

    def add(
        self, kind: EventKind, sites: frozenset[str], subject: object = None, /, **fields: object
    ) -> None:
        self.count += 1
        self._latest.append(TabEvent(self.count, kind, sites, fields, subject))
        self.added.notify()

    def since(self, number: int, kinds: Collection[str]) -> list[TabEvent]:
        found = []
        for event in reversed(self._latest):
            if event.number <= number:
                break
            if event.kind in kinds:
                found.append(event)
        return found[::-1]
