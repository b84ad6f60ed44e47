"""Reads a table as data."""

from collections import Counter
from contextlib import suppress
from typing import Annotated

import anyio

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PAGE_OUT_OF_REACH, StaleIndex
from cu_core.browser.notices import Notice
from cu_core.browser.operations import mouse
from cu_core.browser.operations.naming import NoSuchName, approved_documents, index_named
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Area

MAX_ROWS = 50_000
MAX_LISTED = 8
DRAWING_SECONDS = 5


@operation("tab.getTable", "act", Command(gives="rows", flags=("at",)), shows_effect=False)
async def get_table(
    access: TabAccess,
    at: Area | None = None,
    *,
    next_page: Annotated[str, "the name of what to click for each further page"] = "",
) -> list[dict[str, str]]:
    """The rows of a table or a grid, each an object by the columns' headers, or else as `Column 1` and so on. Name the
    table or anything in it, unless the page has only one. A grid that draws only the rows on screen is scrolled to its
    end and back. If you name the button for the next page, the tab is left on the last page.
    """
    page, declared = await _rows_at(access, at)
    rows = [*page]
    while next_page and page and await _turn_page(access, next_page, is_first=len(rows) == len(page)):
        if at is not None and not await _is_still_there(access, at):
            at = await index_named(
                access, max(page[0], key=lambda key: (not key.startswith("Column "), len(key))), "read"
            )
        before, (page, _) = page, await _rows_at(access, at)
        if page == before:
            break
        rows += (
            page[len(before) :] if page[: len(before)] == before else page
        )  # "Load more" keeps the earlier rows.
        _refuse_if_too_many(len(rows))
    if declared > len(rows):
        counts = f"{len(rows)} rows, and says that it has {declared}"
        access.tab.tell(Notice(f"The table gave {counts}. If it has pages, pass nextPage."))
    return rows


async def _rows_at(access: TabAccess, at: int | None) -> tuple[list[dict[str, str]], int]:
    """Also gives how many rows the table declares."""
    document = await (_document_with_table(access) if at is None else access.element(at))
    match await document.counting("beginGathering", at):
        case list(lines):
            listed = "\n".join(lines[:MAX_LISTED])
            raise BadInput(
                f"there are {len(lines)} tables. Give the index of one, or some text in it:\n{listed}"
            )
        case True:
            async with access.acting():
                await _gather_while_scrolling(access, await access.enter(document))
                found = await document.call("endGathering")
                await document.let_page_run(paint=True)
        case _:
            await document.call("gatherMore")
            found = await document.call("endGathering")
    keys = _keys(found["header"])
    return [dict(zip(keys, row, strict=True)) for row in found["rows"]], found["declared"]


async def _turn_page(access: TabAccess, name: str, *, is_first: bool) -> bool:
    """On the last page the control is disabled or gone. A name that was never there is an error."""
    try:
        index = await index_named(access, name, "click")
    except NoSuchName:
        if is_first:
            raise
        return False
    if is_usable := bool(await (await access.element(index)).call("turnsPage", index)):
        await mouse.click(access, index)
    return is_usable


async def _is_still_there(access: TabAccess, index: int) -> bool:
    with suppress(StaleIndex):
        return bool(await (await access.element(index)).call("box", index))
    return False


def _refuse_if_too_many(count: int) -> None:
    if count > MAX_ROWS:
        raise CuError(f"the table has over {MAX_ROWS:,} rows, which is the limit. Filter it first.")


async def _document_with_table(access: TabAccess) -> Document:
    documents = await approved_documents(access)
    holders = []
    for document in documents:
        with suppress(*PAGE_OUT_OF_REACH):
            holders += [document] * await document.call("hasTable")
    if holders[1:]:
        raise BadInput("there are tables in several frames. Give some text in the one that you mean.")
    return (holders or documents)[0]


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
        _refuse_if_too_many(count)


def _keys(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    keys = []
    for number, text in enumerate(header, 1):
        seen[key := text or f"Column {number}"] += 1
        keys.append(key if seen[key] == 1 else f"{key} ({seen[key]})")
    return keys
