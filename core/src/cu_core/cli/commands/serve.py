"""Run the relay on stdio. With no harness it is a plain MCP server.

example:
  cu serve --harness claude-code
"""

from argparse import ArgumentParser, Namespace

from cu_core.relay.server import serve
from cu_core.system.awake_loop import run_awake


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--harness", metavar="NAME", help="load this harness's adapter")


def run(arguments: Namespace) -> None:
    run_awake(serve, arguments.harness)
