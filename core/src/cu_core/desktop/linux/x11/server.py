"""The connection to the X server, and the requests that several parts of this package make."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import anyio
from Xlib import X, error
from Xlib.ext import composite
from Xlib.protocol import event

from cu_core.desktop.engine import Window
from cu_core.desktop.linux.display import PixelBox
from cu_core.desktop.linux.waiting import SILENCE_SECONDS, AppNotResponding, wait_until
from cu_core.system.x11 import CONNECTION_ERRORS, connect, window_owners

FROM_A_PAGER = 2
"""Marks a request as coming from a pager. Window managers obey those, but may ignore an app's as focus stealing."""
_NOT_MENUS = ("_NET_WM_WINDOW_TYPE_TOOLTIP", "_NET_WM_WINDOW_TYPE_NOTIFICATION", "_NET_WM_WINDOW_TYPE_DND")


class XServer:
    """Asks the X server and the window manager about windows, which it names by their X11 ids."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.display = connect(environment)
        self.root = self.display.screen().root
        self.own_id: int = self.display.display.info.resource_id_base
        self._offscreen: set[tuple[int, int]] = set()
        self._pings = itertools.count(1)

    def is_connected(self) -> bool:
        try:
            self.display.pending_events()
        except CONNECTION_ERRORS:
            return False
        return True

    def is_xwayland(self) -> bool:
        return bool(self.display.query_extension("XWAYLAND"))

    def window(self, window_id: int) -> Any:
        return self.display.create_resource_object("window", window_id)

    def property(self, window_id: int, name: str) -> Any:
        """Return a property's numbers or bytes. The result is empty if it is not set or the window has gone."""
        with suppress(error.XError):
            found = self.window(window_id).get_property(
                self.display.get_atom(name), X.AnyPropertyType, 0, 4096
            )
            return found.value if found else b""
        return b""

    def text(self, window_id: int, name: str, encoding: str = "utf-8") -> str:
        value = self.property(window_id, name)
        return value.decode(encoding, "replace") if isinstance(value, bytes) else ""

    def has(self, window_id: int, name: str, *atoms: str) -> bool:
        """Say whether a property that lists atoms holds any of these."""
        return not set(self.property(window_id, name)).isdisjoint(map(self.display.get_atom, atoms))

    def owners(self) -> Callable[[int], int]:
        return window_owners(self.display)

    def has_manager(self) -> bool:
        return bool(self.property(self.root.id, "_NET_SUPPORTING_WM_CHECK"))

    def managed(self) -> list[int]:
        """List the top-level windows of all apps, frontmost first."""
        listed = self.property(self.root.id, "_NET_CLIENT_LIST_STACKING")
        if not listed and not self.has_manager():
            listed = [
                each.id for each in self.root.query_tree().children if self._is_mapped(each.id, popup=False)
            ]
        return list(reversed(listed))

    def popups(self, pid: int, *, with_tool_tips: bool = False) -> dict[int, PixelBox]:
        """Return a process's open menus and lists, backmost first."""
        owner_of, found = self.owners(), {}
        for each in self.root.query_tree().children:
            if owner_of(each.id) == pid and self._is_mapped(each.id, popup=True):
                with suppress(error.XError):
                    box = self.box(each.id)
                    # GTK 3 takes its grabs with a window that is off the screen.
                    is_seen = box.x + box.width > 0 and box.width > 1
                    if is_seen and not self.has(each.id, "_NET_WM_WINDOW_TYPE", *_NOT_MENUS[with_tool_tips:]):
                        found[each.id] = box
        return found

    def window_under(self, point: tuple[int, int], past_popups_of: int) -> int | None:
        """Return the top-level window at a point. What an app drags hangs under the pointer, as a popup of its own."""
        owner_of = self.owners()
        for each in reversed(self.root.query_tree().children):
            with suppress(error.XError):
                attributes = each.get_attributes()
                is_seen = attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput
                is_dragged = attributes.override_redirect and owner_of(each.id) == past_popups_of
                if is_seen and not is_dragged and self.box(each.id).within(PixelBox(*point, 1, 1)):
                    return int(each.id)
        return None

    def box(self, window_id: int) -> PixelBox:
        size, origin = self.window(window_id).get_geometry(), self.root.translate_coords(window_id, 0, 0)
        return PixelBox(origin.x, origin.y, size.width, size.height)

    def draw_offscreen(self, window: Window) -> None:
        """Give the window a buffer of its own, so that it draws its covered parts too. The screen does not change."""
        if (window.id, window.pid) not in self._offscreen and self.display.has_extension("Composite"):
            self._offscreen.add((window.id, window.pid))
            self.window(window.id).composite_redirect_window(composite.RedirectAutomatic)
            # The buffer starts as a copy of the screen, with whatever covered the window.
            self.window(window.id).clear_area(exposures=True)
            self.display.flush()

    def exists(self, window_id: int) -> bool:
        """A window manager goes on listing a window for a moment after it has been destroyed."""
        with suppress(error.XError):
            return bool(self.window(window_id).get_attributes())
        return False

    def is_viewable(self, window_id: int) -> bool:
        return bool(self.window(window_id).get_attributes().map_state == X.IsViewable)

    def ancestry(self, window: Any) -> list[int]:
        """List a window and its ancestors, without the root."""
        found = []
        with suppress(error.XError):
            while not isinstance(window, int) and window.id != self.root.id:
                found.append(window.id)
                window = window.query_tree().parent
        return found

    def focused(self) -> int | None:
        """Return the top-level window that keys go to."""
        ancestry = self.ancestry(self.display.get_input_focus().focus)
        return next((each for each in self.managed() if each in ancestry), None)

    def activate(self, window_id: int) -> None:
        if self.has_manager():
            self.ask_manager(window_id, "_NET_ACTIVE_WINDOW", FROM_A_PAGER, X.CurrentTime)
        else:
            self.window(window_id).configure(stack_mode=X.Above)
            self.window(window_id).set_input_focus(X.RevertToParent, X.CurrentTime)
            self.display.flush()

    def ask_manager(self, window_id: int, request: str, *numbers: int) -> None:
        mask = X.SubstructureRedirectMask | X.SubstructureNotifyMask
        self.root.send_event(self._message(window_id, request, *numbers), event_mask=mask)
        self.display.flush()

    async def wait_for_app(self, window_id: int, seconds: float = SILENCE_SECONDS) -> None:
        """Wait until the app has taken every event that it was sent, or its window has closed."""
        if not self.has(window_id, "WM_PROTOCOLS", "_NET_WM_PING"):
            await anyio.sleep(0.05)
            return
        ping = [self.display.get_atom("_NET_WM_PING"), next(self._pings), window_id]

        def is_answered() -> bool:
            events = [self.display.next_event() for _ in range(self.display.pending_events())]
            answers = [list(each.data[1][:3]) for each in events if each.type == X.ClientMessage]
            return ping in answers or window_id not in self.managed()

        # The answer goes to the root window, with one mask from GTK and another from Qt.
        self.root.change_attributes(event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask)
        try:
            self.window(window_id).send_event(self._message(window_id, "WM_PROTOCOLS", *ping))
            self.display.flush()
            if not await wait_until(is_answered, seconds):
                raise AppNotResponding
        finally:
            self.root.change_attributes(event_mask=0)

    def is_keyboard_grabbed(self) -> bool:
        """Ask for the keyboard on behalf of a window that is not shown, and see why the server refuses.

        A grab that succeeded would tell the app that it lost and regained the focus.
        """
        unshown = self.root.create_window(0, 0, 1, 1, 0, 0, X.InputOnly, override_redirect=True)
        status = unshown.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        unshown.destroy()
        return bool(status != X.GrabNotViewable)

    @contextmanager
    def grabbed(self) -> Iterator[None]:
        """Make the server serve only us, so that what the block checks is still true when it sends input."""
        self.display.grab_server()
        try:
            yield
        finally:
            self.display.ungrab_server()
            self.display.sync()

    def _message(self, window_id: int, kind: str, *numbers: int) -> Any:
        data = (32, [*numbers, 0, 0, 0, 0, 0][:5])
        return event.ClientMessage(window=window_id, client_type=self.display.get_atom(kind), data=data)

    def _is_mapped(self, window_id: int, *, popup: bool) -> bool:
        with suppress(error.XError):
            attributes = self.window(window_id).get_attributes()
            return bool(attributes.map_state == X.IsViewable and bool(attributes.override_redirect) == popup)
        return False
