"""`cu adapters add`, `remove` and `new`, and `cu update` after them, under each installer."""

import json
import re
import shlex
import sys

import pytest

from cu_core import __version__
from cu_core.setup.packages import Package
from support.home import ROOT
from support.installs import UV, checked, python_install
from support.packages import commit_all, copy_checkout, installer_environment, write_wheel

ADAPTER = """
from pathlib import Path
from cu_core import Harness, SetValue, hookimpl
@hookimpl
def cu_harnesses(): return [Harness("NAME", "NAME", bool)]
@hookimpl
def cu_plan_setup(context): return [SetValue(Path.home() / "NAME.json", ("KEY",), list(context.command))]
"""


def adapter_wheel(folder, name, version="1", key="cu"):
    source = ADAPTER.replace("NAME", name).replace("KEY", key)
    return write_wheel(folder, name, version, source, f"[cu.adapters]\n{name} = {name}\n")


class Installed:
    """cu's core, as one of the installers leaves it."""

    def __init__(self, home, installer, core):
        self.home, self.program = home, home.path / ".local/bin/cu"
        home.env.update(installer_environment(home))
        pins, uv_pip = (
            ("-c", ROOT / "constraints.txt"),
            (UV, "pip", "install", "--compile-bytecode", "--python"),
        )
        if installer == "uv tool":
            checked(
                UV,
                "tool",
                "install",
                "--compile-bytecode",
                "--python",
                sys.executable,
                *pins,
                core,
                env=home.env,
            )
            return
        if installer == "pipx":
            (pipx := home.path / "bin/pipx").symlink_to(python_install("pipx", "pipx==1.22.0") / "pipx")
            checked(pipx, "install", "--backend", "pip", "--pip-args=--no-compile", core, env=home.env)
            return
        environment, self.program = home.path / "env", home.path / "env/bin/cu"
        checked(UV, "venv", "--seed", "--python", sys.executable, environment)
        checked(environment / "bin/pip", "install", "--no-deps", core)
        # pip takes long over the dependencies.
        checked(*uv_pip, environment, *pins, "-r", core / "pyproject.toml")

    def __call__(self, *words, status=0):
        done = self.home.run(self.program, *words, timeout=240)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def versions(self):
        return {each["name"]: each["version"] for each in json.loads(self("adapters", "--json"))}


@pytest.mark.install
@pytest.mark.timeout(900)
@pytest.mark.parametrize("installer", ["uv tool", "pipx", "venv"])
@pytest.mark.heavy
def test_adapters_are_added_and_removed_one_at_a_time(home, tmp_path, installer):
    cu = Installed(home, installer, ROOT / "core")
    assert "setup --agent first" in cu("adapters", "add", adapter_wheel(tmp_path, "first"))
    cu("adapters", "add", adapter_wheel(tmp_path, "second"))
    cu("setup", "--agent", "first", "--yes")
    cu("adapters", "remove", "first")
    if installer == "uv tool":  # It drops whatever it has no record of.
        checked(UV, "tool", "upgrade", "cu-core", env=home.env)
    if installer == "pipx":
        record = json.loads((home.path / ".local/share/pipx/venvs/cu-core/pipx_metadata.json").read_text())
        assert list(record["injected_packages"]) == ["second"]
    assert cu.versions() == {"second": "1"} and not (home.path / "first.json").exists()


@pytest.mark.install
@pytest.mark.timeout(900)
@pytest.mark.heavy
def test_update_upgrades_each_adapter_from_its_source_and_says_that_the_clone_is_behind(home, tmp_path):
    remote, clone, index = copy_checkout(tmp_path / "remote"), tmp_path / "clone", tmp_path / "index"
    checked("git", "clone", remote, clone)
    cu = Installed(home, "uv tool", clone / "core")
    write_wheel(index, "cu-adapter-pi", "9", "raise SystemExit('decoy')")
    adapter_wheel(index, "named")
    home.env.update(UV_FIND_LINKS=str(index), UV_OFFLINE="1")  # The folder stands in for the index.
    for spec in ("pi", "named", adapter_wheel(tmp_path, "local")):
        cu("adapters", "add", spec)
    assert "not an adapter" in cu("adapters", "add", write_wheel(tmp_path, "plain", "1", ""), status=1)
    cu("setup", "--agent", "local", "--yes")

    (remote / "news").write_text("x")
    commit_all(remote)
    adapter_wheel(index, "named", "2")
    adapter_wheel(tmp_path, "local", key="newer")
    printed = cu("update")
    assert (
        "1 commit(s) behind" in printed and f"git -C {clone} pull" in printed and "up to date" not in printed
    )
    assert cu.versions() == {"local": "1", "named": "2", "pi": __version__}
    assert "newer" in (home.path / "local.json").read_text()


@pytest.mark.install
def test_a_new_adapter_passes_the_kit_by_the_commands_that_are_printed(home):
    printed = home.cu("adapters", "new", "my-agent").stdout
    install, test = map(shlex.split, re.search(r"(pip install .*) && (.*)", printed).groups())
    write_wheel(decoys := home.path / "index", "cu-core", "0.2.9", "raise SystemExit('decoy')")
    checked(UV, "venv", "--no-project", "--python", sys.executable, venv := home.path / "venv")
    options = ["--python", venv, "--find-links", decoys, "-c", ROOT / "constraints.txt", "--compile-bytecode"]
    checked(UV, *install, *options, cwd=home.project)
    done = home.run(venv / "bin" / test[0], *test[1:], timeout=240)
    assert done.returncode == 0 and "7 passed" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("new ../x", "will not do as a name"),
        ("new codex", "already serves"),
        ("add ./nowhere", "does not exist"),
        ("add cu-core", "cu itself"),
        ("remove nobody", "no installed plugin"),
        ("remove pi", "part of cu"),
    ],
)
def test_a_wrong_name_is_refused_with_its_cause(home, words, cause):
    done = home.cu("adapters", *words.split())
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize(
    ("needs", "resolved"),
    [
        (("cu-core<0.2,>=0.1", "rich<14"), ["cu-core>=0.1", "rich<14"]),
        (("CU_Core (>=0.1, <=0.1.5) ; python_version < '4'",), ["cu-core>=0.1; python_version < '4'"]),
        (("cu-core>=0.9; python_version < '4'",), ["mine[extra]"]),
        (("cu-core-helpers<2",), ["mine[extra]"]),
    ],
)
def test_only_an_upper_limit_on_cu_is_dropped(needs, resolved):
    assert Package("mine", "1", None, False, True, frozenset(), needs).to_resolve("mine[extra]") == resolved
