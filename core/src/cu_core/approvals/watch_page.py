"""Keeps agents off the watch page, which shows other agents' work and takes a person's keys."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cu_core.errors import Refused
from cu_core.system import paths
from cu_core.system.processes import ProcessId
from cu_core.ui.urls import is_same_endpoint

PATH = "/cu-watch/"
TITLE_MARK = "· cu watch"
"""The page's title ends in this, and so does the title of a browser's window that shows it."""
_ADDRESS = re.compile(rf"http://(?:127\.0\.0\.1|localhost)(?::\d+)?{PATH}")
_REFUSAL = "not approved: cu's watch page is never a target. Only a person may use it."


def _mark(port: str) -> Path:
    return paths.state_dir() / "run" / f"watch-port-{port}"


@contextmanager
def serving_watch_page(port: int) -> Iterator[None]:
    paths.run_dir()
    _mark(str(port)).write_text(str(os.getpid()))
    try:
        yield
    finally:
        _mark(str(port)).unlink(missing_ok=True)


def refuse_watch_origin(origin: str) -> None:
    """Refuse the port that `cu watch` is serving on this machine."""
    port = origin.rpartition(":")[2]
    try:
        server = int(_mark(port).read_text()) if port.isdigit() else None
    except (FileNotFoundError, ValueError):
        return
    if server and is_same_endpoint(origin, f"http://localhost:{port}") and ProcessId.of(server):
        raise Refused(_REFUSAL)


def refuse_watch_address(url: str) -> None:
    """Refuse another machine's page too. It comes through a tunnel on any port, so only its path tells."""
    if _ADDRESS.match(url):
        raise Refused(_REFUSAL)
