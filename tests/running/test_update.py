import shutil
import sys

import pytest

from cu_core import __version__
from support.client import Client
from support.home import ROOT
from support.installs import checked
from support.packages import UV, commit_all, copy_checkout, installer_environment, write_wheel

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]
MOD = "adapters/claude_code/src/cu_adapter_claude_code/mod/hooks/register.js"


@pytest.mark.heavy
@pytest.mark.parametrize("installer", ["uv tool from git", "pip from paths"])
def test_update_follows_the_source_and_never_a_decoy(home, tmp_path, installer):
    checkout = copy_checkout(tmp_path / "checkout")
    third_party = write_wheel(tmp_path / "mine", "audit", "1", "", "[cu.adapters]\naudit = audit\n")
    for name in ("cu-core", "cu-adapter-claude-code"):
        write_wheel(tmp_path / "decoys", name, "0.2.9", "raise SystemExit('decoy')")
    home.env.update(installer_environment(home))
    if installer == "uv tool from git":
        constraints = ("--constraints", ROOT / "constraints.txt")
        checked(
            UV,
            "tool",
            "install",
            "--python",
            sys.executable,
            *constraints,
            f"git+file://{checkout}",
            "--with",
            third_party,
            env=home.env,
        )
        cu = home.path / ".local/bin/cu"
    else:
        checked(UV, "venv", "--seed", "--python", sys.executable, home.path / "env")
        checked(
            UV,
            "pip",
            "install",
            "--python",
            home.path / "env",
            "-c",
            ROOT / "constraints.txt",
            "-r",
            ROOT / "core/pyproject.toml",
        )
        checked(
            home.path / "env/bin/pip",
            "install",
            checkout / "core",
            checkout / "adapters/claude_code",
            third_party,
        )
        cu = home.path / "env/bin/cu"
    home.env.update(PIP_FIND_LINKS=str(tmp_path / "decoys"), UV_FIND_LINKS=str(tmp_path / "decoys"))
    assert home.run(cu, "setup", "--agent", "claude-code", "--yes").returncode == 0
    assert "up to date" in home.run(cu, "update", "--check").stdout

    with open(checkout / MOD, "a") as mod:
        mod.write("// Newer.\n")
    commit_all(checkout)
    write_wheel(tmp_path / "mine", "audit", "1", "# Newer.", "[cu.adapters]\naudit = audit\n")
    installed_mod = home.path / ".claude/skills/cu/hooks/register.js"
    assert "update is available" in home.run(cu, "update", "--check").stdout
    working, waiting = Client(home, command=[cu, "serve"]), Client(home, command=[cu, "serve"])
    working.open("about:blank")
    assert "// Newer." not in installed_mod.read_text()

    done = home.run(cu, "update", timeout=240)
    assert done.returncode == 0 and "claude-code: refreshed" in done.stdout, done.stdout + done.stderr
    assert "audit 1" in done.stdout
    assert "// Newer." in installed_mod.read_text() and f"relay {working.process.pid}" in done.stdout
    assert "No change" in working.js("await tab.getAXState()") and "has tabs open" in done.stdout
    assert "restart the harness" in waiting.js_error("1")
    assert "audit" in home.run(cu, "adapters").stdout and home.run(cu, "run", "6 * 7").stdout == "42\n"

    shutil.rmtree(checkout)
    assert home.run(cu, "update").returncode == 1
    assert home.run(cu, "--version").stdout.startswith(f"cu {__version__}")


def test_a_checkout_is_told_to_update_itself(home):
    done = home.cu("update")
    assert done.returncode == 1 and "runs straight from" in done.stderr
