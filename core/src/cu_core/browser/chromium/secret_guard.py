"""Keeps text that is meant for a secret field out of every other. The page's half is in page/fields.js.

Keys go to whatever has the focus when they arrive, so a check before each would race with the page. The field's
document therefore stops those that reach another element, and the tab's other documents stop them all.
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
"""The page drops a guard after a minute without word from us, in case the service was killed."""


class SecretGuard:
    """Wraps the entering of one text. For an ordinary field it sends nothing of its own."""

    def __init__(self, text: str) -> None:
        self._wanted = {"length": len(text), "isCard": is_card_number(text)}
        self._skipped = 0
        self._document: Document | None = None
        self._others: dict[Document, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # Not awaited, so that neither a cancellation nor an open dialog can keep it from being sent.
        for document in (self._document, *self._others):
            if document and document.world and document.is_current and not document.session.ended:
                document.session.send(
                    "Runtime.evaluate",
                    expression="globalThis.cu?.dropGuard()",
                    uniqueContextId=document.world["uniqueId"],
                )

    @property
    def is_armed(self) -> bool:
        return self._document is not None

    def skip_to(self, sent: int) -> None:
        """The text so far went into ordinary fields. The rest may yet be for a secret one."""
        self._wanted["length"] -= sent - self._skipped
        self._skipped = sent

    async def focus(self, document: Document, function: str, index: int | None) -> Any:
        """Call a page function that focuses an element, and that guards it in the same step if it is secret."""
        self._document = document  # If the call is cut short, the page may be armed all the same.
        result, is_armed = await document.call(function, index, self._wanted)
        self._document = document if is_armed else None
        return result

    async def before_more(self, sent: int) -> None:
        """Raise unless the `sent` characters so far went into the field, and it still has the focus."""
        if self._document:
            await self._arm_others(self._document)
            await self._document.call("checkGuard", sent - self._skipped, True)

    async def after_all(self) -> None:
        """Raise unless the last of the text went into the field. The focus is then free to move on."""
        document = self._document
        if document and not any(each.is_requested or each.is_leaving for each in document.frame.lineage()):
            with suppress(DocumentChanged):  # The page took the text and moved on.
                await document.call("checkGuard", self._wanted["length"], False)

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
