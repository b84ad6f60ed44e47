"""`stop`: ends this conversation's work on an app, a site or a tab, for the rest of the turn."""

from contextlib import suppress

from cu_core import CannotAsk, CommandHost, Target, as_name, find_in_use, spoken_command


async def run(typed: str, host: CommandHost) -> str:
    in_use = await host.in_use()
    places = [target for target in in_use if target.kind in ("app", "tab")]
    targets: set[Target] | None = None
    if typed not in ("", "all"):
        targets = find_in_use(typed, in_use)
    elif not typed and len(places) > 1:
        labels = ["Everything", *(_label(target, in_use[target]) for target in places)]
        with suppress(CannotAsk):  # Then everything stops.
            chosen = await host.choose("Stop computer use on what?", labels)
            if chosen is None:
                return "Nothing was stopped."
            targets = {places[chosen - 1]} if chosen else None
    count = await host.stop(targets)
    if not count:
        return "No agent is using the computer."
    return f"Stopped {count} agent(s) for the rest of the turn. To undo that, run: {spoken_command('resume')}"


def _label(target: Target, name: str) -> str:
    return as_name(f"Tab {target.id} ({name})" if target.kind == "tab" else f"{name} ({target.id})")
