"""A scratch home, kept by a process that outlives the demo, so that it is cleared however the demo ends."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
import psutil

from cu_core.browser.clients.connection import stop_service
from cu_core.browser.clients.starting import socket_path
from cu_core.desktop import private
from cu_core.errors import CuError
from cu_core.system.launching import clean_environment, module_command
from cu_core.system.process_groups import apart
from cu_core.system.processes import ProcessId

STOP_SECONDS = 15
DESKTOP_SIZE = "1440x900"


@contextmanager
def scratch_home(*, with_desktop: bool = False) -> Iterator[dict[str, str]]:
    """Yield an environment with none of the user's settings, whose `CU_HOME` is the scratch folder."""
    environment = {name: value for name, value in clean_environment().items() if not name.startswith("CU_")}
    with subprocess.Popen(
        module_command(__name__, *["desktop"] * with_desktop),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        **apart(environment),
    ) as keeper:
        assert keeper.stdout
        if not (folder := os.fsdecode(keeper.stdout.readline().rstrip(b"\r\n"))):
            raise CuError("the demo failed: its scratch home could not be set up")
        yield {**environment, **_variables(folder, with_desktop)}


def _variables(folder: str, with_desktop: bool) -> dict[str, str]:
    """The variables that point cu at the folder. With a desktop, they point the apps' settings there too."""
    places = {f"XDG_{kind}_HOME": os.path.join(folder, kind) for kind in ("CONFIG", "DATA", "CACHE", "STATE")}
    return {"CU_HOME": folder, **({"HOME": folder, **places} if with_desktop else {})}


async def _stop_browser() -> None:
    with anyio.move_on_after(STOP_SECONDS):
        await stop_service(socket_path())


def _await_users_of(folder: str) -> None:
    """A runtime whose relay was killed writes to the log as it ends, which would make the folder again."""
    users = [
        ProcessId.of(each.pid)
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get("CU_HOME") == folder and each.pid != os.getpid()
    ]
    deadline = time.monotonic() + STOP_SECONDS
    while any(each and each.is_alive() for each in users) and time.monotonic() < deadline:
        time.sleep(0.02)


def _keep(with_desktop: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="cu-demo-", ignore_cleanup_errors=True) as folder:
        os.environ.update(_variables(folder, with_desktop))
        try:
            if with_desktop:
                private.start(DESKTOP_SIZE)
            os.write(1, os.fsencode(folder) + b"\n")
            sys.stdin.buffer.read()
        except BrokenPipeError:
            pass  # The demo has ended already.
        finally:
            private.stop()
            anyio.run(_stop_browser)
            _await_users_of(folder)


if __name__ == "__main__":
    try:
        _keep(with_desktop="desktop" in sys.argv[1:])
    except (CuError, OSError) as error:
        sys.exit(str(error))
