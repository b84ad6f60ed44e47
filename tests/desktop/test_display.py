"""The Linux engine on display systems other than X11, with no desktop."""

from contextlib import nullcontext
from types import SimpleNamespace

import anyio
import pytest

from cu_core.contract.checks import Check
from cu_core.desktop.engine import Click, Drag, Node, Point, Scroll, Window
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi_only import AtspiOnlySystem
from cu_core.desktop.linux.display import PixelBox, UnsupportedByDisplay
from cu_core.desktop.linux.engine import LinuxEngine
from cu_core.ui.keys import Chord

WINDOW = Window(1, 9, "Note", None)
ROOT = Node(("window", WINDOW.id), "frame")
NEEDS_A_DISPLAY = {
    "size": lambda engine: engine.size(WINDOW),
    "capture": lambda engine: engine.capture(WINDOW),
    "click": lambda engine: engine.click(WINDOW, Point(1, 2), Click()),
    "drag": lambda engine: engine.drag(WINDOW, Drag(Point(1, 2), Point(3, 4), WINDOW)),
    "hover": lambda engine: engine.hover(WINDOW, Point(1, 2)),
    "scroll": lambda engine: engine.scroll(WINDOW, ROOT, Scroll("down", 1, "pages")),
    "key": lambda engine: engine.press_key(WINDOW, Chord((), "a"), 0),
    "raise": lambda engine: engine.perform(WINDOW, ROOT, "raise"),
    "close": lambda engine: engine.perform(WINDOW, ROOT, "close"),
}


def engine_and_display():
    atspi = AtspiSession({})
    display = AtspiOnlySystem(atspi, None, Check("compositor", "warn", "this one has none", "Use another."))
    return LinuxEngine(atspi, display, None, []), display


@pytest.mark.parametrize("operation", NEEDS_A_DISPLAY)
def test_with_atspi_alone_input_and_pixels_are_refused(operation):
    engine, _ = engine_and_display()
    with pytest.raises(UnsupportedByDisplay, match=r"this one has none.*work by index.*Use another"):
        anyio.run(NEEDS_A_DISPLAY[operation], engine)


def test_a_display_system_needs_only_a_box_focus_and_input_to_take_a_click():
    engine, display = engine_and_display()
    clicks = []

    async def box(window):
        return PixelBox(100, 200, 50, 50)

    async def click(*arguments):
        clicks.append(arguments)

    display.windows.box = box
    display.focus.borrowed = lambda window: nullcontext()
    display.input = SimpleNamespace(click=click)
    anyio.run(engine.click, WINDOW, Point(1, 2), Click("right"))
    assert clicks == [(WINDOW, (101, 202), Click("right"))]
