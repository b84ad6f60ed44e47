import time

from support.home import PATIENCE


def until(condition, explain=lambda: "", seconds=PATIENCE):
    """For effects that raise no event of their own, such as a process's exit or a terminal's screen."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting. {explain()}"
        time.sleep(0.02)
    return found
