"""Sends a GTK 3 app an action on a connection of its own. dbus-fast connects only to a bus.

GTK 3 runs an action inside the dispatch of its message, so one that opens a dialog keeps that connection's
lock until the dialog closes. Anything more on the connection goes unanswered, and deadlocks the app at its next
key press. That includes the connection's end. So the message carries our end of the socket with it: the app
holds that open for exactly as long as the action runs, even if cu is killed.
"""

import os
import socket
import struct
from contextlib import suppress

import anyio
from anyio.abc import SocketAttribute
from dbus_fast import Message, MessageType


async def call_directly(path: str, pid: int, message: Message) -> bool:
    """The app answers before it acts."""
    with suppress(OSError, anyio.EndOfStream, anyio.BrokenResourceError):
        async with await anyio.connect_unix(path) as stream:
            own = stream.extra(SocketAttribute.raw_socket)
            if struct.unpack("3i", own.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0] != pid:
                return False  # The path came from the app, and could be anyone's.
            ping = Message(path="/", interface="org.freedesktop.DBus.Peer", member="Ping", serial=1)
            for line, agreement in (
                (b"\0AUTH EXTERNAL %s\r\n" % str(os.getuid()).encode().hex().encode(), b"OK"),
                (b"NEGOTIATE_UNIX_FD\r\n", b"AGREE_UNIX_FD"),
                # A descriptor that arrived in the same read as BEGIN would be dropped.
                (b"BEGIN\r\n" + ping._marshall(False), b""),
            ):
                await stream.send(line)
                if not (await stream.receive()).startswith(agreement):
                    return False
            message.serial, message.unix_fds = 2, [own.fileno()]
            await stream.send_fds(bytes(message._marshall(True)), message.unix_fds)
            return (await stream.receive())[1] == MessageType.METHOD_RETURN.value
    return False
