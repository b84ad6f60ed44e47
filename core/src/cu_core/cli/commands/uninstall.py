"""Take out exactly what setup put in. Files that nobody has changed since come back byte for byte.

examples:
  cu uninstall
  cu uninstall --agent codex --yes
  cu uninstall --yes --purge
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from cu_core.cli import terminal
from cu_core.errors import CuError, UsageError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugins
from cu_core.setup import changes, chooser, commit, missing_adapters
from cu_core.setup.leftovers import leftovers
from cu_core.setup.plans import make_plan
from cu_core.setup.record import Installation, installations, record_store
from cu_core.system import paths
from cu_core.system.launching import spoken_command


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", action="append", metavar="NAME", help="only this harness; repeatable")
    add("--scope", choices=["user", "project"], help="only this scope; project means the current folder")
    add("--yes", action="store_true", help="ask nothing; keeps the browser profile and the grants")
    add("--dry-run", action="store_true", help="show the edits and write nothing")
    add("--purge", action="store_true", help="also delete cu's browser profile, its grants and its flows")


def run(arguments: Namespace) -> int:
    plugins = load_plugins()
    chosen = _chosen(plugins, arguments.agent or [])
    if arguments.scope:
        project = Path.cwd() if arguments.scope == "project" else None
        chosen = [each for each in chosen if each.context.project == project]
    removable = [each for each in chosen if _preview(plugins, each)]
    if not chosen:
        print(f"Nothing is set up{' for ' + ', '.join(arguments.agent) if arguments.agent else ''}.")
    if arguments.dry_run:
        return int(removable != chosen)
    asking = terminal.is_interactive() and not arguments.yes
    if (removable or arguments.purge) and not (asking or arguments.yes):
        raise UsageError("there is no terminal to ask on. Pass --yes.")
    if removable and asking and not chooser.confirm("Apply these edits?", default=True):
        raise CuError("nothing was changed")
    removed = [each for each in removable if remove(plugins, each)]
    if arguments.purge or not installations():
        _offer_to_delete(purge=arguments.purge, asking=asking)
    return int(removed != chosen)


def _chosen(plugins: Plugins, names: list[str]) -> list[Installation]:
    known = {*plugins.harnesses(), *(each.context.harness for each in installations())}
    for name in names:
        if name not in known:
            raise UsageError(missing_adapters.no_adapter(name, plugins))
    return [each for each in reversed(installations()) if not names or each.context.harness in names]


def title_of(plugins: Plugins, installation: Installation) -> str:
    """The harness's title, or its bare name if its adapter is gone. Uninstalling needs only the record."""
    context = installation.context
    harness = plugins.harnesses().get(context.harness)
    return (harness.title if harness else context.harness) + (
        f" in {context.project}" if context.project else ""
    )


def _preview(plugins: Plugins, installation: Installation) -> bool:
    try:
        lines = changes.describe(changes.work_out(record_store().read(), installation, None))
    except CuError as error:
        warn(f"{title_of(plugins, installation)}: {error}\nRepair that and run this again.")
        return False
    with suppress(CuError), installation.located() as context:
        lines += [f"Note: {note.text}" for note in make_plan(plugins, context).notes if note.at_uninstall]
    print(
        f"{title_of(plugins, installation)}:", *(lines or ["no file needs to change"]), sep="\n  ", flush=True
    )
    return True


def remove(plugins: Plugins, installation: Installation) -> bool:
    try:
        copies = commit.uninstall(installation)
    except CuError as error:
        warn(f"{title_of(plugins, installation)}: {error}")
        return False
    print(f"{title_of(plugins, installation)}: removed.")
    for copy in copies:
        print(f"  Your edited file was kept as {copy}")
    return True


def _offer_to_delete(*, purge: bool, asking: bool) -> None:
    for leftover in leftovers():
        if purge or (
            asking and chooser.confirm(f"Delete {leftover.title}?", str(leftover.path), default=False)
        ):
            if leftover.path in paths.browser_profiles():
                _stop_browser()
            leftover.delete()
            print(f"Deleted {leftover.title}.")
        else:
            print(f"Kept {leftover.title}, in {leftover.path}. --purge deletes it.")
    if kept := [
        name for name in ("log", "downloads", "screenshots") if any((paths.state_dir() / name).glob("*"))
    ]:
        print(f"These folders stay in {paths.state_dir()}: {', '.join(kept)}.")
    if _has_private_desktop():
        print(f"The private desktop is still running. To end it: {spoken_command('desktop', 'stop')}")


def _stop_browser() -> None:
    """It may have no window that a person could close."""
    import anyio

    from cu_core.browser.clients.connection import stop_service
    from cu_core.browser.clients.starting import socket_path

    anyio.run(stop_service, socket_path())


def _has_private_desktop() -> bool:
    if sys.platform == "linux":
        from cu_core.desktop import private

        return private.recorded() is not None
    else:
        return False
