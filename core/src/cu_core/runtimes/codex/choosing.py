"""Whether `auto` picks this runtime, and whether it has tabs. Both go by what its last trial showed."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from cu_core import (
    Availability,
    CuError,
    Settings,
    Versioned,
    VersionedFile,
    private_dir,
    spoken_command,
    write_atomically,
)
from cu_core.runtimes.codex import container, locations
from cu_core.runtimes.codex.discovery import discover
from cu_core.runtimes.codex.install import Install

SYSTEMS = ("darwin", "win32")
RETRY_SECONDS = 3600
"""A failed trial is made again after this long, since the app may only have been closed."""


class Verdict(Versioned):
    """What is known to work in one version of the app."""

    install: str = ""
    tried_at: float = 0
    failure: str | None = "it has not been tried yet"
    has_chrome: bool | None = None


def _stored() -> VersionedFile[Verdict]:
    return VersionedFile(locations.own_dir() / "trial.json", Verdict)


def verdict_on(install: Install) -> Verdict:
    with suppress(CuError):
        if (verdict := _stored().read()).install == install.identity:
            return verdict
    return Verdict(install=install.identity)


@contextmanager
def revising(install: Install) -> Iterator[Verdict]:
    """If the verdict cannot be saved, the runtime only goes on counting as untried."""
    yield (verdict := verdict_on(install))
    with suppress(CuError, OSError):
        private_dir("codex")
        write_atomically(_stored().path, msgspec.json.encode(verdict))


def availability() -> Availability:
    found = discover()
    if install := found.install:
        obstacle = _obstacle(install) or _trial_failure(install)
        reason = obstacle or f"ChatGPT {install.version} passed its trial"
        return Availability(obstacle is None, reason, install.version, found.passed_over)
    lack = (
        "no version of the ChatGPT app can be started"
        if found.passed_over
        else "the ChatGPT app was not found"
    )
    return Availability(False, _unfit_system() or lack, None, found.passed_over)


def needs_trial(*, afresh: bool) -> bool:
    if _unfit_system() or not (install := discover().install) or _obstacle(install):
        return False
    verdict = verdict_on(install)
    return afresh or (verdict.failure is not None and abs(time.time() - verdict.tried_at) > RETRY_SECONDS)


def has_tabs(settings: Settings) -> bool:
    if not (settings.chrome and (install := discover().install) and install.entry.has_browser):
        return False
    known = verdict_on(install).has_chrome
    return not install.entry.has_access_check if known is None else known


def _unfit_system() -> str | None:
    return (
        None
        if sys.platform in SYSTEMS
        else "on Linux it has no approval for each app, and needs its sandbox off"
    )


def _obstacle(install: Install) -> str | None:
    """What rules it out before any trial."""
    platform = sys.platform
    if unfit := _unfit_system():
        return unfit
    if not install.entry.has_desktop:
        return f"ChatGPT {install.version} has not enabled desktop control"
    if platform == "win32" and "SKY_CUA_NATIVE_PIPE_DIRECTORY" not in install.entry.env:
        return "the ChatGPT app is not serving desktop control"
    if platform == "darwin" and locations.socket_path_bytes() > locations.MAX_SOCKET_BYTES:
        return "the home folder's path is too long for its socket"
    # Not part of the verdict: it depends on the app that started this harness.
    return container.why_closed()


def _trial_failure(install: Install) -> str | None:
    verdict = verdict_on(install)
    if not verdict.tried_at:
        return (
            f"ChatGPT {install.version} has not been tried yet. The next session tries it, "
            f"and so does: {spoken_command('doctor')}"
        )
    return verdict.failure and f"ChatGPT {install.version} failed its trial ({verdict.failure})"
