"""The `cu` command. Only the chosen subcommand's module is imported, which keeps every one quick to start."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Container
from importlib import import_module

from cu_core import __version__
from cu_core.errors import CuError, UsageError, warn

COMMANDS = {
    "setup": "register cu with your agent harnesses",
    "uninstall": "take out what setup put in",
    "demo": "watch cu do a task on a bundled page",
    "run": "run one cell of JavaScript, as an agent would",
    "flows": "list and run the tasks that agents have saved",
    "apps": "list, allow and revoke apps",
    "sites": "list, allow and revoke sites",
    "cross-turn": "let subagents work past their parent's turn",
    "watch": "see what agents are doing, and take over",
    "stop": "stop what agents are doing",
    "resume": "let stopped agents go on",
    "browser": "drive the browser from a shell, or over HTTP",
    "desktop": "a private virtual desktop, on Linux",
    "status": "the runtime, the settings and live sessions",
    "log": "what agents have done",
    "doctor": "check that everything works",
    "update": "upgrade cu from where it was installed",
    "adapters": "list, add, remove and write adapters",
    "completion": "print a completion script for your shell",
    "serve": "the MCP server that harnesses start",
    "hook": "pass a harness's hook on to its relay",
    "runtime": "the built-in runtime, on stdio",
}
EXAMPLES = """examples:
  cu setup                     choose your harnesses
  cu sites allow example.com   approve a site beforehand
  cu stop                      stop every agent now

Each command has its own --help."""


def main() -> int:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & {*sys.argv}:
        # No parser: that takes time, and its exit status 2 would tell a harness to block the prompt.
        from cu_core.cli.commands.hook import pass_on

        pass_on(sys.argv[2:])
    gc.set_threshold(20_000)  # Imports make many objects and no garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.platform == "win32":
        _undo_windows_defaults()
    try:
        parser = build_parser(sys.argv[1:2])
        if not sys.argv[1:]:
            parser.print_help(sys.stderr)
            return 2
        arguments = parser.parse_args()
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
        return 1
    except (CuError, OSError) as error:
        warn(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()  # This skips a slow, needless collection as Python exits.


def _undo_windows_defaults() -> None:
    # Windows looks for a program in the current folder first, where an agent's project may hold anything.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)  # A pipe would get the ANSI code page.


def build_parser(detailed: Container[str]) -> argparse.ArgumentParser:
    """Only the commands in `detailed` get their arguments."""
    parser = argparse.ArgumentParser(
        prog="cu",
        description="Computer use for any agent harness, with a person approving each app and site.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"cu {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name in detailed:
            module = import_module(f"cu_core.cli.commands.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser
