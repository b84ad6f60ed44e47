"""`apps`: lists what agents may use, and changes it. `apps json` gives the list for a harness to draw."""

import sys
from functools import partial

import anyio.to_thread
from msgspec import Struct

from cu_core import (
    CommandHost,
    CuError,
    Grants,
    LastingGrants,
    Target,
    as_name,
    describe_apps,
    encode,
    resolve_app,
    spoken_command,
)


class _Line(Struct):
    label: str
    revoke: str | None = None
    """What `apps revoke` takes, if the line can be revoked."""


class _Group(Struct):
    heading: str
    lines: list[_Line]


async def run(args: str, host: CommandHost) -> str:
    # In a thread, since reading every app's entry and waiting for Touch ID both block.
    return await anyio.to_thread.run_sync(partial(_run, args, host), abandon_on_cancel=True)


def _run(args: str, host: CommandHost) -> str:
    lasting = host.lasting_grants()
    answers = host.answers()
    match args.split(maxsplit=1):
        case []:
            listed = [
                "\n  ".join([f"{group.heading}:", *(line.label for line in group.lines)])
                for group in _groups(lasting, answers)
            ]
            return "\n".join(listed) or "No app is allowed yet. You are asked when an agent first needs one."
        case ["json"]:
            return encode(_groups(lasting, answers)).decode()
        case ["allow", typed] if host.command.attended:
            # Off macOS the presence check is a keystroke, which the person has just given.
            return lasting.allow(resolve_app(typed), unattended=sys.platform != "darwin")
        case ["allow", typed]:
            raise CuError(
                f"to allow an app, run this in a terminal: {spoken_command('apps', 'allow', typed)}"
            )
        case ["revoke", typed]:
            known = [*lasting.readable_targets(), *answers.allowed]
            return lasting.revoke([each for each in known if each.id == typed][:1] or [resolve_app(typed)])
    raise CuError("use `apps`, or `apps revoke APP`")


def _groups(lasting: LastingGrants, answers: Grants) -> list[_Group]:
    always = [granted.target.id for granted in lasting.list("app")]
    here = [*answers.allowed, *answers.denied]
    apps = {row.id: row for row in describe_apps(always + [each.id for each in here if each.kind == "app"])}
    always.sort(key=lambda app: apps[app].name.casefold())

    def named(app: str) -> str:
        return as_name(app if apps[app].name == app else f"{apps[app].name} ({app})")

    def answered(target: Target) -> _Line:
        kind = "" if target.kind in ("app", "site") else f"{target.kind} "
        label = named(target.id) if target.kind == "app" else kind + as_name(target.id)
        if target in answers.denied:
            return _Line(f"{label}: denied")
        return _Line(label, None if kind else target.id)

    groups = [
        _Group("Always allowed", [_Line(named(app), app) for app in always if apps[app].installed]),
        _Group("No longer installed", [_Line(named(app), app) for app in always if not apps[app].installed]),
        _Group("This conversation", list(map(answered, here))),
    ]
    return [group for group in groups if group.lines]
