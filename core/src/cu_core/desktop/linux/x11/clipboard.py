"""Puts text on the X11 clipboard for a paste, and afterwards offers what was there until someone copies again."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from cu_core.clipboard.x11 import X11Board
from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import DisplayClipboard
from cu_core.errors import CuError


class X11Clipboard(DisplayClipboard):
    """The CLIPBOARD selection. Its connection is opened at the first paste."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._board: X11Board | None = None

    def close(self) -> None:
        if self._board:
            self._board.close()

    @asynccontextmanager
    async def offering(self, window: Window, text: str) -> AsyncIterator[Callable[[], bool]]:
        board = self._board = self._board or X11Board(self._environment)
        before, requestors = await board.read("CLIPBOARD"), set[int | None]()
        if not before.is_whole:
            raise CuError("what the user has copied could not be put back after a paste. Use typeText(text).")

        def note(pid: int | None) -> bool:
            requestors.add(pid)
            return True

        board.may_have = note
        board.write("CLIPBOARD", board.as_copied(text))
        try:
            yield lambda: window.pid in requestors  # A clipboard manager asks for the text too.
        finally:
            if board.is_serving("CLIPBOARD"):
                board.write("CLIPBOARD", before)
