"""What the Linux engine keeps of each element, and the reads that several of its parts need."""

from msgspec import Struct

from cu_core.desktop.linux.atspi.constants import WINDOW_COORDINATES, Ref, State
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.linux.display import PixelBox

TOGGLES = frozenset(
    {"check box", "radio button", "toggle button", "check menu item", "radio menu item", "switch"}
)
MENU_ITEMS = frozenset({"menu", "menu item", "check menu item", "radio menu item"})
PRESSABLE = TOGGLES | MENU_ITEMS | {"button", "push button menu", "link"}
FIELDS = frozenset({"text", "entry", "password text", "spin button", "editbar"})
_CAN_BE_DISABLED = PRESSABLE | FIELDS | {"combo box", "slider"}
HEADER = -1
"""The row of a table's headings."""


class TreePlace(Struct, frozen=True):
    """Where in the tree an element is."""

    clip: Ref | None = None
    """The nearest thing that can scroll it out of sight."""
    item: Ref | None = None
    """The list item that it is in. Toolkits fill the same items with other content as a list scrolls."""
    office_pane: Ref | None = None
    """The pane that holds LibreOffice's own widgets, if it is among them."""
    in_menu_bar: bool = False
    in_closed_menu: bool = False
    in_sheet: bool = False
    in_disabled: bool = False
    """GTK 4 calls what is inside a disabled container enabled, and lets it be changed."""
    depth: int = 0


class CellPosition(Struct, frozen=True):
    """Apps drop a cell's object when they please, so it is asked for again by position."""

    table: Ref
    row: int
    column: int
    columns: range


class Element(Struct):
    proxy: AppProxy
    ref: Ref
    state: int
    interfaces: frozenset[str]
    place: TreePlace
    cell: CellPosition | None = None
    is_menu: bool = False

    @property
    def takes_text(self) -> bool:
        """Without keys. A cell's editor lasts only until the next Return, which it needs as a key."""
        return "EditableText" in self.interfaces and is_editable(self.state) and not self.place.in_sheet

    @property
    def takes_line_breaks(self) -> bool:
        """LibreOffice's paragraphs say that they do, but each is a field of its own."""
        return bool(self.state & State.MULTI_LINE) and not self.place.office_pane


def is_editable(state: int) -> bool:
    return bool(state & State.EDITABLE and not state & State.READ_ONLY)


def flags_of(role: str, state: int) -> tuple[str, ...]:
    flags = []
    if role in _CAN_BE_DISABLED and not state & State.SENSITIVE:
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


async def box_of(proxy: AppProxy, ref: Ref, coordinates: int = WINDOW_COORDINATES) -> PixelBox | None:
    """None if it takes up no room."""
    found = await proxy.call(ref, "Component", "GetExtents", "u", coordinates)
    return PixelBox(*found) if found and found[2] > 0 and found[3] > 0 else None
