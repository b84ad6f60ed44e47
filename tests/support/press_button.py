"""Plays the person at a dialog. Usage, with the system's Python: press_button.py APP BUTTON

It turns the dialog's switches on, and presses the button. It fails if there is no such dialog yet.
"""

import sys

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi  # noqa: E402

app_name, label = sys.argv[1:]


def children(node):
    return filter(None, map(node.get_child_at_index, range(node.get_child_count())))


def walk(node):
    yield node
    for child in children(node):
        yield from walk(child)


nodes = [node for app in children(Atspi.get_desktop(0)) if app_name in app.get_name() for node in walk(app)]
(button,) = (node for node in nodes if node.get_role_name() == "push button" and label in node.get_name())
for node in nodes:
    if node.get_role_name() == "check box" and not node.get_state_set().contains(Atspi.StateType.CHECKED):
        node.do_action(0)
button.do_action(0)
