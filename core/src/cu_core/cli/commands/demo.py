"""Do a whole task on a bundled page, through the real relay and a real browser, and replay it as a flow.
On Linux, first do another in a text editor, on a private desktop.

It needs no account and no harness, and works in a scratch folder, so your settings and profile stay as they are.

example:
  cu demo
"""

from argparse import ArgumentParser, Namespace

import anyio

from cu_core.demo.note import write_note
from cu_core.demo.order import order_tea


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: Namespace) -> None:
    print("A script plays the model.")
    anyio.run(write_note)
    anyio.run(order_tea)
    print("Demo passed.")
