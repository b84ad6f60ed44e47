"""Lets go of a mouse button so that the press comes to nothing.

A release in place would click, and motion before it would drag. XTEST's extended form can release a button at
another place with no motion between. The window that got the press gets that release too, wherever it happens.
"""

import struct
from typing import Any

from Xlib import X
from Xlib.ext import xinput
from Xlib.protocol import rq

# From XIproto.h, counted from the input extension's first event.
_DEVICE_VALUATOR, _DEVICE_PRESS, _DEVICE_RELEASE = 0, 3, 4
_MORE_EVENTS = 0x80
_IDLE_BUTTON = 10
"""It means nothing to apps. GTK 4 clicks wherever the release is, but drops a press once another button joins it."""


class _FakeDeviceInput(rq.Request):  # type: ignore[misc]
    """python-xlib's own FakeInput takes only a core event."""

    _request = rq.Struct(rq.Card8("opcode"), rq.Opcode(2), rq.RequestLength(), rq.Binary("events"))


def let_go(display: Any, button: int) -> None:
    """Release the button, if it is down, in the far corner of the screen. The pointer ends where it was."""
    root = display.screen().root
    pointer, screen = root.query_pointer(), root.get_geometry()
    if not pointer.mask & X.Button1Mask << button - 1:
        return
    x = 0 if 2 * pointer.root_x > screen.width else screen.width - 1
    y = 0 if 2 * pointer.root_y > screen.height else screen.height - 1
    first = display.query_extension("XInputExtension").first_event
    opcode = display.query_extension("XTEST").major_opcode
    steps = [(_DEVICE_PRESS, _IDLE_BUTTON), (_DEVICE_RELEASE, _IDLE_BUTTON), (_DEVICE_RELEASE, button)]
    for device in display.xinput_query_device(xinput.AllDevices).devices:
        for kind, number in steps if device.name == "Virtual core XTEST pointer" else ():
            change = struct.pack("=BB29xB", first + kind, number, device.deviceid | _MORE_EVENTS)
            place = struct.pack("=BB4xBB2i16x", first + _DEVICE_VALUATOR, device.deviceid, 2, 0, x, y)
            _FakeDeviceInput(display=display.display, opcode=opcode, events=change + place)
    display.xtest_fake_input(X.ButtonRelease, button)  # Whatever came of that, it must not stay down.
    display.xtest_fake_input(X.MotionNotify, x=pointer.root_x, y=pointer.root_y)
