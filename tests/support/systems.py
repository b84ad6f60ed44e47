"""Which system each test needs. Those of another system are deselected, and counted at the end of the run."""

import ast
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

# By path under tests/. The first pattern that matches decides. Any other test is portable, unless it has a sign below.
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
}
# Exceptions within a file, by a test's id.
TESTS = {
    # Windows promises that each append lands whole. Under Wine 8, several writers lose a few lines.
    "windows/test_commands.py::test_the_log_loses_nothing*3]": WINDOWS,
    # A Mac has no 127.0.0.2.
    "browser/test_load_errors.py::test_a_certificate_error*": LINUX,
    "adapters/test_hermes.py::test_the_newer_tui_asks_with_deny_first*": LINUX,
    "test_operations.py::*recipe*": POSIX,
    "setup/test_formats.py::test_a_syntax_error*": POSIX,
    # Only there is the browser found by PATH alone.
    "browser/test_service.py::test_a_missing_browser_is_named*no browser found]": LINUX,
    # Under Wine the browser is outside: it has no process there, none of our variables, and a new profile at each start.
    **dict.fromkeys(
        [
            "browser/test_idle_close.py::*the_session_cookie_survives",
            "browser/test_load_errors.py::test_a_proxy_gets*",
            "browser/test_ownership.py::test_what_has_frozen*browser]",
            "browser/test_ownership.py::test_a_hung_or_crashed_tab*",
            "watch/test_page.py::*",
        ],
        ANY - WINE,
    ),
    # These start a process's command again, name a signal, or count file descriptors.
    **dict.fromkeys(
        [
            "browser/test_service.py::test_a_second_service*",
            "relay/test_protocol.py::test_a_runtime_that_dies*",
            "running/test_limits.py::test_ten_thousand_calls*",
        ],
        POSIX,
    ),
    # These expect a missing display, or the folders that a harness has on Linux.
    **dict.fromkeys(
        [
            "running/test_doctor.py::test_each_thing_that_is_broken*",
            "setup/test_connected.py::test_doctor_speaks_once*",
            "setup/test_connected.py::*.config/*",
            "setup/test_setup.py::test_setup_ends_with_what_is_still_needed",
        ],
        LINUX,
    ),
    "setup/test_connected.py::*.hermes/*": POSIX,
    "test_dev.py::test_heavy_tests*options1*": ANY - WINE,  # The lane has no xdist.
}
# Under Wine each process takes a second to start, and all the portable tests take an hour. The lane runs the
# files listed above, and these tests, which cross Windows' own pipes, locks, processes and files. The others count as heavy.
ALSO_IN_THE_LANE = {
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
    "browser/test_http.py": ["a_form_is_sent", "bad_requests", "it_listens_on_loopback"],
    "flows/test_tabs.py": ["an_index_is_saved", "a_password_is_never", "the_command_takes"],
    "running/test_status_and_log.py": ["status_shows", "the_log_is_bounded", "the_log_gives"],
    "running/test_stored_files.py": ["*"],
    "test_run.py": ["run_prints", "run_exits", "the_demo"],
    "watch/test_tabs.py": ["the_agent_reads_nothing", "the_agent_goes_on"],
}
ON_THE_SCREEN = ("native/*", "windows/test_apps.py")
"""Outside Wine these use the real screen, so they run only with `CU_TEST_SCREEN=1`."""
_NEEDS_LINUX = re.compile(
    r"support\.(?:chrome|desktop|real_pages|sshd|xvfb)\b|/usr/share|/proc/|\.desktop\"|y/N"
)
"""Signs in a file of an X server, Debian's files, or a confirmation that a Mac would ask for with Touch ID."""
_NEEDS_POSIX = re.compile(
    r"\bsignal\.|SIG[A-Z]{3}|os\.(?:kill|mkfifo|get\w*id)|\b(?:pty|pwd|termios|fcntl|resource)\.|AF_UNIX|chmod|st_mode|symlink"
    r"|#!/|/(?:bin|dev|etc)/|'(?:sh|bash|curl|openssl|timeout|sleep|false)'|tmux|Terminal|mark\.(?:harness|install)|\b(?:npm|python)_install"
    r"|\bclaude[,)]|ClaudeCode|Codex(?:App|Cli)"
)
"""Signs in a test of signals, file modes, links, shell scripts, a terminal, or the tests' own copies of other programs."""
_SHARES_FILES_WITH_CHROME = re.compile(r"(?i)upload|download|set_?(?:Input)?Files|file://|as_uri")
"""Under Wine the browser is a Linux one, with other paths and a profile of its own."""

