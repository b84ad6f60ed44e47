"""A Mac app's menu bar. The driver lists only its titles unless asked, and chooses an item by its path of titles."""

from collections.abc import Container

from msgspec import Struct

from cu_core.desktop.engine import Node

QUERY = "AXMenuItem"
"""Any query makes the driver walk the menus, and this one keeps all of their items."""
_SYSTEM_MENU = "Apple"


class MenuPath(Struct, frozen=True):
    """The handle of a menu, or of an item in one."""

    titles: tuple[str, ...]
    has_items: bool


def menu_bar(root: Node) -> Node | None:
    return next((node for node in root.children if node.role == "menu bar"), None)


def fill_in(bar: Node, walked: Node | None, wanted: Container[str]) -> None:
    """Give each title its path, and the `wanted` ones the items that they have in the `walked` bar."""
    # The Apple menu logs out, restarts and opens other apps. It is no part of the app that was approved.
    bar.children = [title for title in bar.children if title.name != _SYSTEM_MENU]
    menus = {title.name: title for title in walked.children} if walked else {}
    for title in bar.children:
        title.handle, title.flags = MenuPath((title.name,), True), ()
        title.children = (
            _items(menus[title.name], (title.name,)) if title.name in wanted and title.name in menus else []
        )


def _items(parent: Node, path: tuple[str, ...]) -> list[Node]:
    """No item is marked disabled, since macOS calls many so only because their app is in the background."""
    items = []
    for child in parent.children:
        if child.role == "menu":
            items += _items(child, path)
        elif (
            child.role == "menu item" and child.name and child.name != "Services"
        ):  # Those belong to other apps.
            below = _items(child, titles := (*path, child.name))
            items.append(Node(None, child.role, child.name, None, (), below, MenuPath(titles, bool(below))))
    return items


def is_offered(titles: tuple[str, ...]) -> bool:
    """The driver matches titles whatever their case."""
    plain = [title.casefold() for title in titles]
    return plain[0] != _SYSTEM_MENU.casefold() and "services" not in plain[1:-1]
