"""The clipboard of macOS, Windows and compositors that share none, as plain text."""

import sys
from contextlib import suppress

import pyperclip

from cu_core.clipboard.board import Board, Copied, Selection
from cu_core.clipboard.marks import read_marks


class TextBoard(Board):
    """It cannot tell an empty clipboard from a picture, so both count as something that cannot be put back."""

    can_withhold, is_obtrusive = False, sys.platform == "linux"  # Under GNOME, wl-paste opens a window.

    def __init__(self) -> None:
        self.on_change = lambda selection, pid: None
        self.may_have = lambda pid: True
        self._text = ""

    def catch_up(self) -> None:
        before, self._text = self._text, ""
        with suppress(pyperclip.PyperclipException):
            self._text = pyperclip.paste() or ""
        if self._text != before:
            self.on_change("CLIPBOARD", None)

    def was_used_within(self, seconds: float, pid: int | None) -> bool:
        return False

    async def read(self, selection: Selection) -> Copied:
        if not (text := await self.read_text(selection)):
            return Copied({}, is_whole=False)
        marks = read_marks()
        return Copied({"text": text}, is_whole=not marks.is_rich, is_secret=marks.is_secret)

    async def read_text(self, selection: Selection) -> object:
        return self._text if selection == "CLIPBOARD" else None

    def write(self, selection: Selection, copied: Copied) -> None:
        if copied.formats or copied.is_empty:
            with suppress(pyperclip.PyperclipException):
                pyperclip.copy(text := copied.formats.get("text", ""))
                self._text = text

    def is_serving(self, selection: Selection) -> bool:
        return False

    def is_connected(self) -> bool:
        return True
