"""Each harness that is set up: does its registered command start, and are its files as they should be?"""

import shlex
from collections.abc import AsyncIterator

from msgspec.structs import replace

from cu_core.contract.checks import Check
from cu_core.contract.edits import SetupContext
from cu_core.contract.known_harnesses import SHIPPED
from cu_core.errors import CuError, FileProblem
from cu_core.plugins.manager import Plugins
from cu_core.setup.check import check_connection
from cu_core.setup.context import relay_command, remembered_variables
from cu_core.setup.mending import mend
from cu_core.setup.plans import make_plan
from cu_core.setup.record import Installation, installations
from cu_core.system.launching import spoken_command


async def harness_checks(plugins: Plugins) -> AsyncIterator[Check]:
    for plugin in plugins.all:
        if plugin.error:
            yield Check(
                f"plugin {plugin.name}",
                "fail",
                plugin.error,
                "Update that package, or name the plugin in the disabled_plugins setting.",
            )
    try:
        found = installations()
    except CuError as error:
        yield Check("setup record", "fail", str(error), f"Move it away, then run: {spoken_command('setup')}")
        return
    if not found:
        yield Check("harnesses", "warn", "none is set up", f"Run: {spoken_command('setup')}")
    for installation in found:
        for check in _hidden_files(plugins, installation):
            yield check
    for installation in installations():
        with installation.located() as context:
            context = replace(context, environment=remembered_variables(installation))
            checks = await _installation_checks(plugins, context)
        for check in checks:
            yield check


def adapter_checks(plugins: Plugins, context: SetupContext) -> list[Check]:
    """What the adapter finds once the files are right. Running setup again would then change nothing."""
    instead = "cu's files are right, so look for a setting or a policy of the harness that overrides them."
    return [
        replace(check, fix=instead) if check.fix == context.fix else check
        for check in plugins.doctor(context)
    ]


async def _installation_checks(plugins: Plugins, context: SetupContext) -> list[Check]:
    """Stops at the first failure, since the later checks would only fail for the same cause."""
    if context.harness not in plugins.harnesses():
        if any(plugin.error for plugin in plugins.all):
            return [Check(f"{context.harness} adapter", "warn", "it is not loaded, so nothing was checked")]
        removal = spoken_command("uninstall", "--agent", context.harness)
        spec = context.harness if context.harness in SHIPPED else "PACKAGE"
        fix = f"Turn it on or put it back, with: {spoken_command('adapters', 'add', spec)}. Or run: {removal}"
        return [
            Check(
                f"{context.harness} adapter",
                "fail",
                "it is set up, but its adapter is gone or turned off",
                fix,
            )
        ]
    if (files := _files(plugins, context)).status == "fail":
        return [files]
    if (connection := await _connection(context)).status == "fail":
        return [files, connection]
    return [connection, files, *adapter_checks(plugins, context)]


def _hidden_files(plugins: Plugins, installation: Installation) -> list[Check]:
    """The one fault that doctor mends itself: the file is wholly cu's, and it keeps the user's own from being read."""
    name = f"{installation.context.harness} hid a file"
    try:
        mended = mend(plugins, installation)
    except FileProblem as error:
        return [Check(name, "fail", str(error), f"Repair that. {installation.context.fix}")]
    except CuError:
        return []  # There is no plan, which the check of its files reports.
    return [Check(name, "warn", line, "If that file is in version control, commit this.") for line in mended]


async def _connection(context: SetupContext) -> Check:
    name = f"{context.harness} command"
    try:
        await check_connection(context)
    except CuError as error:
        has_moved = list(context.command) != relay_command(context.harness)
        fix = context.fix if has_moved else f"To see its error, run: {shlex.join(context.command)}"
        return Check(name, "fail", str(error), fix)
    return Check(name, "ok", "starts with a bare environment and lists the tools")


def _files(plugins: Plugins, context: SetupContext) -> Check:
    """Check that the harness's files are as setup would write them. Only then does it run the command that was tried."""
    name = f"{context.harness} files"
    try:
        differs = make_plan(plugins, context).preview()
    except CuError as error:
        return Check(name, "fail", str(error), f"Repair that. {context.fix}")
    if files := ", ".join(line.partition(" ")[2] for line in differs if not line.startswith(" ")):
        return Check(name, "fail", f"missing, changed or out of date: {files}", context.fix)
    return Check(name, "ok", "as setup wrote them")
