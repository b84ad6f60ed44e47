"""The direct connection to a GTK 3 app, which relies on a private method of dbus-fast."""

import os
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from dbus_fast import Message

from cu_core.desktop.linux.atspi.direct_call import call_directly

METHOD_CALL, METHOD_RETURN = b"l\1", b"l\2"
ONE_DESCRIPTOR = b"\x09\x01u\0" + struct.pack("<I", 1)
"""The header field UNIX_FDS, from the D-Bus specification."""


@pytest.fixture
def listener(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("app")
        listener.listen()
        listener.settimeout(10)
        yield listener


def send_action(pid):
    action = Message(None, "/button", "org.a11y.atspi.Action", "DoAction", signature="i", body=[7])
    return anyio.run(call_directly, "app", pid, action)


def test_an_action_is_serialised_as_dbus_specifies_and_carries_its_socket(listener):
    def play_app():
        with listener.accept()[0] as connection:
            for answer in (b"OK 0\r\n", b"AGREE_UNIX_FD\r\n", METHOD_RETURN):
                greeting = connection.recv(4096)
                connection.sendall(answer)
            action, descriptors, *_ = socket.recv_fds(connection, 4096, 2)
            connection.sendall(METHOD_RETURN)
            return greeting, action, descriptors

    with ThreadPoolExecutor() as pool:
        app = pool.submit(play_app)
        assert send_action(os.getpid())
        greeting, action, descriptors = app.result()
    assert greeting.startswith(b"BEGIN\r\n" + METHOD_CALL) and b"Ping\0" in greeting
    assert action.startswith(METHOD_CALL) and action.endswith(struct.pack("<i", 7))
    assert b"DoAction\0" in action and ONE_DESCRIPTOR in action
    assert len(descriptors) == 1
    os.close(descriptors[0])


def test_nothing_is_sent_to_a_socket_that_is_not_the_apps(listener):
    assert not send_action(os.getpid() + 1)
    with listener.accept()[0] as connection:
        assert connection.recv(4096) == b""
