import os
import sys
from unittest import mock

import anyio
import pytest

from cu_core.doctor.harnesses import harness_checks
from cu_core.plugins.loading import load_plugins

HERMES = "AppData/Local/hermes" if sys.platform == "win32" else ".hermes"


def faults(home):
    async def gather():
        return [check async for check in harness_checks(load_plugins()) if check.status == "fail"]

    with mock.patch.dict(os.environ, home.env, clear=True):
        return anyio.run(gather)


@pytest.mark.parametrize(
    ("name", "file", "stale"),
    [
        ("claude-code", ".claude/skills/cu/hooks/register.js", "older"),
        ("pi", ".pi/agent/extensions/cu.js", "older"),
        ("omp", ".omp/agent/extensions/cu.js", "older"),
        ("hermes", f"{HERMES}/plugins/cu/relay.py", "older"),
        ("hermes", f"{HERMES}/config.yaml", "plugins: {enabled: [cu], disabled: [cu]}"),
        ("codex", ".codex/config.toml", ""),
        ("cursor", ".cursor/mcp.json", "{}"),
    ],
)
def test_an_outdated_or_missing_file_fails_once_with_its_fix(home, name, file, stale):
    assert home.cu("setup", "--agent", name, "--yes").returncode == 0
    assert not faults(home)
    path = home.write(file, stale)
    [outdated] = faults(home)
    path.unlink()
    [missing] = faults(home)
    assert f"setup --agent {name}" in outdated.fix and missing.fix == outdated.fix


def test_an_entry_that_the_user_turned_off_fails(home):
    home.write(".config/opencode/opencode.json", '{"mcp": {"cu": {"enabled": false}}}')
    home.write(".codex/config.toml", "[mcp_servers.cu]\nenabled = false\n")
    home.cu("setup", "--agent", "opencode", "--agent", "codex", "--yes")
    assert ["turned off" in check.detail for check in faults(home)] == [True, True]
