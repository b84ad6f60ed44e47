"""The input guard: a process that releases keys and buttons, and gives the focus back, if the runtime is killed.

It is needed because the X server keeps a faked key down after the client that pressed it has died.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import msgspec

from cu_core.system.launching import module_command


class HeldInput(msgspec.Struct):
    """Everything that input has changed on the display and must undo."""

    keys: list[int] = []
    buttons: list[int] = []
    pressed_at: tuple[int, int] | None = None
    """Where a drag began. One that is cut short goes back there, so that nothing is dropped on the way."""
    remapped: list[int] = []
    locks: tuple[int, int] | None = None
    """The user's Caps Lock and layout, while they are switched off for typing."""
    focus: int | None = None
    """The window to give the focus back to."""


def release(display: Any, held: HeldInput) -> None:
    """Undo all of `held` except the focus, and clear those fields."""
    from Xlib import X

    from cu_core.desktop.linux.x11.keymap import set_locks
    from cu_core.desktop.linux.x11.letting_go import let_go

    if held.pressed_at:
        display.xtest_fake_input(X.MotionNotify, x=held.pressed_at[0], y=held.pressed_at[1])
    for button in held.buttons:
        let_go(display, button)
    for code in reversed(held.keys):
        display.xtest_fake_input(X.KeyRelease, code)
    for code in held.remapped:
        display.change_keyboard_mapping(code, [(X.NoSymbol, X.NoSymbol)])
    if held.locks:
        set_locks(display, *held.locks)
    display.sync()
    held.keys, held.buttons, held.remapped, held.locks, held.pressed_at = [], [], [], None, None


class InputGuard:
    """Starts the guard process when it is first needed, and keeps its copy of `held` up to date."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.held = HeldInput()
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    def save(self) -> None:
        """Send `held` to the guard process. Call it before pressing or changing anything, and after undoing that."""
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                module_command(__name__),
                env=self._environment,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # A relay kills the runtime's whole group.
            )
        assert self._process.stdin
        self._process.stdin.write(msgspec.json.encode(self.held) + b"\n")

    def close(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()


def _main() -> None:
    """Wait for the runtime to close the pipe or die, and then undo what it last saved."""
    held = HeldInput()
    for line in sys.stdin.buffer:
        held = msgspec.json.decode(line, type=HeldInput)
    if held != HeldInput():
        from cu_core.desktop.linux.x11.server import XServer

        server = XServer(os.environ)
        release(server.display, held)
        if held.focus:
            server.activate(held.focus)
            server.display.sync()


if __name__ == "__main__":
    _main()
