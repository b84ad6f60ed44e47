"""Checks that the user is at the machine before something is granted for good. It stops accidents, not attacks."""

import sys
import threading
import time

from cu_core.contract.approval import as_name
from cu_core.errors import CuError
from cu_core.system.terminals import is_terminal

WAIT_SECONDS = 300
_DEVICE_OWNER_AUTHENTICATION = 2
"""LAPolicyDeviceOwnerAuthentication: Touch ID, a watch, or the login password."""


def require_presence(action: str, *, unattended: bool = False) -> None:
    """Raise `CuError` unless the user confirms `action`, which completes "cu wants to …".

    A model may read these errors, so they do not mention `--unattended`.
    """
    check = _authenticates if sys.platform == "darwin" else _confirms
    if not (unattended or check(as_name(action))):
        raise CuError("that was not confirmed, so nothing was changed")


def _confirms(action: str) -> bool:
    """Ask on the controlling terminal, so that text piped into this command cannot answer."""
    source, sink = ("CONIN$", "CONOUT$") if sys.platform == "win32" else ("/dev/tty", "/dev/tty")
    try:
        with (
            open(source, encoding="utf-8", errors="replace") as keyboard,
            open(sink, "w", encoding="utf-8") as screen,
        ):
            if not is_terminal(keyboard.fileno()):
                raise OSError
            if sys.platform != "win32":
                import termios

                termios.tcflush(
                    keyboard, termios.TCIFLUSH
                )  # What was typed before the question is no answer.
            print(f"cu wants to {action}. Go ahead? [y/N] ", end="", file=screen, flush=True)
            if sys.platform == "win32" and not _key_is_pressed():  # A console's window can also be hidden.
                return False
            return keyboard.readline().strip().lower() in ("y", "yes")
    except OSError:
        raise CuError(f"to {action}, the user must run this command in a terminal of their own") from None


if sys.platform == "win32":

    def _key_is_pressed() -> bool:
        import msvcrt

        deadline = time.monotonic() + WAIT_SECONDS
        while not msvcrt.kbhit() and time.monotonic() < deadline:
            time.sleep(0.05)
        return msvcrt.kbhit()


def _authenticates(action: str) -> bool:
    from LocalAuthentication import LAContext

    answered, outcome = threading.Event(), []

    def reply(success: bool, error: object) -> None:
        outcome.append(bool(success))
        answered.set()

    context = LAContext.new()
    possible, error = context.canEvaluatePolicy_error_(_DEVICE_OWNER_AUTHENTICATION, None)
    if not possible:
        raise CuError(f"to {action}, the user must be at this Mac ({error.localizedDescription()})")
    context.evaluatePolicy_localizedReason_reply_(_DEVICE_OWNER_AUTHENTICATION, action, reply)
    if not answered.wait(WAIT_SECONDS):
        context.invalidate()
    return outcome == [True]
