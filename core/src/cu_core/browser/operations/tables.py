"""Reads a table as data."""

from collections import Counter
from contextlib import suppress
from typing import Annotated

import anyio
from msgspec import Struct

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PAGE_OUT_OF_REACH, StaleIndex
from cu_core.browser.notices import Notice
from cu_core.browser.operations import mouse
from cu_core.browser.operations.entering import quoted
from cu_core.browser.operations.naming import NoSuchName, approved_documents, index_named
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Area

MAX_ROWS = 50_000
MAX_LISTED = 8
MAX_QUOTED = 3
DRAWING_SECONDS = 5


class _Page(Struct):
    """What a table holds at one time."""

    keys: list[str]
    rows: list[dict[str, str]]
    beside: list[list[str]]
    """Each row's group and the text below it, which come from rows that span the table."""
    unplaced: list[str]
    """The texts of such rows that belong to no other."""
    declared: int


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
    pages = [page := await _page_at(access, at)]
    rows, beside = [*page.rows], [*page.beside]
    while next_page and page.rows and await _turn_page(access, next_page, is_first=len(pages) == 1):
        if at is not None and not await _is_still_there(access, at):
            header = max(page.keys, key=lambda key: (not key.startswith("Column "), len(key)))
            at = await index_named(access, header, "read")
        before, page = page, await _page_at(access, at)
        if page.rows in (before.rows, pages[0].rows):
            effect = "changed no row" if page.rows == before.rows else "led back to the first rows"
            read = f"{len(rows)} rows from {len(pages)} page{'s' * (len(pages) > 1)}"
            access.tab.tell(
                Notice(f"{quoted(next_page)} is enabled, but {effect}. Check that these {read} are all.")
            )
            break
        # "Load more" keeps the earlier rows.
        kept = len(before.rows) if page.rows[: len(before.rows)] == before.rows else 0
        pages.append(page)
        rows += page.rows[kept:]
        beside += page.beside[kept:]
        _refuse_if_too_many(len(rows))
    if pages[0].declared > len(rows):
        counts = f"{len(rows)} rows, and says that it has {pages[0].declared}"
        access.tab.tell(Notice(f"The table gave {counts}. If it has pages, pass nextPage."))
    _tell_of_unplaced(access, [text for each in pages for text in each.unplaced])
    _add_what_is_beside(rows, beside, [*dict.fromkeys(key for each in pages for key in each.keys)])
    return rows


def _add_what_is_beside(rows: list[dict[str, str]], beside: list[list[str]], keys: list[str]) -> None:
    group_key, below_key = _keys([*keys, "Group", "Text below"])[-2:]
    has_groups, has_texts = (any(each[part] for each in beside) for part in (0, 1))
    latest = ""
    for row, (group, below) in zip(rows, beside, strict=True):
        latest = group or latest  # A group goes on over the end of a page.
        if has_groups:
            row[group_key] = latest
        if has_texts:
            row[below_key] = below


def _tell_of_unplaced(access: TabAccess, texts: list[str]) -> None:
    if distinct := [*dict.fromkeys(" ".join(text.split()) for text in texts)]:
        listed = ", ".join(map(quoted, distinct[:MAX_QUOTED]))
        more = f" and {len(distinct) - MAX_QUOTED} more" if distinct[MAX_QUOTED:] else ""
        access.tab.tell(Notice(f"Rows that span the table were left out: {listed}{more}. getText has them."))


async def _page_at(access: TabAccess, at: int | None) -> _Page:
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
    rows = [dict(zip(keys, row, strict=True)) for row in found["rows"]]
    return _Page(keys, rows, found["beside"] or [["", ""]] * len(rows), found["unplaced"], found["declared"])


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
