"""Upgrade cu from the path or git URL that it was installed from, then refresh each harness's files.

It uses the tool that installed cu, and leaves third-party adapters as they are. Nothing else in cu checks for updates.

examples:
  cu update --check
  cu update
"""

import subprocess
from argparse import ArgumentParser, Namespace

from cu_core.errors import CuError, warn
from cu_core.setup import updating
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
    installed = updating.installed_packages()
    packages = [package for package in installed if package.source]
    advice = "Install the new one by its path, wheel or git URL, then run cu update --refresh."
    if not any(package.name == "cu-core" for package in packages):
        raise CuError(f"cu-core was installed by name, so its source is not recorded. {advice}")
    for package in installed:
        if package.source is None:
            warn(f"{package.name} was installed by name, so it is left as it is. {advice}")
    print(
        f"Fetching {', '.join(package.name for package in packages)} from where they were installed...",
        flush=True,
    )
    newer = updating.outdated(packages)
    if not newer:
        print("cu is up to date.")
        return 0
    names = ", ".join(f"{package.name} {package.version}" for package in newer)
    if arguments.check:
        print(f"An update is available: {names}")
        return 0
    print(f"Installing {names}...", flush=True)
    updating.reinstall(packages)
    # In a new process, since this one holds the old code.
    return subprocess.run(module_command("cu_core", "update", "--refresh"), check=False).returncode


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
            f"The browser has tabs open, so it keeps the old code until: {spoken_command('browser', 'stop')}"
        )
    elif report:
        await stop_service(socket_path())
