import argparse
import os
import subprocess
import sys

from benchmarks import browser, commands, flows, operations, reading, relay, watch


def desktop(rounds):
    """In a process of its own, since cua-driver takes its display from the environment."""
    subprocess.run([sys.executable, "-m", "benchmarks.desktop", "--rounds", str(rounds)], check=True)


PARTS = {
    "start": browser.start,
    "pages": browser.pages,
    "manuals": reading.manuals,
    "viewport": reading.viewport,
    "operations": operations.operations,
    "flows": flows.flows,
    "interfaces": commands.interfaces,
    "shims": commands.shims,
    "desktop": desktop,
    "relay": relay.relay,
    "commands": commands.commands,
    "watch": watch.watched,
}


def wayland(rounds):
    from benchmarks import wayland

    wayland.compare(rounds)


parser = argparse.ArgumentParser(prog="./dev bench")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--rounds", type=int, default=7)
parser.add_argument("--all", action="store_true", help="also the part wayland, which needs large packages")
arguments = parser.parse_args()
PARTS |= {"wayland": wayland} if arguments.all else {}
for part in arguments.parts or PARTS:
    PARTS[part](arguments.rounds)
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}")
