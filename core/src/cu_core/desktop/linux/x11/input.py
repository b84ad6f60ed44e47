"""Real key and pointer events, through XTEST. They go wherever the focus or the pointer is, so both are checked."""

import itertools
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import anyio
from Xlib import X

from cu_core.desktop.engine import Click, Window
from cu_core.desktop.linux.busy import wait_while_busy
from cu_core.desktop.linux.display import PixelBox, ScreenDrag, ScreenPoint
from cu_core.desktop.linux.real_input import (
    KEYS_AT_ONCE,
    NOT_DROPPED,
    NOT_ON_WINDOW,
    POINTER_MOVED,
    RELEASED_EARLY,
    USER_SECONDS,
    RealInput,
    after,
    lost_focus,
    refuse_desktop_modifiers,
    refuse_too_many_keys,
)
from cu_core.desktop.linux.waiting import SILENCE_SECONDS, AppNotResponding, wait_until
from cu_core.desktop.linux.x11 import keymap
from cu_core.desktop.linux.x11.focus import X11Focus
from cu_core.desktop.linux.x11.guard import InputGuard, release
from cu_core.desktop.linux.x11.keymap import MODIFIER_MASKS, Keymap
from cu_core.desktop.linux.x11.server import XServer
from cu_core.errors import CuError
from cu_core.ui.keys import Chord, Modifier, desktop_chord
from cu_core.ui.pointer import Button, Way

_BUTTONS: dict[Button, int] = {"left": 1, "middle": 2, "right": 3}
_WHEEL: dict[Way, int] = {"up": 4, "down": 5, "left": 6, "right": 7}
_HELD_MASK = sum(MODIFIER_MASKS.values()) | X.Mod5Mask | X.Button1Mask | X.Button2Mask | X.Button3Mask
_PAST_16_BITS = "[\U00010000-\U0010ffff]"
"""Until LibreOffice has been idle since it got the focus, it puts such a character, an emoji for one, after all the
keys that follow it. That may be in another cell."""


