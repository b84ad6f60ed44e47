"""Operations that enter something: text, keys, choices and answers to dialogs."""

from contextlib import suppress
from typing import Annotated, Literal

from cu_core.browser.chromium import keyboard
from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.secret_guard import SecretGuard
from cu_core.browser.errors import DialogOpen, DocumentChanged
from cu_core.browser.tabs.access import TabAccess
from cu_core.clipboard.uses import use_of_chord
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Context, HoldMs, Index, SelectionType, SomeText, Text
from cu_core.ui.keys import Chord, parse_chord

MAX_TYPED_AS_KEYS = 500
"""Longer text is inserted at once, without key events."""


async def _focus(access: TabAccess, index: int | None, guard: SecretGuard | None = None) -> Document:
    """The document that keys will reach. With a guard, they are text, which the element must take."""
    document = await (access.enter() if index is None else access.element(index))
    while True:
        await document.introduce_frames()
        frame_id = await (
            guard.focus(document, "beginTyping", index) if guard else document.call("focus", index, False)
        )
        if frame_id is None:
            await access.before_input(document)
            return document
        document, index = await access.enter_frame(frame_id), None


async def _before_text(access: TabAccess, document: Document, guard: SecretGuard, sent: int = 0) -> None:
    await access.before_input(document)
    try:
        await guard.before_more(sent)
    except DialogOpen:
        if not sent:
            access.acted_on = None  # Nothing was delivered, so the dialog fails the action.
        raise


@operation(
    "tab.setValue", "act", Command("type", route="act", fields={"value": "text"}, says="typed into {ref}")
)
async def set_value(
    access: TabAccess,
    index: Index,
    value: Text | int | float | list[str],
    *,
    submit: Annotated[bool, "then press Enter"] = False,
) -> None:
    """Replace a field's text and read it back. It also sets dates and ranges, and picks an option, or several from
    an array.
    """
    if isinstance(value, list):
        await select_option(access, index, [*value])
    else:
        await _fill(access, index, str(value))
    if submit:
        await press_key(access, None, "Return")


async def _fill(access: TabAccess, index: int, value: str) -> None:
    async with access.acting():
        document = await access.element(index)
        await document.introduce_frames()
        with SecretGuard(value) as guard:
            is_typed = await guard.focus(document, "beginFill", index)
            await _before_text(access, document, guard)
            if not is_typed:
                await document.call("setDirectly", index, value)
            elif value:
                await keyboard.insert_text(access.tab.session, value)
            else:
                await keyboard.press(access.tab.session, Chord((), "Delete"))
            await guard.after_all()
        with suppress(DocumentChanged):  # The page took the value and moved on.
            await document.call("checkFill", index, value)


@operation(
    "tab.selectOption",
    "act",
    Command("select", route="act", says="selected {result} in {ref}", gives="selected"),
)
async def select_option(access: TabAccess, index: Index, values: list[str | Params]) -> list[str]:
    """Pick a `<select>`'s options by label or value, and return the values that it then holds."""
    chosen: list[str] = []
    async with access.acting():
        document = await access.element(index)
        await document.call("focusSelect", index)
        await access.before_input(document)
        chosen += await document.call("choose", index, values)
    return chosen


@operation("tab.typeText", "act", Command(says="typed"))
async def type_text(access: TabAccess, index: Index | None, text: Text) -> None:
    """Type at the caret, key by key. Over 500 characters go in at once."""
    text, session, typed = text.replace("\r\n", "\n"), access.tab.session, 0
    async with access.acting():
        with SecretGuard(text) as guard:
            document = await _focus(access, index, guard)
            for piece in [text] if len(text) > MAX_TYPED_AS_KEYS else text:
                # The page may have moved the focus into a frame. Only ordinary text follows it.
                if typed and text[typed - 1] == "\n" and not guard.is_armed:  # Enter may lead to a password.
                    await access.before_input(document)
                    guard.skip_to(typed)
                    document = await _focus(access, None, guard)
                elif typed and access.tab.main.children and not guard.is_armed:
                    document.refuse_if_changed()
                    document = await _focus(access, None)
                await _before_text(access, document, guard, typed)  # Enter may have led to another site.
                typed += len(piece)
                if piece == "\n" or (len(piece) == 1 and keyboard.has_key(piece)):
                    await keyboard.press(session, Chord((), "Return" if piece == "\n" else piece))
                else:
                    await keyboard.insert_text(session, piece)
            await guard.after_all()
    if typed < len(text):
        raise DialogOpen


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
        await _focus(access, index)
        await keyboard.press(access.tab.session, chord, duration_ms)


@operation("tab.paste", "act", Command(says="pasted"))
async def paste(
    access: TabAccess, index: Index | None, text: Text, *, format: Literal["text", "md", "html"] = "text"
) -> None:
    """Paste text, and leave the system's clipboard alone. HTML is sanitised, and Markdown goes in as text."""
    async with access.acting():
        with SecretGuard(text) as guard:
            document = await _focus(access, index, guard)
            if plain := await document.call("paste", text, format == "html"):
                await _before_text(access, document, guard)
                await keyboard.insert_text(access.tab.session, plain)
                await guard.after_all()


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
        await (await access.element(index)).call("selectText", index, text, prefix, suffix, selection_type)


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
