"""What an engine supplies: windows, elements, pixels and input. Indexes, waiting and read-back are above it."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol

from msgspec import Struct

from cu_core.errors import Gone
from cu_core.system.installed_apps import InstalledApp
from cu_core.ui.keys import Chord, Modifier
from cu_core.ui.pointer import Button, Way

if TYPE_CHECKING:
    from PIL.Image import Image

NO_SURFACE = "precondition failed: no Computer Use surface."
MASK = "••••"


class WindowGone(Gone):
    def __init__(self, window_id: int) -> None:
        super().__init__(f"window {window_id} has closed, or changed while it was in use")


class Window(Struct, frozen=True):
    id: int
    pid: int
    title: str
    app: InstalledApp
    owner: int | None = None
    """For a dialog, the window that it belongs to."""
    is_modal: bool = False


class Node(Struct, eq=False):
    key: Hashable
    """Equal in two reads only for the same thing."""
    role: str
    name: str = ""
    value: str | None = None
    flags: tuple[str, ...] = ()
    children: list["Node"] = []
    handle: Any = None
    """The engine's own."""

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


class Tree(Struct, frozen=True):
    root: Node
    remark: str = ""
    """What the tree leaves out, and how to get it."""
    is_changing: bool = False
    """A window is about to open or close."""


class Point(Struct, frozen=True):
    """In the pixels of the window's capture, at full size."""

    x: int
    y: int


class Click(Struct, frozen=True):
    button: Button = "left"
    count: int = 1
    modifiers: tuple[Modifier, ...] = ()
    seconds: float = 0


class Scroll(Struct, frozen=True):
    way: Way
    amount: float
    unit: Literal["pages", "pixels"]


class TextRange(Struct, frozen=True):
    """Part of an element's value. An empty range is a place for the caret."""

    start: int
    end: int


class Engine(Protocol):
    """What cannot be delivered raises `CuError`. The nodes that actions take come fresh from `refresh`."""

    notes: list[str]
    """What the model should know of an action, such as that focus was borrowed. The caller empties it."""

    def is_connected(self) -> bool: ...

    async def windows(self, pid: int | None = None) -> Sequence[Window]:
        """Frontmost first."""

    async def read(self, window: Window, *, whole: bool) -> Tree:
        """`whole` adds what is scrolled away or inside closed menus."""

    async def refresh(self, window: Window, node: Node) -> Node | None:
        """As it is now, with the whole of its value. None if it has gone."""

    async def size(self, window: Window) -> tuple[int, int]: ...

    async def capture(self, window: Window) -> "Image": ...

    async def click(self, window: Window, at: Node | Point, click: Click) -> bool:
        """True if nothing more will come of it, so that there is no change to wait for."""

    async def drag(self, window: Window, start: Point, end: Point) -> None: ...

    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None: ...

    async def press_key(self, window: Window, chord: Chord, seconds: float) -> None: ...

    async def type_text(self, window: Window, text: str) -> None: ...

    async def paste(self, window: Window, text: str) -> None: ...

    async def set_value(self, window: Window, node: Node, value: str) -> None: ...

    async def select_text(self, window: Window, node: Node, part: TextRange) -> None: ...

    async def perform(self, window: Window, node: Node, action: str) -> None: ...

    def keep_focus(self, pid: int | None) -> None:
        """Windows of this process, or of any, may be about to open. They are not to take the user's focus."""

    async def end_turn(self) -> None:
        """Give back whatever is still borrowed."""
