"""A virtual desktop that no person sees, on Linux. While it runs, agents use it in place of your screen.

examples:
  cu desktop start
  cu desktop exec -- mousepad notes.txt
  cu desktop stop
  cu desktop stop --force
"""

import json
import os
import re
from argparse import REMAINDER, ArgumentParser, Namespace

from cu_core.desktop import private
from cu_core.errors import Blocked, CuError, Unavailable, UsageError
from cu_core.system.launching import spoken_command

SIDES = range(200, 8193)


def configure(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(metavar="VERB", required=True)
    start = verbs.add_parser("start", help="start it, unless it is running")
    start.add_argument("--size", default="1440x900", metavar="WxH", help="in pixels (default 1440x900)")
    start.set_defaults(verb=_start)
    stop = verbs.add_parser("stop", help="ask its windows to close, and end it if they all do")
    stop.add_argument("--force", action="store_true", help="end it at once; unsaved work is lost")
    stop.set_defaults(verb=_stop)
    status = verbs.add_parser("status", help="say whether it runs; exits with 1 if not")
    status.add_argument("--json", action="store_true", help="with the variables that put a program on it")
    status.set_defaults(verb=_status)
    execute = verbs.add_parser("exec", help="run a program on it")
    execute.add_argument("command", nargs=REMAINDER, metavar="-- COMMAND")
    execute.set_defaults(verb=_exec)


def run(arguments: Namespace) -> int:
    return arguments.verb(arguments) or 0


def _start(arguments: Namespace) -> None:
    sides = re.fullmatch(r"([0-9]{1,5})x([0-9]{1,5})", arguments.size)
    if not sides or any(int(side) not in SIDES for side in sides.groups()):
        raise UsageError(f"--size takes WIDTHxHEIGHT, each from {SIDES[0]} to {SIDES[-1]}, such as 1440x900")
    if (remains := private.recorded()) and not remains.is_alive():  # Starting ends what is left of it.
        _clear(remains)
    desktop, is_new = private.start(arguments.size)
    print(f"The private desktop {'has started' if is_new else 'was already running'} {_where(desktop)}.")
    print(f"Agents use it in place of your screen until `{spoken_command('desktop', 'stop')}`.")


def _stop(arguments: Namespace) -> None:
    if not arguments.force and (desktop := private.recorded()):
        _clear(desktop)
    print("The private desktop has stopped." if private.stop() else "The private desktop was not running.")


def _clear(desktop: private.PrivateDesktop) -> None:
    """Raise `Blocked` unless every window has closed."""
    from cu_core.cli.desktop_closing import clear_desktop

    force = spoken_command("desktop", "stop", "--force")
    try:
        staying = clear_desktop(desktop)
    except Unavailable as error:
        raise Blocked(f"the private desktop was left as it is: {error}. To end it anyway: {force}") from None
    if staying:
        raise Blocked(
            "the private desktop is still running, since these stayed open and may hold unsaved work:\n"
            f"{_marked_for_an_agent(staying)}\nSave or close them and try again. To lose that work: {force}"
        )


def _marked_for_an_agent(lines: list[str]) -> str:
    from cu_core.plugins.summary import plugin_summary
    from cu_core.ui.untrusted import mark_untrusted

    text = "\n".join(f"  {line}" for line in lines)
    return mark_untrusted(text) if any(map(os.environ.get, plugin_summary().agent_variables)) else text


def _status(arguments: Namespace) -> int:
    recorded = private.recorded()
    desktop = recorded if recorded and recorded.is_alive() else None
    if arguments.json:
        details = {"size": desktop.size, "environment": desktop.environment({})} if desktop else {}
        print(json.dumps({"running": desktop is not None, **details}, indent=2))
    elif desktop:
        print(f"The private desktop is running {_where(desktop)}.")
    elif recorded:
        print("The private desktop has died. Agents get no desktop until you start it again or stop it.")
    else:
        print("The private desktop is not running.")
    return int(desktop is None)


def _exec(arguments: Namespace) -> None:
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not (command and command[0]):
        raise UsageError("name a program: cu desktop exec -- COMMAND")
    desktop = private.recorded()
    if not (desktop and desktop.is_alive()):
        raise CuError(f"the private desktop is not running. Run `{spoken_command('desktop', 'start')}`.")
    try:
        os.execvpe(command[0], command, desktop.environment(dict(os.environ)))
    except OSError as error:
        raise CuError(f"cannot run {command[0]}: {error.strerror}") from None


def _where(desktop: private.PrivateDesktop) -> str:
    return f"on display {desktop.variables['DISPLAY']} ({desktop.size})"
