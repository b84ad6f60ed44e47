"""The flag that keeps a child from opening a console window on Windows, and from the harness's Ctrl+C."""

import subprocess
import sys
from unittest.mock import Mock

import pytest

from cu_core.plugins.loading import load_plugins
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
