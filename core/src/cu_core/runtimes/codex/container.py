"""Whether macOS lets cu read the native service's folder, found without raising a prompt."""

from pathlib import Path

from cu_core.runtimes.codex import locations

ASKS_FROM, REFUSES_FROM = 15, 27
"""The macOS version that began to ask about other apps' group containers, and the one that refuses unasked."""
_NEEDS_FULL_DISK_ACCESS = "Library/Application Support/com.apple.TCC/TCC.db"


def macos_version() -> int:
    """The major version, or 0 on another system."""
    import platform

    return int(platform.mac_ver()[0].partition(".")[0] or 0)


def why_closed() -> str | None:
    if ASKS_FROM <= macos_version() < REFUSES_FROM:
        # Only Full Disk Access spares the prompt, and this file is refused without it, silently.
        is_open = not _is_refused(Path.home() / _NEEDS_FULL_DISK_ACCESS, if_missing=True)
    else:
        is_open = not _is_refused(locations.app_approvals(), if_missing=False)
    if is_open:
        return None
    return "macOS keeps the ChatGPT app's approvals from cu unless the app that runs the harness has Full Disk Access"


def _is_refused(path: Path, *, if_missing: bool) -> bool:
    try:
        path.open("rb").close()
    except PermissionError:
        return True
    except OSError:
        return if_missing
    return False
