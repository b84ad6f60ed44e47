"""Installing cu needs no compiler, except where the manual says so."""

import tomllib

import pytest

from support.home import ROOT
from support.installs import UV, checked

pytestmark = [pytest.mark.install, pytest.mark.heavy]
LACKING = {
    "x86_64-manylinux_2_28": (),
    "aarch64-manylinux_2_28": (),
    "aarch64-apple-darwin": (),
    "x86_64-pc-windows-msvc": (),
    "x86_64-apple-darwin": ("quickjs-ng",),
    "aarch64-pc-windows-msvc": ("quickjs-ng",),
}


@pytest.mark.parametrize("python", ["3.11", "3.15"])
@pytest.mark.parametrize("platform", LACKING)
def test_each_dependency_has_a_wheel(platform, python, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "13.0")
    needed = tomllib.loads((ROOT / "core/pyproject.toml").read_text())["project"]["dependencies"]
    resolved = checked(
        *(UV, "pip", "compile", "-", "-c", ROOT / "constraints.txt", "--only-binary", ":all:"),
        *("--python-version", python, "--python-platform", platform),
        input="\n".join(each for each in needed if not each.startswith(LACKING[platform])),
    )
    assert "upa-url==" in resolved
