"""How to start this installation of cu, and with what environment."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from cu_core.system import paths

# What a child needs to find the user's files, language and desktop. API keys are not among them.
_PASSED_NAMES = frozenset(
    """HOME USER LOGNAME PATH SHELL TERM TMPDIR TZ LANG LANGUAGE __CF_USER_TEXT_ENCODING
    DISPLAY WAYLAND_DISPLAY SWAYSOCK XAUTHORITY DBUS_SESSION_BUS_ADDRESS AT_SPI_BUS_ADDRESS
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
    APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) USERNAME USERPROFILE HOMEDRIVE HOMEPATH
    SYSTEMDRIVE SYSTEMROOT WINDIR COMSPEC PATHEXT TEMP TMP NODEFAULTCURRENTDIRECTORYINEXEPATH""".split()  # noqa: SIM905
)
_PASSED_PREFIXES = ("CU_", "LC_", "XDG_")


def clean_environment() -> dict[str, str]:
    """The environment for a child process: only the allow-listed variables, so that no API key reaches it."""
    passed = {
        name: value
        for name, value in os.environ.items()
        if name.upper() in _PASSED_NAMES or name.startswith(_PASSED_PREFIXES)
    }
    if passed.get("CU_HOME"):  # The child may start in another folder.
        passed["CU_HOME"] = os.path.abspath(paths.config_dir())
    return passed


def find_program(name: str) -> str | None:
    """The path of a program, by its name on PATH or by its own path. Unlike `shutil.which` on Windows, it does not
    look in the current folder.
    """
    if sys.platform == "win32":
        folders = [""] if os.path.dirname(name) else filter(os.path.isabs, os.get_exec_path())
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        files = (
            [name]
            if os.path.splitext(name)[1].lower() in endings
            else [name + each for each in endings if each]
        )
        return next(
            filter(os.path.isfile, (os.path.join(folder, each) for folder in folders for each in files)), None
        )
    else:
        import shutil

        return shutil.which(name)


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs a module in cu's own Python."""
    # -P: a file in the agent's project must not be imported in place of ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def own_command() -> list[str]:
    """An absolute command that needs nothing from PATH."""
    import sysconfig

    name = "cu.exe" if sys.platform == "win32" else "cu"
    for script in (Path(sysconfig.get_path("scripts"), name), Path(sys.argv[0]).absolute()):
        if script.name == name and script.is_file() and b"cu_core" in script.read_bytes():
            return [str(script)]
    return module_command("cu_core")


def other_cu_on_path() -> str | None:
    """The path of the `cu` on PATH, if that is some other program with the same name."""
    found = find_program("cu")
    own = own_command()
    return found if found and not (len(own) == 1 and os.path.samefile(found, own[0])) else None


def spoken_command(*arguments: str) -> str:
    """A cu command line for the user to type. It starts with `cu` if PATH leads to us, and otherwise with a full path."""
    reachable = find_program("cu") and not other_cu_on_path()
    words = [*(["cu"] if reachable else own_command()), *arguments]
    return _for_windows_shells(words) if sys.platform == "win32" else shlex.join(words)


def _for_windows_shells(words: list[str]) -> str:
    """Both cmd and PowerShell take this. PowerShell reads a line that starts with a quote as text."""
    line = " ".join(word if re.fullmatch(r"[\w.:/\\=+~-]+", word) else f'"{word}"' for word in words)
    return f"cmd /c call {line}" if line.startswith('"') else line


def is_wayland(environment: Mapping[str, str]) -> bool:
    return bool(environment.get("WAYLAND_DISPLAY")) or environment.get("XDG_SESSION_TYPE") == "wayland"
