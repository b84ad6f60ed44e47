"""What an engine supplies: windows, elements, pixels and input. Indexes, waiting and read-back are above it."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol

from msgspec import Struct

from cu_core.contract.checks import Check
from cu_core.desktop.cells import CellRange, Entry
from cu_core.errors import Gone
from cu_core.system.installed_apps import InstalledApp
from cu_core.ui.cards import MASK as MASK
from cu_core.ui.keys import Chord, Modifier
from cu_core.ui.pointer import Button, Way

if TYPE_CHECKING:
    from PIL.Image import Image

NO_SURFACE = "precondition failed: no Computer Use surface."


class Advice(str):
    """A note that an agent needs only once."""


class FocusNotice(Advice):
    """A note on what happened to the user's focus or pointer. It is dropped where nobody shares the desktop."""


NO_TREE = "This window publishes no accessibility tree."
RAISED = FocusNotice("The window was raised, and has the user's focus.")
USE_PIXELS = Advice("In a window with no tree, use keys and points, and end the cell with getScreenshot().")


class WindowGone(Gone):
    """The window closed or changed while an engine was using it."""

    def __init__(self, window_id: int) -> None:
        super().__init__(f"window {window_id} has closed, or changed while it was in use")


class Window(Struct, frozen=True):
    """One top-level window or dialog, with the app that owns it."""

    id: int
    pid: int
    title: str
    app: InstalledApp
    owner: int | None = None
    """For a dialog, the window that it belongs to."""
    is_modal: bool = False
    is_dialog: bool = False
    age_rank: int = 0
    """Higher for a process's later windows, where `id` is not."""


class Node(Struct, eq=False):
    """One element of a window's accessibility tree."""

    key: Hashable
    """Identifies the element: two reads give equal keys only for the same thing."""
    role: str
    name: str = ""
    value: str | None = None
    flags: tuple[str, ...] = ()
    children: list["Node"] = []
    handle: Any = None
    """Whatever the engine needs to find the element again. Nothing else reads it."""
    options: tuple[str, ...] = ()
    """Those of a web page's closed drop-down."""
    text_before: str = ""
    """The words just before it in its parent's own text, where those have no element."""

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


class Tree(Struct, frozen=True):
    """The result of reading a window."""

    root: Node
    remark: str = ""
    """What the tree leaves out, and how to get it."""
    is_changing: bool = False
    """A window is about to open or close, or its document is loading."""
    advice: tuple[Advice, ...] = ()
    has_unread_choices: bool = False
    """It has drop-downs that tell their value only once they have been opened, and `read_choices` may do that."""


class Point(Struct, frozen=True):
    """A place in a window, in the pixels of its capture at full size."""

    x: int
    y: int


class Click(Struct, frozen=True):
    """How to click: the button, how many times, the keys to hold, and how long the button stays down."""

    button: Button = "left"
    count: int = 1
    modifiers: tuple[Modifier, ...] = ()
    seconds: float = 0


class Drag(Struct, frozen=True):
    """A drag with the left button, which may end in another window."""

    start: Node | Point
    end: Node | Point
    into: Window
    modifiers: tuple[Modifier, ...] = ()


class Scroll(Struct, frozen=True):
    """Which way to scroll, and how far."""

    way: Way
    amount: float
    unit: Literal["pages", "pixels"]


class TextRange(Struct, frozen=True):
    """Part of an element's value. An empty range is a place for the caret."""

    start: int
    end: int


def menu_titles(action: str) -> tuple[str, ...]:
    """The titles in a window's action such as `menu File > Save`. Any other action has none."""
    kind, _, path = action.strip().partition(" ")
    return tuple(filter(None, map(str.strip, path.split(">")))) if kind.lower() == "menu" else ()


class Engine(Protocol):
    """Reads and drives windows on one kind of system.

    An action that cannot be delivered raises `CuError`. The nodes that actions are given come fresh from `refresh`.
    """

    notes: list[str]
    """What the model should know of an action, such as that focus was borrowed. The caller empties it."""
    reads_checks: bool
    """Whether a toggle that is on has the flag `checked`."""
    awaits_effects: bool
    """Whether its actions return only once the window has changed, so that one read after them is enough."""

    def is_connected(self) -> bool: ...

    async def checks(self) -> Sequence[Check]:
        """What `cu doctor` says of this engine's own needs."""

    async def windows(self, pid: int | None = None) -> Sequence[Window]:
        """The open windows, or those of one process and its helpers, frontmost first."""

    async def read(self, window: Window, *, whole: bool) -> Tree:
        """`whole` adds what is scrolled away or inside closed menus."""

    async def read_within(self, window: Window, node: Node) -> Tree:
        """The whole of one element."""

    async def read_choices(self, window: Window, tree: Tree) -> None:
        """Fill in the values of the tree's unread drop-downs."""

    async def cells(self, window: Window, area: CellRange, *, formulas: bool) -> list[list[str]]:
        """What the cells of the sheet in sight show, row by row."""

    async def set_cells(self, window: Window, area: CellRange, rows: Sequence[Sequence[Entry]]) -> None:
        """Enter values and formulas. It is an error if a cell does not then hold what it was given."""

    async def select_cells(self, window: Window, area: CellRange) -> None: ...

    async def wait_while_busy(self, window: Window, seconds: float) -> bool:
        """Wait at most that long for the app to stop working. Return False if it was at rest already."""

    async def refresh(self, window: Window, node: Node) -> Node | None:
        """The element as it is now, with the whole of its value, or None if it has gone."""

    async def size(self, window: Window) -> tuple[int, int]: ...

    async def capture(self, window: Window) -> "Image": ...

    async def glimpse(self, window: Window) -> "Image":
        """A capture for a live picture, which need not wait for the app to finish drawing."""

    async def click(self, window: Window, at: Node | Point, click: Click) -> bool:
        """Click, and return True if the click has no further effect for the caller to wait for."""

    async def hover(self, window: Window, at: Node | Point) -> None: ...

    async def drag(self, window: Window, drag: Drag) -> None: ...

    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None: ...

    async def press_key(self, window: Window, chord: Chord, seconds: float) -> None: ...

    async def type_text(self, window: Window, text: str) -> None: ...

    async def paste(self, window: Window, text: str) -> None: ...

    async def set_value(self, window: Window, node: Node, value: str) -> None: ...

    async def select_text(self, window: Window, node: Node, part: TextRange) -> None: ...

    async def perform(self, window: Window, node: Node, action: str) -> None: ...

    def expect(self, app: InstalledApp) -> None:
        """The app is being launched. Where its program has several entries, a window that names none is this one's."""

    def keep_focus(self, pid: int | None) -> None:
        """Keep windows that are about to open from taking the user's focus: those of `pid`, or with None of any process."""

    async def end_turn(self) -> None:
        """Give the user back anything that the agent still holds, such as the keyboard of an open menu."""
