"""Puts text on the clipboard for a paste, and afterwards offers what was there until someone copies again."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from cu_core.clipboard.wayland.board import WaylandBoard
from cu_core.clipboard.wayland.choice import open_wayland_board
from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import DisplayClipboard
from cu_core.errors import CuError


class WaylandClipboard(DisplayClipboard):
    """Its connection is opened at the first paste."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._board: WaylandBoard | None = None

    def close(self) -> None:
        if self._board:
            self._board.close()

    @asynccontextmanager
    async def offering(self, window: Window, text: str) -> AsyncIterator[Callable[[], bool]]:
        if not (self._board and self._board.is_connected()):
            self._board = await open_wayland_board(self._environment)
        board, requests = self._board, list[None]()
        before = await board.read("CLIPBOARD")
        if not before.is_whole:
            raise CuError(
                "what the user has copied could not be put back after a paste, so nothing was pasted"
            )

        def note(pid: int | None) -> bool:
            requests.append(None)
            return True

        board.may_have = note
        board.write("CLIPBOARD", board.as_copied(text))
        try:
            await board.settle()
            yield lambda: bool(requests)
        finally:
            if board.is_serving("CLIPBOARD"):
                board.write("CLIPBOARD", before)
