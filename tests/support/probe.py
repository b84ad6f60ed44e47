"""A GTK 3 or Qt window that logs what it receives. Usage, with the system's Python: probe.py gtk|qt TITLE LOG COLOUR

It has a field, a menu, and a pad of that colour with a red square on it. Pad events are logged in the pad's own units.
F2 reads the clipboard.
"""

import json
import sys

toolkit, title, log_path, colour = sys.argv[1:]
SIZE = (640, 440) if title == "Decoy" else (420, 320)
SQUARE = (100, 60, 20, 20)
events = open(log_path, "a", buffering=1)  # noqa: SIM115


def log(*event):
    print(json.dumps(event), file=events)


def log_wheel(right, down, step="smooth"):
    if right or down:
        log("wheel", ("up", "down")[down > 0] if down else ("left", "right")[right > 0])
    elif step != "smooth":
        log("wheel", step)


def run_gtk():
    import gi

    gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
    from gi.repository import Gdk, GLib, Gtk

    def held(event):
        masks = {"ctrl": Gdk.ModifierType.CONTROL_MASK, "shift": Gdk.ModifierType.SHIFT_MASK}
        return [name for name, mask in masks.items() if event.state & mask]

    def block(name, width, height):
        box, style = Gtk.EventBox(width_request=width, height_request=height), Gtk.CssProvider()
        style.load_from_data(f"* {{background: {name}}}".encode())
        box.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        return box

    def pressed(_, event):
        if event.type == Gdk.EventType.BUTTON_PRESS:
            log("button", event.button, round(event.x), round(event.y), held(event))
        elif event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS:
            log("double click")
        if event.button == 3:
            menu.popup_at_pointer(event)

    def key_pressed(_, event):
        log("key", Gdk.keyval_name(event.keyval), held(event))
        if event.keyval == Gdk.KEY_F2:
            Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).request_text(lambda _, text: log("pasted", text or ""))

    window = Gtk.Window(title=title, default_width=SIZE[0], default_height=SIZE[1])
    window.set_titlebar(Gtk.HeaderBar(title=title))
    column, field, button = Gtk.Box(orientation="vertical"), Gtk.Entry(), Gtk.Button(label="Press")
    pad, layout, menu, item = block(colour, 1, 1), Gtk.Fixed(), Gtk.Menu(), Gtk.MenuItem(label="Pick")
    field.get_accessible().set_name("Field")
    layout.put(block("#ff0000", *SQUARE[2:]), *SQUARE[:2])
    pad.set_above_child(True)
    pad.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.SMOOTH_SCROLL_MASK)
    pad.add(layout)
    menu.add(item)
    menu.attach_to_widget(pad)
    menu.show_all()
    for child in (field, button, pad):
        column.pack_start(child, child is pad, True, 0)
    window.add(column)
    window.connect("key-press-event", key_pressed)
    window.connect("key-release-event", lambda _, event: log("key up", Gdk.keyval_name(event.keyval)))
    window.connect("notify::is-active", lambda *_: log("active", window.is_active()))
    window.connect("destroy", Gtk.main_quit)
    field.connect("changed", lambda _: log("text", field.get_text()))
    button.connect("button-press-event", lambda _, event: log("on button", event.button))
    button.connect("enter-notify-event", lambda *_: log("over button"))
    item.connect("activate", lambda _: log("picked"))
    pad.connect("button-press-event", pressed)
    pad.connect("button-release-event", lambda _, e: log("button up", e.button, round(e.x), round(e.y)))
    pad.connect(
        "scroll-event", lambda _, event: log_wheel(*event.get_scroll_deltas()[1:], event.direction.value_nick)
    )
    window.show_all()
    GLib.idle_add(log, "shown", "wayland" if "Wayland" in type(window.get_display()).__name__ else "x11")
    Gtk.main()


def run_qt():
    from PyQt5 import QtWidgets as widgets
    from PyQt5.QtCore import QEvent, QObject, Qt, QTimer
    from PyQt5.QtGui import QKeySequence

    buttons = {Qt.LeftButton: 1, Qt.MiddleButton: 2, Qt.RightButton: 3}
    modifiers = {Qt.Key_Control: "Control_L", Qt.Key_Shift: "Shift_L", Qt.Key_Alt: "Alt_L"}

    def held(event):
        masks = {"ctrl": Qt.ControlModifier, "shift": Qt.ShiftModifier}
        return [name for name, mask in masks.items() if event.modifiers() & mask]

    def name_of(event):
        name = modifiers.get(event.key()) or QKeySequence(event.key()).toString()
        return name.lower() if len(name) == 1 and "shift" not in held(event) else name

    class Watcher(QObject):
        def eventFilter(self, source, event):
            kind = event.type()
            if source is window.windowHandle() and kind == QEvent.KeyPress:
                log("key", name_of(event), held(event))
                if event.key() == Qt.Key_F2:
                    log("pasted", app.clipboard().text())
            elif source is window.windowHandle() and kind == QEvent.KeyRelease:
                log("key up", name_of(event))
            elif source is window and kind == QEvent.ActivationChange:
                log("active", window.isActiveWindow())
            elif source is button and kind == QEvent.MouseButtonPress:
                log("on button", buttons[event.button()])
            return False

    class Pad(widgets.QLabel):
        def mousePressEvent(self, event):
            log("button", buttons[event.button()], event.x(), event.y(), held(event))
            if event.button() == Qt.RightButton:
                menu.popup(event.globalPos())

        def mouseDoubleClickEvent(self, event):
            self.mousePressEvent(event)
            log("double click")

        def mouseReleaseEvent(self, event):
            log("button up", buttons[event.button()], event.x(), event.y())

        def wheelEvent(self, event):
            log_wheel(-event.angleDelta().x(), -event.angleDelta().y())

    app = widgets.QApplication([title])
    window, pad, watcher = widgets.QWidget(windowTitle=title), Pad(), Watcher()
    field, button = widgets.QLineEdit(accessibleName="Field"), widgets.QPushButton("Press")
    menu, square, column = widgets.QMenu(window), widgets.QLabel(pad), widgets.QVBoxLayout(window)
    pad.setStyleSheet(f"background: {colour}")
    square.setStyleSheet("background: #ff0000")
    square.setGeometry(*SQUARE)
    square.setAttribute(Qt.WA_TransparentForMouseEvents)
    for child in (field, button, pad):
        column.addWidget(child)
    menu.addAction("Pick", lambda: log("picked"))
    field.textChanged.connect(lambda text: log("text", text))
    app.installEventFilter(watcher)
    window.resize(*SIZE)
    window.show()
    QTimer.singleShot(0, lambda: log("shown", "wayland" if app.platformName() == "wayland" else "x11"))
    app.exec()


{"gtk": run_gtk, "qt": run_qt}[toolkit]()
