"""Which system each test needs. Those of another system are deselected, and counted at the end of the run."""

import os
import re
import sys
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pytest

LINUX, MAC, WINDOWS, WINE = {"linux"}, {"darwin"}, {"win32"}, {"wine"}
"""`WINDOWS` is the real one. Wine has no UI Automation, PowerShell or Store apps."""
POSIX = LINUX | MAC
ANY = POSIX | WINDOWS | WINE
THIS = "wine" if os.environ.get("CU_TEST_WINE") else sys.platform

# By path under tests/. The first pattern that matches decides.
FILES = {
    "native/*": MAC | WINDOWS,
    "windows/*": WINDOWS | WINE,
    **dict.fromkeys(["drivers/*", "kernel/*", "test_js_modules.py", "test_operations.py"], ANY),
    **dict.fromkeys(["runtimes/test_masked_text.py", "setup/test_formats.py"], ANY),
    "*/test_*_machine.py": ANY,
    # The stand-in for the ChatGPT app keeps Linux's rules.
    **dict.fromkeys(["desktop/*", "runtimes/*", "adapters/test_browser_tool.py"], LINUX),
    "browser/test_client_certificates.py": LINUX,  # Elsewhere Chrome uses the system's own store.
    # Most of these use signals, tmux or shell scripts. List a file above once it has passed under `./dev wine`.
    "*": POSIX,
}
# Exceptions within a file, by a test's id.
TESTS = {
    # Windows promises that each append lands whole. Under Wine 8, several writers lose a few lines.
    "windows/test_commands.py::test_the_log_loses_nothing*3]": WINDOWS,
    "test_operations.py::*recipe*": POSIX,
    "setup/test_formats.py::test_a_syntax_error*": POSIX,
}
ON_THE_SCREEN = ("native/*", "windows/test_apps.py")
"""Outside Wine these use the real screen, so they run only with `CU_TEST_SCREEN=1`."""
_NEEDS_LINUX = re.compile(
    r"support\.(?:chrome|desktop|real_pages|sshd|xvfb)\b|/usr/share|/proc/|\.desktop\"|y/N"
)
"""Signs in a file of an X server, Debian's files, or a confirmation that a Mac would ask for with Touch ID."""

_ROOT = Path(__file__).parents[1]
_left_out = set()


@cache
def _systems_of_file(path):
    name = path.relative_to(_ROOT).as_posix()
    if any(fnmatchcase(name, each) for each in ON_THE_SCREEN) and not os.environ.get("CU_TEST_SCREEN"):
        return _first_match(FILES, name) & WINE
    listed = _first_match(FILES, name)
    return LINUX if listed == POSIX and _NEEDS_LINUX.search(path.read_text("utf-8")) else listed


def _first_match(table, name):
    return next((systems for pattern, systems in table.items() if fnmatchcase(name, pattern)), ANY)


def systems_of(path, test=""):
    return _systems_of_file(path) & _first_match(TESTS, f"{path.relative_to(_ROOT).as_posix()}::{test}")


class _ForAnotherSystem(pytest.File):
    """A file that is not imported, since it may need modules that this system lacks."""

    def collect(self):
        for name in re.findall(r"(?m)^ *(?:async )?def (test_\w+)", self.path.read_text("utf-8")):
            yield _NeverRun.from_parent(self, name=name)


class _NeverRun(pytest.Item):
    def runtest(self):
        raise AssertionError("this test is for another system")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path, parent):
    if module_path.is_relative_to(_ROOT) and THIS not in systems_of(module_path):
        return _ForAnotherSystem.from_parent(parent, path=module_path)
    return None


def pytest_collection_modifyitems(config, items):
    def is_foreign(item):
        is_ours = item.path.is_relative_to(_ROOT)
        return isinstance(item, _NeverRun) or (is_ours and THIS not in systems_of(item.path, item.name))

    foreign = list(filter(is_foreign, items))
    items[:] = [item for item in items if not is_foreign(item)]
    config.hook.pytest_deselected(items=foreign)
    _left_out.update(item.nodeid for item in foreign)
    if hasattr(config, "workeroutput"):
        config.workeroutput["left_out"] = sorted(_left_out)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _left_out.update(getattr(node, "workeroutput", {}).get("left_out", ()))


def pytest_terminal_summary(terminalreporter):
    if _left_out:
        terminalreporter.write_line(
            f"{len(_left_out)} tests need another system than {THIS}, and were deselected."
        )
