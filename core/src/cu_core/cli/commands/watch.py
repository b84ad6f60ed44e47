"""Serve a page on loopback that shows what each agent is doing, with Stop and Take over. Ctrl+C ends it.

The address that it prints holds a token, which is new each time. Whoever has it can see and use the agents' tabs.

examples:
  cu watch
  ssh -t -L 3458:127.0.0.1:3458 server '~/.local/bin/cu' watch --port 3458
"""

from argparse import ArgumentParser, Namespace

from cu_core.errors import UsageError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, metavar="N", help="by default 3458, or any free one if that is in use"
    )


def run(arguments: Namespace) -> None:
    if not 0 <= (arguments.port or 0) <= 65535:
        raise UsageError(f"--port takes a number from 0 to 65535, not {arguments.port}")
    import anyio

    from cu_core.watch.server import serve

    anyio.run(serve, arguments.port)
