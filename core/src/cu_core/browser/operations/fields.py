"""Operations that enter something: text, keys, values, choices and answers to dialogs."""

import re
from typing import Annotated, Literal

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.text_guard import TextGuard
from cu_core.browser.operations import choosing, editors, filling, sliders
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
from cu_core.operations.parameters import Context, HoldMs, Index, Mark, SelectionType, SomeText, Text
from cu_core.ui.keys import Chord, parse_chord


@operation(
    "tab.setValue", "act", Command("type", route="act", fields={"value": "text"}, says="typed into {ref}")
)
async def set_value(
    access: TabAccess,
    index: Index,
    value: Text | int | float | list[str],
    *,
    submit: Annotated[bool, "then press Enter"] = False,
    pick: Annotated[bool, Mark.JS_ONLY] = True,
) -> None:
    """Replace the text of a field or a code editor, commit it, and read it back. It also sets dates and sliders, and
    picks an option, or several from an array. With `pick: false`, a combo box is only typed in.
    """
    if isinstance(value, list):
        await select_option(access, index, [*value])
    else:
        async with access.acting():
            document, text = await access.element(index), str(value)
            await document.introduce_frames()
            match await document.call("kindOfField", index):
                case "select":
                    await choosing.select(access, document, index, [text])
                case "list":
                    await choosing.pick_from_list(access, document, index, text)
                case "combobox" if pick and text:
                    await choosing.type_and_pick(access, document, index, text)
                case "slider":
                    await sliders.slide(access, document, index, text)
                case "editor":
                    await editors.replace_text(access, document, index, text)
                case "picker":
                    await filling.set_directly(access, document, index, text)
                case kind:
                    await filling.fill(
                        access, document, index, text, commits=not submit, may_leave=kind == "text"
                    )
    if submit:
        async with access.acting():
            document = await access.enter(access.acted_on)
            await document.call("returnToField", True)
            await press_chord(access, None, Chord((), "Return"))


@operation("tab.getValue", "act", Command(says="{result}", gives="value"), shows_effect=False)
async def get_value(access: TabAccess, index: Index) -> str:
    """The whole text of a field or a code editor. In an editor, that moves the caret to the end."""
    document = await access.element(index)
    if (text := await document.call("plainValue", index)) is None:
        async with access.acting():
            text = await editors.whole_text(access, document, index)
    return str(text)


@operation(
    "tab.selectOption",
    "act",
    Command("select", route="act", says="selected {result} in {ref}", gives="selected"),
)
async def select_option(access: TabAccess, index: Index, values: list[str | Params]) -> list[str]:
    """Pick a `<select>`'s options by label or value, and return the values that it then holds."""
    chosen: list[str] = []
    async with access.acting():
        await choosing.select(access, await access.element(index), index, values, chosen)
    return chosen


@operation("tab.typeText", "act", Command(says="typed"))
async def type_text(access: TabAccess, index: Index | None, text: Text) -> None:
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
                await enter_text(access, document, guard, line, as_keys=True)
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
    access: TabAccess, index: Index | None, text: Text, *, format: Literal["text", "md", "html"] = "text"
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
