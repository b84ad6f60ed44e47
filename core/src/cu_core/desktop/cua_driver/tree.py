"""Turns cua-driver's window state into nodes.

The state's list of elements holds only controls, so plain text is taken from its Markdown outline.
"""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

from cu_core.desktop.cua_driver.outline import OutlineRow, rows_of
from cu_core.desktop.engine import MASK, Node
from cu_core.ui.cards import holds_card

_ROLES = {"push button": "button", "pop up button": "combo box"}
_SECRET = re.compile("password|secure ?text", re.IGNORECASE)
_FIELD = re.compile("text|edit|entry|combo", re.IGNORECASE)


def parse_state(state: dict[str, Any]) -> Node:
    """Build the tree. A node's handle is the driver's element, or None if the driver cannot act on it."""
    elements = {element["element_index"]: element for element in state.get("elements", ())}
    root = Node((), "window", state.get("window_title") or "")
    rows = list(rows_of(state.get("tree_markdown", ""), elements))
    identifiers = {row.index: row.identifier for row in rows if row.role.startswith("AX")}
    controls = {index: _control(element, identifiers.get(index, "")) for index, element in elements.items()}
    above = [(-1, root)]
    for row in rows:
        while above[-1][0] >= row.indent:
            above.pop()
        if row.index is not None and (element := elements.pop(row.index, None)):
            # The outline leaves out containers but keeps their indent, so it cannot say whose child this is.
            controls.get(element.get("parent_index"), root).children.append(controls[row.index])
            above.append((row.indent, controls[row.index]))
        elif (row.name or row.value) and not _SECRET.search(row.role):
            parent = above[-1][1]
            (root if "menu" in parent.role.split() else parent).children.append(_text(row))
    root.children += (controls[index] for index in elements)
    if root.children and root.children[0].role in ("window", "frame"):
        root.children[:1] = root.children[0].children
    give_keys(root)
    return root


def _role(spelled: str) -> str:
    """Spell a role in plain words: AXTextField and TextField both become `text field`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spelled.strip().removeprefix("AX")).lower()
    return _ROLES.get(words, words or "unknown")


def _text(row: OutlineRow) -> Node:
    value = MASK if _is_card(row.role, row.name, row.value) or (row.value and _is_secret(row)) else row.value
    return (
        Node(None, _role(row.role), row.name, value or None)
        if row.name
        else Node(None, _role(row.role), value)
    )


def _is_secret(row: OutlineRow) -> bool:
    return row.role != "AXStaticText" and bool(_SECRET.search(row.name))


def _control(element: dict[str, Any], identifier: str) -> Node:
    name, value = element.get("label") or "", element.get("value")
    value = None if value is None else str(value)
    # The driver labels an unlabelled field with its content, and with its identifier only while it is empty.
    if name == value:
        name = identifier
    if name == identifier and name.startswith("_NS:"):  # Xcode numbers every view so.
        name = ""
    if value and (
        _SECRET.search(f"{element['role']} {element.get('subrole')} {name}")
        or _is_card(element["role"], name, value)
    ):
        value = MASK
    states = {"disabled": element.get("enabled") is False, "selected": element.get("selected")}
    flags = tuple(flag for flag, is_set in states.items() if is_set)
    return Node(None, _role(element["role"]), name, value, flags, [], element)


def _is_card(role: str, name: str, value: str) -> bool:
    """A box such as "Save card number" has the value 0 or 1, which is no secret."""
    return bool(_FIELD.search(role)) and holds_card(name, value)


def give_keys(parent: Node) -> None:
    """Key each node by its path, since the driver has no lasting ids.

    Identical siblings cannot be told apart, so they all get new keys when one of them comes or goes.
    """
    kinds = [_kind(child) for child in parent.children]
    twins, seen = Counter(kinds), Counter[Hashable]()
    for child, kind in zip(parent.children, kinds, strict=True):
        child.key = (parent.key, kind, seen[kind], twins[kind])
        seen[kind] += 1
        give_keys(child)


def _kind(node: Node) -> Hashable:
    if "row" in node.role.split() or node.role.endswith("item"):
        return node.role, next(
            (each.name or each.value for each in node.walk() if each.name or each.value), ""
        )
    return node.role, node.name if node.handle else ""
