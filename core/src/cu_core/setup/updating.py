"""Reinstalls cu's packages from where they came. Anyone could claim their names, so no index is asked for them."""

import json
import subprocess
import sys
import tempfile
from importlib import metadata

from msgspec import Struct

from cu_core.contract.known_harnesses import SHIPPED
from cu_core.errors import CuError
from cu_core.system.launching import find_program

OWN_PACKAGES = {"cu-core", *(harness.package for harness in SHIPPED.values())}


class Package(Struct, frozen=True):
    """One of cu's own packages, as it is installed."""

    name: str
    version: str
    source: str | None
    """The path or git URL that the installer recorded (PEP 610)."""
    contents: frozenset[str]

    @property
    def requirement(self) -> str:
        return f"{self.name} @ {self.source}"


def installed_packages(folder: str | None = None) -> list[Package]:
    found = metadata.distributions(path=[folder] if folder else sys.path)
    return list({each.name: _describe(each) for each in found if each.name in OWN_PACKAGES}.values())


def outdated(packages: list[Package]) -> list[Package]:
    """The packages whose sources now differ. Files are compared, since a branch can change and keep its version."""
    with tempfile.TemporaryDirectory(prefix="cu-update-") as folder:
        _install(packages, ["--no-deps", "--target", folder], fresh=True)
        current = {package.name: package.contents for package in packages}
        return [
            package for package in installed_packages(folder) if package.contents != current[package.name]
        ]


def reinstall(packages: list[Package]) -> None:
    """Reinstall the packages together, so that an adapter's need for cu-core is met from our source and not an index."""
    _install(packages, [], fresh=False)  # New dependencies first. If that fails, nothing has changed.
    _install(packages, ["--no-deps"], fresh=True)


def _describe(distribution: metadata.Distribution) -> Package:
    recorded = json.loads(distribution.read_text("direct_url.json") or "{}")
    source = recorded.get("url")
    if recorded.get("dir_info", {}).get("editable"):
        raise CuError(
            f"{distribution.name} runs straight from {source}. Update that checkout, then run cu setup."
        )
    if vcs := recorded.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}" + (f"@{revision}" if revision else "")
    if subdirectory := recorded.get("subdirectory"):
        source += f"#subdirectory={subdirectory}"
    contents = frozenset(
        f"{file} {file.hash.value}"
        for file in distribution.files or ()
        # The rest is written by the installer, not the package.
        if file.hash
        and file.parts[0].startswith("cu_")
        and (".dist-info" not in file.parts[0] or file.name == "METADATA")
    )
    return Package(distribution.name, distribution.version, source, contents)


def _install(packages: list[Package], options: list[str], *, fresh: bool) -> None:
    if (metadata.distribution("cu-core").read_text("INSTALLER") or "").strip() == "uv":
        if not (uv := find_program("uv")):
            raise CuError("uv installed cu, but it is not on PATH")
        command = [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode"]
        # In both steps: uv cannot resolve against a copy that it has not read again.
        command += [f"--reinstall-package={package.name}" for package in packages]
    else:
        command = [sys.executable, "-P", "-m", "pip", "install", *(["--force-reinstall"] if fresh else [])]
    command += [*options, *(package.requirement for package in packages)]
    # It runs outside the current folder, since uv would read a project's settings there.
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", cwd=sys.prefix, check=False
    )
    if done.returncode:
        raise CuError(f"the installer failed:\n{done.stderr.strip()[-2000:]}")
