"""Calls on the user's D-Bus session bus."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import anyio
from dbus_fast import AuthError, Message, MessageType
from dbus_fast.aio import MessageBus

from cu_core.errors import Unavailable
from cu_core.system.wayland import runtime_folder

ANSWER_SECONDS = 25
_MISSING = {
    f"org.freedesktop.DBus.Error.{name}"
    for name in ("ServiceUnknown", "NameHasNoOwner", "UnknownObject", "UnknownInterface", "UnknownMethod")
}


class Service(NamedTuple):
    """One interface of one object."""

    name: str
    path: str
    interface: str

    def message(self, member: str, signature: str = "", *body: object, fds: tuple[int, ...] = ()) -> Message:
        return Message(*self, member, signature=signature, body=list(body), unix_fds=list(fds))

    def getting(self, name: str) -> Message:
        properties = self._replace(interface="org.freedesktop.DBus.Properties")
        return properties.message("Get", "ss", self.interface, name)


DAEMON = Service("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
EXTENSION = Service("cu.Windows1", "/cu/Windows", "cu.Windows1")
"""cu's extension for GNOME Shell."""


class CallFailed(Unavailable):
    """A service is missing, does not answer, or answered with an error."""


class ObjectMissing(CallFailed):
    """The service is not running, or has no such object at present."""


class SessionBus:
    """One connection. What a service has opened for it ends when it closes."""

    def __init__(self, connection: MessageBus) -> None:
        self.connection = connection

    @classmethod
    async def connect(cls, environment: Mapping[str, str]) -> "SessionBus":
        address = (
            environment.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={runtime_folder(environment)}/bus"
        )
        try:
            with anyio.fail_after(ANSWER_SECONDS):
                return cls(await MessageBus(address, negotiate_unix_fd=True).connect())
        except (OSError, EOFError, ValueError, AuthError) as error:
            raise CallFailed(f"the session bus cannot be reached ({error})") from None

    def close(self) -> None:
        self.connection.disconnect()

    async def reply_to(self, message: Message) -> Message:
        try:
            with anyio.fail_after(ANSWER_SECONDS):
                reply = await self.connection.call(message)
        except (OSError, EOFError) as error:
            raise CallFailed(f"{message.destination} does not answer ({error!r})") from None
        if reply.message_type is MessageType.ERROR:
            failure = ObjectMissing if reply.error_name in _MISSING else CallFailed
            raise failure(f"{message.destination}: {reply.body[0] if reply.body else reply.error_name}")
        return reply

    async def call(self, message: Message) -> Any:
        """Return the reply's first value, if it has one."""
        return next(iter((await self.reply_to(message)).body), None)

    async def pid_of(self, name: str) -> int | None:
        try:
            return int(await self.call(DAEMON.message("GetConnectionUnixProcessID", "s", name)))
        except CallFailed:
            return None

    async def subscribe(self, name: str, interface: str, handler: Callable[[Message], object]) -> None:
        """Follow the signals of a service that is running. No other program's are taken for them."""
        owner = await self.call(DAEMON.message("GetNameOwner", "s", name))

        def route(message: Message) -> None:
            if (message.message_type, message.sender, message.interface) == (
                MessageType.SIGNAL,
                owner,
                interface,
            ):
                handler(message)

        self.connection.add_message_handler(route)
        await self.call(
            DAEMON.message("AddMatch", "s", f"type='signal',sender='{owner}',interface='{interface}'")
        )
