"""Finds a window among the accessibility bus's apps, and reads it with its open popups."""

import asyncio
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress

from cu_core.desktop.engine import Node, Tree, Window
from cu_core.desktop.identity import Identities, flatpak_id
from cu_core.desktop.linux.atspi.bus import AccessibilityBus, AppNotResponding, AppProxy, MalformedReply
from cu_core.desktop.linux.atspi.constants import ROOT, SCREEN_COORDINATES, Ref, State
from cu_core.desktop.linux.atspi.element import HEADER, Element, TreePlace, box_of
from cu_core.desktop.linux.atspi.walker import AppMemory, ElementFacts, TreeWalker
from cu_core.desktop.linux.x11.server import XServer

LISTING_SECONDS = 1
NO_TREE = (
    "This window publishes no accessibility tree, so use getScreenshot(), points and keys. To turn its tree on, "
    "the user can start Chromium and Electron apps with --force-renderer-accessibility and "
    "ACCESSIBILITY_ENABLED=1, Qt apps with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1, and Firefox with "
    "GNOME_ACCESSIBILITY=1."
)
NO_BUS = (
    "This desktop has no accessibility bus, so use getScreenshot(), points and keys. It needs at-spi2-core."
)
TOO_MANY = "This window has more elements than one read takes, and some are left out."
_POPUPS = frozenset({"window", "popup menu", "menu", "list", "panel", "filler"})
_DIALOGS = frozenset({"dialog", "alert", "file chooser", "color chooser", "font chooser"})
_SIZE_TOLERANCE = 150
"""Pixels. Toolkits differ on whether a window's size counts its frame and shadow."""


