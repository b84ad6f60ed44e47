"""A client of the Wayland wire protocol, for the few extensions that cu uses."""

import array
import asyncio
import itertools
import os
import socket
import struct
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cu_core.errors import Unavailable

ANSWER_SECONDS = 10
_DISPLAY, _REGISTRY = 1, 2
_MAX_DESCRIPTORS = 28


class CompositorGone(Unavailable):
    """The compositor has closed the connection, or does not answer."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"the connection to the compositor was lost ({cause})")


class Event:
    """One message from the compositor. Its arguments are read in order."""

    def __init__(self, opcode: int, body: bytes, descriptors: list[int]) -> None:
        self.opcode = opcode
        self._body = body
        self._descriptors = descriptors

    def number(self) -> int:
        number, self._body = int(struct.unpack_from("I", self._body)[0]), self._body[4:]
        return number

    def text(self) -> str:
        size = self.number()
        text, self._body = self._body[: max(0, size - 1)], self._body[size + -size % 4 :]
        return text.decode(errors="replace")

    def descriptor(self) -> int:
        return self._descriptors.pop(0)


def request(target: int, opcode: int, *arguments: int | str) -> bytes:
    body = b""
    for each in arguments:
        if isinstance(each, str):
            text = each.encode() + b"\0"
            body += struct.pack("I", len(text)) + text + bytes(-len(text) % 4)
        else:
            body += struct.pack("I", each & 0xFFFF_FFFF)
    return struct.pack("II", target, (8 + len(body)) << 16 | opcode) + body


def runtime_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")


def program_of(pid: int) -> str:
    with suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text("utf-8", "replace").strip()
    return ""


class WaylandConnection:
    """Requests block, as they do in libwayland. Events are handled as they come, by the running event loop."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.globals: dict[str, tuple[int, int]] = {}
        """The name and the version of the first global of each interface."""
        self.handlers: dict[int, Callable[[Event], object]] = {
            _DISPLAY: self._on_display,
            _REGISTRY: self._on_registry,
        }
        self.is_connected = True
        self._ids = itertools.count(_REGISTRY + 1)
        self._free_ids: list[int] = []
        self._unread = b""
        self._descriptors: list[int] = []
        self._loop = asyncio.get_running_loop()
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(
                str(runtime_folder(environment) / (environment.get("WAYLAND_DISPLAY") or "wayland-0"))
            )
        except OSError as error:
            self.socket.close()
            raise CompositorGone(error) from None
        credentials = self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        self.server_pid, self.server_uid, _ = struct.unpack("iII", credentials)
        self.socket.settimeout(ANSWER_SECONDS)
        self._loop.add_reader(self.socket, self._on_readable)
        self.send(request(_DISPLAY, 1, _REGISTRY))
        self.roundtrip()

    def close(self) -> None:
        if self.is_connected:
            self.is_connected = False
            self._loop.remove_reader(self.socket)
            self.socket.close()

    def new_id(self, handler: Callable[[Event], object] = id) -> int:
        new = self._free_ids.pop() if self._free_ids else next(self._ids)
        self.handlers[new] = handler
        return new

    def bind(self, interface: str, version: int = 1, handler: Callable[[Event], object] = id) -> int:
        name, offered = self.globals[interface]
        self.send(request(_REGISTRY, 0, name, interface, min(version, offered), new := self.new_id(handler)))
        return new

    def send(self, message: bytes, descriptors: Sequence[int] = ()) -> None:
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors))]
        try:
            self.socket.sendmsg([message], rights if descriptors else [])
        except OSError as error:
            self.close()
            raise CompositorGone(error) from None

    def roundtrip(self) -> None:
        """Return once the compositor has handled every request so far, and its events have been handled here."""
        answers: list[Event] = []
        self.send(request(_DISPLAY, 0, self.new_id(answers.append)))
        while not answers:
            self._receive()

    def _on_readable(self) -> None:
        try:
            self.roundtrip()  # A plain read would block if another roundtrip has since taken what had come.
        except CompositorGone:
            self.close()

    def _receive(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self.socket, 65536, _MAX_DESCRIPTORS)
            if not data:
                raise ConnectionResetError("it has closed")
        except OSError as error:
            self.close()
            raise CompositorGone(error) from None
        self._unread += data
        self._descriptors += descriptors
        while len(self._unread) >= 8:
            source, word = struct.unpack_from("II", self._unread)
            if len(self._unread) < (size := word >> 16):
                break
            body, self._unread = self._unread[8:size], self._unread[size:]
            self.handlers.get(source, id)(Event(word & 0xFFFF, body, self._descriptors))

    def _on_display(self, event: Event) -> None:
        if event.opcode == 0:
            _, _, complaint = event.number(), event.number(), event.text()
            self.close()
            raise CompositorGone(complaint)
        self.handlers.pop(freed := event.number(), None)
        self._free_ids.append(freed)

    def _on_registry(self, event: Event) -> None:
        if event.opcode == 0:
            name, interface = event.number(), event.text()
            self.globals.setdefault(interface, (name, event.number()))
