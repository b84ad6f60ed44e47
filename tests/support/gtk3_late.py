"""A GTK 3 window that shows a part of each effect at once, and sleeps before it shows the rest.

It renames elements and draws nothing, so how soon the X server gets a processor does not matter.
"""

import ctypes

gtk = ctypes.CDLL("libgtk-3.so.0")
callbacks = []


def call(name, *arguments):
    function = getattr(gtk, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


def callback(function):
    callbacks.append(ctypes.CFUNCTYPE(ctypes.c_int)(lambda: bool(function())))
    return callbacks[-1]


def add(widget, **handlers):
    call("gtk_container_add", column, widget)
    for signal, handler in handlers.items():
        call("g_signal_connect_data", widget, signal.encode(), callback(handler), None, None, 0)
    return widget


def rename(widget, name):
    call("atk_object_set_name", call("gtk_widget_get_accessible", widget), name.encode())


def finish_after(frames, outcome):
    rename(status, "Started")
    ends_at = call("g_get_monotonic_time").value + frames * 16_000
    call(
        "g_timeout_add",
        16,
        callback(lambda: call("g_get_monotonic_time").value < ends_at or rename(status, outcome)),
        None,
    )


call("gtk_init", None, None)
window, column = call("gtk_window_new", 0), call("gtk_box_new", 1, 0)
status = add(call("gtk_label_new", b"Ready"))
add(call("gtk_button_new_with_label", b"Lay out"), clicked=lambda: finish_after(1, "Laid out"))
add(call("gtk_button_new_with_label", b"Slide"), clicked=lambda: finish_after(12, "Slid"))
rename(add(call("gtk_entry_new"), changed=lambda: finish_after(1, "Checked")), "Code")
add(call("gtk_search_entry_new"), search_changed=lambda: rename(status, "Found"))
call("gtk_container_add", window, column)
call("gtk_widget_show_all", window)
call("gtk_main")
