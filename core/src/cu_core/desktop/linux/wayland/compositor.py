"""What differs between compositors. Wayland itself tells a program nothing of other programs' windows."""

from typing import Literal, NamedTuple, Protocol

from msgspec import Struct
from PIL.Image import Image

from cu_core.desktop.linux.display import PixelBox, ScreenPoint
from cu_core.ui.keys import Chord


class ShownSurface(Struct):
    """Something that the compositor shows. Its boxes are in the compositor's own units, across all monitors."""

    id: int
    pid: int
    """For an X11 window this may be only the app's claim, until `WaylandWindows` has checked it."""
    kind: Literal["window", "popup", "tip", "other"]
    """A tip takes no input: it is a tool tip, or what is being dragged. Panels and notices are `other`."""
    frame: PixelBox
    """With its title bar, and without its shadow."""
    content: PixelBox
    """The part of the frame that the app draws."""
    buffer: PixelBox | None = None
    """The content with the shadow that the app draws around it, where the compositor tells."""
    scale: float = 1
    """How many of the compositor's units make one of the app's."""
    title: str = ""
    app_class: str = ""
    owner: int | None = None
    is_modal: bool = False
    is_dialog: bool = False
    is_showing: bool = True
    is_x11: bool = False
    x11_id: int = 0
    age_rank: int = 0
    """Higher for a later window, where `id` is not."""

    def holds(self, point: ScreenPoint) -> bool:
        return self.is_showing and self.frame.within(PixelBox(*point, 1, 1)) is not None


class DesktopScene(Struct):
    """The desktop at one moment."""

    surfaces: list[ShownSurface]
    """Frontmost first."""
    focus: int | None = None
    pointer: ScreenPoint | None = None
    is_taken: bool = False
    """The desktop itself has the keyboard, for a lock screen, an overview or a question of its own."""

    def find(self, surface_id: int | None) -> ShownSurface | None:
        return next((each for each in self.surfaces if each.id == surface_id), None)

    def top_at(self, point: ScreenPoint) -> int | None:
        return next((each.id for each in self.surfaces if each.kind != "tip" and each.holds(point)), None)


class KeyboardState(NamedTuple):
    """How the user has left the keyboard."""

    group: int = 0
    """Which of their layouts is in use."""
    caps_lock: bool = False
    num_lock: bool = False
    is_held: bool = False
    """A modifier or a button is down."""


class Compositor(Protocol):
    """One compositor's own way to list, raise and picture windows."""

    lists_popups: bool
    """Whether a scene has the menus of Wayland apps."""

    def is_connected(self) -> bool: ...

    async def scene(self) -> DesktopScene: ...

    async def surface_at(self, scene: DesktopScene, point: ScreenPoint) -> int | None:
        """Return the surface that a click there would reach, or None if it would reach the desktop."""
        return scene.top_at(point)

    async def activate(self, surface: ShownSurface) -> None: ...

    async def close(self, surface: ShownSurface) -> None: ...

    async def keep_drawing(self, surface: ShownSurface) -> bool:
        """Have the app go on drawing while it is covered. Return True if it may have stopped until now."""
        return False

    async def picture(self, surface: ShownSurface) -> Image:
        """Return the surface's own content, at any resolution. Never cut it from the screen, which shows others too."""

    async def keyboard_state(self) -> KeyboardState:
        return KeyboardState()

    async def claims(self, chord: Chord, code: int) -> bool:
        """Say whether the desktop has a shortcut on this chord, whose key has that evdev code."""
