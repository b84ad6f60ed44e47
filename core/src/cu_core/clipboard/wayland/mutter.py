"""GNOME's clipboard. Mutter shares it through a remote desktop session. That is never started, and controls nothing."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

import anyio
from dbus_fast import Message, Variant

from cu_core.clipboard.board import STRANGER, Selection
from cu_core.clipboard.wayland.board import WaylandBoard
from cu_core.system.pipes import write_and_close
from cu_core.system.session_bus import EXTENSION, CallFailed, Service, SessionBus

MUTTER = Service(
    "org.gnome.Mutter.RemoteDesktop", "/org/gnome/Mutter/RemoteDesktop", "org.gnome.Mutter.RemoteDesktop"
)
_KEPT_BY_MUTTER = ("text/plain", "image/png", "image/jpeg")
_BUSY_SECONDS = 0.005


class MutterBoard(WaylandBoard):
    """It cannot see the primary selection."""

    def __init__(self, environment: Mapping[str, str], bus: SessionBus, path: str) -> None:
        super().__init__(environment)
        self._bus = bus
        self._session = Service(MUTTER.name, path, f"{MUTTER.interface}.Session")
        self._formats["CLIPBOARD"] = ()
        self._is_closed = self._mutter_will_ask = False

    @classmethod
    async def open(cls, environment: Mapping[str, str], bus: SessionBus) -> "MutterBoard":
        board = cls(environment, bus, await bus.call(MUTTER.message("CreateSession")))
        await bus.subscribe(MUTTER.name, board._session.interface, board._on_signal)
        await bus.call(board._session.message("EnableClipboard", "a{sv}", {}))
        return board

    def close(self) -> None:
        self._bus.close()

    def is_connected(self) -> bool:
        return self._bus.connection.connected and not self._is_closed

    async def _caught_up(self) -> None:
        with suppress(CallFailed):
            await self._bus.call(MUTTER.getting("Version"))

    def _offer(self, selection: Selection, formats: list[str]) -> None:
        if selection == "CLIPBOARD" and self.is_connected():
            # Mutter at once takes a copy, which is what the user is left with if this process ends.
            self._mutter_will_ask = any(name.startswith(_KEPT_BY_MUTTER) for name in formats)
            options = {"mime-types": Variant("as", formats)} if formats else {}
            self._bus.connection.send(self._session.message("SetSelection", "a{sv}", options))

    async def _pipe_from(self, selection: Selection, name: str) -> int:
        """Mutter closes a pipe a moment before it counts that read as ended. The caller limits the time."""
        while True:
            try:
                return (await self._bus.reply_to(self._session.message("SelectionRead", "s", name))).unix_fds[
                    0
                ]
            except CallFailed as error:
                if "in parallel" not in str(error):
                    raise
            await anyio.sleep(_BUSY_SECONDS)

    async def _source_of(
        self, selection: Selection, names: Sequence[str]
    ) -> int | Literal["XWayland"] | None:
        """Mutter passes each paste on itself, so only cu's extension can tell."""
        with suppress(CallFailed):
            pid, is_x11 = (await self._bus.reply_to(EXTENSION.message("Copier"))).body
            return "XWayland" if is_x11 else int(pid) or STRANGER
        return None

    def _on_signal(self, signal: Message) -> None:
        if signal.path != self._session.path:
            return
        if signal.member == "SelectionOwnerChanged":
            facts = {name: each.value for name, each in signal.body[0].items()}
            formats = facts.get("mime-types", [])
            if formats and not isinstance(formats[0], str):  # Some versions wrap the list in a structure.
                formats = formats[0]
            self._note_change("CLIPBOARD", formats, is_own=bool(facts.get("session-is-owner")))
        elif signal.member == "SelectionTransfer":
            is_mutter, self._mutter_will_ask = self._mutter_will_ask, False
            content = self._content("CLIPBOARD", signal.body[0], is_for_the_desktop=is_mutter)
            self._start(self._transfer(signal.body[1], content))
        elif signal.member == "Closed":
            self._is_closed = True

    async def _transfer(self, serial: int, content: bytes) -> None:
        with suppress(CallFailed):
            pipe = await self._bus.reply_to(self._session.message("SelectionWrite", "u", serial))
            await write_and_close(pipe.unix_fds[0], content)
            await self._bus.call(self._session.message("SelectionWriteDone", "ub", serial, True))
