"""Pictures of a tab or a window, and the way there for a person's input."""

import base64
import io
import math
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import anyio
import anyio.abc
import anyio.to_thread
from msgspec import Struct, structs

from cu_core.browser.clients.starting import socket_path
from cu_core.desktop.engine import Click, Drag, Point, Scroll, Window
from cu_core.desktop.front import FrontFinder, HandleClosed
from cu_core.desktop.input_queue import input_turn
from cu_core.desktop.session import Desktop, open_desktop
from cu_core.errors import CuError, Gone, Refused
from cu_core.system.tasks import OnDemand
from cu_core.ui.gestures import Gesture, Key, Mouse, Typed, Wheel
from cu_core.ui.keys import chord_of, desktop_chord, is_desktop_chord
from cu_core.ui.pointer import Way
from cu_core.watch.link import Link
from cu_core.watch.reports import Scene
from cu_core.wire.codec import decode

if TYPE_CHECKING:
    from PIL.Image import Image

JPEG_QUALITY = 75
DRAG_PIXELS = 6
FRONT_SECONDS = 0.3
"""How long the window in front is taken to stay there. Finding it costs more than a picture."""


class LiveFrame(Struct, tag="frame"):
    picture: str | None = None
    """A JPEG in base64. With none, the last one still holds."""
    caption: str = ""
    dialog: dict[str, str] | None = None
    takes_input: bool = True
    problem: str = ""
    agent: str = ""


class Screens:
    """Windows are captured on a connection of this process's own, so that no agent waits for a picture."""

    def __init__(self, tasks: anyio.abc.TaskGroup) -> None:
        self._service = Link(tasks, socket_path(), "the browser")
        self._desktop: OnDemand[Desktop] = OnDemand(tasks, Desktop.is_current)
        self._windows: dict[Scene, _WindowScreen] = {}

    async def frame(self, place: Scene) -> LiveFrame:
        if place.kind == "app":
            return await (await self._window(place)).frame()
        return LiveFrame(**decode(await self._service.request("picture", {"tab": place.handle})))

    async def send(self, place: Scene, gesture: Gesture) -> None:
        # Someone at a Mac presses Command where a page or an app on another system wants Control.
        if isinstance(gesture, Key | Mouse) and sys.platform != "darwin":
            held = dict.fromkeys("ctrl" if each == "super" else each for each in gesture.modifiers)
            gesture = structs.replace(gesture, modifiers=tuple(held))
        if place.kind == "app":
            await (await self._window(place)).perform(gesture)
        else:
            await self._service.request("gesture", {"tab": place.handle, "gesture": gesture})

    def close(self) -> None:
        self._service.close()
        self._desktop.release()
        self._windows.clear()

    async def _window(self, place: Scene) -> "_WindowScreen":
        desktop = await self._desktop.get(open_desktop)
        if place not in self._windows or self._windows[place].desktop is not desktop:
            self._windows[place] = _WindowScreen(desktop, place)
        return self._windows[place]


class _WindowScreen:
    def __init__(self, desktop: Desktop, place: Scene) -> None:
        self.desktop = desktop
        self._engine = desktop.engine
        self._place = place
        self._finder: FrontFinder | None = None
        self._found: Window | None = None
        self._found_at = 0.0
        self._image: Image | None = None
        self._picture = ""
        self._pressed: Mouse | None = None

    async def frame(self) -> LiveFrame:
        async with self.desktop.one_at_a_time:
            front, image = await self._glimpse()
        caption = f"{front.app.name}: {front.title}" if front.title else front.app.name
        if image != self._image:
            self._picture, self._image = await anyio.to_thread.run_sync(_as_jpeg, image), image
        return LiveFrame(self._picture, caption, takes_input=self.desktop.private is not None)

    async def _glimpse(self) -> tuple[Window, "Image"]:
        if self._found and anyio.current_time() < self._found_at + FRONT_SECONDS:
            with suppress(CuError):
                return self._found, await self._engine.glimpse(self._found)
        front = self._found = await self._front()
        self._found_at = anyio.current_time()
        return front, await self._engine.glimpse(front)

    async def perform(self, gesture: Gesture) -> None:
        if self.desktop.private is None:
            raise Refused("this window is on your own screen, so use it there")
        if isinstance(gesture, Mouse) and gesture.step != "up":
            self._pressed = gesture if gesture.step == "down" else self._pressed
            return
        async with self.desktop.one_at_a_time:
            front = await self._front()
            try:
                async with input_turn(front.app.id):
                    await self._perform(front, gesture)
            finally:
                self._engine.notes.clear()
                self._found = None

    async def _perform(self, front: Window, gesture: Gesture) -> None:
        match gesture:
            case Mouse() if pressed := self._pressed:
                self._pressed = None
                start, end = await self._point(front, pressed), await self._point(front, gesture)
                if math.dist((start.x, start.y), (end.x, end.y)) > DRAG_PIXELS:
                    await self._engine.drag(front, Drag(start, end, front, pressed.modifiers))
                else:
                    await self._engine.click(
                        front, start, Click(pressed.button, pressed.count, pressed.modifiers)
                    )
            case Wheel(across=across, down=down) if across or down:
                way: Way = (
                    ("down" if down > 0 else "up")
                    if abs(down) >= abs(across)
                    else ("right" if across > 0 else "left")
                )
                scroll = Scroll(way, max(abs(across), abs(down)), "pixels")
                await self._engine.scroll(front, await self._point(front, gesture), scroll)
            case Key(key, modifiers):
                if is_desktop_chord(chord := chord_of(key, modifiers)):
                    raise desktop_chord()
                await self._engine.press_key(front, chord, 0)
            case Typed(text):
                await self._engine.type_text(front, text)

    async def _point(self, front: Window, at: Mouse | Wheel) -> Point:
        width, height = await self._engine.size(front)
        return Point(min(int(at.x * width), width - 1), min(int(at.y * height), height - 1))

    async def _front(self) -> Window:
        """The window or its dialog. Once it has closed, as one for signing in does, another of the same process."""
        if self._finder:
            try:
                return await self._finder.find()
            except HandleClosed:
                self._finder = None
        windows = await self._engine.windows(self._place.pid)
        if not windows:
            raise Gone("the window has closed, or is on a desktop that cu watch cannot see")
        window = next((each for each in windows if each.id == self._place.window), windows[0])
        self._finder = FrontFinder(self._engine, window, lambda front: None)
        self._finder.following_until = math.inf
        return await self._finder.find()


def _as_jpeg(image: "Image") -> str:
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=JPEG_QUALITY)
    return base64.b64encode(encoded.getvalue()).decode()
