"""How text gets into the focused field, and is read back. The operations that enter something share this."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from msgspec import Struct, convert

from cu_core.browser.chromium import activity, keyboard
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.receipts import Expectation
from cu_core.browser.chromium.text_guard import TextGuard
from cu_core.browser.errors import DialogOpen, DocumentChanged, PageRefusal
from cu_core.browser.notices import ValueNotice
from cu_core.browser.tabs.access import TabAccess
from cu_core.ui.formatting import holds_what_was_typed, means_the_same
from cu_core.ui.keys import Chord
from cu_core.wire.codec import encode

MAX_TYPED_AS_KEYS = 500
"""Longer text is inserted at once, without a key for each character."""
MAX_QUOTED = 200
KEY_ATTEMPTS = 3


class Held(Struct, frozen=True, rename="camel"):
    """What the live field holds, as page/values.js reads it. It may be a secret."""

    text: str | None
    before: str
    beside: list[str]
    is_gone: bool
    is_hidden: bool
    is_rich: bool
    is_secret: bool
    is_password: bool

    def keeps(self, given: str, *, is_whole: bool) -> bool:
        if self.text is None:
            return True
        if self.is_password:
            return given == self.text if is_whole else given in self.text
        if is_whole:
            return means_the_same(given, self.text) and not (self.text == self.before + given != given)
        return holds_what_was_typed(given, self.text, is_rich=self.is_rich)

    def shows_beside(self, given: str) -> bool:
        parts = [part.strip().casefold() for part in given.replace(";", ",").split(",") if part.strip()]
        return bool(parts) and set(parts) <= {each.casefold() for each in self.beside}


def quoted(text: str) -> str:
    return encode(text[:MAX_QUOTED]).decode()


async def focused_document(access: TabAccess, index: int | None, guard: TextGuard | None = None) -> Document:
    """The document that keys will reach. With a guard, they are text, which the element must take."""
    document = await (access.enter() if index is None else access.element(index))
    while True:
        await document.introduce_frames()
        frame_id = await (
            guard.focus(document, "beginTyping", index) if guard else document.call("focus", index, False)
        )
        if frame_id is None:
            return document
        document, index = await access.enter_frame(frame_id), None


async def press_chord(access: TabAccess, index: int | None, chord: Chord, hold_ms: float = 0) -> None:
    await send_key(access, index, partial(keyboard.press, access.tab.session, chord, hold_ms))


async def send_key(access: TabAccess, index: int | None, send: Callable[[], Awaitable[None]]) -> None:
    """A key for a named element is stopped if the page has moved the focus, and is then sent again."""
    for _ in range(KEY_ATTEMPTS):
        document = await (access.enter() if index is None else access.element(index))
        with Expectation(document) as expectation:
            await document.introduce_frames()
            if frame_id := await expectation.begin("expectKey", index):
                document = await _innermost(access, frame_id)
                await expectation.move_to(document, "expectKey", None)
            await access.before_input(document)
            await send()
            await expectation.require("pressed", "the key")
            if not expectation.has("stopped"):
                return
    raise PageRefusal(
        f"the page keeps moving the focus away from element {index}, so the key was not pressed"
    )


async def _innermost(access: TabAccess, frame_id: str | None) -> Document:
    while frame_id:
        document = await access.enter_frame(frame_id)
        await document.introduce_frames()
        frame_id = await document.call("focus", None, False)
    return document


async def enter_text(
    access: TabAccess, document: Document, guard: TextGuard, text: str, *, as_keys: bool, delay_ms: float = 0
) -> None:
    """Enter text at the caret, at the page's pace. What was stopped on its way to another element is sent again."""
    session, sent = access.tab.session, 0
    while sent < len(text) or (sent := await guard.after_all(sent)) < len(text):
        try:
            if sent:
                await anyio.sleep(delay_ms / 1000)
                await activity.keep_pace(document)
            await access.before_input(document)
            sent = await guard.before_more(sent)
        except DialogOpen:
            access.acted_on = None  # Some of the text was not delivered, so the dialog fails the action.
            raise
        piece = text[sent] if as_keys and len(text) <= MAX_TYPED_AS_KEYS else text[sent:]
        sent += len(piece)
        try:
            if as_keys and piece == "\n":
                await keyboard.press(session, Chord((), "Return"))
            elif as_keys and len(piece) == 1 and keyboard.has_key(piece):
                await keyboard.press(session, Chord((), piece))
            else:
                await keyboard.insert_text(session, piece)
        except DialogOpen:
            if sent < len(text):
                access.acted_on = None
            raise


async def read_back(access: TabAccess, document: Document) -> Held | None:
    """Once the page has settled. None if it took the text and moved on."""
    await access.tab.settling.wait()
    if not any(each.is_leaving for each in document.frame.lineage()):
        with suppress(DocumentChanged):
            return convert(await document.call("readBack"), Held)
    return None


def check_kept(
    access: TabAccess, held: Held | None, index: int | None, given: str, *, is_whole: bool
) -> None:
    """Raise if the field lost the text's meaning, and tell of any other difference."""
    what = "the focused element" if index is None else f"element {index}"
    # A terminal or a game takes its keys through a hidden field, and keeps none of them there.
    if held is None or held.text is None or (held.is_hidden and not is_whole):
        if held and held.is_gone:
            access.tab.tell(
                ValueNotice(f"The page removed {what} once it had the text, so it was not read back.")
            )
    elif not held.keeps(given, is_whole=is_whole):
        if not held.shows_beside(given):
            now = "" if held.is_secret else f": it now holds {quoted(held.text)}"
            raise PageRefusal(f"{what} did not keep the value{now}")
    elif not held.is_secret and " ".join(given.split()) not in (shown := " ".join(held.text.split())):
        access.tab.tell(ValueNotice(f"The page formatted the text: {what} holds {quoted(held.text)}."))
    elif is_whole and not held.is_secret and shown != " ".join(given.split()):
        access.tab.tell(ValueNotice(f"The page added to the text: {what} holds {quoted(held.text)}."))
