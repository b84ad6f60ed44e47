"""What is the same on each compositor. None says who asks to paste, nor at once who has copied."""

import asyncio
import os
from abc import abstractmethod
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import anyio
import msgspec

from cu_core.clipboard.board import NOBODY, STRANGER, UNNAMED, Copied, Selection, ServingBoard
from cu_core.errors import Unavailable
from cu_core.system.pipes import read_to_end

READ_SECONDS = 2
MAX_BYTES = 32_000_000
SETTLE_SECONDS = 0.05
TEXT = ("text/plain;charset=utf-8", "text/plain", "UTF8_STRING")
_OURS = "application/x-cu-from-"
"""With a pid, a format that marks what one of cu's processes offers. It holds all the others, for cu's other processes."""
_NOT_CONTENT = frozenset(
    {"TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "GTK_TEXT_BUFFER_CONTENTS"}
)
_SECRET = "x-kde-passwordManagerHint"


class WaylandBoard(ServingBoard):
    """The selections of one session."""

    can_withhold, is_obtrusive = True, False

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self.on_change = lambda selection, pid: None
        self.may_have = lambda pid: True
        self._formats: dict[Selection, Sequence[str]] = {}
        """What each selection offers. One that cannot be seen is missing."""
        self._offered: dict[Selection, Copied] = {}
        self._mark = f"{_OURS}{os.getpid()}"
        self._is_new = self._is_settling = False
        self._refused: set[Selection] = set()
        self._reading = anyio.Lock(fast_acquire=True)
        self._sending: set[asyncio.Task[None]] = set()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _offer(self, selection: Selection, formats: list[str]) -> None: ...

    @abstractmethod
    async def _pipe_from(self, selection: Selection, name: str) -> int: ...

    @abstractmethod
    async def _source_of(
        self, selection: Selection, names: Sequence[str]
    ) -> int | Literal["XWayland"] | None:
        """Where the selection comes from. `names` are its formats, the cheapest first."""

    async def owner(self, selection: Selection) -> int | None:
        names = sorted(
            set(self._formats[selection]) - _NOT_CONTENT, key=lambda name: (name not in TEXT, name)
        )
        with anyio.move_on_after(READ_SECONDS), suppress(OverflowError):
            if (source := await self._source_of(selection, names)) != "XWayland":
                return source
            from cu_core.system.x11 import selection_owner

            return selection_owner(self._environment, selection) or STRANGER
        return STRANGER

    def was_used_within(self, seconds: float, pid: int | None) -> bool:
        """That is not known, so a copy is taken for the user's unless an action is under way or was meant to copy."""
        return True

    def is_serving(self, selection: Selection) -> bool:
        return selection in self._offered

    def as_copied(self, text: str) -> Copied:
        return Copied(dict.fromkeys(TEXT, text.encode()))

    def write(self, selection: Selection, copied: Copied) -> None:
        self.catch_up()
        self._offered.pop(selection, None)
        if copied.formats:
            self._offered[selection], self._is_new = copied, True
        self._refused.discard(selection)
        with suppress(Unavailable):
            self._offer(selection, [*copied.formats, self._mark] if copied.formats else [])

    async def settle(self) -> None:
        for selection in (
            self._refused & self._offered.keys()
        ):  # Qt keeps the nothing that it got from an offer.
            self.write(selection, self._offered[selection])
        if self._is_new:
            self._is_new, self._is_settling = False, True
            try:
                await self._caught_up()
                await anyio.sleep(SETTLE_SECONDS)
            finally:
                self._is_settling = False

    async def read(self, selection: Selection) -> Copied:
        formats: dict[str, bytes] = {}
        with anyio.move_on_after(READ_SECONDS), suppress(OverflowError, Unavailable, msgspec.DecodeError):
            await self._caught_up()
            if selection in self._offered or selection not in self._formats:
                return self._offered.get(selection, Copied({}, is_whole=False))
            names = set(self._formats[selection]) - _NOT_CONTENT
            if mark := _mark_among(self._formats[selection]):
                formats = msgspec.msgpack.decode(await self._fetch(selection, mark), type=dict[str, bytes])
                return Copied(formats, is_secret=_SECRET in names)
            if "image/png" in names:  # An app makes each other kind from the same pixels, and slowly.
                names = {
                    name for name in names if name in ("image/png", "image/svg+xml") or name[:6] != "image/"
                }
            for name in filter(names.__contains__, list(self._formats[selection])):
                formats[name] = await self._fetch(selection, name)
            return Copied(formats, is_secret=_SECRET in names)
        return Copied(formats, is_whole=False)

    async def read_text(self, selection: Selection) -> object:
        with anyio.move_on_after(READ_SECONDS), suppress(OverflowError, Unavailable):
            for name in TEXT:
                if name in self._formats.get(selection, ()):
                    return await self._fetch(selection, name)
        return None

    async def _caught_up(self) -> None:
        self.catch_up()

    async def _fetch(self, selection: Selection, name: str) -> bytes:
        async with self._reading:
            with open(await self._pipe_from(selection, name), "rb", buffering=0) as pipe:
                return await read_to_end(pipe.fileno(), MAX_BYTES)

    def _note_change(self, selection: Selection, formats: Sequence[str], *, is_own: bool) -> None:
        self._formats[selection] = formats
        if not is_own:
            self._offered.pop(selection, None)
            mark = _mark_among(formats)
            stranger = STRANGER if _SECRET in formats else UNNAMED if formats else NOBODY
            self.on_change(selection, int(mark.removeprefix(_OURS)) if mark else stranger)

    def _content(self, selection: Selection, name: str, *, is_for_the_desktop: bool = False) -> bytes:
        """What to give the program that asks for this format."""
        formats = self._offered[selection].formats if selection in self._offered else {}
        if name == self._mark:
            return msgspec.msgpack.encode(formats)
        if is_for_the_desktop or name == _SECRET or (not self._is_settling and self.may_have(None)):
            return bytes(formats.get(name, b""))
        if not self._is_settling:
            self._refused.add(selection)
        return b""

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._sending.add(task := asyncio.create_task(work))
        task.add_done_callback(self._sending.discard)


def _mark_among(formats: Sequence[str]) -> str | None:
    return next(
        (name for name in formats if name.startswith(_OURS) and name.removeprefix(_OURS).isdecimal()), None
    )
