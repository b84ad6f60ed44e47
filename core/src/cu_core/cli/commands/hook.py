"""Pass the JSON on stdin to the relay of the harness that runs this. Setup puts it in a harness's command hooks.

Whatever happens, it prints a JSON object and exits with 0, within five seconds.

example:
  cu hook gemini turn.ended
"""

import _thread
import json
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import NoReturn

LIMIT_SECONDS = 5
OTHERS_SECONDS = 0.3
"""Once one relay has taken it, how long to stay for any other that the same harness started."""
MAX_TEXT = 4096
"""Longer fields, such as a prompt, are cut. They say nothing about a turn."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("harness", metavar="HARNESS")
    parser.add_argument("event", metavar="EVENT", help="a name that the harness's adapter knows")
    parser.add_argument("home", nargs="?", metavar="HOME", help="the relay's CU_HOME")


def run(arguments: Namespace) -> None:
    pass_on([arguments.harness, arguments.event, *filter(None, [arguments.home])])


def pass_on(words: list[str]) -> NoReturn:
    answer: dict[str, object] = {}
    finishing = _thread.allocate_lock()

    def finish(after: float = 0) -> NoReturn:
        time.sleep(after)
        with finishing, suppress(OSError):
            os.write(1, json.dumps(answer).encode() + b"\n")
            os._exit(0)
        os._exit(0)

    if len(words) < 2:
        with suppress(OSError):
            os.write(2, b"cu: this hook was not passed on. Write: cu hook HARNESS EVENT [HOME]\n")
        finish()
    _thread.start_new_thread(finish, (LIMIT_SECONDS,))
    try:
        from cu_core.relay.sockets import hook_prefix, replies

        harness, event, *home = words
        if home:
            os.environ["CU_HOME"] = home[0]
        params = {"harness": harness, "event": event, "payload": _payload(), "pid": os.getpid()}
        request = json.dumps({"id": 1, "method": "hook", "params": params}).encode()
        for _, reply in replies(request, LIMIT_SECONDS, hook_prefix(harness)):
            if result := json.loads(reply or "{}").get("result"):
                answer.update(result["answer"])
                _thread.start_new_thread(finish, (OTHERS_SECONDS,))
    except BaseException as error:
        with suppress(OSError):
            os.write(2, f"cu: this hook was not passed on: {error!r}\n".encode())
    finish()


def _payload() -> dict[str, object]:
    text = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    with suppress(ValueError):
        if isinstance(payload := json.loads(text), dict):
            return {
                # Half of a surrogate pair is valid in JSON, but not on the way to a relay.
                key: value[:MAX_TEXT].encode(errors="replace").decode() if isinstance(value, str) else value
                for key, value in payload.items()
            }
    return {}
