"""Reads a table as data."""

from collections import Counter
from contextlib import suppress

import anyio

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PAGE_OUT_OF_REACH
from cu_core.browser.notices import Notice
from cu_core.browser.operations.naming import approved_documents
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Area

MAX_ROWS = 50_000
DRAWING_SECONDS = 5


@operation("tab.getTable", "act", Command(gives="rows", flags=("at",)), shows_effect=False)
async def get_table(access: TabAccess, at: Area | None = None) -> list[dict[str, str]]:
    """The rows of a table or a grid, each an object by the columns' headers, or by their numbers from 1. `at` is the
    table or anything in it, and may be left out if the page has one table. A grid that draws only the rows on screen is
    scrolled to its end and back.
    """
    document = await (_document_with_table(access) if at is None else access.element(at))
    if await document.counting("beginGathering", at):
        async with access.acting():
            await _gather_while_scrolling(access, await access.enter(document))
            found = await document.call("endGathering")
            await document.let_page_run(paint=True)
    else:
        await document.call("gatherMore")
        found = await document.call("endGathering")
    if found["declared"] > len(found["rows"]):
        counts = f"{len(found['rows'])} rows, and says that it has {found['declared']}"
        access.tab.tell(Notice(f"The table gave {counts}. It may have more pages."))
    keys = _keys(found["header"])
    return [dict(zip(keys, row, strict=True)) for row in found["rows"]]


async def _document_with_table(access: TabAccess) -> Document:
    documents = await approved_documents(access)
    for document in documents:
        with suppress(*PAGE_OUT_OF_REACH):
            if await document.call("hasTable"):
                return document
    return documents[0]


async def _gather_while_scrolling(access: TabAccess, document: Document) -> None:
    has_moved, count, patience = True, 0, DRAWING_SECONDS
    while True:
        await document.let_page_run(paint=True)
        fills, has_blanks = await document.call("howGridIsDrawn")
        # At its end, a list may load more.
        if not (has_moved and fills) or has_blanks or access.tab.requests.awaited():
            await access.tab.settling.wait(afresh=True)
        deadline = anyio.current_time() + patience
        while not fills and anyio.current_time() < deadline:
            await document.let_page_run(paint=True)
            fills, _ = await document.call("howGridIsDrawn")
        if not fills and patience:
            patience = 0
            access.tab.tell(
                Notice("A part of the table stayed blank as it was scrolled, so rows may be missing.")
            )
        before, (has_moved, count) = (has_moved, count), await document.call("gatherMore")
        if before == (has_moved, count) == (False, count):
            return
        if count > MAX_ROWS:
            raise CuError(f"the table has over {MAX_ROWS:,} rows, which is the limit. Filter it first.")


def _keys(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    keys = []
    for number, text in enumerate(header, 1):
        seen[key := text or str(number)] += 1
        keys.append(key if seen[key] == 1 else f"{key} ({seen[key]})")
    return keys
