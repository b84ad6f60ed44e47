"""The processes above a relay: whether a hook came from the same harness, and what its desktop is."""

import itertools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_SHELL = re.compile(r"(?:[a-z]{0,2}sh|fish|nu|busybox|cmd|powershell|env|timeout)(?:\.exe)?", re.IGNORECASE)
_INTERPRETER = re.compile(r"(?:node|bun|deno|java|python|pypy)[\w.-]*", re.IGNORECASE)
_DESKTOP_VARIABLE = re.compile(
    r"DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|AT_SPI_BUS_ADDRESS|XDG_\w+"
)


def shares_our_harness(pid: int) -> bool:
    """Whether the harness that started this relay also started that process.

    A shell between two programs parts them: the lower one is another harness, which an agent or a person started.
    """
    try:
        theirs = _programs_above(psutil.Process(pid))
        ours = _programs_above(psutil.Process())
        if not theirs:
            return False
        # An editor runs hooks and servers in different helper processes of one app.
        app = _app_of(theirs[0])
        helpers = itertools.takewhile(lambda each: app and _app_of(each) == app, theirs[1:])
        return any(each in ours for each in (theirs[0], *helpers))
    except psutil.Error:
        return False


def take_desktop_variables() -> None:
    """Fill in the variables that the harness left out of our environment, from its own."""
    with suppress(psutil.Error):
        for process in _programs_above(psutil.Process()):
            found = {
                name: value for name, value in process.environ().items() if _DESKTOP_VARIABLE.fullmatch(name)
            }
            if found:  # The processes through which a harness starts a server have none either.
                os.environ.update({**found, **os.environ})
                return


def _programs_above(process: psutil.Process) -> list[psutil.Process]:
    """The program that started it, past any shell, and that program's ancestors up to the next shell."""
    above = itertools.dropwhile(_only_launches, _ancestors(process))
    return list(itertools.takewhile(lambda each: not _only_launches(each), above))


def _ancestors(process: psutil.Process) -> Iterator[psutil.Process]:
    """All but the first process, which adopts every orphan."""
    return (each for each in process.parents() if each.pid > 1 or each.pid == os.getppid())


def _only_launches(process: psutil.Process) -> bool:
    program = _program(process)
    is_ours = sys.platform == "win32" and (program.is_relative_to(sys.prefix) or program.name == "cu.exe")
    return is_ours or bool(_SHELL.fullmatch(program.name))


def _app_of(process: psutil.Process) -> Path | None:
    """Its bundle or its program. None for an interpreter, which runs unrelated programs."""
    program = _program(process)
    if _INTERPRETER.fullmatch(program.name):
        return None
    return next((folder for folder in reversed(program.parents) if folder.suffix == ".app"), program)


def _program(process: psutil.Process) -> Path:
    try:
        return Path(process.exe() or process.name())
    except psutil.AccessDenied:
        return Path(process.name())
