"""The keys and the mouse buttons that a cell has left down in a tab."""

from typing import TYPE_CHECKING

from cu_core.browser.chromium import keyboard
from cu_core.browser.chromium.document import Document
from cu_core.ui.keys import Chord, Modifier

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}


class KeptDown:
    def __init__(self, tab: "Tab") -> None:
        self.keys: list[str] = []
        self.pressed_in: Document | None = None
        """Where a cell's button went down."""
        self._tab = tab

    @property
    def modifiers(self) -> tuple[Modifier, ...]:
        return tuple(each for each in keyboard.MODIFIERS if each in self.keys)

    async def move_key(self, key: str, *, is_down: bool) -> None:
        is_repeat = is_down and key in self.keys
        self.keys = [*(each for each in self.keys if each != key), *([key] if is_down else [])]
        await keyboard.move(
            self._tab.session, Chord(self.modifiers, key), is_down=is_down, is_repeat=is_repeat
        )

    def let_go(self) -> None:
        """A button is released off the page, or that would finish a click."""
        tab = self._tab
        while self.keys:
            key = self.keys.pop()
            tab.session.send(
                "Input.dispatchKeyEvent", **keyboard.key_event(Chord(self.modifiers, key), is_down=False)
            )
        if self.pressed_in:
            tab.session.send("Input.cancelDragging")
            for button in (name for name, bit in BUTTON_BITS.items() if tab.buttons & bit):
                tab.session.send("Input.dispatchMouseEvent", type="mouseReleased", button=button, x=-1, y=-1)
            self.pressed_in, tab.buttons, tab.drag = None, 0, None
