"""Puts text on the clipboard for a paste, and afterwards offers what was there until someone copies again."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from cu_core.clipboard.board import ServingBoard
from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import DisplayClipboard
from cu_core.errors import CuError


class BoardClipboard(DisplayClipboard):
    """Its board is opened at the first paste."""

    def __init__(self, open_board: Callable[[], Awaitable[ServingBoard]]) -> None:
        self._open_board = open_board
        self._board: ServingBoard | None = None

    def close(self) -> None:
        if self._board:
            self._board.close()

    @asynccontextmanager
    async def offering(self, window: Window, text: str) -> AsyncIterator[Callable[[], bool]]:
        if not (self._board and self._board.is_connected()):
            self._board = await self._open_board()
        board, requestors = self._board, set[int | None]()
        before = await board.read("CLIPBOARD")
        if not before.is_whole:
            raise CuError(
                "what the user has copied could not be put back after a paste, so nothing was pasted. "
                "typeText(text) needs no paste for the characters of their keyboard layout."
            )

        def note(pid: int | None) -> bool:
            requestors.add(pid)
            return True

        board.may_have = note
        board.write("CLIPBOARD", board.as_copied(text))
        try:
            await board.settle()
            yield lambda: bool(requestors & {window.pid, None})  # A clipboard manager asks for the text too.
        finally:
            if board.is_serving("CLIPBOARD"):
                board.write("CLIPBOARD", before)
