"""Real key and pointer events. They go wherever the focus or the pointer is, so both are checked before each."""

import math
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import anyio

from cu_core.desktop.engine import Click, FocusNotice, Window
from cu_core.desktop.linux.busy import is_at_work, wait_while_busy
from cu_core.desktop.linux.display import (
    DELETE,
    DisplayClipboard,
    PixelBox,
    ScreenDrag,
    ScreenPoint,
)
from cu_core.desktop.linux.real_input import (
    KEYS_AT_ONCE,
    NOT_DROPPED,
    NOT_ON_WINDOW,
    POINTER_MOVED,
    RELEASED_EARLY,
    RealInput,
    after,
    lost_focus,
    refuse_desktop_modifiers,
    refuse_too_many_keys,
)
from cu_core.desktop.linux.waiting import AppNotResponding, wait_until
from cu_core.desktop.linux.wayland.compositor import Compositor
from cu_core.desktop.linux.wayland.focus import TAKEN, WaylandFocus, has_focus, is_taken
from cu_core.desktop.linux.wayland.seat import Control, Seat
from cu_core.desktop.linux.wayland.windows import WaylandWindows
from cu_core.errors import CuError
from cu_core.ui.keys import Chord, Modifier, desktop_chord
from cu_core.ui.pointer import Button, Way

PASTE_SECONDS = 5
FOLLOW_SECONDS = 3
WORK_SECONDS = 1
"""How long an app may work on input before the focus goes back. That would close a menu that it is opening."""
TYPING_SECONDS = 0.05
"""The same after a character, from the app's first pause. What follows is mostly its frame fading in with the focus."""
POINTER_LEFT = FocusNotice(
    "The pointer was moved for this input. This desktop does not say where it was before."
)
COVERED = "a notification, a bar or the like is over that point, so no more input was sent. Try again when it has gone."
MISPLACED = (
    "the desktop gives this app the pointer at another point, as it can once a monitor's scale has changed, "
    "so no input was sent. Use keys, or open the app again."
)
X11_POINTER_SLACK = 5
"""In X11's pixels, of which a scaled monitor has several to each of the compositor's units."""
_BUTTONS: dict[Button, int] = {"left": 0x110, "right": 0x111, "middle": 0x112}
_LEFT = Control("button", _BUTTONS["left"])


def _keys(codes: Sequence[int]) -> list[Control]:
    return [Control("key", code) for code in dict.fromkeys(codes)]


