"""Add, remove or start writing an adapter.

With no verb, list each installed plugin with its version, where it came from, what it serves, and any load error.

examples:
  cu adapters
  cu adapters add ./cu-adapter-qwen
  cu adapters remove qwen
  cu adapters new my-agent
"""

import json
import subprocess
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from cu_core.cli.terminal import progress
from cu_core.errors import CuError, UsageError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugin, Plugins
from cu_core.settings import load_settings
from cu_core.system.launching import module_command, spoken_command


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
    parser.add_argument("--json", action="store_true", help="list as JSON")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB")
    adding = verbs.add_parser("add", help="install one beside cu, and keep the others")
    adding.add_argument(
        "spec", metavar="SPEC", help="a path, a git URL, a package's name, or one of cu's harnesses"
    )
    removing = verbs.add_parser("remove", help="take cu out of its harnesses, and uninstall it")
    removing.add_argument("name", metavar="NAME", help="the plugin, its package or one of its harnesses")
    verbs.add_parser("new", help="write a package to start from").add_argument("name", metavar="NAME")


def run(arguments: Namespace) -> None:
    match arguments.verb:
        case "add":
            _add(arguments.spec)
        case "remove":
            _remove(arguments.name)
        case "new":
            _new(arguments.name)
        case _:
            _list(as_json=arguments.json)


def _add(spec: str) -> None:
    from cu_core.setup import adding
    from cu_core.setup.installer import canonical

    shipped = adding.shipped_as(spec)
    for each in _listings(load_plugins(quiet=True)):
        if shipped and f"cu-adapter-{each.name}" == shipped.package:
            off = ", but the disabled_plugins setting turns it off" if each.disabled else ""
            print(f"{shipped.package} is already installed{off}.")
            return
    progress(f"Installing {spec}")
    package = adding.add(spec)
    print(f"Added {package.name} {package.version}.")
    # In a new process, since this one has looked for plugins already.
    listed = subprocess.run(
        module_command("cu_core", "adapters", "--json"), capture_output=True, check=True
    ).stdout
    for each in msgspec.json.decode(listed, type=list[PluginListing]):
        if canonical(each.package) == package.name:
            if each.error:
                removal = spoken_command("adapters", "remove", each.name)
                raise CuError(f"it does not load: {each.error}. To take it out again, run: {removal}")
            for harness in each.harnesses:
                print(f"To use it, run: {spoken_command('setup', '--agent', harness)}")


def _remove(name: str) -> None:
    from cu_core.cli.commands.uninstall import remove
    from cu_core.setup import adding
    from cu_core.setup.installer import canonical
    from cu_core.setup.record import installations

    plugins = load_plugins(quiet=True)
    listings = _listings(plugins)
    named = (
        each
        for each in listings
        if canonical(name) in map(canonical, [each.name, each.package, *each.harnesses])
    )
    if (found := next(named, None)) is None:
        raise UsageError(f"no installed plugin is named {name!r}. {spoken_command('adapters')} lists them.")
    if found.package == "cu-core":
        raise UsageError(
            f"{name} is part of cu. To take cu out of a harness, run {spoken_command('uninstall', '--agent', 'NAME')}. "
            "The disabled_plugins setting turns a plugin off."
        )
    # A bundled adapter of the same name takes over.
    bundled = metadata.distribution("cu-core").entry_points.names
    going = [each for each in listings if each.package == found.package and each.name not in bundled]
    for installation in installations():
        if any(installation.context.harness in each.harnesses for each in going) and not remove(
            plugins, installation
        ):
            raise CuError(f"{found.package} was kept. Repair that, and run this again.")
    adding.remove(canonical(found.package))
    print(f"Removed {found.package}.")


def _new(name: str) -> None:
    from cu_core.setup.new_adapter import write_package
    from cu_core.setup.packages import installed_packages

    if name in load_plugins(quiet=True).harnesses():
        raise UsageError(f"an installed adapter already serves {name}")
    folder = write_package(name, Path.cwd())
    print(f"Wrote {folder}. Fit its paths and event names to the harness, then:")
    # Left to itself, pip would take whatever has cu-core's name on the index.
    core = next(each.requirement for each in installed_packages() if each.name == "cu-core")
    where, also = ("in a virtual environment", f'"{core}" ') if core else ("where cu-core is installed", "")
    print(f"  to test it, {where}:  pip install {also}-e ./{folder.name} pytest && pytest {folder.name}")
    print(f"  to use it:  {spoken_command('adapters', 'add', f'./{folder.name}')}")


def _listings(plugins: Plugins) -> list[PluginListing]:
    found = (_listing(plugin, plugins.hook_names(plugin)) for plugin in plugins.all)
    return sorted(filter(None, found), key=lambda listing: listing.name)


def _list(*, as_json: bool) -> None:
    listings = _listings(load_plugins(quiet=True))
    with suppress(CuError):  # Broken settings must not hide the list.
        for name in set(load_settings().disabled_plugins) - {listing.name for listing in listings}:
            warn(f"disabled_plugins names {name!r}, which is not an installed plugin")
    if as_json:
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
