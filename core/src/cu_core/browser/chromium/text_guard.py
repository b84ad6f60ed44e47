"""Keeps text in the field that it is meant for. The page's half is in page/typing.js.

Keys go to whatever has the focus when they arrive, so a check before each would race with the page. The field's
document therefore stops those that reach another element. For a secret, the tab's other documents stop them all.
"""

from contextlib import suppress
from typing import Any, Self

import anyio

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged
from cu_core.errors import CuError
from cu_core.ui.cards import is_card_number

ARM_SECONDS = 1
"""A frame that is busy for longer does not hold up the typing. The check before each key still covers it."""
RENEW_SECONDS = 20
"""The page drops a guard after a while without word from us, in case the service was killed."""


class TextGuard:
    """Wraps the entering of one text into one field."""

    def __init__(self, text: str) -> None:
        self._wanted = {"length": len(text), "isCard": is_card_number(text)}
        self._is_secret = False
        self._document: Document | None = None
        self._others: dict[Document, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for document in filter(None, (self._document, *self._others)):
            document.tell("stopJudging")

    async def focus(self, document: Document, function: str, index: int | None) -> Any:
        """Call a page function that focuses an element, and guards it in the same step."""
        self._document = document  # If the call is cut short, the page may be armed all the same.
        result, self._is_secret = await document.call(function, index, self._wanted)
        return result

    async def before_more(self, sent: int) -> int:
        """Returns how many of the `sent` characters are in the field, once it has the focus for the next."""
        assert self._document
        if self._is_secret:
            await self._arm_others(self._document)
        return int(await self._document.call("checkGuard", sent, True))

    async def after_all(self, sent: int) -> int:
        """Returns how many are in the field. If that is all, the focus is free to move on."""
        document = self._document
        if document and not any(each.is_requested or each.is_leaving for each in document.frame.lineage()):
            with suppress(DocumentChanged):  # The page took the text and moved on.
                return int(await document.call("checkGuard", sent, False))
        return sent

    async def _arm_others(self, own: Document) -> None:
        async def arm(document: Document) -> None:
            with suppress(CuError):
                await document.call("guardField", None)

        now = anyio.current_time()
        with anyio.move_on_after(ARM_SECONDS):
            async with anyio.create_task_group() as tasks:
                for frame in own.frame.tab.frames.by_id.values():
                    if frame is not own.frame and self._others.get(frame.document, now) <= now:
                        self._others[frame.document] = now + RENEW_SECONDS
                        tasks.start_soon(arm, frame.document)
