"""cu's calls into macOS's own libraries, made across a real C boundary to a stand-in. macOS itself is not tested."""

import ctypes
import os
import runpy
import sys
from types import SimpleNamespace

import psutil
import pytest

from cu_core.desktop.cua_driver.layouts import Place, current_layout
from cu_core.runtimes.codex import checks, layout, service
from support.home import ROOT
from support.installs import checked

A_KEY, M_KEY, Q_KEY, ONE_KEY, BRACKET_KEY, SPACE_KEY = 0, 46, 12, 18, 33, 49
"""Key codes, by what a US keyboard has there."""


@pytest.fixture
def library(tmp_path, monkeypatch):
    path, load = tmp_path / "mac.so", ctypes.CDLL
    checked("cc", "-shared", "-fPIC", "-o", path, ROOT / "tests/support/mac_libraries.c")
    monkeypatch.setattr(ctypes, "CDLL", lambda name: load(path if name.startswith("/System/") else name))
    return load(path)


def place_of(monkeypatch, character, with_command=False):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        return current_layout(character, with_command)


def test_a_character_is_found_where_the_user_s_layout_has_it(library, monkeypatch):
    rows = (ctypes.c_uint16 * 51 * 3).in_dll(library, "layout")
    # French, but with Command the keys are those of the US, as in "Dvorak - QWERTY Command".
    for code, typed in {
        A_KEY: "qQa",
        Q_KEY: "aAq",
        M_KEY: ",?m",
        ONE_KEY: "&11",
        BRACKET_KEY: "\0\0[",
    }.items():
        for row, character in zip(rows, typed, strict=True):
            row[code] = ord(character)
    found = [place_of(monkeypatch, character) for character in "aQ?&1^"]
    assert found == [Place("q"), Place("a", True), Place("m", True), Place("1"), Place("1", True), None]
    assert [place_of(monkeypatch, character, True) for character in "a1"] == [Place("a"), Place("1")]
    assert ctypes.c_int.in_dll(library, "sources_held").value == 0


def test_an_input_source_with_no_layout_places_nothing(library, monkeypatch):
    ctypes.c_bool.in_dll(library, "has_layout").value = False
    assert place_of(monkeypatch, "a") is None
    assert ctypes.c_int.in_dll(library, "sources_held").value == 0


def test_the_ascii_that_no_key_types_is_printed_for_the_codex_runtime(library, capsys):
    plain, shifted, with_command = (ctypes.c_uint16 * 51 * 3).in_dll(library, "layout")
    plain[A_KEY], shifted[A_KEY], with_command[A_KEY] = map(ord, "фФa")
    plain[ONE_KEY], shifted[ONE_KEY], plain[SPACE_KEY] = map(ord, "1! ")
    ctypes.c_uint16.in_dll(library, "with_option").value = ord("@")
    runpy.run_path(layout.__file__, run_name="__main__")
    assert set(map(chr, range(32, 127))) ^ set(capsys.readouterr().out) == set("1! @")
    ctypes.c_bool.in_dll(library, "has_layout").value = False
    with pytest.raises(SystemExit, match="no layout"):
        layout.keyless_characters()


def test_only_the_service_s_taps_that_can_change_input_are_counted(library, monkeypatch):
    install = SimpleNamespace(entry=SimpleNamespace(env={}))
    ctypes.c_int32.in_dll(library, "service_pid").value = os.getpid()
    monkeypatch.setattr(checks, "native_client", lambda install: "client")
    assert "input taps" not in [check.name for check in checks._mac(install)]
    monkeypatch.setattr(service, "_running", lambda install: [psutil.Process()])
    [warning] = [check for check in checks._mac(install) if check.name == "input taps"]
    assert warning.status == "warn" and "holds 2." in warning.detail
