"""What the Linux engine keeps of each element, and what an element's role and state mean."""

from typing import NamedTuple

from msgspec import Struct

from cu_core.desktop.linux.atspi.constants import SCREEN_COORDINATES, WINDOW_COORDINATES, Ref, State
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.display import PixelBox

TOGGLES = frozenset(
    {"check box", "radio button", "toggle button", "check menu item", "radio menu item", "switch"}
)
MENU_ITEMS = frozenset({"menu", "menu item", "check menu item", "radio menu item"})
PRESSABLE = TOGGLES | MENU_ITEMS | {"button", "push button menu", "link"}
FIELDS = frozenset({"text", "entry", "password text", "spin button", "editbar"})
_CAN_BE_DISABLED = PRESSABLE | FIELDS | {"combo box", "slider"}
UNREAD = "value unread"
"""The flag of a drop-down that has to be opened once before it tells its value."""
HEADER = -1
"""The row number that stands for a table's column headers."""


class TreePlace(Struct, frozen=True):
    """What an element's ancestors say about it."""

    clip: Ref | None = None
    """The nearest ancestor that can scroll the element out of sight."""
    item: Ref | None = None
    """The list item that holds the element. Toolkits reuse items for other content as a list scrolls."""
    office_pane: Ref | None = None
    """The pane that holds LibreOffice's own widgets, if the element is one of them."""
    in_menu_bar: bool = False
    in_closed_menu: bool = False
    in_sheet: bool = False
    in_disabled: bool = False
    """GTK 4 reports the content of a disabled container as enabled, and lets it be changed."""
    depth: int = 0
    in_writer: bool = False
    in_tool_bar: bool = False
    top_menu: Ref | None = None
    """The menu of a menu bar that the element is in."""


class CellPosition(Struct, frozen=True):
    """Where a cell is in its table. Apps discard a cell's object at any time, so it is found again by this."""

    table: Ref
    row: int
    column: int
    columns: range


class ElementFacts(NamedTuple):
    """The basic properties of an element, from the app's cache or from the element itself."""

    role: str
    name: str
    description: str | None
    state: int
    interfaces: frozenset[str]
    children: list[Ref] | None
    """None if the cache does not hold all of the children."""


class Element(Struct):
    """The `Node.handle` of the Linux engine: what it needs to act on an element or read it again."""

    proxy: AppProxy
    ref: Ref
    state: int
    interfaces: frozenset[str]
    place: TreePlace
    cell: CellPosition | None = None
    is_menu: bool = False
    opener: Ref | None = None
    """The button of one of LibreOffice's drop-downs, which are built of plain widgets."""

    @property
    def takes_text(self) -> bool:
        """Whether text can be set over AT-SPI. A sheet's cell needs keys, since only Return commits it.

        Firefox has the interface and ignores it.
        """
        has_interface = "EditableText" in self.interfaces and self.proxy.toolkit != "gecko"
        return has_interface and is_editable(self.state) and not self.place.in_sheet

    @property
    def takes_line_breaks(self) -> bool:
        """Whether a line break can be inserted. LibreOffice claims so, but each paragraph is a separate field."""
        return bool(self.state & State.MULTI_LINE) and not self.place.office_pane


def is_editable(state: int) -> bool:
    return bool(state & State.EDITABLE and not state & State.READ_ONLY)


def flags_of(role: str, state: int) -> tuple[str, ...]:
    """Return the words that a tree shows for an element's state."""
    flags = []
    is_idle_list = role in ("table", "tree table", "tree") and not state & (State.SENSITIVE | State.ENABLED)
    if is_idle_list or (role in _CAN_BE_DISABLED and not state & State.SENSITIVE):
        flags.append("disabled")
    elif is_editable(state) and role not in ("table", "document spreadsheet"):
        flags.append("settable")
    if state & State.INDETERMINATE and role in TOGGLES:
        flags.append("mixed")
    elif state & State.CHECKED or (role in ("toggle button", "button") and state & State.PRESSED):
        flags.append("checked")
    elif role in TOGGLES and role != "toggle button":
        flags.append("unchecked")
    if state & State.EXPANDABLE:
        flags.append("expanded" if state & State.EXPANDED else "collapsed")
    if state & State.SELECTED:
        flags.append("selected")
    if state & State.FOCUSED:
        flags.append("focused")
    return tuple(flags)


def usual_coordinates(proxy: AppProxy) -> int:
    """Qt 5 gets even sizes wrong in a window's coordinates."""
    return SCREEN_COORDINATES if proxy.toolkit == "qt" else WINDOW_COORDINATES


async def box_of(proxy: AppProxy, ref: Ref, coordinates: int | None = None) -> PixelBox | None:
    """Return an element's box as its app reports it, or None if it has no size."""
    coordinates = usual_coordinates(proxy) if coordinates is None else coordinates
    found = await proxy.call(ref, "Component", "GetExtents", "u", coordinates)
    return PixelBox(*found) if found and found[2] > 0 and found[3] > 0 else None
