"""Input through a virtual keyboard and pointer, which sway gives to the user's programs. It has no portal for input."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from cu_core.desktop.linux.display import ScreenPoint
from cu_core.desktop.linux.wayland.keymap import MODIFIER_MASKS, XkbLayout, keysym
from cu_core.desktop.linux.wayland.seat import BARELY, NOTCHES, Control, LinkedSeat
from cu_core.desktop.linux.wayland.sway import Sway
from cu_core.system.wayland import CompositorGone, WaylandConnection, request
from cu_core.ui.pointer import Way

KEYBOARDS, POINTERS = "zwp_virtual_keyboard_manager_v1", "zwlr_virtual_pointer_manager_v1"
_KEYMAP = """xkb_keymap {{
xkb_keycodes {{ include "evdev" }}; xkb_types {{ include "complete" }}; xkb_compat {{ include "complete" }};
xkb_symbols {{ include "pc+us" {} }};
}};"""
# Chromium drops keys that it does not know, so symbols go on the ordinary ones: their names in XKB, and the kernel's codes.
_ROWS = {"AE": range(2, 14), "AD": range(16, 28), "AC": range(30, 41), "AB": range(44, 54)}
_ORDINARY = {f"{row}{place:02}": code for row, codes in _ROWS.items() for place, code in enumerate(codes, 1)}
_MASKS = {42: MODIFIER_MASKS["shift"], 29: MODIFIER_MASKS["ctrl"], 56: MODIFIER_MASKS["alt"]}
_NOTCH_LENGTH = 15 * 256
"""As libinput reports one, in Wayland's fixed-point form."""
# Opcodes, from virtual-keyboard-unstable-v1.xml and wlr-virtual-pointer-unstable-v1.xml.
_SET_KEYMAP, _KEY, _MODIFIERS, _DESTROY = 0, 1, 2, 3
_MOVE_TO, _BUTTON, _AXIS, _FRAME, _AXIS_SOURCE, _AXIS_STOP, _AXIS_DISCRETE = 1, 2, 3, 4, 5, 6, 7


class VirtualSeat(LinkedSeat[WaylandConnection]):
    """The keyboard has a keymap and locks of its own, so the user's do not matter."""

    def __init__(self, environment: Mapping[str, str], sway: Sway) -> None:
        super().__init__()
        self._environment = environment
        self._sway = sway
        self._keyboard = self._pointer = 0
        self._usual = XkbLayout(_KEYMAP.format("").encode())
        self._overrides: str | None = None

    async def open(self) -> None:
        if not self._open:
            wayland = self._open = WaylandConnection(self._environment)
            seat, keyboards, pointers = map(wayland.bind, ("wl_seat", KEYBOARDS, POINTERS))
            self._keyboard, self._pointer, self._overrides = wayland.new_id(), wayland.new_id(), None
            wayland.send(
                request(keyboards, 0, seat, self._keyboard) + request(pointers, 0, seat, self._pointer)
            )
            self._set_keymap("")
            wayland.roundtrip()

    async def _hang_up(self, link: WaylandConnection) -> None:
        with closing(link), suppress(CompositorGone):
            link.send(request(self._keyboard, _DESTROY))
            link.roundtrip()
            self._sway.choose_keyboard_again()

    async def codes(self, symbols: Sequence[str], *, for_chord: bool = False) -> list[list[int]]:
        """Takes as many different symbols as there are ordinary keys."""
        own: dict[str, str] = {}
        if not all(map(self._usual.codes, symbols)):
            kept = {code for symbol in symbols for code in self._usual.codes(symbol)}
            lacking = dict.fromkeys(symbol for symbol in symbols if not self._usual.codes(symbol))
            own = dict(
                zip(lacking, (name for name, code in _ORDINARY.items() if code not in kept), strict=False)
            )
        self._set_keymap(
            " ".join(
                f'replace key <{name}> {{ type = "ONE_LEVEL", [ {keysym(symbol):#x} ] }};'
                for symbol, name in own.items()
            )
        )
        return [[_ORDINARY[own[each]]] if each in own else self._usual.codes(each) for each in symbols]

    async def move(self, point: ScreenPoint) -> bool:
        self._link.send(self._moving(point))
        self._link.roundtrip()
        return self._sway.shows(point)

    def points_into(self, surface_id: int) -> bool:
        def stop_wheel() -> None:
            self._link.send(request(self._pointer, _AXIS_STOP, _now(), 1) + request(self._pointer, _FRAME))
            self._link.roundtrip()

        return self._sway.window_under_pointer(stop_wheel) == surface_id

    async def turn_wheel(self, way: Way, *, barely: bool = False) -> None:
        axis, sign = NOTCHES[way]
        turn = request(self._pointer, _AXIS_DISCRETE, _now(), axis, sign * _NOTCH_LENGTH, sign)
        if barely:
            turn = request(self._pointer, _AXIS, _now(), axis, int(sign * BARELY * 256))
        self._link.send(turn + request(self._pointer, _AXIS_SOURCE, 0) + request(self._pointer, _FRAME))

    async def flush(self) -> None:
        self._link.roundtrip()

    def _set_keymap(self, overrides: str) -> None:
        if overrides != self._overrides:
            with open(os.memfd_create("keymap"), "wb", buffering=0) as file:
                size = file.write(_KEYMAP.format(overrides).encode() + b"\0")
                self._link.send(request(self._keyboard, _SET_KEYMAP, 1, size), [file.fileno()])
            self._overrides = overrides

    async def _send(self, control: Control, *, is_down: bool) -> None:
        self._link.send(self._change(control, is_down, self.held))
        self._link.roundtrip()

    def _change(self, control: Control, is_down: bool, held: Sequence[Control]) -> bytes:
        if control.kind == "button":
            return request(self._pointer, _BUTTON, _now(), control.code, is_down) + request(
                self._pointer, _FRAME
            )
        key = request(self._keyboard, _KEY, _now(), control.code, is_down)
        mask = sum(_MASKS.get(each.code, 0) for each in set(held))
        return key + request(self._keyboard, _MODIFIERS, mask, 0, 0, 0) * (control.code in _MASKS)

    def _moving(self, point: ScreenPoint) -> bytes:
        x, y, width, height = self._sway.screen
        # In quarters, to aim inside the pixel. Its very corner can round into the one before.
        place = (4 * max(0, point[0] - x) + 1, 4 * max(0, point[1] - y) + 1, 4 * width, 4 * height)
        return request(self._pointer, _MOVE_TO, _now(), *place) + request(self._pointer, _FRAME)

    def _descriptor(self) -> int:
        return self._link.socket.fileno()

    def _undoing(self) -> list[bytes]:
        back = [self._moving(self.pressed_at)] if self.pressed_at else []
        return back + [self._change(control, False, ()) for control in reversed(self.held)]


def _now() -> int:
    return time.monotonic_ns() // 1_000_000
