"""What input has taken hold of, and a process that lets go of it if the runtime is killed.

The X server keeps a faked key down after the client that pressed it has died.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import msgspec

from cu_core.system.launching import module_command


class HeldInput(msgspec.Struct):
    keys: list[int] = []
    buttons: list[int] = []
    remapped: list[int] = []
    locks: tuple[int, int] | None = None
    """The user's Caps Lock and layout, while they are set aside."""
    focus: int | None = None
    """The window to give the focus back to."""


def release(display: Any, held: HeldInput) -> None:
    from Xlib import X

    from cu_core.desktop.linux.x11.keymap import set_locks

    for button in held.buttons:
        display.xtest_fake_input(X.ButtonRelease, button)
    for code in reversed(held.keys):
        display.xtest_fake_input(X.KeyRelease, code)
    for code in held.remapped:
        display.change_keyboard_mapping(code, [(X.NoSymbol, X.NoSymbol)])
    if held.locks:
        set_locks(display, *held.locks)
    display.sync()
    held.keys, held.buttons, held.remapped, held.locks = [], [], [], None


class InputGuard:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self.held = HeldInput()
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    def save(self) -> None:
        """Call it before taking hold of anything, and after letting go."""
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
