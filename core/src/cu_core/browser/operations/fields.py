"""Operations that enter something: text, keys and answers to dialogs."""

import re
from typing import Annotated, Literal

from cu_core.browser.chromium.text_guard import TextGuard
from cu_core.browser.operations import editors
from cu_core.browser.operations.entering import (
    MAX_TYPED_AS_KEYS,
    check_kept,
    enter_text,
    focused_document,
    press_chord,
    read_back,
)
from cu_core.browser.tabs.access import TabAccess
from cu_core.clipboard.uses import use_of_chord
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Context, Field, HoldMs, Index, Mark, SelectionType, SomeText, Text
from cu_core.ui.keys import parse_chord


@operation("tab.getValue", "act", Command(says="{result}", gives="value"), shows_effect=False)
async def get_value(access: TabAccess, index: Field) -> str:
    """The whole text of a field or a code editor. In an editor, that moves the caret to the end."""
    document = await access.element(index)
    if (text := await document.call("plainValue", index)) is None:
        async with access.acting():
            text = await editors.whole_text(access, document, index)
    return str(text)


@operation("tab.typeText", "act", Command(says="typed"))
async def type_text(
    access: TabAccess, index: Field | None, text: Text, *, delay_ms: Annotated[HoldMs, Mark.JS_ONLY] = 0
) -> None:
    """Type at the caret, key by key, and read it back. Over 500 characters go in at once."""
    text = text.replace("\r\n", "\n")
    # Enter may lead to another field, such as a password's, so each line is guarded by itself.
    lines = [text] if len(text) > MAX_TYPED_AS_KEYS else re.findall(r"[^\n]*\n|[^\n]+", text) or [""]
    async with access.acting():
        for number, line in enumerate(lines):
            if number:
                await access.tab.settling.wait()
                previous, access.acted_on = access.acted_on, None
                assert previous
                await access.before_input(previous)  # Enter may have led to another site.
                access.acted_on = None
            with TextGuard(line) as guard:
                document = await focused_document(access, None if number else index, guard)
                await enter_text(access, document, guard, line, as_keys=True, delay_ms=delay_ms)
        if line.strip() and not line.endswith("\n"):
            check_kept(
                access, await read_back(access, document), None if number else index, line, is_whole=False
            )


@operation("tab.pressKey", "act", Command("press", route="act", flags=("index",), says="pressed {key}"))
async def press_key(
    access: TabAccess,
    index: Annotated[Index | None, "focus this element first"],
    key: str,
    *,
    duration_ms: HoldMs = 0,
) -> None:
    """Press a key or a chord, by X11's or Playwright's names, such as `Return`, `Enter` or `ctrl+a`."""
    chord = parse_chord(key)
    async with access.acting(use_of_chord(chord)):
        await press_chord(access, index, chord, duration_ms)


@operation("tab.paste", "act", Command(says="pasted"))
async def paste(
    access: TabAccess, index: Field | None, text: Text, *, format: Literal["text", "md", "html"] = "text"
) -> None:
    """Paste text, and leave the system's clipboard alone. HTML is sanitised, and Markdown goes in as text."""
    async with access.acting():
        with TextGuard(text) as guard:
            document = await focused_document(access, index, guard)
            await guard.before_more(0)
            await access.before_input(document)
            if not (plain := await document.call("paste", text, format == "html")):
                return
            await enter_text(access, document, guard, plain, as_keys=False)
        check_kept(access, await read_back(access, document), index, plain, is_whole=False)


@operation("tab.selectText", "act", Command(says="selected in {ref}"))
async def select_text(
    access: TabAccess,
    index: Index,
    text: SomeText,
    *,
    prefix: Context = "",
    suffix: Context = "",
    selection_type: SelectionType = "text",
) -> None:
    """Select text that occurs once in an element, or put the caret beside it."""
    async with access.acting():
        document = await access.element(index)
        if not await editors.select_text(access, document, index, (prefix, text, suffix), selection_type):
            await document.call("selectText", index, text, prefix, suffix, selection_type)


@operation("tab.answerDialog", "act", not_in_commands="`dialog accept` and `dialog dismiss` do this")
async def answer_dialog(access: TabAccess, accept: bool, text: Text | None = None) -> None:
    """Accept or dismiss the open dialog. `text` answers a prompt."""
    tab = access.tab
    await access.enter()
    if (dialog := tab.dialog) is None:
        raise CuError("no dialog is open")
    if accept:  # Anyone may send away the dialog of a frame, or it would hold the whole tab.
        await access.require_site(await access.dialog_site())
    if tab.dialog is not dialog:
        raise CuError("the dialog has closed")
    await tab.answer_dialog(dialog, accept, text)
