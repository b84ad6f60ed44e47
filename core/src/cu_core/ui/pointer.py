"""Pointer arguments, for tabs and windows alike."""

from typing import Literal

Button = Literal["left", "right", "middle"]
Way = Literal["up", "down", "left", "right"]

_BUTTONS: dict[str, Button] = {"l": "left", "r": "right", "m": "middle"}
_WAYS: dict[str, Way] = {"u": "up", "d": "down", "l": "left", "r": "right"}


def full_button(name: str) -> Button:
    return _BUTTONS[name[0]]


def full_direction(name: str) -> Way:
    return _WAYS[name[0]]
