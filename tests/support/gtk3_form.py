"""A GTK 3 window with a field and a wide expander, which no packaged test app shows."""

import ctypes

gtk = ctypes.CDLL("libgtk-3.so.0")


def call(name, *arguments):
    function = getattr(gtk, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


call("gtk_init", None, None)
window, column, more = call("gtk_window_new", 0), call("gtk_box_new", 1, 0), call("gtk_expander_new", b"More")
call("gtk_container_add", more, call("gtk_button_new_with_label", b"Inside"))
for parent, child in ((column, call("gtk_entry_new")), (column, more), (window, column)):
    call("gtk_container_add", parent, child)
call("gtk_window_set_default_size", window, 600, 200)
call("gtk_widget_show_all", window)
call("gtk_main")
