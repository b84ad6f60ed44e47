"""Sends an action to a GTK 3 app over a new connection to the app's own socket.

GTK 3 runs an action while it dispatches the message, so an action that opens a dialog holds that connection's
lock until the dialog closes. Anything more on the connection, even its closing, goes unanswered and deadlocks
the app at its next key press. So each action gets its own connection, and the message carries our end of the
socket. The app then keeps the connection open for as long as the action runs, even if cu is killed.

The handshake is written out here because dbus-fast can connect only to a bus.
"""

import os
import socket
import struct
from contextlib import suppress

import anyio
from anyio.abc import SocketAttribute
from dbus_fast import Message, MessageType


async def call_directly(path: str, pid: int, message: Message) -> bool:
    """Send the message to the socket of process `pid`, and say whether the app accepted it.

    The app answers before it runs the action, so this does not wait for a dialog to close.
    """
    with suppress(OSError, anyio.EndOfStream, anyio.BrokenResourceError):
        async with await anyio.connect_unix(path) as stream:
            own = stream.extra(SocketAttribute.raw_socket)
            if struct.unpack("3i", own.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0] != pid:
                return False  # The path came from the app, and could be anyone's.
            ping = Message(path="/", interface="org.freedesktop.DBus.Peer", member="Ping", serial=1)
            # dbus-fast has no public way to serialise a message, so this uses its private `_marshall`.
            # tests/desktop/test_direct_call.py fails if that changes.
            for line, agreement in (
                (b"\0AUTH EXTERNAL %s\r\n" % str(os.getuid()).encode().hex().encode(), b"OK"),
                (b"NEGOTIATE_UNIX_FD\r\n", b"AGREE_UNIX_FD"),
                # The app drops a descriptor that it reads together with BEGIN, so a ping goes first.
                (b"BEGIN\r\n" + ping._marshall(False), b""),
            ):
                await stream.send(line)
                if not (await stream.receive()).startswith(agreement):
                    return False
            message.serial, message.unix_fds = 2, [own.fileno()]
            await stream.send_fds(bytes(message._marshall(True)), message.unix_fds)
            return (await stream.receive())[1] == MessageType.METHOD_RETURN.value
    return False
