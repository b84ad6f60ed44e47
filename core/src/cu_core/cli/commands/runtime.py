"""Run the built-in runtime on stdio. The relay starts this, here or on another machine.

It keeps no grants, and asks its client before each operation on an app or a site.

example, in config.toml:
  runtime = "command"
  runtime_command = ["ssh", "vm", "~/.local/bin/cu", "runtime"]
"""

from argparse import ArgumentParser, Namespace

from cu_core.runtimes.builtin.server import serve
from cu_core.system.awake_loop import run_awake


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--no-apps", action="store_true", help="offer only tabs, as the browser_js tool does")


def run(arguments: Namespace) -> None:
    run_awake(serve, not arguments.no_apps)
