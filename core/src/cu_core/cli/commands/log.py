"""Show what agents have done: sessions, turns, approvals and operations.

The log holds no code, typed text, page text, query strings or images.

examples:
  cu log
  cu log --follow
  cu log --json --lines 1000
"""

import os
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from cu_core.activity import FORMAT_VERSION, Entry, log_files
from cu_core.contract.approval import as_text
from cu_core.errors import UsageError, warn
from cu_core.system.shared_files import open_to_follow
from cu_core.system.versioned_json import Versioned, refuse_newer

POLL_SECONDS = 0.1


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing as more happens")
    parser.add_argument(
        "-n", "--lines", type=int, default=100, metavar="N", help="the last N entries (default 100)"
    )
    parser.add_argument("--json", action="store_true", help="one JSON object on each line")


def run(arguments: Namespace) -> None:
    if arguments.lines < 0:
        raise UsageError("--lines cannot be negative")
    older, current = log_files()
    tail = _Tail(current)
    lines = [*_Tail(older).new_lines(), *tail.new_lines()]
    if not (lines or arguments.follow):
        warn("nothing has been logged yet")
    _print(lines[max(0, len(lines) - arguments.lines) :], arguments.json)
    while arguments.follow:
        time.sleep(POLL_SECONDS)
        _print(tail.new_lines(), arguments.json)


class _Tail:
    """Reads a file as it grows, and moves to its successor when it is rotated."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None
        self._partial = b""

    def new_lines(self) -> Iterator[bytes]:
        with suppress(FileNotFoundError):
            while True:
                if self._descriptor is None:
                    self._descriptor = open_to_follow(self._path)
                is_current = os.path.samestat(os.fstat(self._descriptor), self._path.stat())
                while data := os.read(self._descriptor, 2**20):
                    *lines, self._partial = (self._partial + data).split(b"\n")
                    yield from lines
                if is_current:
                    return
                os.close(self._descriptor)
                self._descriptor, self._partial = None, b""


def _print(lines: Iterable[bytes], as_json: bool) -> None:
    for line in lines:
        try:
            # The version first, since a newer entry may not fit this shape.
            refuse_newer(log_files()[1], msgspec.json.decode(line, type=Versioned).version, FORMAT_VERSION)
            entry = msgspec.json.decode(line, type=Entry)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue  # Cut short by a full disk.
        print(line.decode() if as_json else _readable(entry), flush=True)


def _readable(entry: Entry) -> str:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
    who = "/".join(name[-6:] for name in (entry.session, entry.agent) if name) or "-"
    what = entry.kind if entry.event == "operation" else f"{entry.event} {entry.kind}"
    took = None if entry.ms is None else f"{entry.ms:.0f} ms"
    return as_text(
        f"{when}  {who:<13}  {what:<20}  " + "  ".join(filter(None, [entry.target, took, entry.outcome]))
    ).rstrip()
