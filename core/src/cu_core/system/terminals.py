"""Whether a person can be at the other end of a stream."""

import os
import sys


def is_terminal(descriptor: int) -> bool:
    """On Windows `isatty` is also true of NUL, and of a console that was made with no window."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        return bool(
            os.isatty(descriptor)
            and kernel.GetConsoleMode(ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), ctypes.byref(mode))
            and kernel.GetConsoleWindow()
        )
    else:
        return os.isatty(descriptor)
