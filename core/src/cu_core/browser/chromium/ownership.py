"""The record of every browser that cu launched, and the proof that a process is still that browser."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Literal

import anyio
import anyio.to_thread
import psutil
from msgspec import Struct

from cu_core.browser.chromium.options import LaunchOptions
from cu_core.browser.errors import BrowserUnavailable
from cu_core.system import paths
from cu_core.system.processes import ProcessId
from cu_core.system.versioned_json import Versioned, VersionedFile

CLOSE_SECONDS = 3
Reason = Literal[
    "current-runtime", "process-not-running", "ownership-proof-failed", "durable-owner-not-current"
]
_ACTIONS = {"process-not-running": "prune-record", "durable-owner-not-current": "close-process"}


class LaunchRecord(Struct, frozen=True):
    """One browser that cu launched, and the service that launched it."""

    browser: ProcessId
    service: ProcessId | None
    profile: str
    port: int | None
    headless: bool


class Launches(Versioned):
    """The stored list of launches, and the latest service's process."""

    launches: list[LaunchRecord] = []
    service: ProcessId | None = None


class Candidate(Struct, frozen=True, rename="camel"):
    """A recorded browser as `cleanup-runtimes` lists it, with whether it may be closed and why."""

    pid: int
    port: int | None
    user_data_dir: str
    headless: bool
    reason: Reason
    closeable: bool
    action: str


def _store() -> VersionedFile[Launches]:
    return VersionedFile(paths.private_dir() / "browser-launches.json", Launches)


def record_service() -> None:
    with _store().editing() as record:
        record.service = ProcessId.of(os.getpid())


def kill_service() -> None:
    with suppress(psutil.NoSuchProcess):
        if service := _store().read().service:
            process = psutil.Process(service.pid)
            if service.is_alive():
                process.kill()


@asynccontextmanager
async def recorded(pid: int, profile: Path, options: LaunchOptions) -> AsyncIterator[None]:
    """Keep the launch on record for this block. The record is edited in threads, since another process may hold its lock."""
    await anyio.to_thread.run_sync(_record, pid, profile, options)
    try:
        yield
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(prune)


def _record(pid: int, profile: Path, options: LaunchOptions) -> None:
    if browser := ProcessId.of(pid):
        launch = LaunchRecord(
            browser, ProcessId.of(os.getpid()), str(profile), options.port, options.headless
        )
        with _store().editing() as record:
            record.launches.append(launch)


def _judge(launch: LaunchRecord) -> Reason:
    now = ProcessId.of(launch.browser.pid)
    if now is None:
        return "process-not-running"
    if launch.service and launch.service.is_alive() and now == launch.browser:
        return "current-runtime"
    try:
        # Chrome rewrites its arguments into one string.
        command = f" {' '.join(psutil.Process(now.pid).cmdline())} "
    except psutil.Error:
        return "ownership-proof-failed"
    is_ours = (
        now == launch.browser
        and f" --user-data-dir={launch.profile} " in command
        and " --type=" not in command
    )
    return "durable-owner-not-current" if is_ours else "ownership-proof-failed"


def candidates() -> list[Candidate]:
    judged = [(launch, _judge(launch)) for launch in _store().read().launches]
    return [
        Candidate(
            launch.browser.pid,
            launch.port,
            launch.profile,
            launch.headless,
            reason,
            reason == "durable-owner-not-current",
            _ACTIONS.get(reason, "none"),
        )
        for launch, reason in judged
    ]


def prune() -> int:
    """Forget the browsers that have ended, also where another process now has the id."""
    if all(launch.browser.is_alive() for launch in _store().read().launches):
        return 0
    with _store().editing() as record:
        count = len(record.launches)
        record.launches = [launch for launch in record.launches if launch.browser.is_alive()]
        return count - len(record.launches)


def close_orphans() -> int:
    closed = 0
    for launch in _store().read().launches:
        with suppress(psutil.NoSuchProcess):
            # Made before the proof, since psutil then refuses to signal a later process with this id.
            process = psutil.Process(launch.browser.pid)
            if _judge(launch) == "durable-owner-not-current":
                family = [process, *process.children(recursive=True)]
                process.terminate()
                process.resume()
                for survivor in psutil.wait_procs(family, CLOSE_SECONDS)[1]:
                    with suppress(psutil.NoSuchProcess):
                        survivor.kill()
                psutil.wait_procs([process], 1)
                closed += 1
    return closed


def lock_holder(profile: Path) -> int | Literal["stale"] | None:
    """Who has the profile open, by Chrome's own lock: a link to `host-pid`."""
    try:
        host, _, pid = os.readlink(profile / "SingletonLock").rpartition("-")
    except OSError:
        return None
    if pid.isdigit() and host == socket.gethostname():
        with suppress(psutil.Error):
            if str(profile) in " ".join(psutil.Process(int(pid)).cmdline()):
                return int(pid)
    # The state folder is not shared, so another host name is this machine's old one, or an earlier container's.
    return "stale"


def clear_the_way(profile: Path) -> None:
    """Free the profile for a launch. A second Chrome on a profile would hand over to the first, and exit."""
    close_orphans()
    prune()
    holder = lock_holder(profile)
    if holder == "stale":
        (profile / "SingletonLock").unlink(missing_ok=True)
    elif holder:
        raise BrowserUnavailable(
            f"a browser that cu did not start (pid {holder}) has {profile} open. Close it first."
        )