class WaylandInput(RealInput):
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
        super().__init__(focus, notes)
        self._compositor = compositor
        self._windows = windows
        self._focus = focus
        self._seat = seat
        self._clipboard = clipboard

    async def press(self, window: Window, chord: Chord, seconds: float = 0) -> None:
        async def has_lost_focus() -> bool:
            return not has_focus(await self._windows.scene(), window)

        is_typing = len(chord.key) == 1 and chord.key != " " and set(chord.modifiers) <= {"shift"}
        async with self._in_use(window, is_typing=is_typing):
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
                raise CuError(RELEASED_EARLY)

    async def type(self, window: Window, text: str) -> None:
        refuse_too_many_keys(text)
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
                    await self._await_effect(window)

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
            await self._await_effect(window)

    async def click(self, window: Window, point: ScreenPoint, click: Click) -> None:
        button = Control("button", _BUTTONS[click.button])
        refuse_desktop_modifiers(click.modifiers)
        async with self.hovering(window, point):
            await self._press_modifiers(click.modifiers)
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

    async def _pick_up(self, window: Window, drag: ScreenDrag) -> tuple[ScreenPoint, ScreenPoint]:
        if not self._compositor.lists_popups:  # Nor does it list notifications.
            await self._look_ahead(window, drag)
        if drag.into.id == window.id and not await self._is_at(window, drag.end):
            raise CuError(NOT_ON_WINDOW)
        await self._press_modifiers(() if drag.carries else drag.modifiers)
        source, target = await self._windows.place(window), await self._windows.place(drag.into)
        start = self._seat.pressed_at = source.on_screen(drag.start)
        await self._seat.press(_LEFT)
        return start, target.on_screen(drag.end)

    async def _drop(self, window: Window, drag: ScreenDrag) -> None:
        if drag.into.id != window.id:  # The compositor, not the source, needs its answer.
            await self._await_effect(drag.into)
        if not await self._is_at(drag.into, drag.end):
            raise CuError(NOT_DROPPED)
        self._seat.pressed_at = None
        await self._seat.release(_LEFT)

    async def _look_ahead(self, window: Window, drag: ScreenDrag) -> None:
        """Try the end first, since what is under the pointer cannot be asked while a button is down."""
        self._focus.also_used = drag.into.pid
        for each, point in ((drag.into, drag.end), (window, drag.start)):
            await self._bring_forward(each)
            await self._aim(each, point)

    async def _bring_forward(self, window: Window) -> None:
        await self._compositor.activate((await self._windows.find(window))[1])

    async def _area(self, window: Window) -> PixelBox:
        return (await self._windows.place(window)).surface.content

    async def _pointer(self) -> ScreenPoint | None:
        return (await self._windows.scene()).pointer

    async def _move(self, place: ScreenPoint) -> None:
        await self._seat.move(place)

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

    async def _aim(self, window: Window, point: ScreenPoint) -> ScreenPoint:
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
                await self._check_x11_pointer(window, point)
                return place
        raise CuError(NOT_ON_WINDOW)

    async def _check_x11_pointer(self, window: Window, point: ScreenPoint) -> None:
        """KWin 5.27 can draw an X11 window in one place and send it the pointer as if it were in another."""

        def is_there() -> bool:
            pointer = self._windows.server.root.query_pointer()
            return math.dist((pointer.root_x, pointer.root_y), point) <= X11_POINTER_SLACK

        if (await self._windows.find(window))[1].is_x11 and not await wait_until(is_there, FOLLOW_SECONDS):
            raise CuError(MISPLACED)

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
        scene = await self._windows.scene()
        if is_taken(scene, window):
            raise CuError(f"{TAKEN}{after(typed)}, so no more input was sent")
        if not has_focus(scene, window):
            raise lost_focus(typed)

    async def _is_user_pressing(self) -> bool:
        return (await self._compositor.keyboard_state()).is_held

    def _can_press_unasked(self) -> bool:
        return self._seat.is_open

    async def _await_leaving(self, window: Window) -> None:
        await self._await_effect(window)

    async def _press_modifiers(self, modifiers: Sequence[Modifier]) -> None:
        if modifiers:
            await self._seat.press(
                *_keys([c for each in await self._seat.codes(modifiers, for_chord=True) for c in each])
            )

    @asynccontextmanager
    async def _in_use(
        self, window: Window, *, awaits_effect: bool = True, is_typing: bool = False
    ) -> AsyncIterator[None]:
        await self._await_free_hands()
        async with self._focus.borrowed(window):
            try:
                yield
            finally:
                if awaits_effect:
                    await self._finish(window, is_typing)

    async def _finish(self, window: Window, is_typing: bool = False) -> None:
        with anyio.CancelScope(shield=True), suppress(AppNotResponding):
            await self._seat.release_all()
            await self._await_effect(window, is_typing)

    async def _await_effect(self, window: Window, is_typing: bool = False) -> None:
        await self._seat.flush()
        await self._windows.wait_for_app(window)
        # To show a menu, an app waits for the compositor's answer and then works again.
        if is_typing:
            await wait_until(lambda: not is_at_work(window.pid), WORK_SECONDS)
            await wait_while_busy(window.pid, TYPING_SECONDS)
        elif await wait_while_busy(window.pid, WORK_SECONDS):
            await self._windows.scene()
            await wait_while_busy(window.pid, WORK_SECONDS / 2)