_ROOT = Path(__file__).parents[1]
_left_out = set()


def _first_match(table, name, otherwise=None):
    return next((systems for pattern, systems in table.items() if fnmatchcase(name, pattern)), otherwise)


def _name(path):
    return path.relative_to(_ROOT).as_posix()


@cache
def _systems_of_file(path):
    listed = _first_match(FILES, name := _name(path))
    if any(fnmatchcase(name, each) for each in ON_THE_SCREEN) and not os.environ.get("CU_TEST_SCREEN"):
        return listed & WINE
    return listed or (LINUX if _NEEDS_LINUX.search(path.read_text("utf-8")) else ANY)


@cache
def _definitions(path):
    """The source of each top-level name of a file."""
    found = {}
    for node in ast.parse(path.read_bytes()).body:
        for target in getattr(node, "targets", [node]):
            found[getattr(target, "name", None) or getattr(target, "id", None)] = ast.unparse(node)
    return found


@cache
def _systems_by_signs(path, function):
    """Judged by the test's source, with all in its file that it uses."""
    unread, source, names = dict(_definitions(path)), "", {function, "pytestmark"}
    while used := names & unread.keys():
        source += "\n".join(unread.pop(each) for each in used) + "\n"
        names = set(re.findall(r"\w+", source))
    if _NEEDS_POSIX.search(source):
        return POSIX
    return ANY - WINE if _SHARES_FILES_WITH_CHROME.search(source) else ANY


def is_in_the_lane(path, test):
    chosen = ALSO_IN_THE_LANE.get(name := _name(path), ())
    return _first_match(FILES, name, set()) >= WINE or any(
        fnmatchcase(test, f"test_{each}*") for each in chosen
    )


def systems_of(path, test):
    systems = _systems_of_file(path) & _first_match(TESTS, f"{_name(path)}::{test}", ANY)
    if _first_match(FILES, _name(path)) or is_in_the_lane(path, test):
        return systems
    return systems & _systems_by_signs(path, test.partition("[")[0])


def _tests_in(path):
    return re.findall(r"(?m)^ *(?:async )?def (test_\w+)", path.read_text("utf-8"))


def _is_worth_importing(path, config):
    if THIS in POSIX or _first_match(FILES, _name(path)):
        return THIS in _systems_of_file(path)
    wanted = THIS != "wine" or config.getoption("--all") or _name(path) in ALSO_IN_THE_LANE
    return wanted and any(THIS in systems_of(path, test) for test in _tests_in(path))


class _ForAnotherSystem(pytest.File):
    """A file that is not imported, since it may need modules that this system lacks."""

    def collect(self):
        for name in _tests_in(self.path):
            yield _NeverRun.from_parent(self, name=name)


class _NeverRun(pytest.Item):
    def runtest(self):
        raise AssertionError("this test is for another system")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path, parent):
    if module_path.is_relative_to(_ROOT) and not _is_worth_importing(module_path, parent.config):
        return _ForAnotherSystem.from_parent(parent, path=module_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    ours = [item for item in items if item.path.is_relative_to(_ROOT)]
    foreign = dict.fromkeys(item for item in ours if THIS not in systems_of(item.path, item.name))
    items[:] = [item for item in items if item not in foreign]
    for item in ours:
        if THIS == "wine" and not is_in_the_lane(item.path, item.name):
            item.add_marker("heavy")
    config.hook.pytest_deselected(items=list(foreign))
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
