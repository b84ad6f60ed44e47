"""Asks an X display's windows to close, and sees which stay."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from Xlib import X, error
from Xlib.protocol import event

from cu_core.desktop.linux.x11.server import XServer
from cu_core.errors import Unavailable
from cu_core.system.x11 import CONNECTION_ERRORS

CLOSE_SECONDS = 10


class OpenWindow(NamedTuple):
    """A top-level window, whether or not cu can tell which app it belongs to."""

    id: int
    pid: int
    title: str
    owner: int | None
    """For a dialog, the window that it belongs to."""
    is_modal: bool
    can_be_asked: bool


@contextmanager
def connected(environment: Mapping[str, str]) -> Iterator[XServer]:
    try:
        server = XServer(environment)
        yield server
        server.display.close()
    except CONNECTION_ERRORS as cause:
        raise Unavailable(f"its display cannot be reached ({cause})") from None


def open_windows(server: XServer) -> list[OpenWindow]:
    owner_of, found = server.owners(), []
    for each in server.managed():
        with suppress(error.XError):
            # This raises for a closed window, which a window manager that has died still lists.
            server.window(each).get_attributes()
            if not server.has(
                each, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DESKTOP", "_NET_WM_WINDOW_TYPE_DOCK"
            ):
                found.append(
                    OpenWindow(
                        each,
                        owner_of(each),
                        server.text(each, "_NET_WM_NAME") or server.text(each, "WM_NAME", "latin-1"),
                        next(iter(server.property(each, "WM_TRANSIENT_FOR")), None),
                        server.has(each, "_NET_WM_STATE", "_NET_WM_STATE_MODAL"),
                        server.has(each, "WM_PROTOCOLS", "WM_DELETE_WINDOW"),
                    )
                )
    return found


def close_windows(server: XServer, sparing: Collection[int]) -> list[OpenWindow]:
    """Ask each window once, except those of the processes in `sparing`. Returns the windows that stay."""
    deadline, asked = time.monotonic() + CLOSE_SECONDS, set[int]()
    first = {each.id for each in open_windows(server)}
    while True:
        windows = open_windows(server)
        listed = {each.id for each in windows}
        # A window with a modal dialog waits for an answer, and closing the dialog would give one.
        asking = {each.owner for each in windows if each.is_modal}
        pending = {
            each.id
            for each in windows
            if each.can_be_asked
            and each.pid not in sparing
            and each.owner not in listed
            and each.id not in asking
        }
        if not pending or time.monotonic() > deadline:
            return windows
        # A window that has appeared since may be the app's question.
        for window_id in (pending & first) - asked:
            _ask_to_close(server, window_id)
            asked.add(window_id)
        time.sleep(0.05)


def _ask_to_close(server: XServer, window_id: int) -> None:
    # Not through the window manager, which kills an app that it cannot ask, and which may have died.
    atom = server.display.get_atom
    data = (32, [atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
    server.window(window_id).send_event(
        event.ClientMessage(window=window_id, client_type=atom("WM_PROTOCOLS"), data=data)
    )
    server.display.flush()
