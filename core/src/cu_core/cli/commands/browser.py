"""Drive the browser from a shell. `cu browser COMMAND --help` describes a command.

Sites need the same approval as an agent's, unless you type the command at a terminal and it runs on cu's own
profile. Each --session has its own current tab.

examples:
  cu browser open example.com
  cu browser snapshot --interactive
  cu browser type e4 Ada Lovelace --submit
  cu browser attach
"""

import argparse
import json
import math
import os
import sys
from typing import Any

from cu_core.browser.clients.blocking import send_command
from cu_core.cli.browser_commands import COMMANDS, Argument
from cu_core.errors import CuError, UsageError, warn

HTTP_PORT = 3457
_AGENT_MARKS = ("AI_AGENT", "CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI")
"""Variables that harnesses set for the commands that their models run."""
_COMMON: tuple[Argument, ...] = (
    ("--json", {"action": "store_true", "help": "print the result as JSON"}),
    ("--session", {"metavar": "NAME", "help": "default: $CU_BROWSER_SESSION, or `default`"}),
)


def configure(parser: argparse.ArgumentParser) -> None:
    # Only the chosen command's parser is built.
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
    parser.add_argument(
        "words", nargs=argparse.REMAINDER, metavar="…", help=argparse.SUPPRESS
    ).required = False
    parser.epilog = "commands:\n" + "\n".join(
        f"  {name:<18} {each.summary}" for name, each in COMMANDS.items()
    )


def run(arguments: argparse.Namespace) -> int:
    name = arguments.command
    # From the command line itself: argparse drops a `--` that comes first.
    body = _parse(name, sys.argv[sys.argv.index(name, 2) + 1 :])
    as_json, session = body.pop("json"), body.pop("session", None) or os.environ.get("CU_BROWSER_SESSION")
    if name == "serve":
        return _serve(body.get("port", HTTP_PORT))
    if name == "token":
        from cu_core.browser.http.bearer import bearer_token

        token = bearer_token(renew="renew" in body)
        print(json.dumps({"token": token}) if as_json else token)
        return 0
    if name == "reset" and not body.pop("force", False):
        _confirm_reset()
    route = COMMANDS[name].route or name
    body.update({"kind": name} if route == "act" else {})
    reply = send_command(route, body, session or "default", is_typed=_is_typed(), as_text=not as_json)
    if as_json:
        print(json.dumps(reply["fields"], indent=2, ensure_ascii=False))
    elif reply["failed"] and name != "doctor":
        raise CuError(reply["text"])
    elif reply["text"]:
        print(reply["text"], flush=True)
    for notice in reply.get("notices", ()):
        warn(notice)
    return int(reply["failed"])


def _is_typed() -> bool:
    """Output may be piped, as to `grep`. Some harnesses give every command a terminal."""
    return os.isatty(0) and os.isatty(2) and not any(map(os.environ.get, _AGENT_MARKS))


def _parse(name: str, words: list[str]) -> dict[str, Any]:
    command = COMMANDS[name]
    parser = argparse.ArgumentParser(f"cu browser {name}", description=command.summary, allow_abbrev=False)
    takes = {"-h": 0, "--help": 0}
    for word, options in (*command.arguments, *_COMMON):
        count = parser.add_argument(word, **options).nargs
        if word.startswith("-"):
            takes[word] = count if isinstance(count, int) else 1
    text = next((word for word, options in command.arguments if options.get("nargs") == "*"), None)
    found = vars(parser.parse_args(_flags_first(words, takes) if text else words))
    body = {field: value for field, value in found.items() if value not in (None, [])}
    if text in body:
        body[text] = " ".join(body[text]).replace("\0", "")
    elif text and name != "dialog":
        parser.error(f"{text} required")
    for number in (*body.values(), *body.get("clip", ())):
        if isinstance(number, float) and not math.isfinite(number):
            parser.error(f"{number} is not a number")
    if "paths" in body:
        body["paths"] = [os.path.abspath(path) for path in body["paths"]]
    if "folder" in body:
        body["folder"] = os.path.abspath(body["folder"])
    return body


def _flags_first(words: list[str], takes: dict[str, int]) -> list[str]:
    """Whatever is not one of the command's own flags is text, and so is everything after `--`."""
    flags: list[str] = []
    text: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            text += rest
        elif word.partition("=")[0] in takes:
            flags += [word, *(value for _, value in zip(range(takes.get(word, 0)), rest, strict=False))]
        else:
            text.append(word)
    # A mark that no argument can hold keeps argparse from taking text for a flag.
    return [*(f"\0{word}" if word.startswith("-") else word for word in text), *flags]


def _confirm_reset() -> None:
    if not _is_typed():
        raise UsageError("reset deletes the logins in cu's own browser profile. Add --force to confirm.")
    print(
        "Delete cu's own browser profile, with its logins, and the screenshots? [y/N] ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CuError("nothing was deleted")


def _serve(port: int) -> int:
    import anyio

    from cu_core.browser.http.server import serve

    if not 0 <= port <= 65535:
        raise UsageError(f"{port} is not a port")
    anyio.run(serve, port)
    return 0
