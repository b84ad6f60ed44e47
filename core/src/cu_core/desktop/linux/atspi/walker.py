"""Walks a window's elements. It takes what it can from the app's cache in one call, and asks for the rest."""

import asyncio
from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from cu_core.desktop.engine import Node
from cu_core.desktop.linux.atspi import controls, documents
from cu_core.desktop.linux.atspi.constants import (
    PREFIX,
    ROLES,
    ROOT,
    Ref,
    State,
    state_bits,
)
from cu_core.desktop.linux.atspi.element import (
    MENU_ITEMS,
    PRESSABLE,
    UNREAD,
    Element,
    ElementFacts,
    TreePlace,
    box_of,
    flags_of,
    is_editable,
)
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.atspi.tables import TableReader
from cu_core.desktop.linux.atspi.wording import WordReader

MAX_ELEMENTS, MAX_WHOLE_ELEMENTS = 5_000, 50_000
MAX_DEPTH = 150
CACHE_WORTH = 12
"""Asking for one element costs about as much as loading this many from the cache."""

_SKIPPED = frozenset({"scroll bar", "separator", "tool tip"})
_CLIPS = frozenset(
    {"scroll pane", "viewport", "document web", "document frame", "document text", "list", "list box"}
)
_ITEMS = frozenset({"list item", "tree item", "table row"})


class AppMemory:
    """What is worth keeping from one read of an app to the next."""

    def __init__(self) -> None:
        self.kinds: dict[Ref, tuple[str, frozenset[str]]] = {}
        self.uses_cache = True
        self.open_menus: set[Ref] = set()
        """The menus that the tree shows as open. Really opening one would take the user's keyboard."""
        self.lists: dict[Ref, Ref] = {}
        """For each of LibreOffice's drop-downs that has been opened, its list."""


_INTERFACES: dict[tuple[str, ...], frozenset[str]] = {}


def _interfaces(names: Sequence[str]) -> frozenset[str]:
    key = tuple(names)
    if key not in _INTERFACES:
        _INTERFACES[key] = frozenset(name.removeprefix(PREFIX) for name in names)
    return _INTERFACES[key]


