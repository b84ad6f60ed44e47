"""The clipboard of KDE, sway and others, through the protocol that they offer to clipboard managers."""

import os
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

from cu_core.clipboard.board import SELECTIONS, STRANGER, Selection
from cu_core.clipboard.wayland.board import MAX_BYTES, WaylandBoard
from cu_core.system.pipes import write_and_close, writer_of
from cu_core.system.wayland import CompositorGone, Event, WaylandConnection, program_of, request

MANAGERS = ("ext_data_control_manager_v1", "zwlr_data_control_manager_v1")
"""Two names for the same messages."""
_SETTING: dict[Selection, int] = {"CLIPBOARD": 0, "PRIMARY": 2}
_CHANGES: dict[int, Selection] = {1: "CLIPBOARD", 3: "PRIMARY"}


class DataControlBoard(WaylandBoard):
    """Has a connection of its own, so that it can answer whenever an app asks."""

    def __init__(self, environment: Mapping[str, str], wayland: WaylandConnection, manager: str) -> None:
        super().__init__(environment)
        self._wayland = wayland
        self._formats = dict.fromkeys(SELECTIONS, ())  # KWin says nothing of one that is empty.
        self._announced: dict[int, list[str]] = {}
        self._offers: dict[Selection, int] = {}
        self._sources: dict[Selection, int] = {}
        self._is_writing = False
        self._manager, seat = wayland.bind(manager, 2), wayland.bind("wl_seat")
        self._device = wayland.new_id(self._on_device)
        wayland.send(request(self._manager, 1, self._device, seat))
        wayland.roundtrip()

    def close(self) -> None:
        self._wayland.close()

    def is_connected(self) -> bool:
        return self._wayland.is_connected

    def catch_up(self) -> None:
        with suppress(CompositorGone):
            self._wayland.roundtrip()

    def _offer(self, selection: Selection, formats: list[str]) -> None:
        source = 0
        if formats:
            source = self._wayland.new_id()
            self._wayland.handlers[source] = partial(self._on_source, selection, source)
            self._wayland.send(
                request(self._manager, 0, source) + b"".join(request(source, 0, each) for each in formats)
            )
        self._sources[selection] = source
        self._wayland.send(request(self._device, _SETTING[selection], source))
        self._is_writing = True
        self.catch_up()
        self._is_writing = False

    async def _pipe_from(self, selection: Selection, name: str) -> int:
        reading, writing = os.pipe()
        self._ask_for(selection, name, writing)
        return reading

    async def _source_of(self, selection: Selection, names: Sequence[str]) -> int | Literal["XWayland"]:
        """The owner writes its copy to a descriptor of ours, and the kernel says who wrote to a socket."""
        for name in names:
            reading, writing = socket.socketpair()
            with reading:
                reading.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
                self._ask_for(selection, name, writing.detach())
                if pid := await writer_of(reading, MAX_BYTES):
                    # In a whole Plasma session, the display's socket was made by a wrapper.
                    is_compositor = pid == self._wayland.server_pid or program_of(pid) == "kwin_wayland"
                    return "XWayland" if is_compositor else pid
        return STRANGER

    def _ask_for(self, selection: Selection, name: str, writing: int) -> None:
        if offer := self._offers.get(selection):
            with suppress(CompositorGone):
                self._wayland.send(request(offer, 0, name), [writing])
        os.close(writing)

    def _on_device(self, event: Event) -> None:
        if event.opcode == 0:
            formats = self._announced[offer := event.number()] = []
            self._wayland.handlers[offer] = lambda each: formats.append(each.text())
        elif selection := _CHANGES.get(event.opcode):
            if old := self._offers.get(selection):
                self._wayland.send(request(old, 1))
            offer = self._offers[selection] = event.number()
            formats = self._announced.pop(offer, [])
            self._note_change(
                selection, formats, is_own=self._is_writing and (self._mark in formats or not formats)
            )

    def _on_source(self, selection: Selection, source: int, event: Event) -> None:
        if event.opcode == 0:
            # A late paste of cu's own text must not get what the user had, which has been put back since.
            content = self._content(selection, event.text()) if source == self._sources[selection] else b""
            self._start(write_and_close(event.descriptor(), content))
        else:
            self._wayland.handlers[source] = _on_replaced_source
            self._wayland.send(request(source, 1))


def _on_replaced_source(event: Event) -> None:
    """Requests come until the compositor hears that the source is destroyed. KWin may also cancel it twice.

    Descriptors queue apart from their events, so one that was left would be taken for the next request's.
    """
    if event.opcode == 0:
        os.close(event.descriptor())
