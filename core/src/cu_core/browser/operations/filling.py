"""Replaces an ordinary field's value, and commits it as a person does."""

from contextlib import suppress

from cu_core.browser.chromium import keyboard
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.text_guard import TextGuard
from cu_core.browser.errors import DocumentChanged
from cu_core.browser.operations.entering import Held, check_kept, enter_text, read_back
from cu_core.browser.tabs.access import TabAccess
from cu_core.ui.keys import Chord


async def replace_text(access: TabAccess, document: Document, index: int | None, text: str) -> Held | None:
    """Returns what the field then holds. With no index, it is the field that was last given text."""
    held = await _enter_over(access, document, index, text, as_keys=False)
    # A mask may take only real keys, and a page may undo the selection as the field gets the focus.
    if held and held.text is not None and not held.keeps(text, is_whole=True) and not held.shows_beside(text):
        is_ignored = held.text == held.before and not await document.call("wasEdited")
        if is_ignored or (held.before and held.before in held.text != held.before):
            held = await _enter_over(access, document, None, text, as_keys="\n" not in text)
    return held


async def _enter_over(
    access: TabAccess, document: Document, index: int | None, text: str, *, as_keys: bool
) -> Held | None:
    with TextGuard(text) as guard:
        is_row_of_boxes = await guard.focus(document, "beginFill", index)
        if text:
            await enter_text(access, document, guard, text, as_keys=as_keys or is_row_of_boxes)
        else:
            await access.before_input(document)
            await guard.before_more(0)
            await keyboard.press(access.tab.session, Chord((), "Delete"))
    return await read_back(access, document)


async def fill(
    access: TabAccess, document: Document, index: int, text: str, *, commits: bool, may_leave: bool
) -> None:
    held = await replace_text(access, document, index, text)
    if commits and held and held.keeps(text, is_whole=True):
        held = await _commit(access, document, may_leave=may_leave)
    check_kept(access, held, index, text, is_whole=True)


async def set_directly(access: TabAccess, document: Document, index: int, text: str) -> None:
    """A date's or a colour's parts are Chrome's own, and take keys differently in each language."""
    await document.call("focusPicker", index)
    await access.before_input(document)
    await document.call("setDirectly", index, text)
    await access.tab.settling.wait()
    with suppress(DocumentChanged):
        await document.call("leaveField")
        held = await read_back(access, document)
        await document.call("returnToField")
        check_kept(access, held, index, text, is_whole=True)


async def _commit(access: TabAccess, document: Document, *, may_leave: bool) -> Held | None:
    with suppress(DocumentChanged):
        has_left = await document.call("commit", may_leave)
        held = await read_back(access, document)
        if held and has_left:
            await document.call("returnToField")
        return held
    return None
