"""Each harness that is set up: does its registered command start, and are its files as they should be?"""

from collections.abc import AsyncIterator

from msgspec.structs import replace

from cu_core.contract.checks import Check
from cu_core.contract.edits import SetupContext
from cu_core.errors import CuError, FileProblem
from cu_core.plugins.manager import Plugins
from cu_core.setup.check import check_connection
from cu_core.setup.context import remembered_variables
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
            checks = [await _connection(context), _files(plugins, context), *plugins.doctor(context)]
        for check in checks:
            yield check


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