class TreeWalker:
    """Makes one read. `whole` adds what is scrolled away, closed menus and all of each value."""

    def __init__(
        self, proxy: AppProxy, memory: AppMemory, *, whole: bool = False, whole_values: bool = False
    ) -> None:
        self.tables = TableReader(proxy, whole)
        self.remarks = self.tables.remarks
        self.is_cut = False
        self.is_loading = False
        self._proxy = proxy
        self._memory = memory
        self._whole = self._wants_hidden = whole
        self._wording = WordReader(proxy, whole=whole or whole_values)
        self._max_elements = MAX_WHOLE_ELEMENTS if whole else MAX_ELEMENTS
        self._is_gtk4 = proxy.toolkit == "gtk4"
        self._cached: dict[Ref, Any] = {}
        self._cached_children: dict[Ref, list[tuple[int, Ref]]] = {}
        self._seen: set[Ref] = set()
        self._shapes: set[Ref] = set()
        """What lies on a sheet. Calc goes on listing a deleted chart, and reads freed memory if asked for its name."""

    async def load_cache(self) -> None:
        # LibreOffice would name its shapes for this, and can crash doing so: see `_shapes`.
        if (
            self._proxy.toolkit == "qt"
            or self._proxy.is_office
            or not (self._memory.uses_cache or self._whole)
        ):
            return
        for item in (
            await self._proxy.call((self._proxy.name, "/org/a11y/atspi/cache"), "Cache", "GetItems") or ()
        ):
            if len(item) == 10 and isinstance(item[3], int):  # Older apps use another layout.
                self._cached[ref := tuple(item[0])] = item
                self._cached_children.setdefault(tuple(item[2]), []).append((item[3], ref))

    def drop_slow_cache(self) -> None:
        """Stop loading this app's cache if it is far larger than what the read used.

        Some cache every item of every menu, which takes longer to load than asking for what is showing.
        """
        if not self._whole and len(self._cached) > max(1000, CACHE_WORTH * len(self._seen)):
            self._memory.uses_cache = False
        if len(self._memory.kinds) > MAX_WHOLE_ELEMENTS:
            self._memory.kinds.clear()

    async def facts(self, ref: Ref, needs: int = 0) -> ElementFacts | None:
        """Return None if the element has gone, or lacks one of the state bits in `needs`."""
        if item := self._cached.get(ref):
            if needs & ~(state := state_bits(item[9])):
                return None
            if self._is_gtk4 and needs and self._is_on_hidden_page(item):
                return None
            known = self._cached_children.get(ref, [])
            children = [child for _, child in sorted(known)] if len(known) == item[4] else None
            return ElementFacts(
                ROLES.get(item[7], "unknown"), item[6], item[8], state, _interfaces(item[5]), children
            )
        proxy = self._proxy
        state = state_bits(await proxy.call(ref, "Accessible", "GetState"))
        if needs & ~state or state & State.DEFUNCT:
            return None
        name = None if ref in self._shapes else proxy.get(ref, "Accessible", "Name")
        if ref not in self._memory.kinds:
            role, interfaces = (
                proxy.call(ref, "Accessible", "GetRole"),
                proxy.call(ref, "Accessible", "GetInterfaces"),
            )
            if await role is None:
                return None
            self._memory.kinds[ref] = (ROLES.get(await role, "unknown"), _interfaces(await interfaces or ()))
        kind = self._memory.kinds[ref]
        if kind[0] == "table":
            name = name or proxy.get(ref, "Accessible", "Name")
        return ElementFacts(kind[0], (name and await name) or "", None, state, kind[1], None)

    async def visit(self, ref: Ref, place: TreePlace) -> Node | None:
        if ref in self._seen or place.depth > MAX_DEPTH:
            return None
        if len(self._seen) >= self._max_elements:
            self.is_cut = True
            return None
        facts = await self.facts(ref, self._needed_state(place))
        if facts is None or facts.role in _SKIPPED or ref in self._seen:
            return None
        self._seen.add(ref)
        if facts.role == "menu bar" and place.depth and not await box_of(self._proxy, ref):
            return None  # LibreOffice has a second menu bar, with no size.
        # GTK 4 calls the content of a closed revealer or a hidden page visible, but gives it no room.
        if (
            self._is_gtk4
            and place.depth
            and "Component" in facts.interfaces
            and not await box_of(self._proxy, ref)
        ):
            return None
        if (
            facts.role == "frame"
            and place.depth
            and self._proxy.toolkit == "qt"
            and await self._is_parked(ref)
        ):
            return None
        self.is_loading |= facts.role == "document web" and bool(facts.state & State.BUSY)
        if place.in_disabled:
            facts = facts._replace(state=facts.state & ~State.SENSITIVE)
        element = Element(self._proxy, ref, facts.state, facts.interfaces, place)
        node = Node(None, facts.role, handle=element, flags=flags_of(facts.role, facts.state))
        node.children = await self._children(node, facts)
        node.name = await self._wording.name(node, facts)
        node.value = await self._wording.value(node, facts)
        if facts.role in ("label", "static") and node.value and not is_editable(facts.state):
            node.name, node.value = node.value.strip(), None
        # A renamed button does something else, so its old index must go stale.
        node.key = (ref, node.name) if facts.role in PRESSABLE else ref
        if facts.role == "table cell" and place.in_writer:
            return documents.as_writer_cell(node)
        if facts.role == "filler" and self._proxy.toolkit == "gtk3":
            await self._recognise_drop_down(node, facts)
        if facts.role in _ITEMS and not place.item:
            content = next((each.name for each in node.walk() if each.name), "")
            for each in node.walk():
                each.key = (each.key, content)
                each.handle.place = replace(each.handle.place, item=ref)
        if self._is_gtk4 and node.role == "button" and node.children and "button" in node.children[0].role:
            toggle, *popover = node.children  # In a menu button, only the inner toggle takes a click.
            toggle.children += popover
            return toggle
        return node

    async def revisit(self, element: Element) -> Node | None:
        """Read an element again even if it is scrolled away, as one that `find` gave may be."""
        self._wants_hidden = True
        if element.place.in_sheet and self._proxy.is_office:
            self._shapes.add(element.ref)
        return await self.visit(element.place.item or element.ref, replace(element.place, item=None))

    async def visit_all(self, listed: Collection[Ref], place: TreePlace) -> list[Node]:
        if len(listed) > 1 and not all(self._is_quick(ref) for ref in listed):
            nodes = await asyncio.gather(*(self.visit(ref, place) for ref in listed))
        else:
            nodes = [await self.visit(ref, place) for ref in listed]
        return [node for node in nodes if node]

    async def _is_parked(self, ref: Ref) -> bool:
        """Qt hides a dock that is behind another's tab by moving it beyond its window's top left corner."""
        parent = await self._proxy.get(ref, "Accessible", "Parent")
        box, outer = await box_of(self._proxy, ref), parent and await box_of(self._proxy, tuple(parent))
        return bool(box and outer and box.x + box.width <= outer.x and box.y + box.height <= outer.y)

    async def _recognise_drop_down(self, node: Node, facts: ElementFacts) -> None:
        """One of LibreOffice's is a nameless button beside a hidden combo box, and neither has the value."""
        if [(each.role, each.name) for each in node.children] != [("toggle button", "")]:
            return
        button, element = node.children[0], node.handle
        listed = await self._proxy.children(element.ref) if facts.children is None else facts.children
        if "combo box" in [hidden.role for ref in listed if (hidden := await self.facts(ref))]:
            node.role, node.children, element.opener = "combo box", [], button.handle.ref
            node.flags = tuple(flag for flag in button.flags if flag != "checked")
            if table := self._memory.lists.get(element.ref):
                node.value = await controls.selected_row(self._proxy, table)
            elif "disabled" not in node.flags:
                node.flags += (UNREAD,)

    def _is_on_hidden_page(self, item: Any) -> bool:
        """Check the element's parent, because a GTK 4 stack lists the content of its hidden pages as its own."""
        page = self._cached.get(tuple(item[2]))
        return bool(page and page[0][1] != ROOT and not state_bits(page[9]) & State.VISIBLE)

    def _is_quick(self, ref: Ref) -> bool:
        """Say whether the element is a cached leaf, which is read too quickly to be worth a task."""
        item = self._cached.get(ref)
        return bool(item and item[4] == 0 and item[6] and not self._is_gtk4)

    def _needed_state(self, place: TreePlace) -> int:
        if place.in_closed_menu:
            return 0 if self._proxy.toolkit == "qt" else State.VISIBLE
        if self._is_gtk4 or (self._wants_hidden and place.clip):
            return State.VISIBLE
        return State.SHOWING

    async def _children(self, node: Node, facts: ElementFacts) -> list[Node]:
        element: Element = node.handle
        ref, place, role = element.ref, element.place, facts.role
        if (
            "Table" in facts.interfaces
            and not place.in_writer
            and (self._proxy.toolkit in ("gtk3", "qt") or facts.state & State.MANAGES_DESCENDANTS)
        ):
            return [] if "disabled" in node.flags else await self.tables.read(ref, place)
        if (
            role == "combo box"
            and self._proxy.toolkit == "qt"
            and not facts.state & (State.EXPANDED | State.EDITABLE)
        ):
            return []  # Qt calls the options of a closed list showing.
        if role == "document presentation" and self._whole:
            self.remarks.append(documents.ONLY_THIS_SLIDE)
        # The cache is not told of the paragraphs that scroll into sight.
        listed = None if place.in_writer or role == "document text" else facts.children
        if listed is None:
            may_be_huge = facts.state & State.MANAGES_DESCENDANTS
            if (
                may_be_huge
                and (await self._proxy.get(ref, "Accessible", "ChildCount") or 0) > self._max_elements
            ):
                self.is_cut = True
                return []
            listed = await self._proxy.children(ref)
        if not listed:
            return []
        if role == "document spreadsheet" and self._proxy.is_office:
            self._shapes.update(listed)
        is_closed = place.in_closed_menu
        if (
            role in MENU_ITEMS
            and not self._is_gtk4
            and (place.in_menu_bar or place.in_closed_menu or role == "menu item")
        ):
            element.is_menu = True
            if self._whole or ref in self._memory.open_menus:
                is_closed = True
            elif is_closed or (self._proxy.toolkit == "gtk3" and not facts.state & State.SELECTED):
                listed = []
        inner = TreePlace(
            ref if role in _CLIPS else place.clip,
            place.item,
            place.office_pane or (ref if role == "root pane" and self._proxy.toolkit == "gtk3" else None),
            place.in_menu_bar or role == "menu bar",
            is_closed,
            place.in_sheet or role == "document spreadsheet",
            self._is_gtk4 and not facts.state & State.SENSITIVE,
            place.depth + 1,
            place.in_writer or (role == "document text" and bool(place.office_pane)),
            place.in_tool_bar or role == "tool bar",
            place.top_menu or (ref if element.is_menu else None),
        )
        flow = (
            documents.WriterFlow(self._proxy, ref, self.remarks)
            if inner.in_writer > place.in_writer
            else None
        )
        children = await self.visit_all(
            await flow.all_children(listed) if flow and self._whole else listed, inner
        )
        if flow and not self._whole:
            await flow.note_what_is_out_of_sight(children)
        elif role == "document frame" and len(children) < len(listed) and not self._whole:
            self.remarks.append(documents.GOES_ON)
        if inner.in_writer:
            return documents.with_rows(children)
        if role == "combo box" and self._proxy.toolkit == "gecko" and not facts.state & State.EXPANDED:
            return []
        if element.is_menu:
            others = (flag for flag in node.flags if flag not in ("expanded", "collapsed"))
            node.flags = (*others, "expanded" if children else "collapsed")
        if is_closed and role == "popup menu":
            node.role = "panel"
            # Qt shows hidden items and the menu's own title as disabled ones.
            return [child for child in children if child.name]
        return children
