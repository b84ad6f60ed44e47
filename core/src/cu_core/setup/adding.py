"""Adds an adapter's package to cu's environment."""

import os
import re
from pathlib import Path

from cu_core.contract.known_harnesses import SHIPPED, Shipped
from cu_core.errors import CuError, UsageError
from cu_core.setup import installer, updating
from cu_core.setup.packages import OWN_PACKAGES, Package, index_store, installed_packages
from cu_core.system import paths


def shipped_as(spec: str) -> Shipped | None:
    """The adapter of ours that a bare name means: a harness's, a plugin's or a package's."""
    name = installer.canonical(re.split(r"[\s<>=!~\[;]", spec)[0]) if "@" not in spec else ""
    by_package = (each for each in SHIPPED.values() if each.package in (name, f"cu-adapter-{name}"))
    return SHIPPED.get(name) or next(by_package, None)


def add(spec: str) -> Package:
    """`spec` is a path, a URL, the name of one of our adapters, or a third party's name on the index."""
    if spec.startswith("-"):
        raise UsageError(f"{spec!r} is not a path, a URL or a package's name")
    if shipped := shipped_as(spec):
        spec = _beside_core(shipped)
    elif installer.canonical(re.split(r"[^\w.-]", spec)[0]) in ("cu", "cu-core") and "/" not in spec:
        raise UsageError("that is cu itself, which cu update upgrades")
    elif "://" not in spec and (os.path.exists(spec) or re.search(r"[/\\]|\.whl$", spec)):
        if not (path := Path(spec).expanduser().absolute()).exists():
            raise UsageError(f"{path} does not exist")
        spec = str(path.resolve())
    [package] = updating.fetch([spec])
    if package.name == "cu-core" or not package.is_plugin:
        raise CuError(
            f"{package.name} is not an adapter: it has no entry point of its own in the group cu.adapters"
        )
    requirement = f"{package.name} @ {package.source}" if package.source else spec
    installer.add(package.name, requirement, package.to_resolve(requirement))
    if not package.source and package.name not in OWN_PACKAGES:
        paths.private_dir()
        with index_store().editing() as stored:
            stored.requirements[package.name] = spec
    return package


def remove(name: str) -> None:
    installer.remove(name)
    if name in index_store().read().requirements:
        with index_store().editing() as stored:
            del stored.requirements[name]


def _beside_core(shipped: Shipped) -> str:
    """Our adapters come from where cu-core did, and never from an index."""
    core = next(package for package in installed_packages() if package.name == "cu-core")
    folder = f"adapters/{shipped.adapter}"
    if core.source and core.source.startswith("git+"):
        return f"{shipped.package} @ {core.source.partition('#')[0]}#subdirectory={folder}"
    if path := updating.local_path(core):
        wheels = path.parent.glob(f"{shipped.package.replace('-', '_')}-{core.version}-*.whl")
        if found := next(filter(os.path.exists, [path.parent / folder, *wheels]), None):
            return str(found)
    raise CuError(
        f"{shipped.package} is not beside the source of cu-core. Give its wheel's path, or that of {folder} in a clone."
    )
