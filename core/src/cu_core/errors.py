"""The kinds of failure. Code tells them apart by class, or across processes by `kind`, and never by the message.

CuError             failed: anything that is none of the below
├─ BadInput         bad_input: an argument is wrong, so the same call will fail again
│  └─ UsageError    the command line is wrong
├─ Refused          refused: a person, a policy or a plugin does not allow it
├─ Gone             gone: the tab, page, window or element is no longer there
├─ Blocked          blocked: something is in the way, such as a dialog, a cover or another agent
├─ TimedOut         timed_out: what was waited for did not happen
├─ Unavailable      unavailable: the browser, an app or another process cannot be reached
└─ FileProblem      a file cannot be read, parsed or written
"""

import os
import sys


class CuError(Exception):
    """A failure whose message names the cause and, where there is one, the fix. It is shown as it is."""

    kind = "failed"


class BadInput(CuError):
    """An argument is wrong, so the same call will fail again."""

    kind = "bad_input"


class UsageError(BadInput):
    """The command line is wrong. cu exits with 2."""


class Refused(CuError):
    """A person, a policy or a plugin does not allow it."""

    kind = "refused"


class Gone(CuError):
    """The tab, page, window or element is no longer there."""

    kind = "gone"


class Blocked(CuError):
    """Something is in the way, such as a dialog, a covering element or another agent."""

    kind = "blocked"


class TimedOut(CuError):
    """What was waited for did not happen in time."""

    kind = "timed_out"


class Unavailable(CuError):
    """The browser, an app or another process cannot be reached."""

    kind = "unavailable"


class FileProblem(CuError):
    """The file at `path` cannot be read, parsed or written."""

    def __init__(self, path: os.PathLike[str], message: str) -> None:
        super().__init__(message)
        self.path = path


ERROR_KIND = "cu/kind"
"""The key under which a JSON-RPC error's `data` names its kind."""
ERROR_KINDS = {each.kind: each for each in (BadInput, Refused, Gone, Blocked, TimedOut, Unavailable)}


def warn(message: str) -> None:
    """Print a line for the user on stderr, with `cu:` in front."""
    print(f"cu: {message}", file=sys.stderr, flush=True)


def report_fault(error: Exception, work: str) -> str:
    """Print the traceback of an exception that nothing expected, and return a message for the caller."""
    import traceback

    traceback.print_exception(error)
    return f"a fault in cu while handling {work}: {error!r}"
