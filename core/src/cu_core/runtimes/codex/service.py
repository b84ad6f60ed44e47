"""The native service's process on macOS, which outlives every runtime and is shared with the ChatGPT app."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

import psutil

from cu_core.runtimes.codex.install import Install

EXIT_SECONDS = 5
CLOCK_SLACK_SECONDS = 2
_PROGRAM = "Contents/MacOS/SkyComputerUseService"


def _running(install: Install) -> list[psutil.Process]:
    """By the path that it was started with, since an update moves its program away."""
    if not (bundle := install.entry.env.get("SKY_CUA_SERVICE_PATH")):
        return []
    program, me = str(Path(bundle, _PROGRAM)), psutil.Process().username()
    processes = psutil.process_iter(["cmdline", "username"])
    return [
        each
        for each in processes
        if each.info["username"] == me and (each.info["cmdline"] or [""])[0] == program
    ]


def end_if_stale(install: Install) -> bool:
    """End a service whose program was replaced after it started. It answers nobody, and keeps a new one from starting."""
    ended = False
    for process in _running(install):
        with suppress(psutil.Error, OSError):
            if os.stat(process.cmdline()[0]).st_ctime > process.create_time() + CLOCK_SLACK_SECONDS:
                process.terminate()
                ended = True
                process.wait(EXIT_SECONDS)
    return ended


class _Tap(ctypes.Structure):
    """CGEventTapInformation."""

    _fields_ = (
        ("id", ctypes.c_uint32),
        ("place", ctypes.c_uint32),
        ("only_listens", ctypes.c_uint32),
        ("events", ctypes.c_uint64),
        ("pid", ctypes.c_int),
        ("tapped_pid", ctypes.c_int),
        ("is_enabled", ctypes.c_bool),
        ("latencies", ctypes.c_float * 3),
    )


def active_input_taps(install: Install) -> int:
    """How many of the service's hooks can change the user's input. A turn's end that arrives removes them all."""
    graphics = ctypes.CDLL("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")
    taps, count = (_Tap * 512)(), ctypes.c_uint32()
    graphics.CGGetEventTapList(len(taps), taps, ctypes.byref(count))
    pids = {each.pid for each in _running(install)}
    return sum(tap.pid in pids and tap.is_enabled and not tap.only_listens for tap in taps[: count.value])
