"""Masks the fields that only the text before them marks as secret, and a secret wherever its tree repeats it."""

import re
from collections.abc import Hashable

from cu_core.desktop.engine import MASK, Node
from cu_core.ui.cards import holds_card

MAX_LABEL_WORDS = 6
_PASSWORD = re.compile(r"pass(word|phrase|code)", re.IGNORECASE)
_FIELD = re.compile(r"(^|password )text$|entry|text field|^edit$|spin button")
_NO_LABEL = re.compile("link|button|heading|menu|box|^page tab$")
"""What these say is about themselves."""
_NAMED_BY_CONTENT = re.compile("cell|row|label|item|header")


def is_secret(name: str, value: str) -> bool:
    """Whether a field with this name and value is to be masked."""
    return bool(value and _PASSWORD.search(name)) or holds_card(name, value)


class SecretFields:
    """One window's. A field is also read by itself, without its surroundings, so its labels are remembered."""

    def __init__(self) -> None:
        self._labels: dict[Hashable, tuple[str, ...]] = {}

    def mask(self, root: Node) -> None:
        fields = [node for node in root.walk() if _FIELD.search(node.role)]
        if not fields:
            return
        parents = {child: node for node in root.walk() for child in node.children}
        before = _texts_before(root, fields, parents)
        for field in fields:
            labels = self._labels.get(field.key, ())
            if field is not root:
                labels = tuple(filter(None, (field.name, before.get(field)))) or labels
                self._labels[field.key] = labels
            value = field.value or ""
            if value == MASK or ("\n" not in value and any(is_secret(each, value) for each in labels)):
                field.value, field.children = MASK, []
                for around in _ancestors(field, parents):
                    # A browser names a cell or a label by all that it holds, which includes a field's value.
                    if _NAMED_BY_CONTENT.search(around.role):
                        around.name = ""
                    if around.value:
                        around.value = around.value.replace(value, MASK)


def _ancestors(node: Node, parents: dict[Node, Node]) -> list[Node]:
    found = []
    while node in parents:
        found.append(node := parents[node])
    return found


def _texts_before(root: Node, fields: list[Node], parents: dict[Node, Node]) -> dict[Node, str]:
    """For each field, the short text that comes last before it, unless that is another field's name."""
    names, wanted = {field.name for field in fields}, set(fields)
    holders = {around for field in fields for around in _ancestors(field, parents)}
    found: dict[Node, str] = {}
    text, pending = "", [root]
    while pending:
        node = pending.pop()
        text = node.text_before.strip() or text
        if node in wanted:
            if text not in names and len(text.split()) <= MAX_LABEL_WORDS:
                found[node] = text
            text = ""
        elif node in holders:
            pending += reversed(node.children)
        elif not _NO_LABEL.search(node.role):
            said = (node.value or node.name).strip()
            text = said if any(map(str.isalpha, said)) else text  # A star or a colon may stand by itself.
            pending += reversed(node.children)
    return found
