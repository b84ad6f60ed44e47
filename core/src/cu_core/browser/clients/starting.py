"""Finds the browser service and starts it. Every `cu browser` command imports this, so it imports little."""

from pathlib import Path

from cu_core.errors import CuError, Unavailable
from cu_core.system import paths
from cu_core.wire import address

SILENCE_SECONDS = 12
"""A service that is silent for this long is frozen, since a busy one sends `alive` every second."""
PROTOCOL = 2
"""Raise it when a runtime's requests change their meaning. The service and its clients outlive an update."""


def socket_path() -> Path:
    return paths.run_dir() / "browser.sock"


def open_stream(seconds: float = SILENCE_SECONDS) -> address.Stream:
    return address.Stream(socket_path(), seconds)


def outdated_service() -> CuError:
    """The error for a service that has another protocol, or does not know a request."""
    from cu_core.system.launching import spoken_command

    return Unavailable(
        "the browser service that is running is from another version of cu. Its tabs are still open. "
        f"To restart it, the user can finish their work in those tabs and run: {spoken_command('browser', 'stop')}"
    )


def end_frozen_service() -> CuError:
    """Kill the service, so that the next call starts another. Returns the error for this call."""
    from cu_core.browser.chromium.ownership import kill_service

    socket_path().unlink(missing_ok=True)  # A killed process accepts connections until it has quite gone.
    kill_service()
    return Unavailable(
        f"the browser service did not answer for {SILENCE_SECONDS} s, so cu ended it, and its tabs with it. "
        "Open a new tab."
    )


def start_service() -> None:
    from cu_core.system.launching import clean_environment
    from cu_core.wire.daemons import start_daemon

    start_daemon("cu_core.browser.service", "the browser service", socket_path(), clean_environment())
