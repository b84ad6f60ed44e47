"""Stop what agents are doing, from any terminal. They are refused for the rest of their turn, or until `cu resume`.

With a target other than `all`, only the agents that are using that app, site or tab are stopped. Otherwise any
`cu browser` command or HTTP request that is running is stopped too.

examples:
  cu stop
  cu stop example.com
"""

import sys
from argparse import ArgumentParser, Namespace

from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.relay.status import RelayStatus, ask_relays


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "target", nargs="?", metavar="TARGET", help="an app's name or id, a site, or a tab's id"
    )


def run(arguments: Namespace) -> None:
    targets = None if arguments.target in (None, "all") else _matching(arguments.target)
    answers = ask_relays("stop", {"targets": targets}, int)
    from cu_core.browser.clients.blocking import (
        stop_running_commands,  # Late, so that it delays no agent's stop.
    )

    count = sum(answers.given) + (0 if targets else stop_running_commands())
    if count or not answers.silent:
        print(f"Stopped {count} agent(s)." if count else "No agent is using the computer.")
    if sum(answers.given):
        from cu_core.system.launching import spoken_command

        print(f"To let them go on, send a new prompt or run: {spoken_command('resume')}", file=sys.stderr)
    if answers.silent:
        raise CuError(_unanswered(answers.silent))


def _unanswered(pids: list[int]) -> str:
    listed = " ".join(map(str, pids))
    return f"these relays did not answer, and may be frozen: {listed}. Ending them stops their agents."


def _matching(typed: str) -> set[Target]:
    from cu_core.approvals.in_use import find_in_use

    answers = ask_relays("status", {}, RelayStatus)
    agents = [agent for relay in answers.given for session in relay.sessions for agent in session.agents]
    try:
        return find_in_use(typed, {used.target: used.name for agent in agents for used in agent.using})
    except CuError as error:
        if answers.silent:  # One of them may be using it.
            raise CuError(f"{error} But {_unanswered(answers.silent)}") from None
        raise
