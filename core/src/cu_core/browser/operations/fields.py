"""Operations that enter something: text, keys, choices, files and answers to dialogs."""

import os
import stat
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta

from cu_core.browser.chromium import keyboard
from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.tab import FETCH_SECONDS
from cu_core.browser.errors import CdpError, DialogOpen, DocumentChanged
from cu_core.browser.operations import mouse
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import upload_target
from cu_core.errors import CuError
from cu_core.ui.keys import Chord, parse_chord

MAX_TYPED_AS_KEYS = 500
"""Longer text is inserted at once, without key events."""
Text = Annotated[str, Meta(max_length=1_000_000)]
Paths = Annotated[list[str], Meta(min_length=1, max_length=100)]
SelectionType = Literal["text", "cursor_before", "cursor_after"]


async def _focus(access: TabAccess, index: int | None, *, for_text: bool) -> Document:
    """The document that keys will reach."""
    document = await (access.enter() if index is None else access.element(index))
    while True:
        await document.introduce_frames()
        frame_id = await document.call("focus", index, for_text)
        if frame_id is None:
            await access.before_input(document)
            return document
        document, index = await access.enter_frame(frame_id), None


async def set_value(access: TabAccess, index: int, value: Text) -> None:
    async with access.acting():
        document = await access.element(index)
        await document.introduce_frames()
        is_typed = await document.call("beginFill", index)
        await access.before_input(document)
        if not is_typed:
            await document.call("setDirectly", index, value)
        elif value:
            await access.tab.session.call("Input.insertText", text=value)
        else:
            await keyboard.press(access.tab.session, Chord((), "Delete"))
        with suppress(DocumentChanged):  # The page took the value and moved on.
            await document.call("checkFill", index, value)


async def choose(access: TabAccess, index: int, choices: list[str | Params]) -> list[str]:
    chosen: list[str] = []
    async with access.acting():
        document = await access.element(index)
        await document.call("focusSelect", index)
        await access.before_input(document)
        chosen += await document.call("choose", index, choices)
    return chosen


async def type_text(access: TabAccess, index: int | None, text: Text) -> None:
    text, session, typed = text.replace("\r\n", "\n"), access.tab.session, 0
    async with access.acting():
        document = await _focus(access, index, for_text=True)
        for piece in [text] if len(text) > MAX_TYPED_AS_KEYS else text:
            if typed and access.tab.main.children:  # The page may have moved the focus into a frame.
                document.refuse_if_changed()
                document = await _focus(access, None, for_text=False)
            await access.before_input(document)  # Enter may have led to another site.
            typed += len(piece)
            if piece == "\n" or (len(piece) == 1 and keyboard.has_key(piece)):
                await keyboard.press(session, Chord((), "Return" if piece == "\n" else piece))
            else:
                await session.call("Input.insertText", text=piece)
    if typed < len(text):
        raise DialogOpen


async def press_key(access: TabAccess, index: int | None, key: str, hold_ms: mouse.HoldMs = 0) -> None:
    chord = parse_chord(key)
    async with access.acting():
        await _focus(access, index, for_text=False)
        await keyboard.press(access.tab.session, chord, hold_ms)


async def paste(access: TabAccess, index: int | None, text: Text, is_html: bool = False) -> None:
    async with access.acting():
        document = await _focus(access, index, for_text=True)
        if plain := await document.call("paste", text, is_html):
            await access.before_input(document)
            await access.tab.session.call("Input.insertText", text=plain)


async def select_text(
    access: TabAccess,
    index: int,
    text: Annotated[str, Meta(min_length=1)],
    prefix: str = "",
    suffix: str = "",
    kind: SelectionType = "text",
) -> None:
    async with access.acting():
        await (await access.element(index)).call("selectText", index, text, prefix, suffix, kind)


async def upload(access: TabAccess, index: int | None, paths: Paths) -> None:
    """To a file field, through a button that opens a chooser, or with no index to the chooser that is open."""
    tab, files = access.tab, [_real_file(path) for path in paths]
    await access.enter()
    field: Params | None = None
    if index is not None:
        document = await access.element(index)
        if handle := await document.handle("fileField", index):
            node = (await document.session.call("DOM.describeNode", objectId=handle))["node"]
            field = {"backendNodeId": node["backendNodeId"]}
            is_multiple = "multiple" in node["attributes"][::2]
        else:
            tab.chooser = None
            await mouse.click(access, index)
            await tab.wait(lambda: tab.chooser, FETCH_SECONDS)
    if field is None:
        if tab.chooser is None:
            raise CuError(
                "no file chooser is open" if index is None else f"element {index} opened no file chooser"
            )
        document, is_multiple = await access.enter(tab.chooser.document), tab.chooser.is_multiple
        field = {"backendNodeId": tab.chooser.backend_id}
    if len(files) > 1 and not is_multiple:
        raise CuError(f"the field takes one file, not {len(files)}")
    if (origin := await access.origin_of(document)) is None:
        raise CuError("files cannot be given to a blank page")
    for file in files:
        await access.permits.require(upload_target(origin, file), f"{file} to {origin}", tab.id)
    async with access.acting():
        await access.before_input(document)
        await document.session.call("DOM.setFileInputFiles", files=files, **field)
        tab.chooser = None
        tab.notices = [notice for notice in tab.notices if "file chooser" not in notice]


def _real_file(path: str) -> str:
    """The person is asked about the file that will be sent, not about a link to it."""
    try:
        real = os.path.realpath(path, strict=True)
        is_file = stat.S_ISREG(os.stat(real).st_mode)
    except (OSError, ValueError) as error:
        raise CuError(f"cannot upload {path!r}: {getattr(error, 'strerror', error)}") from None
    if not (is_file and os.access(real, os.R_OK)):
        raise CuError(f"cannot upload {path!r}: it is not a file that can be read")
    return real


async def answer_dialog(access: TabAccess, accept: bool, text: Text | None = None) -> None:
    tab = access.tab
    await access.enter()
    if (dialog := tab.dialog) is None:
        raise CuError("no dialog is open")
    if accept:  # Anyone may send away the dialog of a frame, or it would hold the whole tab.
        await access.require_site(await access.dialog_site())
    if tab.dialog is not dialog:
        raise CuError("the dialog has closed")
    tab.begin_action()
    answer = dialog.default_text if text is None else text
    with suppress(DialogOpen, CdpError):  # The page opened another, or a person answered first.
        await tab.session.call("Page.handleJavaScriptDialog", accept=accept, promptText=answer)
    await tab.changed.until(lambda: tab.dialog is not dialog, FETCH_SECONDS)
    await tab.settle(dialog.frame.document)
