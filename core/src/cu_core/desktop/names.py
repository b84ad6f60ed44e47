"""Which elements of a tree a name fits."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Literal

from cu_core.desktop.engine import Node

Purpose = Literal["click", "fill", "read", "open"]
"""What the element is wanted for. `open` is for a step on the way to it, such as a menu."""
MAX_LISTED = 8
_PUNCTUATION = str.maketrans("‐‑‒–—−‘’“”", "------''\"\"")
_SHORTCUT = re.compile(r"\s*\((?:ctrl|alt|shift|cmd|f\d)[^()]*\)$")
_TOGGLE = re.compile("check|radio|toggle|switch")
_FIELD = re.compile("combo box|slider|spin button|entry|text field|text area|edit|^cell$")
_CONTROL = re.compile("button|menu|link|page tab$|item|cell|row|header|icon")


def plain(text: str) -> str:
    """A label without what a reader would not repeat: case, kinds of dash, closing punctuation, a shortcut."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).casefold().split())
    return _SHORTCUT.sub("", text).removesuffix("...").rstrip(":! ") or text


def is_toggle(node: Node) -> bool:
    return bool(_TOGGLE.search(node.role) or {"checked", "unchecked"} & set(node.flags))


def fitting(scope: Node, name: str, role: str, purpose: Purpose) -> list[Node]:
    """The elements below `scope` that fit best. A name is matched whole, so "Delete" is never "Delete All"."""
    wanted = plain(name)
    nodes = [node for node in scope.walk() if node is not scope and _has_role(node, role)]
    found = [node for node in nodes if not name or plain(node.name) == wanted]
    if not found and purpose != "fill":
        found = [node for node in nodes if node.value and plain(node.value) == wanted]
    if purpose == "fill":
        found = [field for node in found for field in _fields_of(node)]
    elif purpose == "click":
        found = [_tool_of(node) for node in found]
    found = list(dict.fromkeys(found))
    for is_better in (
        _PREFERRED[purpose],
        lambda node: "disabled" not in node.flags,
        lambda node: name in (node.name, node.value),
    ):
        found = [node for node in found if is_better(node)] or found
    # A row and its cell, or a tab and its label, are one thing.
    inside = {each for node in found for each in node.walk() if each is not node}
    return [node for node in found if node not in inside]


def nearest(scope: Node, name: str) -> Sequence[Node]:
    """The elements whose names are most like one that fits none."""
    wanted = plain(name)

    def likeness(node: Node) -> float:
        own = plain(node.name)
        return (wanted in own) + difflib.SequenceMatcher(None, wanted, own[:100]).ratio()

    rated = [(likeness(node), node) for node in scope.walk() if node.name and node is not scope]
    return [node for rate, node in sorted(rated, key=lambda each: -each[0])[:MAX_LISTED] if rate > 0.55]


def _has_role(node: Node, role: str) -> bool:
    """`button` fits a toggle button too, and the web's spellings fit the desktop's."""
    wanted = {"textbox": "text|entry", "tab": "pagetab", "radio": "radiobutton"}.get(role)
    return bool(
        re.search(f"({wanted or re.escape(role.replace(' ', '').lower())})$", node.role.replace(" ", ""))
    )


def _is_field(node: Node) -> bool:
    return bool("settable" in node.flags or _FIELD.search(node.role) or node.role.endswith("text"))


def _fields_of(node: Node) -> list[Node]:
    """The element if it takes a value, or else the fields of the group that it is."""
    # A shape on a slide is settable through its paragraphs.
    is_shape = node.role == "panel" and bool(node.children)
    if (_is_field(node) and not is_shape) or is_toggle(node):
        return [node]
    inside = [each for each in node.walk() if each is not node and _is_field(each)]
    toggles = [each for each in node.walk() if is_toggle(each)]
    if not inside and len(toggles) == 1:  # A label around its check box or radio button.
        return toggles
    return inside or [node] * any("radio" in each.role for each in node.walk())


def _tool_of(node: Node) -> Node:
    """A tool bar of one button lends it its name."""
    buttons = [each for each in node.walk() if "button" in each.role] if node.role == "tool bar" else []
    return buttons[0] if len(buttons) == 1 else node


_PREFERRED: dict[Purpose, Callable[[Node], bool]] = {
    "click": lambda node: bool(_CONTROL.search(node.role)) or is_toggle(node) or _is_field(node),
    "fill": _is_field,
    "read": lambda node: node.role != "label",
    "open": lambda node: "menu" in node.role or (bool(node.children) and "button" not in node.role),
}
