"""The two macOS permissions. They belong to the app that started the agent, and not to cu."""

import ctypes
import os
import sys
from pathlib import PurePosixPath

import psutil

ACCESSIBILITY = "Accessibility"
SCREEN_RECORDING = "Screen Recording"
_PANES = {ACCESSIBILITY: "Accessibility", SCREEN_RECORDING: "Screen & System Audio Recording"}


def granted() -> dict[str, bool]:
    """Whether each permission is granted, found without showing a prompt. On other systems the result is empty."""
    if sys.platform == "darwin":
        from cua_driver import current_mac_os_permission_status

        status = current_mac_os_permission_status()
        return {ACCESSIBILITY: status.accessibility, SCREEN_RECORDING: status.screen_recording}
    else:
        return {}


def how_to_grant(permission: str) -> str:
    app = responsible_app()
    return (
        f"{app} lacks the {permission} permission. Turn it on for {app} in System Settings > "
        f"Privacy & Security > {_PANES[permission]}, then quit and reopen {app}."
    )


def responsible_app() -> str:
    """The app that macOS charges this process's permissions to, as System Settings lists it."""
    try:
        program = _responsible_program()
    except (AttributeError, ValueError, psutil.Error):  # The system's function is private.
        return "the app that started this agent"
    outermost = next((part for part in PurePosixPath(program).parts if part.endswith(".app")), program)
    return outermost.removesuffix(".app")


def _responsible_program() -> str:
    return psutil.Process(ctypes.CDLL(None).responsibility_get_pid_responsible_for_pid(os.getpid())).exe()
