"""Proof that input reached its target. The page's half, in page/receipts.js, judges each event before the page hears it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, Self

import anyio

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.document import WORLD, Document
from cu_core.browser.errors import DialogOpen, DocumentChanged, InputLost

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

Word = Literal["moved", "pressed", "released", "clicked", "dropped", "stopped"]
ASK_SECONDS = 3
"""A question waits while a navigation is under way, and by then the page has answered the input in its own way."""


class Receipts:
    """What a tab's documents have signed for the latest input."""

    def __init__(self, tab: "Tab") -> None:
        self.token = 0
        self.words: set[str] = set()
        self._tab = tab

    def watch(self, session: CdpSession) -> None:
        session.listeners["Runtime.bindingCalled"] = self._on_signed
        session.send("Runtime.addBinding", name="cuReceipt", executionContextName=WORLD)

    def _on_signed(self, event: Params) -> None:
        token, _, word = event["payload"].partition(" ")
        if event["name"] == "cuReceipt" and token == str(self.token):
            self.words.add(word)
            self._tab.changed.notify()


class Expectation:
    """One gesture in one document. The page judges input until the block ends."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._receipts = document.frame.tab.receipts
        self._judging = [document]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for document in self._judging:
            document.tell("stopJudging")

    async def begin(self, function: str, *arguments: object) -> Any:
        self._receipts.token += 1
        self._receipts.words.clear()
        return await self.document.call(function, self._receipts.token, *arguments)

    async def move_to(self, document: Document, function: str, *arguments: object) -> None:
        self.document = document
        self._judging.append(document)
        await self.begin(function, *arguments)

    async def close_to_presses(self, others: Iterable[Document]) -> None:
        for document in others:
            self._judging.append(document)
            await document.call("expectNoPress")

    def has(self, word: Word) -> bool:
        return word in self._receipts.words

    async def ask(self, function: str, *arguments: object) -> Any:
        """None if the page has answered the input by leaving, or with a dialog."""
        if not any(each.is_leaving for each in self.document.frame.lineage()):
            with anyio.move_on_after(ASK_SECONDS), suppress(DocumentChanged, DialogOpen):
                return await self.document.call(function, *arguments)
        return None

    async def require(self, word: Word, what: str) -> None:
        if not self.has(word):
            await self.ask("title")  # Receipts that were on their way arrive before its answer.
        if not (self.has(word) or self.has("stopped")):
            self.document.frame.tab.refuse_if_blocked()
            self.document.refuse_if_changed()
            raise InputLost(what)
