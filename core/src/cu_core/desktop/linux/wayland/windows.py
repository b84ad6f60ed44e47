"""The windows of apps on Wayland. For those under XWayland, X11 tells whose they are and what they show."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec.structs import replace
from Xlib import error

from cu_core.desktop.engine import Window, WindowGone
from cu_core.desktop.identity import Identities
from cu_core.desktop.linux.display import DisplayWindows, Margins, PixelBox, ScreenPoint
from cu_core.desktop.linux.waiting import SILENCE_SECONDS
from cu_core.desktop.linux.wayland.asking_apps import AppQuestions
from cu_core.desktop.linux.wayland.compositor import Compositor, DesktopScene, ShownSurface
from cu_core.desktop.linux.x11.server import XServer
from cu_core.desktop.linux.x11.windows import X11Windows
from cu_core.system.x11 import CONNECTION_ERRORS

TITLE_START = 20


class WindowPlace(NamedTuple):
    """A window at one moment. `box` is its content in its app's coordinates, which are all that the engine sees."""

    scene: DesktopScene
    surface: ShownSurface
    box: PixelBox

    @property
    def scale(self) -> float:
        return self.surface.content.width / self.box.width

    def on_screen(self, point: ScreenPoint) -> ScreenPoint:
        content = self.surface.content
        return (
            content.x + int((point[0] - self.box.x + 0.5) * self.scale // 1),
            content.y + int((point[1] - self.box.y + 0.5) * self.scale // 1),
        )

    def in_picture(self, area: PixelBox) -> PixelBox:
        """Where an area of the screen is in a capture of the window."""
        content = self.surface.content
        return area._replace(x=area.x - content.x, y=area.y - content.y).scaled(1 / self.scale)

    def own(self, *kinds: str) -> list[ShownSurface]:
        """The showing surfaces of the window's process, backmost first."""
        return [
            each
            for each in reversed(self.scene.surfaces)
            if each.pid == self.surface.pid and each.kind in kinds and each.is_showing
        ]


class WaylandWindows(DisplayWindows):
    """A `Window.id` is the compositor's id for the surface."""

    def __init__(
        self,
        compositor: Compositor,
        questions: AppQuestions,
        identities: Identities,
        environment: Mapping[str, str],
    ) -> None:
        self.last_scene = DesktopScene([])
        self._compositor = compositor
        self._questions = questions
        self._identities = identities
        self._environment = environment
        self._server: XServer | None = None
        self._x11_owners: dict[int, tuple[int, int]] = {}
        """For each surface under XWayland, its X11 id and its process."""
        self._as_apps_say: dict[int, Window] = {}

    @property
    def server(self) -> XServer:
        """Connected only once there is an X11 window, since connecting would start XWayland."""
        if not (self._server and self._server.is_connected()):
            self._server = XServer(self._environment)
        return self._server

    async def scene(self) -> DesktopScene:
        scene = await self._compositor.scene()
        of_x11 = [each for each in scene.surfaces if each.is_x11 and each.kind in ("window", "popup")]
        known = self._x11_owners
        if unknown := [each for each in of_x11 if each.id not in known]:
            known = {**known, **self._find_x11_owners(unknown)}
        for each in of_x11:
            each.x11_id, each.pid = known.get(each.id, (0, 0))
        self._x11_owners = {each.id: known[each.id] for each in of_x11 if each.pid}
        self.last_scene = scene
        return scene

    def _find_x11_owners(self, surfaces: list[ShownSurface]) -> dict[int, tuple[int, int]]:
        """KWin and sway pass on the process that an X11 window claims, so the X server is asked."""
        try:
            taken = {x11_id for x11_id, _ in self._x11_owners.values()}
            for each in surfaces:
                each.x11_id = each.x11_id or self._x11_twin(each, taken)
                taken.add(each.x11_id)
            owner_of = self.server.owners()
            return {each.id: (each.x11_id, owner_of(each.x11_id)) for each in surfaces if each.x11_id}
        except CONNECTION_ERRORS:
            return {}

    def _x11_twin(self, surface: ShownSurface, taken: set[int]) -> int:
        """KWin gives no X11 ids. The twin has the same title and place, though X11 may count in smaller units."""
        server, area = self.server, surface.buffer or surface.content
        popups = (each.id for each in reversed(server.root.query_tree().children))
        for each in server.managed() if surface.kind == "window" else popups:
            with suppress(error.XError):
                box, title = self._outer_box(each), server.text(each, "_NET_WM_NAME")
                scaled = box.scaled(area.width / box.width)
                is_there = all(
                    abs(one - other) <= 2 + other / area.width
                    for one, other in zip(scaled, area, strict=True)
                )
                if (
                    each not in taken
                    and is_there
                    and surface.title.startswith(" ".join(title.split())[:TITLE_START])
                ):
                    return int(each)
        return 0

    def _outer_box(self, x11_id: int) -> PixelBox:
        """With the frame that the window manager may have put it in. That whole is what the compositor shows."""
        return self.server.box([x11_id, *self.server.ancestry(self.server.window(x11_id))][-1])

    async def find(self, window: Window) -> tuple[DesktopScene, ShownSurface]:
        scene = await self.scene()
        surface = scene.find(window.id)
        if not surface or surface.pid != window.pid:
            raise WindowGone(window.id)
        return scene, surface

    async def place(self, window: Window) -> WindowPlace:
        scene, surface = await self.find(window)
        if surface.is_x11:
            box, outer = self.server.box(surface.x11_id), self._outer_box(surface.x11_id)
            area = surface.buffer or surface.content
            inside = box._replace(x=box.x - outer.x, y=box.y - outer.y).scaled(area.width / outer.width)
            return WindowPlace(
                scene,
                replace(surface, content=inside._replace(x=area.x + inside.x, y=area.y + inside.y)),
                box,
            )
        _, _, width, height = surface.content.scaled(1 / surface.scale)
        content, buffer = surface.content, surface.buffer
        inset = (
            buffer
            and PixelBox(content.x - buffer.x, content.y - buffer.y, 0, 0).scaled(1 / surface.scale)[:2]
        )
        corner = await self._questions.corner(window, width, height, inset)
        return WindowPlace(scene, surface, PixelBox(*corner, max(1, width), max(1, height)))

    async def listed(self, pid: int | None) -> list[Window]:
        surfaces = [
            each
            for each in (await self.scene()).surfaces
            if each.kind == "window"
            and each.pid > 0
            and pid in (None, each.pid, self._identities.host_of(each.pid))
        ]
        of_x11 = {each.x11_id: each.id for each in surfaces if each.is_x11}
        found: dict[int, Window] = {}
        for each in await X11Windows(self.server, self._identities).listed(pid) if of_x11 else ():
            if each.id in of_x11:
                found[of_x11[each.id]] = replace(each, id=of_x11[each.id], owner=of_x11.get(each.owner or 0))
        native = [each for each in surfaces if not each.is_x11]
        await self._ask_about_dialogs(native)
        for surface in sorted(
            native, key=lambda each: (each.age_rank, each.id)
        ):  # An owner before its dialog.
            if window := self._describe(surface, found):
                found[surface.id] = window
        return [found[each.id] for each in surfaces if each.id in found]

    async def _ask_about_dialogs(self, surfaces: list[ShownSurface]) -> None:
        pids = [each.pid for each in surfaces]
        unasked = [each for each in surfaces if each.id not in self._as_apps_say and pids.count(each.pid) > 1]
        for pid in {each.pid for each in unasked}:
            said = {each.title: each for each in await self._questions.toplevels(pid) if each.pid == pid}
            for each in unasked:
                # A message box of GTK has no title, and calls itself by its kind.
                untitled = [one for one in said.values() if one.is_dialog and not each.title.strip()]
                if each.pid == pid and (window := said.get(each.title) or next(iter(untitled), None)):
                    self._as_apps_say[each.id] = window

    def _describe(self, surface: ShownSurface, earlier: Mapping[int, Window]) -> Window | None:
        said = self._as_apps_say.get(surface.id)
        is_modal = surface.is_modal or bool(said and said.is_modal)
        is_dialog = surface.is_dialog or is_modal or bool(said and said.is_dialog)
        owner = earlier.get(surface.owner or 0)
        if is_dialog and not (
            owner or self._compositor.lists_popups
        ):  # Such a compositor names no owners either.
            kin = [each for each in earlier.values() if each.pid == surface.pid]
            owner = kin[-1] if kin and (kin[-1].is_modal or len(kin) == 1) else None
        is_own = owner and owner.pid == surface.pid
        app = (
            owner.app if owner and is_own else self._identities.of(surface.pid, surface.app_class, surface.id)
        )
        if not app:
            return None
        return Window(
            surface.id,
            surface.pid,
            surface.title,
            app,
            owner.id if owner else None,
            is_modal,
            is_dialog,
            surface.age_rank,
        )

    async def box(self, window: Window) -> PixelBox:
        return (await self.place(window)).box

    async def shadow(self, window: Window) -> Margins:
        _, surface = await self.find(window)
        return Margins(
            *self.server.property(surface.x11_id, "_GTK_FRAME_EXTENTS")[:4] if surface.is_x11 else ()
        )

    async def popups(self, window: Window) -> list[PixelBox]:
        scene = await self.scene()
        if not (surface := scene.find(window.id)):
            return []
        if surface.is_x11:
            return list(self.server.popups(window.pid).values())
        if not self._compositor.lists_popups:
            return await self._questions.popups(window)
        if not any(each.kind == "popup" and each.pid == window.pid for each in scene.surfaces):
            return []
        place = await self.place(window)
        boxes = (place.in_picture(each.content) for each in place.own("popup"))
        return [box._replace(x=box.x + place.box.x, y=box.y + place.box.y) for box in boxes]

    async def who_places_popups(self, window: Window) -> Literal["app", "display", "nobody"]:
        return (
            "app"
            if window.id in self._x11_owners
            else "display"
            if self._compositor.lists_popups
            else "nobody"
        )

    async def foreign_dialog(self, window: Window) -> int | None:
        owned = (
            each
            for each in (await self.scene()).surfaces
            if each.owner == window.id and each.kind == "window"
        )
        return next((each.id for each in owned if each.pid != window.pid), None)

    async def shows_fewer_than(self, pid: int, count: int) -> bool:
        return sum(each.pid == pid for each in await self.listed(pid)) < count

    async def keep_drawing(self, window: Window) -> None:
        await self._compositor.keep_drawing((await self.find(window))[1])

    async def wait_for_app(self, window: Window, seconds: float = SILENCE_SECONDS) -> None:
        if x11 := self._x11_owners.get(window.id):
            await self.server.wait_for_app(x11[0], seconds)
        else:
            await self._questions.ping(window, seconds)

    async def close(self, window: Window) -> None:
        await self._compositor.close((await self.find(window))[1])
