"""cu's own packages and the adapters beside them, with where each came from."""

import json
import re
import sys
from importlib import metadata

from msgspec import Struct

from cu_core.contract.known_harnesses import SHIPPED
from cu_core.plugins.loading import GROUP
from cu_core.setup.installer import canonical
from cu_core.system import paths
from cu_core.system.versioned_json import Versioned, VersionedFile

OWN_PACKAGES = {"cu-core", *(harness.package for harness in SHIPPED.values())}


class Package(Struct, frozen=True):
    """A package, as it is installed."""

    name: str
    version: str
    source: str | None
    """The path or git URL that the installer recorded (PEP 610)."""
    is_editable: bool
    is_plugin: bool
    contents: frozenset[str]
    needs: tuple[str, ...]

    def to_resolve(self, requirement: str) -> list[str]:
        """What to ask the installer for, to get its dependencies.

        Each cu runs the plugins of earlier ones. So an upper limit on cu-core is dropped, and holds no update back.
        """
        uncapped = tuple(map(_without_cap, self.needs))
        return [requirement] if self.name in OWN_PACKAGES or uncapped == self.needs else list(uncapped)

    @property
    def requirement(self) -> str | None:
        """How to fetch it again. An index is asked only for what the user has had `cu adapters add` take from one."""
        return (
            f"{self.name} @ {self.source}"
            if self.source
            else index_store().read().requirements.get(self.name)
        )


class FromIndex(Versioned):
    """What was typed for each adapter that was added by name."""

    requirements: dict[str, str] = {}


def index_store() -> VersionedFile[FromIndex]:
    return VersionedFile(paths.state_dir() / "adapters.json", FromIndex)


def installed_packages() -> list[Package]:
    found = metadata.distributions(path=sys.path)
    ours = (each for each in found if each.name in OWN_PACKAGES or each.entry_points.select(group=GROUP))
    return list({package.name: package for package in map(_describe, ours)}.values())


def packages_in(folder: str) -> list[Package]:
    return [_describe(each) for each in metadata.distributions(path=[folder])]


def _describe(distribution: metadata.Distribution) -> Package:
    recorded = json.loads(distribution.read_text("direct_url.json") or "{}")
    source = recorded.get("url")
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
        and file.parts[0] not in ("..", "bin", "Scripts")
        and (".dist-info" not in file.parts[0] or file.name == "METADATA")
    )
    return Package(
        canonical(distribution.name),
        distribution.version,
        source,
        bool(recorded.get("dir_info", {}).get("editable")),
        bool(distribution.entry_points.select(group=GROUP)),
        contents,
        tuple(distribution.requires or ()),
    )


def _without_cap(requirement: str) -> str:
    named = re.fullmatch(r"(?i)cu[-_.]core(?![\w.-])([^;@]*<[^;]*)(;.*)?", requirement)
    if not named:
        return requirement
    limits = re.findall(r"[>=!~]=?\s*[\w.*+]+", re.sub(r"<=?[^,]*", "", named[1]))
    return f"cu-core{','.join(limits)}{named[2] or ''}"
