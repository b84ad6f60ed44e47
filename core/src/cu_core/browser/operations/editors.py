"""Reads and replaces a code editor's whole text, through its own select all, copy and paste."""

from cu_core.browser.chromium import activity, keyboard
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PageRefusal
from cu_core.browser.notices import ValueNotice
from cu_core.browser.operations.entering import press_chord, quoted
from cu_core.browser.tabs.access import TabAccess
from cu_core.ui.keys import Chord

MAX_UNDOS = 3


async def _copied(access: TabAccess, document: Document, index: int | None) -> str | None:
    """It leaves the text selected."""
    await press_chord(access, index, await keyboard.shortcut(document.session, "a"))
    await activity.keep_pace(document)
    text: str | None = await document.call("copyFromEditor")
    # With nothing to select, an editor copies its one empty line.
    return text and ("" if text in ("\n", "\r\n") else text.replace("\r\n", "\n"))


async def _readable(access: TabAccess, document: Document, index: int) -> str:
    if (text := await _copied(access, document, index)) is None:
        raise PageRefusal(
            f"element {index} does not give out its text, so it was left as it is. Use typeText or paste."
        )
    return text


async def whole_text(access: TabAccess, document: Document, index: int) -> str:
    text = await _readable(access, document, index)
    await press_chord(access, index, Chord((), "Right"))  # Or the next key would replace it all.
    return text


async def replace_text(access: TabAccess, document: Document, index: int, text: str) -> None:
    await document.call("beginEditing", index)
    before, text = await _readable(access, document, index), text.replace("\r\n", "\n")
    if not text:
        await press_chord(access, index, Chord((), "Delete"))
    elif await document.call("paste", text, False):  # It leaves pasting to the browser.
        await keyboard.insert_text(access.tab.session, text)
    await access.tab.settling.wait()
    now = held = await _copied(access, document, index)
    is_kept = held is not None and held.split() == text.split()
    for _ in range(0 if is_kept else MAX_UNDOS):
        if now != before:
            await press_chord(access, index, await keyboard.shortcut(document.session, "z"))
            now = await _copied(access, document, index)
    await press_chord(access, index, Chord((), "Right"))
    if not is_kept:
        fate = "It has its old text" if now == before else f"Undoing failed, and it holds {quoted(now or '')}"
        raise PageRefusal(f"element {index} did not take the text. {fate}.")
    if held != text and held is not None and held.rstrip("\n") != text.rstrip("\n"):
        access.tab.tell(ValueNotice(f"The editor changed the spacing: element {index} holds {quoted(held)}."))
