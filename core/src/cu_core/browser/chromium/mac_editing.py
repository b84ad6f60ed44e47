"""On macOS, AppKit turns editing keys into commands. Synthetic keys never pass through it, so cu names the command."""

from cu_core.browser.chromium.cdp import CdpSession
from cu_core.ui.keys import Chord

_SHORTCUTS = {"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}
_WORDS = {"Left": "moveWordLeft", "Right": "moveWordRight"}
# A model that does not know the browser's system writes ctrl, so those chords do what they do elsewhere.
_MOVES = {
    "super": {
        "Left": "moveToBeginningOfLine",
        "Right": "moveToEndOfLine",
        "Up": "moveToBeginningOfDocument",
        "Down": "moveToEndOfDocument",
    },
    "ctrl": {**_WORDS, "Home": "moveToBeginningOfDocument", "End": "moveToEndOfDocument"},
    "alt": _WORDS,
}
_DELETE_WORDS = {"BackSpace": "deleteWordBackward", "Delete": "deleteWordForward"}
_OTHERS = {
    "super": {**_SHORTCUTS, "BackSpace": "deleteToBeginningOfLine"},
    "ctrl": {**_SHORTCUTS, **_DELETE_WORDS, "y": "redo"},
    "alt": _DELETE_WORDS,
}


async def is_on_a_mac(session: CdpSession) -> bool:
    """The browser's own system, since an attached one may be on another machine."""
    return "Macintosh" in (await session.call("Browser.getVersion"))["userAgent"]


async def editing_commands(session: CdpSession, chord: Chord) -> list[str]:
    command = _command(chord)
    return [command] if command and await is_on_a_mac(session) else []


def _command(chord: Chord) -> str | None:
    if len(held := [each for each in chord.modifiers if each != "shift"]) != 1:
        return None
    move = _MOVES[held[0]].get(chord.key)
    if "shift" not in chord.modifiers:
        return move or _OTHERS[held[0]].get(chord.key)
    if move:
        return f"{move}AndModifySelection"
    return {"undo": "redo", "paste": "pasteAndMatchStyle"}.get(_OTHERS[held[0]].get(chord.key, ""))
