"""List each installed plugin with its version, where it came from, what it serves, and any load error.

examples:
  cu adapters
  cu adapters --json
"""

import json
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from cu_core.errors import CuError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugin
from cu_core.settings import load_settings


class PluginListing(Struct):
    """One installed plugin, as `cu adapters` prints it."""

    name: str
    package: str
    version: str
    origin: str
    harnesses: list[str]
    hooks: list[str]
    error: str | None
    disabled: bool


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true")


def run(arguments: Namespace) -> None:
    plugins = load_plugins(quiet=True)
    found = (_listing(plugin, plugins.hook_names(plugin)) for plugin in plugins.all)
    listings = sorted(filter(None, found), key=lambda listing: listing.name)
    with suppress(CuError):  # Broken settings must not hide the list.
        for name in set(load_settings().disabled_plugins) - {listing.name for listing in listings}:
            warn(f"disabled_plugins names {name!r}, which is not an installed plugin")
    if arguments.json:
        print(json.dumps(msgspec.to_builtins(listings), indent=2))
        return
    if not listings:
        print("No plugin is installed.")
    for each in listings:
        print(f"{each.name}  ({each.package} {each.version}, {each.origin})")
        if each.disabled:
            print("  turned off by the disabled_plugins setting")
        elif each.error:
            print(f"  not loaded: {each.error}")
        elif each.harnesses:
            print(f"  harnesses: {', '.join(each.harnesses)}")
        else:
            print(f"  hooks: {', '.join(each.hooks) or 'none'}")


def _listing(plugin: Plugin, hooks: list[str]) -> PluginListing | None:
    package = plugin.entry_point.dist if plugin.entry_point else None
    if package is None:
        return None
    origin = f"in {package.locate_file('')}"
    if source := json.loads(package.read_text("direct_url.json") or "{}").get("url"):
        parts = urlsplit(source)
        origin = f"from {parts._replace(netloc=parts.netloc.rpartition('@')[2]).geturl()}"
    if package.name == "cu-core":
        origin = f"bundled, {origin}"
    harnesses = [harness.name for harness in plugin.harnesses]
    return PluginListing(
        plugin.name, package.name, package.version, origin, harnesses, hooks, plugin.error, plugin.is_disabled
    )
