"""What the Linux engine needs from a display system, such as X11: windows, input and pixels.

AT-SPI gives the engine an app's elements, and works the same everywhere. Everything else comes through the
protocols here. `choice.py` picks the implementation.

Every implementation keeps these rules:

- Input reaches only the window that it was meant for. If that cannot be established, nothing is sent.
- No key or button stays down after an error, a cancellation or the death of this process.
- What it cannot do at all raises `UnsupportedByDisplay`. The engine then goes on with AT-SPI alone where it can.
- Boxes and points use the origin that apps use for AT-SPI's screen coordinates. Where apps do not know their
  place on the screen, that is the corner of the window that the call names.
- It appends to `notes`, the list that it is opened with, whatever the model should know of an action's effect
  on the user, such as that the pointer was moved.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Literal, NamedTuple, Protocol

from PIL.Image import Image

from cu_core.contract.checks import Check
from cu_core.desktop.engine import Click, Window
from cu_core.errors import CuError
from cu_core.ui.keys import Chord, Modifier
from cu_core.ui.pointer import Way

ScreenPoint = tuple[int, int]
DELETE = "\x7f"


class UnsupportedByDisplay(CuError):
    """The display system has no way to do this, so trying again will not help."""


class PixelBox(NamedTuple):
    """A rectangle, given by its top left corner and its size."""

    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> ScreenPoint:
        return self.x + self.width // 2, self.y + self.height // 2

    def scaled(self, scale: float) -> "PixelBox":
        return PixelBox(*(round(number * scale) for number in self))

    def within(self, other: "PixelBox") -> "PixelBox | None":
        """Return the part of this box that lies inside `other`, or None if they do not overlap."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = (
            min(self.x + self.width, other.x + other.width),
            min(self.y + self.height, other.y + other.height),
        )
        return PixelBox(x, y, right - x, bottom - y) if right > x and bottom > y else None


class Margins(NamedTuple):
    """A width in pixels for each side of a window."""

    left: int = 0
    right: int = 0
    top: int = 0
    bottom: int = 0


class ScreenDrag(NamedTuple):
    """A drag between two places on the screen, the second of which is in the window `into`."""

    start: ScreenPoint
    end: ScreenPoint
    into: Window
    modifiers: Sequence[Modifier]
    carries: bool
    """It moves a thing, as opposed to drawing or selecting. Its modifiers go down once it is under way."""


class DisplayWindows(Protocol):
    """Which windows are open, whose they are and where they are."""

    async def listed(self, pid: int | None) -> Sequence[Window]:
        """List the windows of one process and its helpers, or of all, frontmost first.

        Popups, panels and splash screens are left out.

        Approval rests on `Window.pid`, so it must come from the system and never from what an app claims.
        A process's later windows should have higher ids, or else age ranks: that is how identical windows are told apart.
        """

    async def box(self, window: Window) -> PixelBox:
        """Return the area that a capture of the window shows."""

    async def shadow(self, window: Window) -> Margins:
        """Return how much of `box` is shadow, for a window that draws its own frame."""

    async def popups(self, window: Window) -> Sequence[PixelBox]:
        """List the open menus and drop-down lists of the window's process, backmost first."""

    async def who_places_popups(self, window: Window) -> Literal["app", "display", "nobody"]:
        """Say who knows where the window's popups really are. With "nobody", `popups` gives the app's guess."""
        return "app"

    async def foreign_dialog(self, window: Window) -> int | None:
        """Return the `Window.id` of another program's dialog for this window, such as a portal's file chooser."""

    async def shows_fewer_than(self, pid: int, count: int) -> bool:
        """Say whether a process that lists `count` windows over AT-SPI has yet to show one of them."""

    async def keep_drawing(self, window: Window) -> None:
        """Make the app draw all of the window from now on, even while it is covered. The user sees no change."""

    async def wait_for_app(self, window: Window) -> None:
        """Wait until the app has handled the input that it was sent. Raises `AppNotResponding`."""

    async def close(self, window: Window) -> None:
        """Ask the app to close the window, as its close button would."""


