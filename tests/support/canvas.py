"""A window with no accessibility tree, which logs the input that it gets. Usage: canvas.py TITLE LOG SIZE"""

import json
import sys

from Xlib import XK, X, display

title, log, size = sys.argv[1:]
KINDS = {
    X.KeyPress: "key",
    X.KeyRelease: "key up",
    X.ButtonPress: "button",
    X.ButtonRelease: "button up",
    X.MotionNotify: "dragged",
    X.FocusOut: "focus lost",
}
connection = display.Display()
mask = X.KeyPressMask | X.KeyReleaseMask | X.ButtonPressMask | X.ButtonReleaseMask | X.FocusChangeMask
mask |= X.ButtonMotionMask
window = connection.screen().root.create_window(
    0, 0, *map(int, size.split("x")), 0, X.CopyFromParent, background_pixel=0x200040, event_mask=mask
)
window.set_wm_name(title)
window.set_wm_hints(flags=1, input=1)
window.map()
names = {number: name[3:] for name, number in vars(XK).items() if name.startswith("XK_")}
with open(log, "w", buffering=1) as events:
    while True:
        event = connection.next_event()
        if event.type in (X.KeyPress, X.KeyRelease):
            detail = [names.get(connection.keycode_to_keysym(event.detail, 0)), event.state]
        elif event.type in (X.ButtonPress, X.ButtonRelease, X.MotionNotify):
            detail = [event.detail, event.event_x, event.event_y, event.state]
        elif event.type == X.FocusOut and event.mode == X.NotifyNormal:
            detail = []
        elif event.type == X.FocusOut and event.mode == X.NotifyGrab:
            print(json.dumps(["keyboard grabbed"]), file=events)
            continue
        else:
            continue
        print(json.dumps([KINDS[event.type], *detail]), file=events)
