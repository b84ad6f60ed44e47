"""Let the agents that `cu stop` stopped use the computer again, without waiting for their turns to end.

It first checks that you are there, as `cu sites allow` does.

example:
  cu resume
"""

from argparse import ArgumentParser, Namespace

from cu_core.approvals.presence import require_presence
from cu_core.relay.status import RelayStatus, ask_relays


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--unattended", action="store_true", help="on a disposable machine: do not ask")


def run(arguments: Namespace) -> None:
    relays = ask_relays("status", {}, RelayStatus).given
    if not any(session.stopped for relay in relays for session in relay.sessions):
        print("No agent is stopped.")
        return
    require_presence("let stopped agents use the computer again", unattended=arguments.unattended)
    print(f"Resumed {sum(ask_relays('resume', {}, int).given)} conversation(s). Tell the agent to go on.")