class TreeReader:
    def __init__(
        self, environment: Mapping[str, str], screen: XServer | None, identities: Identities
    ) -> None:
        self._environment = environment
        self._screen = screen
        self._identities = identities
        self._bus: AccessibilityBus | None = None
        self._frames: dict[tuple[int, int], tuple[AppProxy, Ref]] = {}
        """By each window's id and process."""
        self._memories: dict[AppProxy, AppMemory] = {}
        self._last_listed: dict[AppProxy, list[Window]] = {}

    def close(self) -> None:
        if self._bus:
            self._bus.close()

    async def bus(self) -> AccessibilityBus | None:
        if not (self._bus and self._bus.is_connected):
            self._frames.clear()
            screen = self._screen
            announced = screen.text(screen.root.id, "AT_SPI_BUS") if screen else None
            folder = self._environment.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
            self._bus = await AccessibilityBus.connect(
                self._environment.get("AT_SPI_BUS_ADDRESS") or announced,
                self._environment.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={folder}/bus",
            )
        return self._bus

    def memory(self, proxy: AppProxy) -> AppMemory:
        return self._memories.setdefault(proxy, AppMemory())

    def frame(self, window: Window) -> tuple[AppProxy, Ref] | None:
        """Known once the window has been read."""
        return self._frames.get((window.id, window.pid))

    async def windows(self, pid: int | None) -> list[Window]:
        """For Wayland, which has no other list."""
        bus = await self.bus()
        proxies = [proxy for proxy in (await bus.apps() if bus else []) if pid in (None, proxy.pid)]

        async def ask(proxy: AppProxy) -> list[Window]:
            with suppress(AppNotResponding, MalformedReply), proxy.responding(LISTING_SECONDS):
                found = await self._windows_of(proxy)
                if not proxy.is_silent:
                    self._last_listed[proxy] = found
            return self._last_listed.get(proxy, [])

        return [window for found in await asyncio.gather(*map(ask, proxies)) for window in found]

    async def read(self, window: Window, *, whole: bool) -> Tree:
        bus = await self.bus()
        known = self.frame(window)
        for proxy in [known[0]] if known else await self._proxies(bus, window):
            try:
                with proxy.responding():
                    await proxy.learn_toolkit()
                    if tree := await self._read(proxy, window, whole):
                        return tree
            except MalformedReply as error:  # Its pixels and keys still work.
                return _without_tree(window, f"No tree: {error}")
        return _without_tree(window, NO_TREE if bus else NO_BUS)

    async def refresh(self, node: Node) -> Node | None:
        element: Element | None = node.handle
        if element is None:
            return node
        walker = TreeWalker(element.proxy, self.memory(element.proxy), whole_values=True)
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
        # A Flatpak app reaches the bus through a proxy, which is another process in the same sandbox.
        return [proxy for proxy in proxies if proxy.pid == window.pid] or [
            proxy
            for proxy in proxies
            if flatpak_id(proxy.pid) and self._identities.of(proxy.pid) == window.app
        ]

    async def _read(self, proxy: AppProxy, window: Window, whole: bool) -> Tree | None:
        if self._screen and proxy.toolkit == "chromium":
            self._screen.draw_offscreen(window)  # It lays out no page while it is covered.
        walker = TreeWalker(proxy, self.memory(proxy), whole=whole)
        await walker.load_cache()
        tops = await _showing(proxy, walker)
        frame = await self._match(proxy, window, tops)
        root = frame and await walker.visit(frame, TreePlace())
        if not root:
            # It is closing, or has not been announced yet.
            return (
                _without_tree(window, NO_TREE, is_changing=bool(window.owner or self.frame(window)))
                if tops
                else None
            )
        popups = [ref for ref, facts in tops.items() if ref != frame and _is_popup(facts)]
        root.children += await walker.visit_all([*popups, *await self._unlisted(proxy, walker)], TreePlace())
        root.key, root.flags = ("window", window.id), ()
        walker.drop_slow_cache()
        dialogs = sum(facts.role in _DIALOGS or bool(facts.state & State.MODAL) for facts in tops.values())
        is_opening = bool(
            dialogs and self._screen and len(tops) - len(popups) > len(self._screen.windows(window.pid))
        )
        is_empty = not any(node.name or node.value or node.flags for node in root.walk() if node is not root)
        remarks = [*walker.tables.remarks, *[TOO_MANY] * walker.is_cut, *[NO_TREE] * is_empty]
        if self._screen and (dialog := self._screen.foreign_dialog(window)):
            remarks.append(
                f"Another program has a dialog open for this window: cua.getApp({{windowId: {dialog}}})."
            )
        return Tree(root, "\n".join(remarks), is_opening)

    async def _unlisted(self, proxy: AppProxy, walker: TreeWalker) -> list[Ref]:
        """Qt's open popup menus."""
        if not (self._bus and proxy.toolkit == "qt"):
            return []
        await self._bus.follow_showing(proxy)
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
        if (known := self.frame(window)) and known[1] in tops:
            return known[1]
        if self._screen is None:
            return None
        box, siblings = self._screen.box(window.id), self._screen.windows(window.pid)
        taken = {frame[1] for each in siblings if each.id != window.id and (frame := self.frame(each))}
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
        # Twins are paired in the order in which they were made.
        twins = sorted(each.id for each in siblings if each.title == window.title and not self.frame(each))
        chosen = best[twins.index(window.id) if len(twins) == len(best) and window.id in twins else 0]
        self._frames[window.id, window.pid] = (proxy, chosen)
        return chosen

    async def _windows_of(self, proxy: AppProxy) -> list[Window]:
        app = self._identities.of(proxy.pid)
        await proxy.learn_toolkit()
        windows = []
        for ref, facts in (await _showing(proxy, TreeWalker(proxy, self.memory(proxy)))).items():
            if app and not _is_popup(facts):
                window_id = zlib.crc32(" ".join(ref).encode())
                self._frames[window_id, proxy.pid] = (proxy, ref)
                windows.append(
                    Window(window_id, proxy.pid, facts.name, app, None, bool(facts.state & State.MODAL))
                )
        return windows[::-1]


def _without_tree(window: Window, remark: str, *, is_changing: bool = False) -> Tree:
    return Tree(Node(("window", window.id), "frame", window.title), remark, is_changing)


def _is_popup(facts: ElementFacts) -> bool:
    return facts.role == "popup menu" or (facts.role in _POPUPS and not facts.name)


async def _showing(proxy: AppProxy, walker: TreeWalker) -> dict[Ref, ElementFacts]:
    listed = await proxy.children((proxy.name, ROOT))
    found = {ref: await walker.facts(ref, State.VISIBLE) for ref in listed}
    return {ref: facts for ref, facts in found.items() if facts and facts.role != "tool tip"}
