"""What GNOME and KDE need goes through setup's preview, and uninstalling removes it."""

import json

import pytest

FILES = {
    "GNOME": ".local/share/gnome-shell/extensions/windows@cu/extension.js",
    "KDE": ".local/share/applications/cu-screenshots.desktop",
}


def session(home, desktop, version="43.9"):
    home.write("bin/gnome-shell", f"#!/bin/sh\necho GNOME Shell {version}\n").chmod(0o755)
    home.env["PATH"] = f"{home.path}/bin:{home.env['PATH']}"
    return {"XDG_CURRENT_DESKTOP": desktop, "XDG_SESSION_TYPE": "wayland"}


@pytest.mark.parametrize("desktop", FILES)
def test_it_is_previewed_kept_while_any_harness_needs_it_and_removed(home, desktop):
    variables, file = session(home, desktop), home.path / FILES[desktop]
    assert f"create {file}" in home.cu("setup", "--agent", "cursor", "--dry-run", **variables).stdout
    assert not file.exists()
    assert home.cu("setup", "--agent", "cursor", "--agent", "zed", "--yes", **variables).returncode == 0
    assert "already set up" in home.cu("setup", "--agent", "cursor", "--dry-run").stdout  # As over SSH.
    home.cu("uninstall", "--agent", "cursor", "--yes")
    assert file.exists()
    home.cu("uninstall", "--yes")
    assert not file.parent.exists()


def test_x11_needs_nothing(home):
    variables = {**session(home, "GNOME"), "XDG_SESSION_TYPE": "x11"}
    preview = home.cu("setup", "--agent", "cursor", "--dry-run", **variables).stdout
    assert "mcp.json" in preview and "gnome" not in preview.lower()


def test_a_newer_gnome_gets_a_module(home):
    home.cu("setup", "--agent", "cursor", "--yes", **session(home, "ubuntu:GNOME", "48.1"))
    file = home.path / FILES["GNOME"]
    assert "48" in json.loads(file.with_name("metadata.json").read_text())["shell-version"]
    assert "export default" in file.read_text()
    assert home.run("node", "--check", home.write("extension.mjs", file.read_text())).returncode == 0
