"""A GTK 3 window that shows a part of each effect at once, and sleeps before it shows the rest.

Most effects rename an element and draw nothing, so how soon the X server gets a processor does not matter.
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


def dialog(kind, owner, button, on_answer):
    made = call(kind, owner, 1, 2, 0, b"Replace?") if "message" in kind else call(kind)
    call("gtk_window_set_transient_for", made, owner)
    call("gtk_window_set_modal", made, 1)
    call("gtk_dialog_add_button", made, button, 1)
    call("g_signal_connect_data", made, b"response", callback(lambda: on_answer(made)), None, None, 0)
    call("gtk_widget_show_all", made)


def ask(saving):
    def on_answer(alert):
        call("gtk_widget_destroy", alert)
        call("g_timeout_add", 500, callback(lambda: call("gtk_widget_destroy", saving) and False), None)

    dialog("gtk_message_dialog_new", saving, b"Replace", on_answer)


call("gtk_init", None, None)
window, column = call("gtk_window_new", 0), call("gtk_box_new", 1, 0)
status = add(call("gtk_label_new", b"Ready"))
add(call("gtk_button_new_with_label", b"Lay out"), clicked=lambda: finish_after(1, "Laid out"))
add(call("gtk_button_new_with_label", b"Slide"), clicked=lambda: finish_after(12, "Slid"))
add(
    call("gtk_button_new_with_label", b"Save As..."),
    clicked=lambda: dialog("gtk_dialog_new", window, b"Save", ask),
)
rename(add(call("gtk_entry_new"), changed=lambda: finish_after(1, "Checked")), "Code")
add(call("gtk_search_entry_new"), search_changed=lambda: rename(status, "Found"))
call("gtk_container_add", window, column)
call("gtk_widget_show_all", window)
call("gtk_main")
