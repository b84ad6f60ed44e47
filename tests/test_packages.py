import base64
import contextlib
import re
import shutil
import sys
import tomllib

import pytest
from ruamel.yaml import YAML

from cu_core.setup.packages import OWN_PACKAGES
from support.client import Client
from support.harness import filling, opening
from support.home import ROOT
from support.installs import checked
from support.mcp_clients import Qwen
from support.packages import UV, copy_checkout
from support.plugins import RECORDER, add_plugin, end_reasons, recorded
from support.site import FORM
from support.terminal import Terminal


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def test_the_root_repeats_its_parts_exactly():
    root, core = project(ROOT), project(ROOT / "core")
    adapters = [project(folder) for folder in (ROOT / "adapters").iterdir()]
    needed = {
        each for part in [core, *adapters] for each in part["dependencies"] if not each.startswith("cu-")
    }
    assert set(root["dependencies"]) == needed
    assert {part["version"] + "+all" for part in [core, *adapters]} == {root["version"]}
    entry_points = {
        name: module for part in adapters for name, module in part["entry-points"]["cu.adapters"].items()
    }
    assert root["entry-points"]["cu.adapters"] == entry_points


def test_the_release_workflow_builds_every_package_and_publishes_only_when_told():
    jobs = YAML(typ="safe").load(ROOT / ".github/workflows/release.yml")["jobs"]
    folders = re.search(r"for package in (.*?);", jobs["build"]["steps"][3]["run"])[1].split()
    built = {project(folder)["name"] for pattern in folders for folder in ROOT.glob(pattern)}
    assert built == OWN_PACKAGES and "vars.PUBLISH_TO_PYPI" in jobs["publish"]["if"]


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path / "checkout")


def pip_install(environment, *sources):
    checked(sys.executable, "-m", "venv", environment)
    checked(environment / "bin/pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", *sources)
    return environment / "bin/cu"


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.heavy)])
def test_an_install_passes_the_demo_without_the_checkout(home, checkout, tmp_path, source):
    if source == "wheel":
        checked(UV, "build", "--wheel", "-o", tmp_path / "dist", checkout)
    cu = pip_install(
        tmp_path / "env", *tmp_path.glob("dist/*.whl") if source == "wheel" else [f"git+file://{checkout}"]
    )
    shutil.rmtree(checkout)
    assert "Demo passed" in home.run(cu, "demo").stdout
    assert "connected" in home.run(cu, "setup", "--agent", "claude-code", "--yes").stdout


@pytest.mark.install
def test_a_separately_installed_plugin_receives_the_hooks_in_order(home, site, tmp_path):
    home.write("audit/audit.py", RECORDER)
    home.write(
        "audit/pyproject.toml",
        '[project]\nname = "audit"\nversion = "1"\nentry-points."cu.adapters" = { audit = "audit" }\n'
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n',
    )
    checked(UV, "venv", "--python", sys.executable, tmp_path / "env")
    parts = [ROOT / "core", ROOT / "adapters/claude_code", home.path / "audit"]
    checked(UV, "pip", "install", "--python", tmp_path / "env", "-c", ROOT / "constraints.txt", *parts)
    client = Client(
        home, command=[tmp_path / "env/bin/cu", "serve", "--harness", "claude-code"], elicits=True
    )
    client.answer = "session"
    client.open(site.page("Hello"))
    client.close()
    order = ["session_started", "turn_started", "approval", "turn_ended", "session_ended"]
    assert [entry[0] for entry in recorded(home)] == order


def core_alone(environment, checkout, *extra):
    """Gives the folder of its programs. uv fills the environment, since pip takes long over the dependencies."""
    checked(UV, "venv", "--python", sys.executable, environment)
    checked(
        UV,
        "pip",
        "install",
        "--python",
        environment,
        "-c",
        ROOT / "constraints.txt",
        checkout / "core",
        "pip",
        *extra,
    )
    return environment / "bin"


@pytest.mark.install
@pytest.mark.timeout(900)
@pytest.mark.heavy
def test_an_adapter_installs_from_the_folder_of_wheels_and_leaves_core_whole(home, checkout, tmp_path):
    checked(sys.executable, checkout / "scripts/wheels.py", tmp_path / "dist")
    shutil.rmtree(checkout)
    checked(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env/bin"
    documented = re.search(r"`pip (install --no-index .*?)`", (ROOT / "docs/install.md").read_text())[1]
    checked(programs / "pip", *documented.split(), "--no-compile", cwd=tmp_path)
    home.write("bin/hermes", "#!/bin/sh\n").chmod(0o755)
    home.write("bin/pi", "#!/bin/sh\n").chmod(0o755)
    home.env["PATH"] += f":{home.path / 'bin'}"
    assert (
        "hermes needs the package cu-adapter-hermes" in home.run(programs / "cu", "setup", "--dry-run").stdout
    )
    Terminal(home, programs / "cu", "setup").wait_for("● Pi")
    assert "connected" in home.run(programs / "cu", "setup", "--agent", "pi", "--yes").stdout

    checked(programs / "pip", "uninstall", "-y", "cu-adapter-pi")
    assert "cu-adapter-pi" in home.run(programs / "cu", "setup", "--agent", "pi", "--yes").stderr
    assert home.run(programs / "cu", "run", "6 * 7").stdout.strip() == "42"
    assert (
        home.run(programs / "cu", "uninstall", "--yes").returncode == 0 and not (home.path / ".pi").exists()
    )


@pytest.mark.install
@pytest.mark.harness
@pytest.mark.timeout(900)
@pytest.mark.heavy
def test_the_tutorial_s_adapter_passes_the_kit_and_drives_the_real_qwen_code(home, site, checkout, tmp_path):
    programs, example = (
        core_alone(tmp_path / "env", checkout, "pytest"),
        checkout / "docs/examples/cu-adapter-qwen",
    )
    example = shutil.copytree(example, tmp_path / "example")
    checked(programs / "pip", "install", example)
    assert " passed" in checked(programs / "pytest", "-q", "--basetemp", tmp_path / "kit", cwd=example)
    with contextlib.closing(Qwen(home)) as qwen:
        flags = ("--agent", "qwen", "--yes", "--approval", "auto")
        assert "connected" in home.run(programs / "cu", "setup", *flags).stdout
        add_plugin(home, "recorder", RECORDER)
        qwen.model.scripts["form"] = [opening(site.page(FORM)), filling("Ada")]
        inside = ["tmux", "-f", "/dev/null", "-S", home.path / "inner", "new", *qwen.command(), "RUN:form"]
        terminal = Terminal(home, *inside)
        terminal.wait_for(r"(?s)Allow the agent to use http.*Type yes or no")
        assert not site.requests
        terminal.type("yes")
        terminal.press("Enter")
        assert end_reasons(home, 1) == ["stop"]
        seen = qwen.model.seen["form"]
    assert site.submitted == [{"name": "Ada", "colour": "g"}]
    assert base64.b64decode(seen[1].images[0]).startswith(b"\xff\xd8\xff")
