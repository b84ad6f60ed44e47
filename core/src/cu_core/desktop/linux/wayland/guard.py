"""The input guard: a process that releases keys and buttons if the runtime is killed.

KWin keeps a key down after the session that pressed it has ended, and only that session may release it. So the guard
shares the runtime's connection, and holds the messages to write on it.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence

from cu_core.system.launching import module_command

STEP_SECONDS = 0.05
"""The portal handles each call on a thread of its own, and drops those of a caller that has gone."""
LINGER_SECONDS = 2


class SeatGuard:
    """The guard of one connection."""

    def __init__(self, descriptor: int) -> None:
        self._process = subprocess.Popen(
            module_command(__name__, str(descriptor)),
            pass_fds=[descriptor],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # A relay kills the runtime's whole group.
        )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def save(self, messages: Sequence[bytes]) -> None:
        """Call it before pressing anything, and after releasing it."""
        assert self._process.stdin
        self._process.stdin.write(json.dumps([each.hex() for each in messages]).encode() + b"\n")

    def close(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()


def _main(descriptor: int) -> None:
    messages: list[str] = []
    for line in sys.stdin.buffer:
        messages = json.loads(line)
    for message in messages:
        time.sleep(STEP_SECONDS)
        os.write(descriptor, bytes.fromhex(message))
    time.sleep(LINGER_SECONDS if messages else 0)


if __name__ == "__main__":
    _main(int(sys.argv[1]))
