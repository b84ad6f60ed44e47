"""The windows of apps on X11, as the window manager lists them."""

import itertools

from Xlib import X

from cu_core.desktop.engine import Window
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.display import DisplayWindows, Margins, PixelBox
from cu_core.desktop.linux.x11.server import FROM_A_PAGER, XServer

_NOT_APPS = ("_NET_WM_WINDOW_TYPE_DESKTOP", "_NET_WM_WINDOW_TYPE_DOCK", "_NET_WM_WINDOW_TYPE_SPLASH")


class X11Windows(DisplayWindows):
    """Describes X11's windows. A `Window.id` is the X server's own id for the window."""

    def __init__(self, server: XServer, identities: Identities) -> None:
        self._server = server
        self._identities = identities

    async def listed(self, pid: int | None) -> list[Window]:
        owner_of, found = self._server.owners(), dict[int, Window]()
        # Going from back to front means that a dialog's owner has been found before the dialog.
        for window_id in reversed(self._server.managed()):
            process = owner_of(window_id)
            if (
                not process
                or (pid not in (None, process) and pid != self._identities.host_of(process))
                or self._server.has(window_id, "_NET_WM_WINDOW_TYPE", *_NOT_APPS)
            ):
                continue
            owner = found.get(next(iter(self._server.property(window_id, "WM_TRANSIENT_FOR")), 0))
            if owner and owner.pid == process:
                app = owner.app
            elif identified := self._identities.of(process, self._class_of(window_id), window_id):
                app = identified
            else:
                continue
            title = self._server.text(window_id, "_NET_WM_NAME")
            title = title or self._server.text(window_id, "WM_NAME", "latin-1")
            is_modal = self._server.has(window_id, "_NET_WM_STATE", "_NET_WM_STATE_MODAL")
            is_dialog = self._server.has(window_id, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DIALOG")
            if not self._server.exists(window_id):  # Then what was just read of it was blank.
                continue
            found[window_id] = Window(
                window_id, process, title, app, owner.id if owner else None, is_modal, is_dialog
            )
        return list(reversed(found.values()))

    async def box(self, window: Window) -> PixelBox:
        return self._server.box(window.id)

    async def shadow(self, window: Window) -> Margins:
        return Margins(*self._server.property(window.id, "_GTK_FRAME_EXTENTS")[:4])

    async def popups(self, window: Window) -> list[PixelBox]:
        return list(self._server.popups(window.pid).values())

    async def foreign_dialog(self, window: Window) -> int | None:
        for above in itertools.takewhile(window.id.__ne__, self._server.managed()):
            if (
                window.id in list(self._server.property(above, "WM_TRANSIENT_FOR"))
                and self._server.owners()(above) != window.pid
            ):
                return above
        return None

    async def shows_fewer_than(self, pid: int, count: int) -> bool:
        return sum(each.pid == pid for each in await self.listed(pid)) < count

    async def keep_drawing(self, window: Window) -> None:
        self._server.draw_offscreen(window)

    async def wait_for_app(self, window: Window) -> None:
        await self._server.wait_for_app(window.id)

    async def close(self, window: Window) -> None:
        self._server.ask_manager(window.id, "_NET_CLOSE_WINDOW", X.CurrentTime, FROM_A_PAGER)

    def _class_of(self, window_id: int) -> str:
        return self._server.text(window_id, "WM_CLASS", "latin-1").rstrip("\0").rpartition("\0")[2]
