"""Real key and pointer events. They go wherever the focus or the pointer is, so both are checked before each."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import anyio

from cu_core.desktop.engine import Click, FocusNotice, Window
from cu_core.desktop.linux.busy import wait_while_busy
from cu_core.desktop.linux.display import (
    DELETE,
    DisplayClipboard,
    DisplayInput,
    PixelBox,
    ScreenDrag,
    ScreenPoint,
)
from cu_core.desktop.linux.waiting import AppNotResponding, wait_until
from cu_core.desktop.linux.wayland.compositor import Compositor
from cu_core.desktop.linux.wayland.focus import TAKEN, WaylandFocus, has_focus, is_taken
from cu_core.desktop.linux.wayland.seat import Control, Seat
from cu_core.desktop.linux.wayland.windows import WaylandWindows
from cu_core.desktop.linux.x11.input import (
    DRAG_STEPS,
    KEYS_AT_ONCE,
    MAX_KEYS,
    POINTER_MOVED,
    POINTER_RESTS,
    USER_SECONDS,
    nearby,
)
from cu_core.errors import CuError
from cu_core.ui.keys import Chord, Modifier, desktop_chord
from cu_core.ui.pointer import Button, Way

PASTE_SECONDS = 5
FOLLOW_SECONDS = 3
WORK_SECONDS = 1
"""How long an app may work on input before the focus goes back. That would close a menu that it is opening."""
POINTER_LEFT = FocusNotice(
    "The pointer was moved for this input. This desktop does not say where it was before."
)
COVERED = "a notification, a bar or the like is over that point, so no more input was sent. Try again when it has gone."
_BUTTONS: dict[Button, int] = {"left": 0x110, "right": 0x111, "middle": 0x112}


def _keys(codes: Sequence[int]) -> list[Control]:
    return [Control("key", code) for code in dict.fromkeys(codes)]


class WaylandInput(DisplayInput):
    """Sends keys and clicks to one window."""

    def __init__(
        self,
        compositor: Compositor,
        windows: WaylandWindows,
        focus: WaylandFocus,
        seat: Seat,
        clipboard: DisplayClipboard,
        notes: list[str],
    ) -> None:
        self._compositor = compositor
        self._windows = windows
        self._focus = focus
        self._seat = seat
        self._clipboard = clipboard
        self._notes = notes
        self._resting: tuple[ScreenPoint, ScreenPoint | None] | None = None
        """After a hover: where the pointer was left, and where it came from."""

    async def press(self, window: Window, chord: Chord, seconds: float = 0) -> None:
        async def has_lost_focus() -> bool:
            return not has_focus(await self._windows.scene(), window)

        async with self._in_use(window):
            *modifiers, codes = await self._seat.codes(
                [*chord.modifiers, chord.key], for_chord=bool(chord.modifiers)
            )
            if not codes and len(chord.key) == 1 and not (chord.modifiers or seconds):
                await self._paste(window, chord.key)
                return
            if not (codes and all(modifiers)):
                raise CuError(f"the user's keyboard layout has no key for {chord.key!r}, so it was not sent")
            if await self._compositor.claims(chord, codes[-1]):
                raise desktop_chord()
            keys = _keys([code for each in (*modifiers, codes) for code in each])
            await self._check_keyboard(window)
            await self._seat.press(*keys)
            # A held key repeats into whichever window has the focus.
            if seconds and await wait_until(has_lost_focus, seconds):
                raise CuError("the window lost the focus, so the key was released early")

    async def type(self, window: Window, text: str) -> None:
        if len(text) > MAX_KEYS:
            raise CuError(f"this field takes only keys, and at most {MAX_KEYS} at once. Use paste(text).")
        async with self._in_use(window):
            done = 0
            while done < len(text):
                # Return or Tab may close the window, and the rest must not go to the next one.
                run = re.split(f"(?<=.)(?=[\n\t{DELETE}])|(?<=[\n\t{DELETE}])", text[done:], maxsplit=1)[0]
                batch = await self._seat.codes(run[:KEYS_AT_ONCE])
                for typed, codes in enumerate(batch if all(batch) else (), done):
                    await self._check_keyboard(window, typed)
                    await self._seat.press(*_keys(codes))
                    await self._seat.release_all()
                if not all(batch):
                    await self._paste(window, run, done)
                done += len(batch) if all(batch) else len(run)
                if done < len(text):
                    await self.await_effect(window)

    async def _paste(self, window: Window, text: str, done: int = 0) -> None:
        """The portal presses only keys of the user's layout, and drops any other symbol without a word."""
        chord = [code for each in await self._seat.codes(["ctrl", "v"], for_chord=True) for code in each]
        async with self._clipboard.offering(window, text) as was_requested:
            await self._check_keyboard(window, done)
            await self._seat.press(*_keys(chord))
            await self._seat.release_all()
            if not await wait_until(was_requested, PASTE_SECONDS):
                raise CuError(
                    f"the user's keyboard layout lacks some of the text after {done} characters, "
                    "and the app did not take that part as a paste"
                )
            await self.await_effect(window)

    async def click(self, window: Window, point: ScreenPoint, click: Click) -> None:
        button = Control("button", _BUTTONS[click.button])
        self._refuse_desktop_modifiers(click.modifiers)
        async with self.hovering(window, point):
            await self._hold(click.modifiers)
            for _ in range(click.count - 1):
                await self._seat.press(button)
                await self._seat.release(button)
            await self._seat.press(button)
            await anyio.sleep(click.seconds)

    async def wheel(self, window: Window, point: ScreenPoint, way: Way, notches: int) -> None:
        async with self.hovering(window, point):
            # Under XWayland, GTK only notes the wheel's position at the first turn after the pointer has come.
            if (await self._windows.find(window))[1].is_x11:
                await self._seat.turn_wheel(way, barely=True)
            for notch in range(notches):
                if notch and not notch % KEYS_AT_ONCE:
                    await self._seat.flush()
                    await self._aim(window, point)
                await self._seat.turn_wheel(way)

    async def drag(self, window: Window, drag: ScreenDrag) -> None:
        into, button = drag.into, Control("button", _BUTTONS["left"])
        self._refuse_desktop_modifiers(drag.modifiers)
        async with self.hovering(window, drag.start):
            if not self._compositor.lists_popups:  # Nor does it list notifications.
                await self._look_ahead(window, drag)
            if into.id == window.id and not await self._is_at(window, drag.end):
                raise CuError(
                    "that point is off the screen or under another app's window, so no input was sent"
                )
            await self._hold(() if drag.carries else drag.modifiers)
            source, target = await self._windows.place(window), await self._windows.place(into)
            start, end = source.on_screen(drag.start), target.on_screen(drag.end)
            self._seat.pressed_at = start
            await self._seat.press(button)
            if into.id != window.id:
                # Jump to near the end, so that no window between is offered what is being dragged.
                await self._glide(start, nearby(start, source.surface.content))
                await self.await_effect(window)
                self._focus.also_used = into.pid
                await self._compositor.activate(target.surface)
                start = nearby(end, target.surface.content)
            if drag.carries:  # At the press, a modifier would change the selection and begin no drag.
                halfway = (start[0] + end[0]) // 2, (start[1] + end[1]) // 2
                await self._glide(start, start := halfway)
                await self.await_effect(window)
                await self._hold(drag.modifiers)
            await self._glide(start, end)
            # The two ends agree on the drop by messages, and the answer counts from the next motion on.
            for each, place in ((into, (end[0] + 1, end[1])), (window, end)):
                await self.await_effect(each)
                await self._seat.move(place)
            await self.await_effect(into)
            if not await self._is_at(into, drag.end):
                raise CuError("the end of the drag is under another window, so nothing was dropped")
            self._seat.pressed_at = None
            await self._seat.release(button)
            await self.await_effect(window)  # An app looks at the modifiers only as it drops.

    async def _look_ahead(self, window: Window, drag: ScreenDrag) -> None:
        """Try the end first, since what is under the pointer cannot be asked while a button is down."""
        self._focus.also_used = drag.into.pid
        for each, point in ((drag.into, drag.end), (window, drag.start)):
            await self._compositor.activate((await self._windows.find(each))[1])
            await self._aim(each, point)

    async def _glide(self, start: ScreenPoint, end: ScreenPoint) -> None:
        for step in range(1, DRAG_STEPS + 1):
            await anyio.sleep(0.015)  # Apps tell a drag from a click by the motion that they see.
            x, y = (
                first + (last - first) * step // DRAG_STEPS for first, last in zip(start, end, strict=True)
            )
            await self._seat.move((x, y))

    async def rest_pointer(self, window: Window, point: ScreenPoint) -> None:
        async with self._in_use(window):
            home = await self._home()
            try:
                x, y = await self._aim(window, point)
            except CuError:
                await self._go_home(home)
                raise
            await self._glide((x + 2, y), (x, y))
            self._resting, self._focus.hovered = ((x, y), home), window
            self._notes.append(POINTER_RESTS)

    async def put_pointer_back(self) -> None:
        if self._resting:
            await self._go_home(await self._home())

    @asynccontextmanager
    async def hovering(self, window: Window, point: ScreenPoint) -> AsyncIterator[None]:
        async with self._in_use(window, awaits_effect=False):
            home = await self._home()
            try:
                await self._aim(window, point)
                yield
            finally:
                await self._finish(window)
                with anyio.CancelScope(shield=True):
                    await self._go_home(home)
                self._notes.append(POINTER_MOVED if home else POINTER_LEFT)

    async def _home(self) -> ScreenPoint | None:
        """Where the user had the pointer. If they have moved it since a hover, it is theirs again."""
        now, resting, self._resting = (await self._windows.scene()).pointer, self._resting, None
        return resting[1] if resting and resting[0] == now else now

    async def _go_home(self, home: ScreenPoint | None) -> None:
        if home:
            await self._seat.move(home)

    async def _aim(self, window: Window, point: ScreenPoint) -> ScreenPoint:
        """Put the pointer at the point, which must be the window's. Return its place on the screen."""
        place = point

        async def has_arrived() -> bool:
            nonlocal place
            if not await self._is_at(window, point):
                return False
            place = (await self._windows.place(window)).on_screen(point)
            await self._seat.move(
                (place[0] + (-1 if place[0] > 0 else 1), place[1])
            )  # A menu heeds only a pointer that moves.
            return await self._seat.move(place)

        if await wait_until(has_arrived, 1):  # Raising the window takes a moment.
            await self._windows.wait_for_app(window)
            if await self._is_at(window, point) and self._windows.last_scene.pointer in (None, place):
                await self._check_keyboard(window)
                if not (self._seat.points_into(window.id) or await self._is_in_x11_popup(window, place)):
                    raise CuError(COVERED)
                return place
        raise CuError("that point is off the screen or under another app's window, so no input was sent")

    async def _is_in_x11_popup(self, window: Window, place: ScreenPoint) -> bool:
        """Such a menu is no window to the compositor. XWayland follows the pointer only while it gets the events."""

        def has_followed() -> bool:
            pointer = self._windows.server.root.query_pointer()
            return (pointer.root_x, pointer.root_y) == step and pointer.child in popups

        if not (await self._windows.find(window))[1].is_x11:
            return False
        popups = [self._windows.server.window(each) for each in self._windows.server.popups(window.pid)]
        for step in ((place[0] + 1, place[1]), place):
            if not (
                popups and await self._seat.move(step) and await wait_until(has_followed, FOLLOW_SECONDS)
            ):
                return False
        return True

    async def _is_at(self, window: Window, point: ScreenPoint) -> bool:
        """Say whether the window or one of its popups is what shows at the point."""
        place = await self._windows.place(window)
        under = place.scene.find(await self._compositor.surface_at(place.scene, place.on_screen(point)))
        if under and under.pid == window.pid and (under.id == window.id or under.kind == "popup"):
            return True
        is_unlisted = place.surface.is_x11 or not self._compositor.lists_popups
        return is_unlisted and any(
            box.within(PixelBox(*point, 1, 1)) for box in await self._windows.popups(window)
        )

    async def _check_keyboard(self, window: Window, typed: int = 0) -> None:
        scene, when = await self._windows.scene(), f" after {typed} characters" if typed else ""
        if is_taken(scene, window):
            raise CuError(f"{TAKEN}{when}, so no more input was sent")
        if not has_focus(scene, window):
            raise CuError(f"the window lost the focus{when}, so no more keys were sent")

    def _refuse_desktop_modifiers(self, modifiers: Sequence[Modifier]) -> None:
        if {"alt", "super"} & set(modifiers):
            raise CuError("the window manager takes clicks with alt or super, so it was not sent")

    async def _hold(self, modifiers: Sequence[Modifier]) -> None:
        if modifiers:
            await self._seat.press(
                *_keys([c for each in await self._seat.codes(modifiers, for_chord=True) for c in each])
            )

    @asynccontextmanager
    async def _in_use(self, window: Window, *, awaits_effect: bool = True) -> AsyncIterator[None]:
        """Wait until the user holds nothing down, and borrow the focus."""

        async def is_free() -> bool:
            return not (await self._compositor.keyboard_state()).is_held

        if not await wait_until(is_free, USER_SECONDS):
            raise CuError("the user is holding a key or a button, so no input was sent. Try again.")
        async with self._focus.borrowed(window):
            try:
                yield
            finally:
                if awaits_effect:
                    await self._finish(window)

    async def _finish(self, window: Window) -> None:
        with anyio.CancelScope(shield=True), suppress(AppNotResponding):
            await self._seat.release_all()
            await self.await_effect(window)

    async def await_effect(self, window: Window) -> None:
        await self._seat.flush()
        await self._windows.wait_for_app(window)
        # To show a menu, an app waits for the compositor's answer and then works again.
        if await wait_while_busy(window.pid, WORK_SECONDS):
            await self._windows.scene()
            await wait_while_busy(window.pid, WORK_SECONDS / 2)