class X11Input(RealInput):
    """Sends keys and clicks to one window, and checks before each that no other would get them."""

    def __init__(self, server: XServer, focus: X11Focus, guard: InputGuard, notes: list[str]) -> None:
        super().__init__(focus, notes)
        self._server = server
        self._display = server.display
        self._focus = focus
        self._guard = guard
        self._held = guard.held

    async def press(self, window: Window, chord: Chord, seconds: float = 0) -> None:
        async with self._keyboard(window) as keys:
            (codes,) = self._codes_for(keys, [chord.key])
            mask = sum(MODIFIER_MASKS[each] for each in chord.modifiers) | (X.ShiftMask * (len(codes) > 1))
            if keymap.is_grabbed(self._display, codes[-1], mask):
                raise desktop_chord()
            codes = list(dict.fromkeys([*keys.modifier_codes(chord.modifiers), *codes]))
            self._hold(keys=codes)
            with self._server.grabbed():
                self._check_keyboard(window)
                self._send(X.KeyPress, codes)
                if not seconds:
                    self._send(X.KeyRelease, codes[::-1])
            # A held key repeats into whichever window has the focus.
            if seconds and await wait_until(lambda: not self._focus.is_in(window), seconds):
                raise CuError(RELEASED_EARLY)

    async def type(self, window: Window, text: str) -> None:
        refuse_too_many_keys(text)
        async with self._keyboard(window) as keys:
            if re.search(_PAST_16_BITS, text):
                await wait_while_busy(window.pid, SILENCE_SECONDS)
            done = 0
            while done < len(text):
                # Return or Tab may close the window, and the rest must not go to the next one.
                part = re.split(r"(?<=[\n\t])", text[done : done + KEYS_AT_ONCE], maxsplit=1)[0]
                batch = self._codes_for(keys, part)
                self._hold(keys=sorted({code for codes in batch for code in codes}))
                with self._server.grabbed():
                    self._check_keyboard(window, done)
                    for codes in batch:
                        self._send(X.KeyPress, codes)
                        self._send(X.KeyRelease, codes[::-1])
                done += len(batch)
                await self._server.wait_for_app(window.id)

    async def click(self, window: Window, point: ScreenPoint, click: Click) -> None:
        refuse_desktop_modifiers(click.modifiers)
        button, codes = _BUTTONS[click.button], self._modifier_codes(click.modifiers)
        async with self.hovering(window, point):
            self._hold(keys=codes, buttons=[button])
            with self._server.grabbed():
                self._check_pointer(window, point)
                self._send(X.KeyPress, codes)
                self._tap(button, click.count - 1)
                self._send(X.ButtonPress, [button])
                if not click.seconds:
                    self._send(X.ButtonRelease, [button])
            if click.seconds:
                await anyio.sleep(click.seconds)
                self._send(X.ButtonRelease, [button])
            self._held.buttons = []

    async def wheel(self, window: Window, point: ScreenPoint, way: Way, notches: int) -> None:
        async with self.hovering(window, point):
            with self._server.grabbed():
                self._check_pointer(window, point)
                self._tap(_WHEEL[way], notches)

    async def _pick_up(self, window: Window, drag: ScreenDrag) -> tuple[ScreenPoint, ScreenPoint]:
        codes = self._modifier_codes(drag.modifiers)
        self._hold(keys=codes, buttons=[1])
        with self._server.grabbed():
            if drag.into.id == window.id:
                self._check_pointer(window, drag.end)
            self._check_pointer(window, drag.start)
            self._held.pressed_at = drag.start
            self._guard.save()
            self._send(X.KeyPress, [] if drag.carries else codes)
            self._send(X.ButtonPress, [1])
        return drag.start, drag.end

    async def _press_modifiers(self, modifiers: Sequence[Modifier]) -> None:
        self._send(X.KeyPress, self._modifier_codes(modifiers))

    async def _bring_forward(self, window: Window) -> None:
        self._server.activate(window.id)
        await wait_until(lambda: self._server.managed()[:1] == [window.id], USER_SECONDS)

    async def _drop(self, window: Window, drag: ScreenDrag) -> None:
        with self._server.grabbed():
            under = self._server.window_under(drag.end, past_popups_of=window.pid)
            if under not in self._server.ancestry(self._server.window(drag.into.id)):
                raise CuError(NOT_DROPPED)
            self._send(X.ButtonRelease, [1])
        self._held.buttons, self._held.pressed_at = [], None

    async def _aim(self, window: Window, point: ScreenPoint) -> ScreenPoint:
        await wait_until(lambda: self._is_ours(window, point), 1)
        self._check_pointer(window, point)
        return point

    async def _area(self, window: Window) -> PixelBox:
        return self._server.box(window.id)

    async def _await_effect(self, window: Window) -> None:
        await self._server.wait_for_app(window.id)

    async def _is_user_pressing(self) -> bool:
        return bool(self._server.root.query_pointer().mask & _HELD_MASK)

    async def _pointer(self) -> ScreenPoint:
        return self._pointer_position()

    async def _move(self, place: ScreenPoint) -> None:
        self._warp(place)

    def _modifier_codes(self, modifiers: Sequence[Modifier]) -> list[int]:
        return Keymap(self._display).modifier_codes(modifiers) if modifiers else []

    @asynccontextmanager
    async def _in_use(self, window: Window) -> AsyncIterator[None]:
        await self._await_free_hands()
        async with self._focus.borrowed(window):
            try:
                yield
            finally:
                remapped, self._held.remapped = self._held.remapped, []
                release(self._display, self._held)
                self._held.remapped = remapped
                # The app looks a key up only when it gets to it, so spare keys stay mapped until then.
                with anyio.CancelScope(shield=True), suppress(AppNotResponding):
                    await self._server.wait_for_app(window.id, USER_SECONDS)
                release(self._display, self._held)
                self._guard.save()

    @asynccontextmanager
    async def _keyboard(self, window: Window) -> AsyncIterator[Keymap]:
        """Like `_in_use`, but also switch to the first layout with Caps Lock off."""
        async with self._in_use(window):
            # XTEST is a separate keyboard, and the server reports its layout only after it has sent a key.
            self._send(X.KeyRelease, [self._display.display.info.min_keycode])
            if any(locks := keymap.get_locks(self._display)):
                self._held.locks = locks
                self._guard.save()
                keymap.set_locks(self._display, 0, 0)
            yield Keymap(self._display)

    @asynccontextmanager
    async def hovering(self, window: Window, point: ScreenPoint) -> AsyncIterator[None]:
        home = await self._home()
        async with self._in_use(window):
            try:
                await wait_until(
                    lambda: self._is_ours(window, point), 1
                )  # Raising the window takes a moment.
                await self._server.wait_for_app(window.id)
                yield
            finally:
                release(self._display, self._held)
                # The window manager holds a click back for a moment. Motion queues behind it, so once the
                # pointer has arrived the click has too, and another window can safely be raised.
                with anyio.CancelScope(shield=True):
                    beside = (point[0] + (-1 if point[0] else 1), point[1])
                    self._warp(beside)
                    await wait_until(lambda: self._pointer_position() == beside, USER_SECONDS)
                    with suppress(AppNotResponding):
                        await self._server.wait_for_app(window.id, USER_SECONDS)
                await self._go_home(home)
                self._notes.append(POINTER_MOVED)

    def _codes_for(self, keys: Keymap, symbols: Sequence[str]) -> list[list[int]]:
        """Return the key codes for as many leading symbols as the layout and its spare keys can make at once."""
        assigned = keys.assign_spare_keys(symbols)
        if assigned:
            self._held.remapped = sorted({*self._held.remapped, *assigned})
            self._guard.save()
        for code, pair in assigned.items():
            self._display.change_keyboard_mapping(code, [pair])
        found = list(itertools.takewhile(bool, map(keys.codes, symbols)))
        if not found:
            raise CuError(f"the keyboard layout lacks {symbols[0]!r} and has no spare key. Use paste(text).")
        return found

    def _check_keyboard(self, window: Window, typed: int = 0) -> None:
        if not self._focus.is_in(window):
            raise lost_focus(typed)
        if self._server.is_keyboard_grabbed() and not self._server.popups(window.pid):
            raise CuError(
                f"a menu of another app or a screen lock has the keyboard{after(typed)}, so no keys were sent"
            )

    def _check_pointer(self, window: Window, point: ScreenPoint) -> None:
        if not self._is_ours(window, point):
            raise CuError(NOT_ON_WINDOW)
        if not self._server.popups(window.pid):
            self._check_keyboard(window)  # A program that grabs the pointer grabs the keyboard too.

    def _is_ours(self, window: Window, point: ScreenPoint) -> bool:
        """Move the pointer to the point, and say whether the window or one of its popups is under it."""
        self._warp(point)
        pointer = self._server.root.query_pointer()
        ours = [*self._server.ancestry(self._server.window(window.id)), *self._server.popups(window.pid)]
        return (pointer.root_x, pointer.root_y) == point and getattr(pointer.child, "id", None) in ours

    def _pointer_position(self) -> ScreenPoint:
        pointer = self._server.root.query_pointer()
        return pointer.root_x, pointer.root_y

    def _warp(self, point: ScreenPoint) -> None:
        self._display.xtest_fake_input(X.MotionNotify, x=point[0], y=point[1])
        self._display.flush()

    def _hold(self, keys: Sequence[int] = (), buttons: Sequence[int] = ()) -> None:
        self._held.keys, self._held.buttons = list(keys), list(buttons)
        self._guard.save()

    def _tap(self, button: int, times: int) -> None:
        for _ in range(times):
            self._send(X.ButtonPress, [button])
            self._send(X.ButtonRelease, [button])

    def _send(self, kind: int, codes: Sequence[int]) -> None:
        for code in codes:
            self._display.xtest_fake_input(kind, code)
