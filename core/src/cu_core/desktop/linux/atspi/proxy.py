"""Calls to one app over the accessibility bus: pipelined, and each with a deadline."""

import asyncio
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote

import anyio
from dbus_fast import Message, MessageType, Variant, is_bus_name_valid
from dbus_fast.aio import MessageBus

from cu_core.desktop.linux.atspi.constants import PREFIX, ROOT, Ref, is_well_typed, refs
from cu_core.desktop.linux.atspi.direct_call import call_directly
from cu_core.desktop.linux.waiting import SILENCE_SECONDS, AppNotResponding
from cu_core.errors import CuError

IN_FLIGHT = 48
"""The most calls that may await a reply. More would fill the socket, which dbus-fast takes for a broken connection."""
BUS_DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
_PROPERTIES = "org.freedesktop.DBus.Properties"

PendingReply = asyncio.Future[Any]
"""Resolves to the reply's one value, or a list of several. An error, usually from a vanished element, gives None."""


class MalformedReply(CuError):
    """An app replied with a value of the wrong type."""

    def __init__(self, asked: str) -> None:
        super().__init__(
            f"the app's accessibility support gave a malformed answer to {asked}. "
            "Use getScreenshot(), points and keys."
        )


class AppProxy:
    """Makes the calls to one app, many at a time, and notices when the app stops answering."""

    def __init__(self, bus: MessageBus, name: str, waiting: dict[int, "AppProxy"]) -> None:
        self.name = name
        self.pid = 0
        self.toolkit = ""
        """`gtk3` (LibreOffice too), `gtk4`, `qt`, or else the name that the toolkit gives itself."""
        self.is_office = False
        """Whether it is LibreOffice, which calls its toolkit GTK."""
        self.is_silent = False
        self.shown: deque[Ref] = deque(maxlen=200)
        """The elements that the app lately announced as showing: see `AccessibilityBus.follow_showing`."""
        self._direct_socket: str | None = None
        self._bus = bus
        self._loop = asyncio.get_running_loop()
        self._malformed = ""
        self._sent: dict[int, tuple[Message, PendingReply]] = {}
        self._queued: deque[tuple[Message, PendingReply]] = deque()
        self._silence_seconds: float = SILENCE_SECONDS
        self._last_heard = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._waiting = waiting

    @contextmanager
    def responding(self, seconds: float = SILENCE_SECONDS) -> Iterator[None]:
        """Raise `AppNotResponding` or `MalformedReply` at the end of the block, if a call in it met either.

        Inside the block such a call only gives None, as does every call after the app has been silent for
        `seconds`.
        """
        self.is_silent, self._malformed, self._silence_seconds = False, "", seconds
        try:
            yield
        except CuError:
            # An error of any kind may come of those Nones, and is then replaced by its real cause.
            if not (self.is_silent or self._malformed):
                raise
        if self.is_silent:
            raise AppNotResponding
        if asked := self._malformed:
            self._malformed = ""
            raise MalformedReply(asked)

    def call(self, ref: Ref, interface: str, member: str, signature: str = "", *body: object) -> PendingReply:
        reply: PendingReply = self._loop.create_future()
        if self.is_silent or not self._bus.connected:
            reply.set_result(None)
        else:
            self._queued.append((_message(ref, interface, member, signature, body), reply))
            self._send_queued()
        return reply

    def get(self, ref: Ref, interface: str, name: str) -> PendingReply:
        # Properties are read one at a time, because GetAll crashes Qt 5 apps.
        return self.call(ref, _PROPERTIES, "Get", "ss", PREFIX + interface, name)

    def set(self, ref: Ref, interface: str, name: str, value: Variant) -> PendingReply:
        return self.call(ref, _PROPERTIES, "Set", "ssv", PREFIX + interface, name, value)

    async def children(self, ref: Ref) -> list[Ref]:
        return refs(await self.call(ref, "Accessible", "GetChildren"))

    async def learn_toolkit(self) -> None:
        if not self.toolkit:
            root = (self.name, ROOT)
            name, version = (
                self.get(root, "Application", "ToolkitName"),
                self.get(root, "Application", "Version"),
            )
            with suppress(OSError):
                self.is_office = os.readlink(f"/proc/{self.pid}/exe").endswith("/soffice.bin")
            toolkit = (await name or "").lower()
            is_gtk4 = toolkit == "gtk" and (await version or "").startswith("4")
            self.toolkit = "gtk4" if is_gtk4 else "gtk3" if toolkit in ("gtk", "gail", "vcl") else toolkit

    async def can_act(self) -> bool:
        """Return False for a GTK 3 app whose own socket is out of reach, as in a sandbox.

        An action sent over the bus could freeze such an app: see `direct_call.py`.
        """
        if self.toolkit == "gtk3" and self._direct_socket is None:
            address = await self.call((self.name, ROOT), "Application", "GetApplicationBusAddress") or ""
            path = unquote(address.removeprefix("unix:path=").partition(",")[0])
            self._direct_socket = path if os.path.exists(path) else None
        return self.toolkit != "gtk3" or self._direct_socket is not None

    async def act(self, ref: Ref, number: int) -> bool:
        """Do an element's action, which may open a modal dialog and not return until that has closed."""
        if not await self.can_act():
            return False
        if self._direct_socket:
            with anyio.move_on_after(self._silence_seconds):
                return await call_directly(
                    self._direct_socket, self.pid, _message(ref, "Action", "DoAction", "i", (number,))
                )
            raise AppNotResponding
        return await self.call_unanswered(ref, "Action", "DoAction", "i", number)

    async def call_unanswered(
        self, ref: Ref, interface: str, member: str, signature: str, *body: object
    ) -> bool:
        """Make a call that the app may never answer.

        Apps take calls in order, so an answer to a second call shows that the first has been carried out.
        """
        pending = self.call(ref, interface, member, signature, *body)
        await asyncio.wait(
            [pending, self.call(ref, "Accessible", "GetRole")], return_when=asyncio.FIRST_COMPLETED
        )
        if pending.done():
            return bool(pending.result())
        self._sent = {serial: sent for serial, sent in self._sent.items() if sent[1] is not pending}
        return True

    def receive(self, message: Message) -> None:
        self._last_heard = self._loop.time()
        question, reply = self._sent.pop(message.reply_serial, (None, None))
        if question and reply and not reply.done():
            is_answer = message.message_type is MessageType.METHOD_RETURN
            reply.set_result(self._value_of(question, message) if is_answer else None)
        self._send_queued()

    def _value_of(self, question: Message, answer: Message) -> Any:
        asked = str(question.body[1] if question.member == "Get" else question.member)
        value, signature = answer.body[0] if len(answer.body) == 1 else answer.body, answer.signature
        if type(value) is Variant:
            value, signature = value.value, value.signature
        if is_well_typed(asked, signature):
            return value
        self._malformed = self._malformed or asked
        return None

    def _send_queued(self) -> None:
        while self._queued and len(self._sent) < IN_FLIGHT:
            message, reply = self._queued.popleft()
            if reply.done():
                continue
            if not self._sent:
                self._last_heard = self._loop.time()
            self._timer = self._timer or self._loop.call_later(1, self._check_silence)
            self._bus.send(message)
            self._sent[message.serial] = message, reply
            self._waiting[message.serial] = self

    def _check_silence(self) -> None:
        self._timer = None
        if (
            self._sent
            and self._loop.time() - self._last_heard < self._silence_seconds - 0.01
            and self._bus.connected
        ):
            self._timer = self._loop.call_later(0.25, self._check_silence)
        elif self._sent:
            self.is_silent = True
            for _, reply in [*self._sent.values(), *self._queued]:
                if not reply.done():
                    reply.set_result(None)
            self._sent.clear()
            self._queued.clear()


def _message(ref: Ref, interface: str, member: str, signature: str, body: tuple[object, ...]) -> Message:
    interface = interface if "." in interface else PREFIX + interface
    # The bus drops a client that sends a bad name, and names come from apps.
    destination = ref[0] if is_bus_name_valid(ref[0]) else BUS_DAEMON[0]
    return Message(
        destination, ref[1], interface, member, signature=signature, body=list(body), validate=False
    )
