"""Windows' consoles: which have a person at them, what can be pasted into them, and how a child is kept apart."""

import ctypes
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from cu_core.cli.terminal import is_interactive
from cu_core.plugins.loading import load_plugins
from cu_core.system import launching
from cu_core.system.process_groups import apart

NO_WINDOW = 0x08000000


@pytest.fixture(autouse=True)
def _with_the_flag(monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", NO_WINDOW, raising=False)


def test_a_process_started_apart_gets_a_hidden_console(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        options = apart({})
    assert options["creationflags"] == NO_WINDOW


def test_hermes_s_relay_gets_a_hidden_console(monkeypatch):
    load_plugins()  # The wheel's adapters can be imported only after this.
    from cu_adapter_hermes.plugin import relay

    monkeypatch.setattr(subprocess, "Popen", start := Mock(side_effect=OSError))
    with pytest.raises(relay.RelayError):
        relay._Connection(["cu"], {}, Mock())
    assert start.call_args.kwargs["creationflags"] == NO_WINDOW


@pytest.mark.parametrize(
    ("is_console", "has_window", "is_asked"),
    [(True, True, True), (False, True, False), (True, False, False)],
    ids=["console", "nul", "hidden"],
)
def test_a_command_asks_only_at_a_console_with_a_window(monkeypatch, is_console, has_window, is_asked):
    kernel = Mock(GetConsoleMode=lambda *_: is_console, GetConsoleWindow=lambda: has_window)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "isatty", lambda _: True)  # As it is for all three on Windows.
        patch.setattr(ctypes, "windll", Mock(kernel32=kernel), raising=False)
        patch.setitem(sys.modules, "msvcrt", Mock(get_osfhandle=int))
        found = is_interactive()
    assert found == is_asked


def test_a_suggested_command_with_a_space_in_its_path_does_not_start_with_a_quote(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setenv("PATH", "")
        patch.setattr(launching, "own_command", lambda: [r"C:\Users\Ada L\cu.exe"])
        line = launching.spoken_command("doctor")
    assert line == r'cmd /c call "C:\Users\Ada L\cu.exe" doctor'
