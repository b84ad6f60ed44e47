"""Reads, replaces and selects in a code editor's whole text, through its own keys, copy and paste."""

import re

from cu_core.browser.chromium import activity, keyboard
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PageRefusal
from cu_core.browser.notices import ValueNotice
from cu_core.browser.operations.entering import press_chord, quoted
from cu_core.browser.tabs.access import TabAccess
from cu_core.operations.parameters import SelectionType
from cu_core.ui.keys import Chord

MAX_UNDOS = 3
MAX_RUNS_OF_KEYS = 20
MAX_KEYS_IN_A_RUN = 2000
LINES_WORTH_PAGING = 60
_EDIT_WHOLE = "Read it with getValue, and give the changed text to setValue."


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


async def select_text(
    access: TabAccess, document: Document, index: int, wanted: tuple[str, str, str], kind: SelectionType
) -> bool:
    """`wanted` is the text between its prefix and its suffix. Returns False if the page's markup is to be searched."""
    if (is_markup := await document.call("isEditorMarkup", index)) is None:
        return False
    await press_chord(access, index, await keyboard.shortcut(document.session, "a"))
    if (whole := await _selected(document)) is None:
        if is_markup:
            return False
        raise PageRefusal(f"element {index} does not give out its text, so none can be selected")
    await press_chord(access, index, Chord((), "Left"))
    prefix, text, suffix = (r"\s+".join(map(re.escape, re.split(r"\s+", part))) for part in wanted)
    found = [each.span(1) for each in re.finditer(f"{prefix}({text})(?={suffix})", whole)]
    if len(found) != 1:
        advice = ". Give a prefix or a suffix." if found else ""
        raise PageRefusal(f"element {index} holds {quoted(wanted[1])} {len(found)} times{advice}")
    start, end = found[0]
    start, end = (
        (start, start) if kind == "cursor_before" else (end, end) if kind == "cursor_after" else found[0]
    )
    if start:
        await _extend(access, document, index, whole, start)
        await press_chord(access, index, Chord((), "Right"))
    if end > start:
        await _extend(access, document, index, whole[start:], end - start)
    return True


async def _selected(document: Document) -> str | None:
    await activity.keep_pace(document)
    text: str | None = await document.call("copyFromEditor", False)
    return text and text.replace("\r\n", "\n")


async def _extend(access: TabAccess, document: Document, index: int, ahead: str, goal: int) -> None:
    """Selects `goal` characters of the text that is `ahead` of the caret.

    Wrapped lines and folds change how far a key goes, so a copy measures the selection after each run of keys.
    """
    length, page = 0, 0
    for _ in range(MAX_RUNS_OF_KEYS):
        between, is_short = ahead[min(length, goal) : max(length, goal)], length < goal
        lines = between.count("\n")
        if is_short and lines > max(LINES_WORTH_PAGING, page):
            key, count = "Page_Down", lines // page if page else 1
        elif lines:
            key, count = "Down" if is_short else "Up", lines
        else:
            key, count = "Right" if is_short else "Left", len(between)
        if count > MAX_KEYS_IN_A_RUN:
            break
        await press_chord(access, index, chord := Chord(("shift",), key))
        for _ in range(count - 1):
            await access.before_input(document)
            await keyboard.press(access.tab.session, chord)
        selected = await _selected(document)
        if selected is None or not ahead.startswith(selected):
            break
        if len(selected) == goal:
            return
        if key == "Page_Down":  # Lines are gone through one by one if that key does nothing.
            page = ahead.count("\n", length, len(selected)) // count or len(ahead)
        length = len(selected)
    await press_chord(access, index, Chord((), "Left"))  # Or the next key would replace the wrong text.
    raise PageRefusal(
        f"element {index} holds that text, but its caret could not be brought there. {_EDIT_WHOLE}"
    )
