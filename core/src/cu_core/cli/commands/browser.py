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
from cu_core.errors import CuError, Refused, Unavailable, UsageError, warn
from cu_core.plugins.summary import plugin_summary
from cu_core.system.terminals import is_terminal
from cu_core.ui.untrusted import mark_untrusted

HTTP_PORT = 3457
# Written by `./dev generate` from the operations' declarations, which take longer to import than a command to run.
with open(os.path.join(os.path.dirname(__file__), "browser.json"), "rb") as _file:
    COMMANDS: dict[str, dict[str, Any]] = json.load(_file)
_TYPES: dict[str, Any] = {"int": int, "float": float, "path": os.path.abspath}
_COMMON: dict[str, dict[str, Any]] = {
    "--json": {"action": "store_true", "help": "print the result as JSON"},
    "--session": {"metavar": "NAME", "help": "default: $CU_BROWSER_SESSION, or `default`"},
}


def configure(parser: argparse.ArgumentParser) -> None:
    # Only the chosen command's parser is built.
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
    parser.add_argument(
        "words", nargs=argparse.REMAINDER, metavar="…", help=argparse.SUPPRESS
    ).required = False
    parser.epilog = "commands:\n" + "\n".join(
        f"  {name:<18} {each['summary']}" for name, each in COMMANDS.items()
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
    plugins = plugin_summary()
    is_agent = any(map(os.environ.get, plugins.agent_variables))
    # Only stdin and stderr count, since a person may pipe the output. Some harnesses give every command a terminal.
    is_typed = is_terminal(0) and is_terminal(2) and not is_agent
    if name == "reset" and not body.get("force"):
        body["force"] = _confirm_reset(is_typed)
    sender = {
        "session": session or "default",
        "is_typed": is_typed,
        "watches_operations": plugins.watches_operations,
    }
    # What a page says reaches an agent only between markers. JSON is for programs, and holds it as data.
    marked = mark_untrusted if is_agent and not as_json else str
    try:
        reply = send_command(COMMANDS[name].get("alias_of", name), body, sender, as_text=not as_json)
        if reply["failed"] and not as_json and name != "doctor":
            raise CuError(reply["text"])
    except (Refused, Unavailable):
        raise
    except CuError as error:
        raise CuError(marked(str(error))) from None
    if as_json:
        print(json.dumps(reply["fields"], indent=2, ensure_ascii=False))
    elif reply["text"]:
        print(marked(reply["text"]), flush=True)
    for notice in reply.get("notices", ()):
        warn(marked(notice))
    return int(reply["failed"])


def _parse(name: str, words: list[str]) -> dict[str, Any]:
    arguments = {**COMMANDS[name]["arguments"], **_COMMON}
    parser = argparse.ArgumentParser(
        f"cu browser {name}", description=COMMANDS[name]["description"], allow_abbrev=False
    )
    takes = {"-h": 0, "--help": 0}
    for word, options in arguments.items():
        converted = {"type": _TYPES[options["type"]]} if "type" in options else {}
        if isinstance(options.get("metavar"), list):
            converted["metavar"] = tuple(options["metavar"])
        count = parser.add_argument(word, **{**options, **converted}).nargs
        if word.startswith("-"):
            takes[word] = count if isinstance(count, int) else 1
    text = next((word for word, options in arguments.items() if options.get("nargs") == "*"), None)
    found = vars(parser.parse_args(_flags_first(words, takes) if text else words))
    body = {field: value for field, value in found.items() if value not in (None, [])}
    if text in body:
        body[text] = " ".join(body[text]).replace("\0", "")
    elif text and not COMMANDS[name].get("text_is_optional"):
        parser.error(f"{text} required")
    for number in (*body.values(), *body.get("clip", ())):
        if isinstance(number, float) and not math.isfinite(number):
            parser.error(f"{number} is not a number")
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
    # A leading NUL keeps argparse from taking text for a flag. No real argument holds one, so `_parse` can strip it.
    return [*(f"\0{word}" if word.startswith("-") else word for word in text), *flags]


def _confirm_reset(is_typed: bool) -> bool:
    if not is_typed:
        raise UsageError("reset deletes the logins in cu's own browser profile. Add --force to confirm.")
    print(
        "Delete cu's own browser profile, with its logins, and the screenshots? [y/N] ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CuError("nothing was deleted")
    return True


def _serve(port: int) -> int:
    from cu_core.browser.http.server import serve
    from cu_core.system.awake_loop import run_awake

    if not 0 <= port <= 65535:
        raise UsageError(f"{port} is not a port")
    run_awake(serve, port)
    return 0