class DisplayFocus(Protocol):
    """Takes the keyboard focus from the user only for as long as input needs it."""

    def borrowed(self, window: Window) -> AbstractAsyncContextManager[None]:
        """Give the window the focus for the length of the block. The outermost block ends with `give_back`."""

    async def give_back(self, window: Window) -> None:
        """Return borrowed focus to the user, unless that would close a menu that the window has open."""

    async def raise_window(self, window: Window) -> None:
        """Bring the window to the front, and leave the focus with it."""

    def keep_with_user(self, pid: int | None) -> None:
        """For the next few seconds, return the focus to the user if a new window of this process takes it.

        With None, that goes for a new window of any process.
        """

    async def return_if_taken(self) -> None:
        """Make the check of `keep_with_user` at once. The engine calls this before it lists windows."""


class DisplayInput(Protocol):
    """Real key and pointer events. Each call borrows the focus, and puts the pointer back where it was."""

    async def press(self, window: Window, chord: Chord, seconds: float = 0) -> None:
        """Press a chord, hold it for `seconds` and release it. One that another program has claimed is refused."""

    async def type(self, window: Window, text: str) -> None:
        """Type the text as keys, whatever the user's layout. A line break, a tab and `DELETE` press their keys."""

    async def click(self, window: Window, point: ScreenPoint, click: Click) -> None:
        """Click at a point of the window or of one of its popups."""

    async def wheel(self, window: Window, point: ScreenPoint, way: Way, notches: int) -> None:
        """Turn the wheel with the pointer at that point."""

    async def drag(self, window: Window, drag: ScreenDrag) -> None:
        """Drag with the left button. The end must be in `into`, so that nothing is dropped on another app."""

    async def rest_pointer(self, window: Window, point: ScreenPoint) -> None:
        """Leave the pointer there, and the window in front, until the next input or the end of the turn."""

    def hovering(self, window: Window, point: ScreenPoint) -> AbstractAsyncContextManager[None]:
        """Keep the pointer at that point for the length of the block."""


class DisplayClipboard(Protocol):
    """The clipboard, for pasting into a field that takes no text over AT-SPI."""

    def offering(self, window: Window, text: str) -> AbstractAsyncContextManager[Callable[[], bool]]:
        """Put the text on the clipboard for the length of the block, and then restore what the user had copied.

        The block gets a function that says whether the window's process has asked for the text yet.
        """


class DisplayCapture(Protocol):
    """Pictures of windows."""

    async def capture(self, window: Window) -> Image:
        """Return an RGB picture of the window's `box` with its popups. It never shows another app."""

    async def glimpse(self, window: Window) -> Image:
        """The same for a live picture, which need not wait for the app to finish drawing."""
        return await self.capture(window)


class DisplaySystem(Protocol):
    """One connection to a display system, which lasts as long as the engine."""

    windows: DisplayWindows
    focus: DisplayFocus
    input: DisplayInput
    clipboard: DisplayClipboard
    capture: DisplayCapture

    def is_connected(self) -> bool:
        """Return False once the display has gone. The next call on an app then opens a new engine."""

    def accessibility_bus_address(self) -> str | None:
        """Return the address that the display announces, if it does. Otherwise the session bus is asked."""

    def translating_errors(self, window: Window | None) -> AbstractContextManager[None]:
        """Turn the errors of the implementation's own libraries into `WindowGone` or another `CuError`.

        The engine puts this around each operation, and names the window if the operation has one.
        """

    async def checks(self) -> Sequence[Check]:
        """For `cu doctor`: the routes in use, and whatever is missing. This asks the user nothing."""
        return []

    async def end_turn(self) -> None:
        """Close any menu that the agent left open, and give back whatever is still borrowed. It does not fail."""
