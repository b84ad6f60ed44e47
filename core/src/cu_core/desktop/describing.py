"""Finds a name that stands for an element and no other, for a flow. It is the reverse of `targets.py`."""

import re
from collections.abc import Iterator

from cu_core.desktop.engine import MASK, Node
from cu_core.desktop.names import Purpose, fitting
from cu_core.flows.trace import Aim
from cu_core.operations.parameters import STEP, Named
from cu_core.ui.cards import names_a_card

MAX_NAME = 100
_SECRET = re.compile("password|passphrase|passcode|secure ?text", re.IGNORECASE)


def takes_secret(node: Node) -> bool:
    is_field = "settable" in node.flags or "text" in node.role or "entry" in node.role
    is_named = (
        is_field and len(node.name) < MAX_NAME and (_SECRET.search(node.name) or names_a_card(node.name))
    )
    return bool(node.value == MASK or _SECRET.search(node.role) or is_named)


def is_secret_focused(root: Node, text: str) -> bool:
    """In a window with a password field, typed text is a secret unless it is known to stay in another field."""
    if not (secret := [node for node in root.walk() if takes_secret(node)]):
        return False
    focused = [node for node in root.walk() if "focused" in node.flags and node is not root]
    return "\t" in text or "\n" in text[:-1] or not focused or any(node in secret for node in focused)


def aim_at(root: Node, key: object, purpose: Purpose) -> Aim | None:
    """None if the tree lacks the element."""
    parents = {child: node for node in root.walk() for child in node.children}
    if (node := next((each for each in parents if each.key == key), None)) is None:
        return None
    around = [node]
    while around[-1] in parents:
        around.append(parents[around[-1]])
    for *steps, name, role in _paths(node, [each for each in around[1:-1] if _is_usable(each.name)], purpose):
        scopes = [root]
        for step in steps:
            scopes = fitting(scopes[0], step, "", "open") if len(scopes) == 1 else []
        if len(scopes) == 1 and fitting(scopes[0], name, role, purpose) == [node]:
            path = STEP.join([*steps, name])
            return Aim([Named(role, path) if role else path])
    return Aim()


def _paths(node: Node, named_around: list[Node], purpose: Purpose) -> Iterator[list[str]]:
    """From the best. Each ends with a role. A menu's item goes by its menus, and what is in a row by that row."""
    shown = node.value if purpose != "fill" and "settable" not in node.flags else None
    name = next((each for each in (node.name, shown) if each and _is_usable(each)), "")
    ends = [[name, ""], [name, node.role]] if name else [["", node.role]]
    menus = [each.name for each in reversed(named_around) if "menu" in each.role and each.role != "menu bar"]
    rows = [each.name for each in named_around if re.search("row|item", each.role) and each.name != name]
    groups = [[each.name] for each in named_around]
    for steps in [*filter(None, [list(dict.fromkeys(menus)), rows[:1]]), [], *groups]:
        yield from ([*steps, *end] for end in ends)


def _is_usable(name: str) -> bool:
    return 0 < len(name.strip()) <= MAX_NAME and STEP not in name and name != MASK
