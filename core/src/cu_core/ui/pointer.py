"""Pointer arguments, for tabs and windows alike."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

At = int | tuple[float, float]
"""An element's index, or a point in a screenshot's pixels."""
Button = Literal["left", "right", "middle"]
Way = Literal["up", "down", "left", "right"]
Direction = Literal["up", "down", "left", "right", "u", "d", "l", "r"]

_BUTTONS: dict[str, Button] = {"l": "left", "r": "right", "m": "middle"}
_WAYS: dict[str, Way] = {"u": "up", "d": "down", "l": "left", "r": "right"}


class ClickOptions(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    mouse_button: Literal["left", "right", "middle", "l", "r", "m"] = "left"
    click_count: Annotated[int, Meta(ge=1, le=3)] = 1

    @property
    def button(self) -> Button:
        return _BUTTONS[self.mouse_button[0]]


def full_direction(direction: Direction) -> Way:
    return _WAYS[direction[0]]
