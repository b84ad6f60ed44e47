"""Finds a window among the accessibility bus's apps, and reads it with its open popups."""

from collections.abc import Mapping, Sequence

from cu_core.desktop.engine import NO_TREE, USE_PIXELS, Advice, Node, Tree, Window
from cu_core.desktop.identity import Identities, flatpak_id
from cu_core.desktop.linux.atspi.bus import AccessibilityBus
from cu_core.desktop.linux.atspi.constants import SCREEN_COORDINATES, Ref, State
from cu_core.desktop.linux.atspi.element import HEADER, UNREAD, Element, ElementFacts, TreePlace, box_of
from cu_core.desktop.linux.atspi.labels import name_fields
from cu_core.desktop.linux.atspi.proxy import AppProxy, MalformedReply
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.toplevels import is_popup, visible_toplevels
from cu_core.desktop.linux.atspi.walker import TreeWalker
from cu_core.desktop.linux.display import DisplaySystem, UnsupportedByDisplay

TURNING_ON = Advice(
    "To turn an app's tree on, close it and let cua.getApp(name) launch it. GTK 2 apps need the packages "
    "libgail-common and libatk-adaptor, and Tk has no tree."
)
EMPTY_VIEW = "A view of files here does not publish them. Switch it to a list, or use getScreenshot()."
DRAWN_PART = "A large part of this window is only drawn, and is not in the tree. Use getScreenshot()."
DRAWN_SHARE = 0.25
_SURFACES = frozenset({"drawing area", "canvas", "panel", "layered pane", "unknown"})
OPEN_TO_READ = Advice(
    "A drop-down whose value is unread tells it once it has been opened: getText({within: index})."
)
NO_BUS = (
    "This desktop has no accessibility bus, so use getScreenshot(), points and keys. It needs at-spi2-core."
)
TOO_MANY = "This window has more elements than one read takes, and some are left out."
_DIALOGS = frozenset({"dialog", "alert", "file chooser", "color chooser", "font chooser"})
_SIZE_TOLERANCE = 150
"""How many pixels a window's two reported sizes may differ by, since only some toolkits count frame and shadow."""


