"""Each harness that is set up: does its registered command start, and are its files as they should be?"""

from collections.abc import AsyncIterator

from msgspec.structs import replace

from cu_core.contract.checks import Check
from cu_core.contract.edits import SetupContext
from cu_core.errors import CuError
from cu_core.plugins.manager import Plugins
from cu_core.setup.check import check_connection
from cu_core.setup.context import remembered_variables
from cu_core.setup.plans import make_plan
from cu_core.setup.record import installations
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
        with installation.located() as context:
            context = replace(context, environment=remembered_variables(installation))
            checks = [await _connection(context), _files(plugins, context), *plugins.doctor(context)]
        for check in checks:
            yield check


async def _connection(context: SetupContext) -> Check:
    name = f"{context.harness} command"
    try:
        await check_connection(context)
    except CuError as error:
        return Check(name, "fail", str(error), context.fix)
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
