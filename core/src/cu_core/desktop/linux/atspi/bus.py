"""The connection to the accessibility bus: it lists the apps there, and routes each reply to its proxy."""

from contextlib import suppress

import anyio
from dbus_fast import AuthError, Message, MessageType
from dbus_fast.aio import MessageBus

from cu_core.desktop.linux.atspi.constants import ROOT
from cu_core.desktop.linux.atspi.proxy import BUS_DAEMON, AppProxy
from cu_core.desktop.linux.waiting import SILENCE_SECONDS

_REGISTRY = ("org.a11y.atspi.Registry", ROOT)


class AccessibilityBus:
    """The D-Bus bus on which apps publish their elements."""

    def __init__(self, bus: MessageBus) -> None:
        self._bus = bus
        self._waiting: dict[int, AppProxy] = {}
        self._system = self._proxy("")
        self._apps: dict[str, AppProxy] = {}
        self._followed: set[AppProxy] = set()
        bus.add_message_handler(self._route)

    @classmethod
    async def connect(cls, address: str | None, session_address: str | None) -> "AccessibilityBus | None":
        """Connect to `address`, or else to the address that the session bus gives. None if neither works."""
        bus = await _connect(address)
        if bus is None and (session := await _connect(session_address)):
            try:
                with anyio.move_on_after(SILENCE_SECONDS):
                    reply = await session.call(
                        Message("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
                    )
                    if reply.message_type is MessageType.METHOD_RETURN:
                        bus = await _connect(reply.body[0])
            finally:
                session.disconnect()
        return cls(bus) if bus else None

    @property
    def is_connected(self) -> bool:
        return self._bus.connected

    def close(self) -> None:
        self._bus.disconnect()

    async def apps(self) -> list[AppProxy]:
        """List the apps on the bus. No app is asked anything, so a frozen one cannot delay the list."""
        self._system.is_silent = False
        names = [name for name, _ in await self._system.children(_REGISTRY)]
        for name in set(names) - self._apps.keys():
            proxy = self._apps[name] = self._proxy(name)
            proxy.pid = (
                await self._system.call(BUS_DAEMON, BUS_DAEMON[0], "GetConnectionUnixProcessID", "s", name)
                or 0
            )
        self._apps = {name: self._apps[name] for name in names}
        return list(self._apps.values())

    async def follow_showing(self, proxy: AppProxy) -> None:
        """Record in `proxy.shown` each element that the app announces as showing.

        Qt leaves its popup menus out of its tree, so these announcements are the only way to find one.
        """
        if proxy not in self._followed:
            self._followed.add(proxy)
            rule = f"type='signal',sender='{proxy.name}',member='StateChanged',arg0='showing'"
            await self._system.call(BUS_DAEMON, BUS_DAEMON[0], "AddMatch", "s", rule)
            registry = (_REGISTRY[0], "/org/a11y/atspi/registry")
            await self._system.call(
                registry, "Registry", "RegisterEvent", "s", "object:state-changed:showing"
            )

    def _proxy(self, name: str) -> AppProxy:
        return AppProxy(self._bus, name, self._waiting)

    def _route(self, message: Message) -> bool | None:
        if proxy := self._waiting.pop(message.reply_serial, None):
            proxy.receive(message)
            return True
        if (
            message.member == "StateChanged"
            and message.body[:2] == ["showing", 1]
            and message.sender in self._apps
        ):
            self._apps[message.sender].shown.append((message.sender, message.path or ROOT))
        return None


async def _connect(address: str | None) -> MessageBus | None:
    with anyio.move_on_after(SILENCE_SECONDS), suppress(OSError, EOFError, ValueError, AuthError):
        return await MessageBus(address).connect() if address else None
    return None
