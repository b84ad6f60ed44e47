"""What a person does on the watch page, on its way to a tab or a window. None of it is ever stored."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from cu_core.ui.keys import Modifier
from cu_core.ui.pointer import Button

MAX_TEXT = 10_000
Fraction = Annotated[float, Meta(ge=0, le=1)]
Pixels = Annotated[float, Meta(ge=-10_000, le=10_000)]


class Mouse(Struct, frozen=True, tag="mouse"):
    """Its place is a fraction of the picture's width and height, so it holds at any size."""

    step: Literal["move", "down", "up"]
    x: Fraction
    y: Fraction
    button: Button = "left"
    count: Annotated[int, Meta(ge=1, le=3)] = 1
    modifiers: tuple[Modifier, ...] = ()


class Wheel(Struct, frozen=True, tag="wheel"):
    x: Fraction
    y: Fraction
    across: Pixels
    down: Pixels


class Key(Struct, frozen=True, tag="key"):
    key: Annotated[str, Meta(min_length=1, max_length=20)]
    """As `KeyboardEvent.key` has it."""
    modifiers: tuple[Modifier, ...] = ()


class Typed(Struct, frozen=True, tag="text"):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]


class DialogAnswer(Struct, frozen=True, tag="answer"):
    """To a page's alert, confirm or prompt."""

    accept: bool
    text: Annotated[str, Meta(max_length=MAX_TEXT)] = ""


class Go(Struct, frozen=True, tag="go"):
    where: Literal["back", "reload"]


Gesture = Mouse | Wheel | Key | Typed | DialogAnswer | Go
