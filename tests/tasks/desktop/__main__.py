"""Plays the desktop tasks and prints the score. From tests/: python -m tasks.desktop"""

import argparse
import sys
import time
from contextlib import closing

from support.desktop import Desk
from support.home import Home
from tasks.desktop.catalogue import TASKS
from tasks.desktop.playing import play
from tasks.desktop.replaying import replay


def main():
    parser = argparse.ArgumentParser(prog="python -m tasks.desktop", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="the default is every task")
    parser.add_argument(
        "--transcripts", action="store_true", help="print every task's cells, not only a failed one's"
    )
    parser.add_argument("--flows", action="store_true", help="record each as a flow, and judge its replay")
    options = parser.parse_args()
    if unknown := set(options.tasks) - TASKS.keys():
        parser.error(f"no task {', '.join(sorted(unknown))}. The tasks: {', '.join(TASKS)}")
    names, done = options.tasks or list(TASKS), 0
    with closing(Home()) as home, closing(Desk(home)) as desk:
        for name in names:
            began, outcome = time.monotonic(), (replay if options.flows else play)(desk, name)
            done += outcome.is_done
            print(
                f"{name:32}{'done' if outcome.is_done else 'FAILED':8}{len(TASKS[name].cells)} cells"
                f"{outcome.printed:7} bytes{time.monotonic() - began:6.1f} s",
                flush=True,
            )
            if options.transcripts or not outcome.is_done:
                print(outcome.transcript, flush=True)
    print(f"{done} of {len(names)} tasks done")
    return 0 if done == len(names) else 1


sys.exit(main())
