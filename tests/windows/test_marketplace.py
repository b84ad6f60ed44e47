"""The marketplace plugin's starter, run as Claude Code runs it."""

import json
import sys
import sysconfig
from contextlib import closing

import pytest

from support.client import Client
from support.home import ROOT

START = [sys._base_executable, "-I", str(ROOT / "adapters/claude_code/marketplace/start.py")]


@pytest.mark.timeout(900)
def test_the_plugin_builds_its_environment_and_serves_from_it(home):
    venv = home.path / ".claude/plugins/data/cu-cu/venv"
    # pip finds the dependencies here. The name comes last, so that the plugin's own cu comes first.
    ours = sysconfig.get_path("purelib")
    home.write(venv / "Lib/site-packages/zz.pth", f"import site; site.addsitedir({ours!r})\n")
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # To pip, 0 means "do not isolate".
    done = home.run(*START, "prepare", timeout=800, **offline)
    assert done.returncode == 0, done.stderr
    assert "prefer the `js` tool" in json.loads(done.stdout)["instruction"]
    located = home.run(venv / "Scripts/python.exe", "-c", "import cu_core; print(cu_core.__file__)")
    assert located.stdout.startswith(str(ROOT))

    with closing(Client(home, command=[*START, "serve"])) as client:
        assert client.js("'é😀' + 6 * 7") == "é😀42"
        assert home.processes(f"{venv / 'Scripts'}") and "claude-code (relay" in home.cu("status").stdout
    assert client.process.returncode == 0
