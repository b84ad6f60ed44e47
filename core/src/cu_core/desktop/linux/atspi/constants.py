"""AT-SPI's numbers, from atspi-constants.h. Toolkits translate and respell role names, but not these."""

from enum import IntEnum

Ref = tuple[str, str]
"""Names an element, by its app's name on the bus and its object path."""

ROOT = "/org/a11y/atspi/accessible/root"
PREFIX = "org.a11y.atspi."
SCREEN_COORDINATES, WINDOW_COORDINATES = 0, 1
LABELLED_BY, FLOWS_TO, FLOWS_FROM = 2, 10, 11
SCROLL_ANYWHERE = 6
BY_LINE = 3

_ROLES = """invalid, accelerator label, alert, animation, arrow, calendar, canvas, check box, check menu item,
color chooser, column header, combo box, date editor, desktop icon, desktop frame, dial, dialog, directory pane,
drawing area, file chooser, filler, focus traversable, font chooser, frame, glass pane, html container, icon, image,
internal frame, label, layered pane, list, list item, menu, menu bar, menu item, option pane, page tab,
page tab list, panel, password text, popup menu, progress bar, button, radio button, radio menu item, root pane,
row header, scroll bar, scroll pane, separator, slider, spin button, split pane, status bar, table, table cell,
table column header, table row header, tearoff menu item, terminal, text, toggle button, tool bar, tool tip, tree,
tree table, unknown, viewport, window, extended, header, footer, paragraph, ruler, application, autocomplete,
editbar, embedded, entry, chart, caption, document frame, heading, page, section, redundant object, form, link,
input method window, table row, tree item, document spreadsheet, document presentation, document text,
document web, document email, comment, list box, grouping, image map, notification, info bar, level bar, title bar,
block quote, audio, video, definition, article, landmark, log, marquee, math, rating, timer, static, math fraction,
math root, subscript, superscript, description list, description term, description value, footnote,
content deletion, content insertion, mark, suggestion, push button menu, switch"""
ROLES = dict(enumerate(name.strip() for name in _ROLES.split(",")))


_REPLIES = {
    "i": """GetRole GetIndexInParent GetNSelections GetRowAtIndex GetColumnAtIndex ChildCount NActions NRows
        NColumns CharacterCount CaretOffset""",
    "s": "Name Description ToolkitName Version GetName GetText GetApplicationBusAddress",
    "d": "CurrentValue MinimumValue MaximumValue",
    "ai": "GetState GetSelectedRows",
    "a{ss}": "GetAttributes",
    "as": "GetInterfaces",
    "ii": "GetSelection Position",
    "iiii": "GetExtents",
    "sii": "GetStringAtOffset",
    "so": "Parent GetAccessibleAt GetAccessibleAtPoint GetColumnHeader GetSelectedChild",
    "aso": "GetChildren",
    "aiaso": "GetRelationSet",
    "asososoiiassisai asososoasoassisai": "GetItems",
}
_SHAPES = {name: shapes.split() for shapes, names in _REPLIES.items() for name in names.split()}
_TO_SHAPE = str.maketrans("u", "i", "()")


class State(IntEnum):
    """The bits of an element's state that the engine reads."""

    BUSY = 1 << 3
    CHECKED = 1 << 4
    DEFUNCT = 1 << 6
    EDITABLE = 1 << 7
    ENABLED = 1 << 8
    EXPANDABLE = 1 << 9
    EXPANDED = 1 << 10
    FOCUSABLE = 1 << 11
    FOCUSED = 1 << 12
    MODAL = 1 << 16
    MULTI_LINE = 1 << 17
    PRESSED = 1 << 20
    SELECTED = 1 << 23
    SENSITIVE = 1 << 24
    SHOWING = 1 << 25
    VISIBLE = 1 << 30
    MANAGES_DESCENDANTS = 1 << 31
    INDETERMINATE = 1 << 32
    CHECKABLE = 1 << 41
    READ_ONLY = 1 << 43


def is_well_typed(asked: str, signature: str) -> bool:
    """Say whether the reply to a method or a property has the type that AT-SPI specifies.

    Toolkits differ on whether integers are signed and whether values are in a struct. Python sees no
    difference.
    """
    return asked not in _SHAPES or signature.translate(_TO_SHAPE) in _SHAPES[asked]


def state_bits(words: list[int] | None) -> int:
    """Join the two words of a state. An element that gave none counts as defunct."""
    return words[0] | (words[1] << 32 if len(words) > 1 else 0) if words else State.DEFUNCT


def refs(listed: list[tuple[str, str]] | None) -> list[Ref]:
    """Return the references in a reply, without AT-SPI's null reference."""
    return [(name, path) for name, path in listed or () if not path.endswith("/null")]
