"""Picks an option: of a `<select>`, or of a list that the page draws, where it is clicked as a person would."""

from collections.abc import Sequence
from contextlib import suppress

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged, PageRefusal
from cu_core.browser.notices import ValueNotice
from cu_core.browser.operations.entering import check_kept, quoted, read_back
from cu_core.browser.operations.filling import replace_text
from cu_core.browser.operations.mouse import click_in_action
from cu_core.browser.tabs.access import TabAccess


async def select(
    access: TabAccess,
    document: Document,
    index: int,
    choices: Sequence[str | Params],
    chosen: list[str] | None = None,
) -> None:
    """The options' values are added to `chosen` before the page can answer with a dialog."""
    await document.call("focusSelect", index)
    await access.before_input(document)
    values = await document.call("choose", index, choices)
    if chosen is not None:
        chosen += values
    await access.tab.settling.wait()
    with suppress(DocumentChanged):
        await document.call("checkChoice")


async def pick_from_list(access: TabAccess, document: Document, index: int, label: str) -> None:
    if not await document.call("beginChoosing", index):
        await click_in_action(access, index)
        await access.tab.settling.wait()
    found = await document.counting("findOption", label)
    if found["index"] is None:
        raise _no_such_option(index, label, found["offered"])
    await _pick(access, document, index, found["index"], label)


async def type_and_pick(access: TabAccess, document: Document, index: int, label: str) -> None:
    if (held := await replace_text(access, document, index, label)) is None:
        return
    found = await document.counting("findOption", label)
    if found["index"] is not None:
        await _pick(access, document, index, found["index"], label)
        return
    # Only leaving the field shows whether it takes free text, or goes back to its last option.
    await document.call("leaveField")
    held = await read_back(access, document)
    if held and not (held.keeps(label, is_whole=True) or held.shows_beside(label)):
        raise _no_such_option(index, label, found["offered"])
    if held and held.text and found["offered"]:
        held = await replace_text(access, document, None, label)  # The list opens again.
        access.tab.tell(
            ValueNotice(f"Element {index} holds the text, but no option has that label, so none is picked.")
        )
    elif held:
        await document.call("returnToField")
    check_kept(access, held, index, label, is_whole=True)


async def _pick(access: TabAccess, document: Document, index: int, option: int, label: str) -> None:
    await click_in_action(access, option)
    await access.tab.settling.wait()
    with suppress(DocumentChanged):
        if not await document.call("showsChoice", label):
            raise PageRefusal(f"the option {quoted(label)} was clicked, but element {index} does not show it")


def _no_such_option(index: int, label: str, offered: list[str]) -> PageRefusal:
    listed = f"Its list shows: {quoted(' / '.join(offered))}." if offered else "Its list shows none."
    return PageRefusal(f"element {index} has no option {quoted(label)}. {listed}")
