"""A real terminal: a private tmux server."""

import itertools
import re
import shlex

from support.waiting import until

_numbers = itertools.count()


class Terminal:
    def __init__(self, home, *command, size=(160, 60), **variables):
        self._home = home
        self._socket = home.path / f"tmux{next(_numbers)}"
        environment = [f"{name}={value}" for name, value in {**home.env, **variables}.items()]
        line = shlex.join(["env", "-i", *environment, *map(str, command)])
        self._tmux(
            "new-session", "-d", "-x", size[0], "-y", size[1], f"trap : INT; {line}; echo EXITED $?; cat"
        )

    def _tmux(self, *arguments):
        return self._home.run("tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments).stdout

    def screen(self):
        return self._tmux("capture-pane", "-p", "-J")

    def wait_for(self, pattern):
        return until(
            lambda: re.search(pattern, self.screen()), lambda: f"No {pattern!r} in:\n{self.screen()}"
        )

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def type(self, text):
        self._tmux("send-keys", "-l", text)

    def exit_code(self):
        return int(self.wait_for(r"EXITED (\d+)")[1])