class TreeReader:
    """Reads the element trees of windows."""

    def __init__(self, atspi: AtspiSession, display: DisplaySystem, identities: Identities) -> None:
        self._atspi = atspi
        self._display = display
        self._windows = display.windows
        self._identities = identities

    async def read(self, window: Window, *, whole: bool) -> Tree:
        bus = await self._atspi.bus(self._display.accessibility_bus_address)
        known = self._atspi.frame(window)
        for proxy in [known[0]] if known else await self._proxies(bus, window):
            try:
                with proxy.responding():
                    await proxy.learn_toolkit()
                    if tree := await self._read(bus, proxy, window, whole):
                        return tree
            except MalformedReply as error:  # Screenshots and keys still work, so the read does not fail.
                return _without_tree(window, f"No tree: {error}")
        return _without_tree(window, NO_TREE if bus else NO_BUS)

    async def read_within(self, node: Node) -> Tree:
        element: Element = node.handle
        if element.cell:
            return Tree(node)
        walker = TreeWalker(element.proxy, self._atspi.memory(element.proxy), whole=True)
        found = await walker.revisit(element)
        root = next((each for each in (found or node).walk() if each.key == node.key), node)
        await name_fields(root)
        return Tree(root, " ".join([*walker.remarks, *[TOO_MANY] * walker.is_cut]))

    async def refresh(self, node: Node) -> Node | None:
        """Read an element again, with the whole of its value. Return None if it has gone."""
        element: Element | None = node.handle
        if element is None:
            return node
        walker = TreeWalker(element.proxy, self._atspi.memory(element.proxy), whole_values=True)
        with element.proxy.responding():
            if (cell := element.cell) and cell.row == HEADER:
                found = await walker.tables.header(cell.table, cell.column)
            elif cell:
                found = await walker.tables.row(cell.table, cell.row, cell.columns, element.place)
            else:
                found = await walker.revisit(element)
        return next((each for each in found.walk() if each.key == node.key), None) if found else None

    async def _proxies(self, bus: AccessibilityBus | None, window: Window) -> list[AppProxy]:
        proxies = await bus.apps() if bus else []
        # A Flatpak app reaches the bus through another process in its sandbox, so the pids differ.
        return [proxy for proxy in proxies if proxy.pid == window.pid] or [
            proxy
            for proxy in proxies
            if flatpak_id(proxy.pid) and self._identities.of(proxy.pid) == window.app
        ]

    async def _read(
        self, bus: AccessibilityBus | None, proxy: AppProxy, window: Window, whole: bool
    ) -> Tree | None:
        if proxy.toolkit == "chromium":
            await self._windows.keep_drawing(window)  # Chromium lays out no page while it is covered.
        walker = TreeWalker(proxy, self._atspi.memory(proxy), whole=whole)
        await walker.load_cache()
        tops = await visible_toplevels(proxy, walker)
        frame = await self._match(proxy, window, tops)
        root = frame and await walker.visit(frame, TreePlace())
        if not root:
            # The window is closing, or the app has not announced it yet.
            return (
                _without_tree(window, NO_TREE, is_changing=bool(window.owner or self._atspi.frame(window)))
                if tops
                else None
            )
        popups = [ref for ref, facts in tops.items() if ref != frame and is_popup(facts)]
        root.children += await walker.visit_all(
            [*popups, *await self._qt_popup_menus(bus, proxy, walker)], TreePlace()
        )
        root.key, root.flags = ("window", window.id), ()
        walker.drop_slow_cache()
        dialogs = sum(facts.role in _DIALOGS or bool(facts.state & State.MODAL) for facts in tops.values())
        is_opening = bool(dialogs) and await self._windows.shows_fewer_than(
            window.pid, len(tops) - len(popups)
        )
        nodes = list(root.walk())[1:]
        remarks = [*dict.fromkeys(walker.remarks), *[TOO_MANY] * walker.is_cut]
        advice = [OPEN_TO_READ] * any(UNREAD in node.flags for node in nodes)
        if not any(node.name or node.value or node.flags for node in nodes):
            root.children, remarks, advice = [], [NO_TREE], [USE_PIXELS, TURNING_ON]
        if any(
            node.role == "directory pane"
            and not any(each.role == "table" or each.name for each in list(node.walk())[1:])
            for node in nodes
        ):
            remarks.append(EMPTY_VIEW)
        elif root.children and await _has_drawn_part(proxy, frame, nodes):
            remarks.append(DRAWN_PART)
        await name_fields(root)
        if dialog := await self._windows.foreign_dialog(window):
            remarks.append(
                f"Another program has a dialog open for this window: cua.getApp({{windowId: {dialog}}})."
            )
        return Tree(root, "\n".join(remarks), is_opening or walker.is_loading, tuple(advice))

    async def _qt_popup_menus(
        self, bus: AccessibilityBus | None, proxy: AppProxy, walker: TreeWalker
    ) -> list[Ref]:
        """List the open popup menus of a Qt app, which leaves them out of its tree."""
        if not (bus and proxy.toolkit == "qt"):
            return []
        await bus.follow_showing(proxy)
        shown = dict.fromkeys(proxy.shown)
        proxy.shown.clear()
        menus = [
            ref
            for ref in shown
            if (facts := await walker.facts(ref, State.SHOWING)) and facts.role == "popup menu"
        ]
        proxy.shown.extendleft(reversed(menus))
        return menus

    async def _match(self, proxy: AppProxy, window: Window, tops: Mapping[Ref, ElementFacts]) -> Ref | None:
        """Find which of the app's top-level elements is this window.

        AT-SPI and the display system share no ids, so they are paired by title, and then by size and position.
        """
        if (known := self._atspi.frame(window)) and known[1] in tops:
            return known[1]
        try:
            box = await self._windows.box(window)
        except UnsupportedByDisplay:
            return None
        siblings = [each for each in await self._windows.listed(window.pid) if each.pid == window.pid]
        taken = {frame[1] for each in siblings if each.id != window.id and (frame := self._atspi.frame(each))}
        free = [ref for ref in tops if ref not in taken]
        named = [ref for ref in free if tops[ref].name == window.title]
        titles = {each.title for each in siblings}
        distances = {}
        for ref in named or [ref for ref in free if tops[ref].name not in titles]:
            if found := await box_of(proxy, ref, SCREEN_COORDINATES):
                size = abs(found.width - box.width) + abs(found.height - box.height)
                if named or size < _SIZE_TOLERANCE or len(siblings) == len(tops) == 1:
                    # GTK 4 says that every window is at the origin.
                    distances[ref] = size + (proxy.toolkit != "gtk4") * (
                        abs(found.x - box.x) + abs(found.y - box.y)
                    )
        best = [ref for ref, distance in distances.items() if distance == min(distances.values())]
        if not best:
            return None
        # Identical windows are paired with their elements in the order in which they were made.
        by_age = sorted(siblings, key=lambda each: (each.age_rank, each.id))
        twins = [each.id for each in by_age if each.title == window.title and not self._atspi.frame(each)]
        chosen = best[twins.index(window.id) if len(twins) == len(best) and window.id in twins else 0]
        self._atspi.set_frame(window, proxy, chosen)
        return chosen


async def _has_drawn_part(proxy: AppProxy, frame: Ref | None, nodes: Sequence[Node]) -> bool:
    """An empty part that takes the keyboard is the app's own drawing, and not spare room."""
    blank = [
        each.handle.ref
        for each in nodes
        if each.role in _SURFACES
        and each.handle.state & State.FOCUSABLE
        and not any(inner.name or inner.value or inner.role == "table" for inner in each.walk())
    ]
    whole = await box_of(proxy, frame) if blank and frame else None
    for ref in blank if whole else ():
        box = await box_of(proxy, ref)
        if whole and box and box.width * box.height >= DRAWN_SHARE * whole.width * whole.height:
            return True
    return False


def _without_tree(window: Window, remark: str, *, is_changing: bool = False) -> Tree:
    advice = (USE_PIXELS, TURNING_ON) if remark == NO_TREE else ()
    return Tree(Node(("window", window.id), "frame", window.title), remark, is_changing, advice)
