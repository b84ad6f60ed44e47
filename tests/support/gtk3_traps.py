"""A GTK 3 window whose tree or input can mislead. It prints what happens to it, and ends at Quit."""

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402


def button(label, on_click):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: on_click())
    return made


def replace():
    """Its alert belongs to the main window, and is modal for both."""
    dialog = Gtk.Window(title="Replace", type_hint=Gdk.WindowTypeHint.DIALOG)
    dialog.add(button("Replace All", tell))
    dialog.show_all()


def tell():
    alert = Gtk.MessageDialog(transient_for=window, modal=True, text="2 replaced", buttons=Gtk.ButtonsType.OK)
    alert.connect("response", lambda *_: alert.destroy())
    alert.show()


def choose():
    chooser = Gtk.FileChooserDialog(title="Choose", transient_for=window, action=Gtk.FileChooserAction.OPEN)
    chooser.add_button("Open", 1)
    chooser.run()


def pane(text):
    view = Gtk.TextView(hexpand=True)
    view.get_buffer().set_text(text)
    return view


window, grid = Gtk.Window(title="Traps"), Gtk.Grid(column_spacing=4)
drawing = Gtk.DrawingArea(can_focus=True, width_request=400, height_request=300)
drawing.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
drawing.connect("button-press-event", lambda _, event: print(event.type.value_nick))
places = Gtk.ComboBoxText()
for option in ("Home", "Other"):
    places.append_text(option)
places.set_active(0)
places.connect("changed", lambda box: box.get_active() == 1 and box.set_active(-1))
grid.attach(drawing, 0, 0, 4, 1)
grid.attach(pane("old\ntext"), 0, 1, 2, 1)
grid.attach(pane("newer\ntext"), 2, 1, 2, 1)
controls = button("Replace...", replace), button("Open...", choose), places, button("Quit", Gtk.main_quit)
for column, control in enumerate(controls):
    grid.attach(control, column, 2, 1, 1)
window.add(grid)
window.show_all()
Gtk.main()
