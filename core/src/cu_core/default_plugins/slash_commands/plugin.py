"""The slash commands that every harness shares. Every process that loads plugins imports this module."""

from cu_core.contract.harness import Host
from cu_core.plugins.hookspecs import hookimpl

USAGE = "stop [APP | SITE | TAB | all], pick, apps [revoke APP]"


@hookimpl
async def cu_command(name: str, args: str, host: Host) -> str | None:
    from cu_core.default_plugins.slash_commands import apps, pick, stop
    from cu_core.relay.command_host import CommandHost

    assert isinstance(host, CommandHost)
    command = {"stop": stop.run, "pick": pick.run, "apps": apps.run}.get(name)
    return await command(args.strip(), host) if command else None
