"""Where in an element the mouse goes. The page's half is in page/aims.js."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Literal

from msgspec import Struct

from cu_core.browser.tabs.access import TabAccess
from cu_core.operations.parameters import Mark


class Offset(Struct, frozen=True, forbid_unknown_fields=True):
    """In CSS pixels, from an element's corner inside its border."""

    x: float
    y: float


Position = Offset | Literal["center"]
Within = Annotated[Position | None, Mark.JS_ONLY]


@asynccontextmanager
async def aiming(access: TabAccess, at: object, position: Position | None) -> AsyncIterator[None]:
    """Without a position, the mouse goes to the element's words, or wherever it is clear."""
    if position is None or not isinstance(at, int):
        yield
        return
    document = await access.element(at)
    try:
        await document.call("takeAim", at, position)
        yield
    finally:
        document.tell("dropAim")
