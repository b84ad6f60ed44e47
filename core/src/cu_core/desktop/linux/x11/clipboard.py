"""Puts text on the X11 clipboard for a paste, and afterwards offers what the user had copied until they copy again."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from Xlib import X, Xatom
from Xlib.protocol import event, request

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import DisplayClipboard
from cu_core.desktop.linux.waiting import wait_until
from cu_core.desktop.linux.x11.server import CONNECTION_ERRORS, XServer, connect
from cu_core.errors import CuError

MAX_BYTES = 250_000
"""The most that fits in one X request."""
ANSWER_SECONDS = 3
_TEXT = ("UTF8_STRING", "text/plain;charset=utf-8")
_NOT_CONTENT = (
    "TARGETS",
    "MULTIPLE",
    "TIMESTAMP",
    "SAVE_TARGETS",
    "DELETE",
    "INSERT_SELECTION",
    "INSERT_PROPERTY",
)


class _Content(NamedTuple):
    kind: int
    bits: int
    data: Any


class X11Clipboard(DisplayClipboard):
    """The CLIPBOARD selection. Its connection is opened at the first paste."""

    def __init__(self, environment: Mapping[str, str], server: XServer) -> None:
        self._environment = environment
        self._server = server
        self._owner: _SelectionOwner | None = None

    def close(self) -> None:
        if self._owner:
            self._owner.close()

    @asynccontextmanager
    async def offering(self, window: Window, text: str) -> AsyncIterator[Callable[[], bool]]:
        self._owner = self._owner or _SelectionOwner(self._environment)
        async with self._owner.offering(text) as requestors:
            # A clipboard manager asks for the text too, so only a request from the app counts.
            yield lambda: window.pid in map(self._server.owners(), requestors)


class _SelectionOwner:
    """Owns the clipboard on a connection of its own, so that it can answer whenever an app asks."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._display = connect(environment)
        self._atom = self._display.get_atom
        self._window = self._display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        self._offered: dict[int, _Content] = {}
        self._requestors: list[int] = []
        self._answers: list[Any] = []
        self._socket = self._display.fileno()
        asyncio.get_running_loop().add_reader(self._socket, self._serve)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._socket)

    @asynccontextmanager
    async def offering(self, text: str) -> AsyncIterator[list[int]]:
        """Offer the text during the block, which gets a growing list of the windows that have asked for it."""
        if len(data := text.encode()) > MAX_BYTES:
            raise CuError(
                f"this field is pasted into through the clipboard, which takes {MAX_BYTES} bytes at once"
            )
        before = await self._copied()
        self._offer({self._atom(name): _Content(self._atom(name), 8, data) for name in _TEXT})
        self._requestors.clear()
        try:
            yield self._requestors
        finally:
            if self._is_ours():
                self._offer(before)

    def _is_ours(self) -> bool:
        return bool(self._display.get_selection_owner(self._atom("CLIPBOARD")) == self._window)

    def _offer(self, contents: dict[int, _Content]) -> None:
        self._offered = contents
        if contents:
            self._window.set_selection_owner(self._atom("CLIPBOARD"), X.CurrentTime)
        else:
            request.SetSelectionOwner(
                display=self._display.display,
                window=X.NONE,
                selection=self._atom("CLIPBOARD"),
                time=X.CurrentTime,
            )
        self._display.sync()
        self._serve()

    async def _copied(self) -> dict[int, _Content]:
        """Fetch what the user has copied, in every format that it is offered in."""
        if self._is_ours():
            return self._offered
        listed = await self._fetch(self._atom("TARGETS"))
        targets = set(listed.data if listed else ()) - set(map(self._atom, _NOT_CONTENT))
        return {target: content for target in targets if (content := await self._fetch(target))}

    async def _fetch(self, target: int) -> _Content | None:
        self._answers.clear()
        self._window.convert_selection(self._atom("CLIPBOARD"), target, target, X.CurrentTime)
        self._display.flush()
        answered = await wait_until(lambda: self._serve() or self._answers, ANSWER_SECONDS)
        found = (
            answered
            and self._answers[0].property
            and self._window.get_full_property(target, X.AnyPropertyType)
        )
        if not answered or (
            found and (found.property_type == self._atom("INCR") or len(found.value) > MAX_BYTES)
        ):
            raise CuError("what the user has copied could not be put back after a paste. Use typeText(text).")
        return _Content(found.property_type, found.format, found.value) if found else None

    def _serve(self) -> bool:
        try:
            while self._display.pending_events():
                message = self._display.next_event()
                if message.type == X.SelectionNotify:
                    self._answers.append(message)
                elif message.type == X.SelectionRequest:
                    self._answer(message)
        except CONNECTION_ERRORS:
            self.close()
        return False

    def _answer(self, asked: Any) -> None:
        place, content = asked.property or asked.target, self._offered.get(asked.target)
        if content:
            self._requestors.append(asked.requestor.id)
        elif asked.target == self._atom("TARGETS"):
            content = _Content(Xatom.ATOM, 32, [asked.target, *self._offered])
        if content:
            asked.requestor.change_property(place, *content)
        answer = event.SelectionNotify(
            time=asked.time,
            requestor=asked.requestor,
            selection=asked.selection,
            target=asked.target,
            property=place if content else X.NONE,
        )
        asked.requestor.send_event(answer)
        self._display.flush()
