"""Which elements a window's tree gives by name only, on their parent's line. A model pays for every line."""

from collections.abc import Sequence
from typing import NamedTuple

from cu_core.desktop.engine import Node
from cu_core.desktop.names import plain

CROWDED_CONTROLS = 55
"""A window with a menu bar is crowded if it has more named elements than this around its content."""
MANY_TOOLS = 40
"""A window with a menu bar and more tools than this has their commands in its menus too."""
LONG_BAR = 8
_LISTS = frozenset({"table", "tree", "list", "list box"})
_ENTRIES = frozenset({"row", "list item"})


class Fold(NamedTuple):
    nodes: Sequence[Node]
    words: str


class Folder:
    """For one read."""

    def __init__(self, root: Node) -> None:
        controls = _controls(root)
        tools = sum(len(node.children) for node in controls if node.role == "tool bar")
        has_menus = any(node.role == "menu bar" for node in controls)
        is_crowded = tools > MANY_TOOLS or (
            has_menus and sum(bool(node.name) for node in controls) > CROWDED_CONTROLS
        )
        self._crowded = set(controls) if is_crowded else set()
        self._counts_tools = has_menus and tools > MANY_TOOLS
        self._is_saving = _asks_for_a_file_s_name(controls)

    def fold(self, parent: Node, children: Sequence[Node]) -> Fold | None:
        """Of the children that would each have a line."""
        if self._is_saving and (parent.role in _LISTS or parent.name == "Places"):
            entries = [each for each in parent.walk() if each.role in _ENTRIES]
            return Fold(children, _joined([_first_words(each) for each in entries])) if entries else None
        if parent not in self._crowded:
            return None
        tools = [each for each in children if _is_tool(each, parent)]
        if len(tools) < 2 and not (tools and parent.role == "tool bar"):
            return None
        if self._counts_tools and parent.role == "tool bar" and len(tools) > LONG_BAR:
            words = f"{len(tools)} tools"
        else:
            nameless = sum(not each.name for each in tools)
            words = _joined([*(each.name for each in tools), f"{nameless} nameless" * bool(nameless)])
        return Fold([each for each in tools if not _is_in_use(each)], words)


def _controls(root: Node) -> list[Node]:
    """All but what the window is there to show, and its open menus."""
    found, pending = [], [root]
    while pending:
        found.append(node := pending.pop())
        is_content = node.role.startswith("document") or node.role in _LISTS | {"web area", "tree table"}
        is_menu = "menu" in node.role and node.role != "menu bar"
        pending += [] if is_content or is_menu else node.children
    return [node for node in found if not node.role.startswith("document")]


def _asks_for_a_file_s_name(controls: Sequence[Node]) -> bool:
    has_field = any(
        "settable" in node.flags and plain(node.name) in ("name", "file name") for node in controls
    )
    has_files = any(node.role in _LISTS and node.name == "Files" for node in controls)
    return has_field and has_files and any(plain(node.name) in ("save", "export") for node in controls)


def _is_tool(node: Node, parent: Node) -> bool:
    """Whether its name says all that there is to say. A bar of one nameless button is such a thing too."""
    if node.role == "tool bar":
        inside = [(each.role, each.name) for each in node.walk() if "button" in each.role or each.name]
        return bool(node.name) and inside[1:] == [("toggle button", "")]
    if parent.role == "menu bar":
        return bool(node.name)
    return node.role in ("button", "toggle button", "push button menu", "menu button") or (
        parent.role == "tool bar"
        and bool(node.name)
        and ("button" in node.role or "menu" in node.role)
        and node.value is None
    )


def _is_in_use(tool: Node) -> bool:
    shows_more = "expanded" in tool.flags or any(
        each.value or each.name not in ("", tool.name) for each in tool.walk()
    )
    return tool.role != "tool bar" and (shows_more or bool({"checked", "focused"} & set(tool.flags)))


def _first_words(entry: Node) -> str:
    return next((each.name for each in entry.walk() if each.name and each.role != "icon"), "")


def _joined(names: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))
