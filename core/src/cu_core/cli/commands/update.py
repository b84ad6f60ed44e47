"""Upgrade cu and its adapters from where they were installed, then refresh each harness's files.

It uses the tool that installed cu. Nothing else in cu checks for updates.

examples:
  cu update --check
  cu update
"""

import subprocess
from argparse import ArgumentParser, Namespace

from cu_core.errors import CuError, warn
from cu_core.setup import updating
from cu_core.setup.packages import OWN_PACKAGES, Package, installed_packages
from cu_core.system.launching import module_command, spoken_command


def configure(parser: ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="only say whether there is an update")
    mode.add_argument(
        "--refresh", action="store_true", help="only refresh the harnesses, after upgrading by hand"
    )


def run(arguments: Namespace) -> int:
    if arguments.refresh:
        return _refresh()
    own, others = _updatable()
    print(
        f"Fetching {', '.join(each.name for each in own + others)} from where they were installed...",
        flush=True,
    )
    behind = updating.clones_behind(own + others)
    newer, has_failed = updating.outdated(own), False
    for package in others:
        try:
            newer += updating.outdated([package])
        except CuError as error:
            warn(f"{package.name} is left as it is, since {error}")
            has_failed = True
    for line in behind:
        print(line)
    names = ", ".join(f"{package.name} {package.version}" for package in newer)
    if not newer:
        print("Nothing newer is in those places yet." if behind or has_failed else "cu is up to date.")
    elif arguments.check:
        print(f"An update is available: {names}")
    else:
        print(f"Installing {names}...", flush=True)
        updating.reinstall(own + [package for package in newer if package.name not in OWN_PACKAGES])
        # In a new process, since this one holds the old code.
        return (
            subprocess.run(module_command("cu_core", "update", "--refresh"), check=False).returncode
            or has_failed
        )
    return int(has_failed)


def _updatable() -> tuple[list[Package], list[Package]]:
    """cu's own packages, and the third parties' adapters."""
    advice = "Install the new one by its path, wheel or git URL, then run cu update --refresh."
    own: list[Package] = []
    others: list[Package] = []
    for package in installed_packages():
        if package.is_editable and package.name in OWN_PACKAGES:
            raise CuError(
                f"{package.name} runs straight from {package.source}. Update that checkout, then run cu setup."
            )
        if package.requirement is None and package.name == "cu-core":
            raise CuError(f"cu-core was installed by name, so its source is not recorded. {advice}")
        if package.requirement is None:
            again = spoken_command("adapters", "add", "SOURCE")
            warn(
                f"the source of {package.name} is not recorded, so it is left as it is. To upgrade it, run: {again}"
            )
        elif not package.is_editable:
            (own if package.name in OWN_PACKAGES else others).append(package)
    return own, others


def _refresh() -> int:
    import anyio

    from cu_core.plugins.loading import load_plugins
    from cu_core.relay.status import RelayStatus, ask_relays
    from cu_core.setup.mending import mend
    from cu_core.setup.plans import reapply
    from cu_core.setup.record import installations

    plugins, failed = load_plugins(), False
    for installation in installations():
        harness = installation.context.harness
        try:
            mended = mend(plugins, installation)
            outcome = "refreshed" if reapply(plugins, installation) or mended else "nothing to change"
            print(*(f"{harness}: {line}" for line in [*mended, outcome]), sep="\n")
        except CuError as error:
            warn(f"{harness}: {error}")
            failed = True
    anyio.run(_replace_browser_service)
    for relay in ask_relays("status", {}, RelayStatus).given:
        print(f"Restart {relay.harness or 'your MCP client'} (relay {relay.pid}) to use the new cu.")
    return int(failed)


async def _replace_browser_service() -> None:
    """Stop the service unless it has tabs open. It starts again with the new code when it is next needed."""
    from cu_core.browser.clients.connection import service_report, stop_service
    from cu_core.browser.clients.starting import socket_path

    report = await service_report()
    if report and report["tabs"]:
        print(
            "The browser has tabs open, so it keeps the old code, which new sessions may not be able to use."
        )
        print(f"Finish your work in those tabs, then run: {spoken_command('browser', 'stop')}")
    elif report:
        await stop_service(socket_path())
