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
    "windows/test_marketplace.py": WINE,  # It builds with the lane's own packages, in place of an index.
    "windows/*": WINDOWS | WINE,
    "drivers/test_mac_libraries.py": POSIX,  # Needs a C compiler.
    **dict.fromkeys(["drivers/*", "kernel/*", "test_js_modules.py", "test_operations.py"], ANY),
    **dict.fromkeys(["runtimes/test_masked_text.py", "setup/test_formats.py"], ANY),
    "*/test_*_machine.py": ANY,
    # The stand-in for the ChatGPT app keeps Linux's rules.
    **dict.fromkeys(["desktop/*", "runtimes/*", "adapters/test_browser_tool.py"], LINUX),
    "release/*": LINUX,  # The release ran nowhere else.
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
# Under Wine each process takes seconds to start, and the lane has ten minutes. So from these files Windows runs the tests
# that cross its own pipes, locks, processes and files. The rest use signals, tmux, shell scripts, links or file modes,
# or repeat the same crossing with logic that no system changes.
ALSO_ON_WINDOWS = {
    "relay/test_official_client.py": ["*"],
    "relay/test_protocol.py": [
        "a_malformed_line",
        "unknown_methods",
        "string_ids",
        "reset_stops",
        "nothing_outlives*None",
        "stdout_carries",
        "a_broken_config*polcy",
    ],
    "relay/test_turns.py": ["turns_end_on", "a_harness_that_waits", "an_idle_turn", "a_turn_s_end_frees"],
    "relay/test_command_hooks.py": [
        "a_new_prompt_lifts",
        "a_reported_interruption",
        "the_shared_turn",
        "a_repeated_start",
        "reports_that_cross",
    ],
    "relay/test_hook_contract.py": ["a_file_lock_held", "a_full_log", "a_killed_relay_s_turn"],
    "approvals/test_asking.py": ["cancelling_withdraws"],
    "approvals/test_policy.py": ["a_conversation_s_answers", "the_relays_of_one_conversation"],
    "approvals/test_wildcards.py": ["a_wildcard_over", "one_owner_s", "allow_refuses"],
    "approvals/test_edited_grants.py": ["a_site_as_people", "an_edited_file"],
    "setup/test_setup.py": [
        "setup_only_adds",
        "a_broken_config",
        "a_write_that_fails",
        "the_printed_snippet",
    ],
    "setup/test_uninstall.py": ["later_edits", "what_two_harnesses", "the_profile_and"],
    "browser/test_actions.py": [
        "a_form_is",
        "keys_edit",
        "typing_goes",
        "clicks_by",
        "a_click_scrolls",
        "an_action_that",
        "a_stale",
        "a_dialog",
    ],
    "browser/test_tab_api.py": [
        "history",
        "a_form_is",
        "locators",
        "text_is_selected",
        "a_click_can",
        "a_key_can",
        "console",
        "a_picture",
    ],
    "browser/test_http.py": ["a_form_is_sent", "bad_requests"],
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
    if listed == POSIX and _NEEDS_LINUX.search(path.read_text("utf-8")):
        return LINUX
    return ANY if name in ALSO_ON_WINDOWS else listed


def _first_match(table, name):
    return next((systems for pattern, systems in table.items() if fnmatchcase(name, pattern)), ANY)


def systems_of(path, test=""):
    name = path.relative_to(_ROOT).as_posix()
    is_chosen = not test or any(fnmatchcase(test, f"test_{each}*") for each in ALSO_ON_WINDOWS.get(name, "*"))
    return _systems_of_file(path) & _first_match(TESTS, f"{name}::{test}") & (ANY if is_chosen else POSIX)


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
