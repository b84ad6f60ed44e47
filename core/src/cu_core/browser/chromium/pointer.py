"""Sends mouse events to a tab. Points are in CSS pixels, from the corner of its viewport."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.held_input import BUTTON_BITS
from cu_core.browser.chromium.keyboard import modifier_bits
from cu_core.browser.chromium.tab import Tab
from cu_core.ui.pointer import Button


def moved(buttons: int = 0) -> Params:
    held = next((name for name, bit in BUTTON_BITS.items() if buttons & bit), "none")
    return {"type": "mouseMoved", "button": held, "buttons": buttons}


def pressed(button: Button, count: int = 1) -> Params:
    return {"type": "mousePressed", "button": button, "buttons": BUTTON_BITS[button], "clickCount": count}


def released(button: Button, count: int = 1) -> Params:
    return {"type": "mouseReleased", "button": button, "clickCount": count}


def wheeled(across: float, down: float) -> Params:
    return {"type": "mouseWheel", "deltaX": across, "deltaY": down}


def send_without_waiting(tab: Tab, x: float, y: float, event: Params) -> None:
    tab.session.send("Input.dispatchMouseEvent", x=x, y=y, **event)


async def send(tab: Tab, x: float, y: float, events: Sequence[Params]) -> None:
    """Send events at a point. Only the last is waited for, so that no cancellation can leave a button down."""
    tab.pointer = (x, y)
    if held := modifier_bits(tab.held.modifiers):
        events = [{**each, "modifiers": each.get("modifiers", 0) | held} for each in events]
    for event in events[:-1]:
        send_without_waiting(tab, x, y, event)
    await tab.session.call("Input.dispatchMouseEvent", x=x, y=y, **events[-1])


async def leave(tab: Tab) -> None:
    """Move the mouse off the page."""
    await send(tab, -1, -1, [moved()])
    tab.pointer = (0, 0)


@asynccontextmanager
async def intercepting_drags(tab: Tab) -> AsyncIterator[None]:
    """In this block, a drag and drop that the browser begins is put in `tab.drag`, to be finished with `drop`."""
    tab.drag = None
    await tab.session.call("Input.setInterceptDrags", enabled=True)
    try:
        yield
    finally:
        tab.session.send("Input.setInterceptDrags", enabled=False)


def cancel_drag(tab: Tab) -> None:
    tab.session.send("Input.cancelDragging")


async def drag_over(tab: Tab, x: float, y: float) -> None:
    tab.pointer = (x, y)
    for kind in ("dragEnter", "dragOver"):
        await tab.session.call("Input.dispatchDragEvent", type=kind, x=x, y=y, data=tab.drag)


async def drop(tab: Tab, x: float, y: float) -> None:
    await drag_over(tab, x, y)
    await tab.session.call("Input.dispatchDragEvent", type="drop", x=x, y=y, data=tab.drag)
