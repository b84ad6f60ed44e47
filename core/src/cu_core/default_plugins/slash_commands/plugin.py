"""Offers the commands. Every process that loads plugins imports this module, so the rest is imported on use."""

from cu_core import CommandHost, CuError, hookimpl

USAGE = "stop [APP | SITE | TAB | all], pick, apps [revoke APP]"


@hookimpl
async def cu_command(name: str, args: str, host: CommandHost) -> str | None:
    from cu_core.default_plugins.slash_commands import apps, pick, stop

    command = {"stop": stop.run, "pick": pick.run, "apps": apps.run}.get(name)
    return await command(args.strip(), host) if command else None


@hookimpl(specname="cu_command", trylast=True)
async def cu_command_is_unknown(name: str) -> None:
    unknown = f"cu has no command {name!r}. " if name else ""
    raise CuError(f"{unknown}The commands are: {USAGE}")
