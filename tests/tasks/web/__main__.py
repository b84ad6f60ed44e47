"""Plays the web tasks and prints the score. From tests/: python -m tasks.web"""

import argparse
import itertools
import sys
import time
from contextlib import closing, nullcontext

from support.client import Client
from support.home import Home
from tasks.web import in_apps, in_widgets  # noqa: F401 (they declare the tasks)
from tasks.web.playing import TASKS, play
from tasks.web.replaying import replay


def main():
    parser = argparse.ArgumentParser(prog="python -m tasks.web", description=__doc__)
    parser.add_argument(
        "starts", nargs="*", metavar="TASK", help="the start of a name. The default is every task"
    )
    parser.add_argument("--transcripts", action="store_true", help="print every task's cells")
    parser.add_argument(
        "--flows",
        action="store_true",
        help="record each that changes something as a flow, and judge its replay",
    )
    options = parser.parse_args()
    if not (names := [name for name in TASKS if name.startswith(tuple(options.starts or [""]))]):
        parser.error(f"no such task. The tasks: {', '.join(TASKS)}")
    names, done = [name for name in names if TASKS[name].values or not options.flows], 0
    with closing(Home()) as home, closing(Client(home, CU_POLICY="auto")) as agent:
        for kind, own in itertools.groupby(names, lambda name: TASKS[name].app):
            with nullcontext() if options.flows else closing(kind()) as app:
                for name in own:
                    began = time.monotonic()
                    outcome = replay(agent, name) if options.flows else play(agent, app, name)
                    done += outcome.is_done
                    state, seconds = "done" if outcome.is_done else "FAILED", time.monotonic() - began
                    print(f"{name:32}{state:8}{outcome.printed:7} bytes{seconds:6.1f} s", flush=True)
                    if options.transcripts or not outcome.is_done:
                        print(outcome.transcript, flush=True)
    print(f"{done} of {len(names)} tasks done")
    return 0 if done == len(names) else 1


sys.exit(main())
