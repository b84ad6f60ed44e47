"""Say whether Claude Code's subagents may use the computer after their parent's turn has ended.

Claude Code's terminal runs subagents in the background. With this off, they are refused once the parent has answered.

examples:
  cu cross-turn
  cu cross-turn on
"""

from argparse import ArgumentParser, Namespace

from cu_core.approvals.presence import require_presence
from cu_core.errors import warn
from cu_core.settings import load_settings, save_settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("state", nargs="?", choices=["on", "off"])
    parser.add_argument("--unattended", action="store_true", help="on a disposable machine: do not ask")


def run(arguments: Namespace) -> None:
    wanted = arguments.state == "on"
    if wanted:
        require_presence(
            "let subagents use the computer after a turn has ended", unattended=arguments.unattended
        )
    if arguments.state:
        save_settings({"cross_turn": wanted})
    actual = load_settings().cross_turn
    if arguments.state and actual != wanted:
        warn("the setting was saved, but CU_CROSS_TURN overrides it here")
    print(f"Cross-turn is {'on' if actual else 'off'}.")
