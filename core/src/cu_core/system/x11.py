"""A connection to an X server, and which process each window there belongs to."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import closing, redirect_stdout, suppress
from typing import Any

from Xlib import display, error

_CLIENT_PID = 2
CONNECTION_ERRORS = (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError)


def connect(environment: Mapping[str, str]) -> Any:
    # python-xlib takes the authority file from our own environment only.
    before = os.environ.get("XAUTHORITY")
    os.environ["XAUTHORITY"] = environment.get("XAUTHORITY") or os.path.expanduser("~/.Xauthority")
    try:
        with redirect_stdout(sys.stderr):  # python-xlib prints its warnings to stdout.
            connection = display.Display(environment["DISPLAY"])
    finally:
        del os.environ["XAUTHORITY"]
        os.environ.update({"XAUTHORITY": before} if before else {})
    # python-xlib 0.33 registers RandR's errors under the numbers of core errors, and then cannot parse those.
    connection.display.error_classes.update(error.xerror_class)
    connection.set_error_handler(lambda *_: None)  # A window can close between any two requests.
    return connection


def window_owners(connection: Any) -> Callable[[int], int]:
    """A function from a window to its process, or 0. It asks the server, since an app can fake _NET_WM_PID."""
    if not connection.has_extension("X-Resource"):
        return lambda window_id: 0
    mask = ~connection.display.info.resource_id_mask
    clients = connection.res_query_client_ids([{"client": 0, "mask": _CLIENT_PID}]).ids
    pids = {client.spec.client & mask: client.value[0] for client in clients if client.value}
    return lambda window_id: pids.get(window_id & mask, 0)


def selection_owner(environment: Mapping[str, str], selection: str) -> int:
    """The process that owns a selection, or 0."""
    with suppress(KeyError, *CONNECTION_ERRORS), closing(connect(environment)) as connection:
        owner = connection.get_selection_owner(connection.get_atom(selection))
        return window_owners(connection)(owner.id) if owner else 0
    return 0
