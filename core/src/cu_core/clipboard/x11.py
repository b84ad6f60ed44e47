"""X11's selections, in every format, as the ICCCM describes them."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import anyio
from Xlib import X, Xatom, error
from Xlib.ext import xfixes
from Xlib.protocol import event, request

from cu_core.clipboard.board import NOBODY, SELECTIONS, Copied, Selection, ServingBoard
from cu_core.system.x11 import CONNECTION_ERRORS, connect, window_owners

READ_SECONDS = 2
MAX_BYTES = 32_000_000
REQUEST_BYTES = 250_000
"""The most that fits in one X request."""
_TEXT = ("UTF8_STRING", "text/plain;charset=utf-8")
_FIRST = (*_TEXT, "text/html", "text/uri-list", "image/png")
# These are requests, or name things that live only as long as their owner holds the selection.
_NOT_CONTENT = frozenset(
    """TARGETS MULTIPLE TIMESTAMP SAVE_TARGETS DELETE INSERT_SELECTION INSERT_PROPERTY PIXMAP BITMAP DRAWABLE
    COLORMAP GTK_TEXT_BUFFER_CONTENTS""".split()  # noqa: SIM905
)
_SECRET = "x-kde-passwordManagerHint"
_CHANGES = (
    xfixes.XFixesSetSelectionOwnerNotifyMask
    | xfixes.XFixesSelectionWindowDestroyNotifyMask
    | xfixes.XFixesSelectionClientCloseNotifyMask
)


class _Content(NamedTuple):
    kind: int
    bits: int
    data: Any


class X11Board(ServingBoard):
    """Has a connection of its own, so that it can answer whenever an app asks."""

    can_withhold, is_obtrusive = True, False

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.on_change = lambda selection, pid: None
        self.may_have = lambda pid: True
        self._display = connect(environment)
        self._atom = self._display.get_atom
        self._root = self._display.screen().root
        self._window = self._root.create_window(
            0, 0, 1, 1, 0, X.CopyFromParent, event_mask=X.PropertyChangeMask
        )
        self._selections = {self._atom(name): name for name in SELECTIONS}
        self._offered: dict[int, dict[int, _Content]] = {}
        self._inbox: list[Any] = []
        self._arrived = anyio.Event()
        self._reading = anyio.Lock(fast_acquire=True)
        self._socket: int | None = self._display.fileno()
        self._display.xfixes_query_version()
        for atom in self._selections:
            self._display.xfixes_select_selection_input(self._window, atom, _CHANGES)
        asyncio.get_running_loop().add_reader(self._display.fileno(), self._serve)
        self.catch_up()

    def close(self) -> None:
        if self._socket is not None:
            asyncio.get_running_loop().remove_reader(self._socket)
        self._socket = None

    def is_connected(self) -> bool:
        return self._socket is not None

    def catch_up(self) -> None:
        with suppress(*CONNECTION_ERRORS):
            self._display.sync()
        self._serve()

    def was_used_within(self, seconds: float, pid: int | None) -> bool:
        if not self._display.has_extension("MIT-SCREEN-SAVER"):
            return False
        if self._root.screensaver_query_info().idle / 1000 > seconds:
            return False
        focused = window_owners(self._display)(getattr(self._display.get_input_focus().focus, "id", 0))
        return not (pid and focused) or focused == pid

    def is_serving(self, selection: Selection) -> bool:
        return bool(self._offered.get(self._atom(selection)))

    def as_copied(self, text: str) -> Copied:
        return Copied({name: _Content(self._atom(name), 8, text.encode()) for name in _TEXT})

    def write(self, selection: Selection, copied: Copied) -> None:
        self.catch_up()
        atom = self._atom(selection)
        owner = self._window if copied.formats else X.NONE
        request.SetSelectionOwner(
            display=self._display.display, window=owner, selection=atom, time=X.CurrentTime
        )
        self._offered[atom] = {self._atom(name): content for name, content in copied.formats.items()}
        self.catch_up()

    async def read(self, selection: Selection) -> Copied:
        formats: dict[str, _Content] = {}
        with anyio.move_on_after(READ_SECONDS), suppress(OverflowError, error.XError):
            listed = await self._fetch(selection, "TARGETS")
            # An owner too old to list its formats still has text.
            names = (
                {self._display.get_atom_name(each) for each in listed.data if each} if listed else {"STRING"}
            )
            if "image/png" in names:  # An app makes each other kind from the same pixels, and slowly.
                names = {
                    name for name in names if name in ("image/png", "image/svg+xml") or name[:6] != "image/"
                }
            for name in sorted(names - _NOT_CONTENT, key=lambda name: name not in _FIRST):
                if content := await self._fetch(selection, name):
                    formats[name] = content
            return Copied(formats, is_secret=_SECRET in names)
        return Copied(formats, is_whole=False)

    async def read_text(self, selection: Selection) -> object:
        with anyio.move_on_after(READ_SECONDS), suppress(OverflowError, error.XError):
            return (content := await self._fetch(selection, _TEXT[0])) and content.data
        return None

    async def _fetch(self, selection: Selection, name: str) -> _Content | None:
        async with self._reading:
            atom, target = self._atom(selection), self._atom(name)
            self._inbox.clear()
            self._window.convert_selection(atom, target, target, X.CurrentTime)
            answer = await self._next(
                lambda each: (
                    each.type == X.SelectionNotify and (each.selection, each.target) == (atom, target)
                )
            )
            if not (answer.property and (content := self._take(target))):
                return None
            if content.kind != self._atom("INCR"):
                return content
            # Taking each piece asks for the next, and an empty one is the last.
            pieces: list[_Content] = []
            while not pieces or len(pieces[-1].data):
                await self._next(lambda each: each.type == X.PropertyNotify and each.atom == target)
                pieces += filter(None, [self._take(target)])
                if sum(len(piece.data) for piece in pieces) > MAX_BYTES:
                    raise OverflowError
            parts = [piece.data for piece in pieces]
            return pieces[0]._replace(data=b"".join(parts) if pieces[0].bits == 8 else list(chain(*parts)))

    def _take(self, place: int) -> _Content | None:
        found = self._window.get_property(place, X.AnyPropertyType, 0, MAX_BYTES // 4, delete=True)
        if found and found.bytes_after:
            raise OverflowError
        return _Content(found.property_type, found.format, found.value) if found else None

    async def _next(self, is_wanted: Callable[[Any], bool]) -> Any:
        while True:
            self._display.flush()
            self._serve()
            while self._inbox:
                if is_wanted(message := self._inbox.pop(0)):
                    return message
            self._arrived = anyio.Event()
            await self._arrived.wait()

    def _serve(self) -> None:
        try:
            while self._display.pending_events():
                message = self._display.next_event()
                if hasattr(message, "selection_timestamp"):
                    self._note_change(message)
                elif message.type == X.SelectionRequest:
                    self._answer(message)
                elif (
                    message.type == X.SelectionNotify or getattr(message, "state", None) == X.PropertyNewValue
                ):
                    self._inbox.append(message)
                    self._arrived.set()
        except CONNECTION_ERRORS:
            self.close()

    def _note_change(self, message: Any) -> None:
        owner = getattr(message.owner, "id", message.owner)
        if owner == self._window.id or (not owner and self._offered.pop(message.selection, None) == {}):
            return  # Our own write.
        self._offered.pop(message.selection, None)
        pid = (window_owners(self._display)(owner) or None) if owner else NOBODY
        self.on_change(self._selections[message.selection], pid)

    def _answer(self, asked: Any) -> None:
        offered, place = self._offered.get(asked.selection, {}), asked.property or asked.target
        content = offered.get(asked.target)
        if asked.target == self._atom("TARGETS"):
            content = _Content(Xatom.ATOM, 32, [asked.target, *offered])
        elif content and not self.may_have(window_owners(self._display)(asked.requestor.id)):
            content = None
        if content:
            step = REQUEST_BYTES // (content.bits // 8)
            for start in range(0, len(content.data) or 1, step):
                mode = X.PropModeAppend if start else X.PropModeReplace
                piece = content.data[start : start + step]
                asked.requestor.change_property(place, content.kind, content.bits, piece, mode)
        answer = event.SelectionNotify(
            time=asked.time,
            requestor=asked.requestor,
            selection=asked.selection,
            target=asked.target,
            property=place if content else X.NONE,
        )
        asked.requestor.send_event(answer)
        self._display.flush()
