"""What cua-driver's codes mean for the model. The driver's own texts name arguments and tools that cu does not have."""

from cu_core.desktop.engine import NO_TREE
from cu_core.errors import Blocked, CuError, Gone

_RAISE = 'Bring it to the front with performSecondaryAction(0, "raise"), which takes the user\'s focus.'
_CLOSED = "the window has closed. cua.listWindows() shows those that are open."
_STALE = "the element has gone or changed, so nothing was sent. Read again with getAXState()."
_NEW_SCREENSHOT = "the window has moved or changed size, so nothing was sent. Take a new screenshot."
_LOCKED = "The screen is locked or asleep, so no window can be read or used. Ask the user to unlock it."
_PARTLY = "only part of the input may have arrived. Read the window before you send any of it again."
_NOT_FRONT = "the window could not be given the focus, so nothing was sent. Ask the user to click it."

_NEED_FOREGROUND = {
    "background_unavailable",
    "background_occluded",
    "window_not_key",
    "same_pid_keyboard_ambiguity",
    "browser_field_needs_keystrokes",
    "SCREEN_SHARING_REQUIRES_FOREGROUND_HID",
}
_REFUSALS: dict[str, tuple[type[CuError], str]] = {
    "off_space_or_ax_unresolved": (
        Blocked,
        f"the window is on another Space or is not ready, so nothing was sent. {_RAISE}",
    ),
    **dict.fromkeys(
        ("minimized_or_hidden_window", "window_minimized"),
        (Blocked, f"the window is minimized or hidden, so nothing was sent. {_RAISE}"),
    ),
    "no_focused_text_input": (
        Blocked,
        "no text field has the focus, so nothing was typed. Click the field first, or use setValue or pressKey.",
    ),
    "screen_locked": (Blocked, _LOCKED),
    "element_disabled": (Blocked, "the element is disabled"),
    "element_not_visible": (Blocked, "the element is out of sight, so nothing was sent. Scroll to it first."),
    "target_occluded": (Blocked, f"another window covers that place, so nothing was sent. {_RAISE}"),
    "popup_keyboard_grab": (
        Blocked,
        "an open menu holds the keyboard, so nothing was sent. Press Escape first.",
    ),
    "background_uipi_blocked": (
        Blocked,
        "the app runs as an administrator, so Windows gives it no input from cu. The user can start it normally.",
    ),
    "window_owner_pid_mismatch": (
        Blocked,
        "this panel belongs to another process. Find it with cua.listWindows(), and pass its windowId to getApp.",
    ),
    "direct_capture_consent_required": (
        Blocked,
        "macOS wants the user's consent to capture the screen. They should allow its alert, or turn on the app that "
        "runs the harness in System Settings > Privacy & Security > Screen & System Audio Recording.",
    ),
    "menu_path_unavailable": (
        Blocked,
        "that menu item is missing, disabled or has a twin, so nothing was chosen. Read the menu again.",
    ),
    "file_name_needs_rename": (
        Blocked,
        "this field does not rename the file. Set the name in a Finder list.",
    ),
    **dict.fromkeys(
        ("set_value_unavailable", "write_not_applied"),
        (CuError, "the element did not take that value. Click it and use typeText."),
    ),
    **dict.fromkeys(
        ("window_id_not_found", "window_target_not_found", "px_window_not_found"), (Gone, _CLOSED)
    ),
    **dict.fromkeys(
        ("stale_element_token", "stale_target", "target_changed", "element_outside_target_window"),
        (Gone, _STALE),
    ),
    **dict.fromkeys(("stale_geometry", "px_frame_mismatch", "point_outside_window"), (Gone, _NEW_SCREENSHOT)),
    **dict.fromkeys(
        ("foreground_unavailable", "target_focus_unconfirmed", *_NEED_FOREGROUND), (Blocked, _NOT_FRONT)
    ),
    **dict.fromkeys(
        ("type_text_incomplete", "typed_output_mismatch", "foreground_partial_unknown", "partial"),
        (CuError, _PARTLY),
    ),
}
_NO_TREE = {
    "screen_locked": _LOCKED,
    "ax_app_launching": "The app is still starting. Read again in a moment.",
    "ax_window_unresolved": f"This window cannot be read yet, or is on another Space. Read again. Or: {_RAISE}",
}
SUSPECTED_NO_OP = "The element may have ignored that. If nothing changed, click its point in a screenshot."


class Refusal(Exception):
    """The driver's answer when it did not do all that it was asked to."""

    def __init__(self, tool: str, code: str | None, text: str) -> None:
        self.needs_foreground = code in _NEED_FOREGROUND
        kind, message = _REFUSALS.get(code or "", (CuError, f"cua-driver refused {tool}: {text}"))
        self.error = kind(message)


def why_no_tree(degraded_reason: str) -> str:
    """The driver's reason is a code, then a colon and its own advice."""
    return _NO_TREE.get(degraded_reason.partition(":")[0], NO_TREE)
