"""The apps that Windows lists: those of the Start menu, and the accessories that come with the system."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

assert sys.platform == "win32"

import pythoncom  # noqa: E402
import win32gui  # noqa: E402
import win32process  # noqa: E402
from win32com.shell import shell  # noqa: E402

# Newer systems list these as Store apps, which have no shortcut.
_ACCESSORIES = {"notepad.exe": "Notepad", "calc.exe": "Calculator", "mspaint.exe": "Paint"}


def listed_commands() -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each app's name, the file that lists it, and its command."""
    for root in filter(None, map(os.environ.get, ("APPDATA", "PROGRAMDATA"))):
        for link in sorted(Path(root, "Microsoft/Windows/Start Menu/Programs").rglob("*.lnk")):
            with suppress(OSError, pythoncom.com_error):
                command = _command_of(str(link), link.stat().st_mtime_ns)
                if command[0].lower().endswith(".exe") and os.path.isfile(command[0]):
                    yield link.stem, str(link), command
    for program, name in _ACCESSORIES.items():
        if os.path.isfile(
            path := os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", program)
        ):
            yield name, path, (path,)


@cache
def _command_of(link: str, modified: int) -> tuple[str, ...]:
    pythoncom.CoInitialize()
    shortcut = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    shortcut.QueryInterface(pythoncom.IID_IPersistFile).Load(link)
    # The first word of a command line is split by rules of its own.
    arguments = _words(f"program {shortcut.GetArguments()}")[1:]
    return os.path.expandvars(shortcut.GetPath(shell.SLGP_RAWPATH)[0]), *arguments


def _words(line: str) -> list[str]:
    import ctypes

    split, count = ctypes.WinDLL("shell32").CommandLineToArgvW, ctypes.c_int()
    split.restype = ctypes.POINTER(ctypes.c_wchar_p)
    words = split(line, ctypes.byref(count))
    try:
        return list(words[: count.value])
    finally:
        ctypes.windll.kernel32.LocalFree(words)


def framed_process(window: int, frame_pid: int) -> int | None:
    """The process whose content a frame shows. One program frames every Store app, Settings included."""
    children: list[int] = []

    def note(child: int, _: object) -> bool:
        children.append(child)
        return True

    with suppress(win32gui.error):
        win32gui.EnumChildWindows(window, note, None)
    pids = (win32process.GetWindowThreadProcessId(child)[1] for child in children)
    return next((pid for pid in pids if pid != frame_pid), None)
