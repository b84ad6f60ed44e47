"""Says where in a plugin something went wrong."""

import inspect
import os
import sys
from collections.abc import Callable

from cu_core.errors import CuError


class HookFailed(CuError):
    """A plugin's hook raised something unexpected, ran out of time or gave an answer of the wrong type."""


def describe_failure(error: BaseException, module: str, hook: Callable[..., object] | None = None) -> str:
    """The error, and the innermost line of the plugin's own code that it passed, or else where `hook` is defined."""
    words = (
        f"{type(error).__name__}: {getattr(error, 'msg', error) if isinstance(error, SyntaxError) else error}"
    )
    package, place = module.partition(".")[0], hook and _definition_of(hook)
    step = error.__traceback__
    while step:
        owner = step.tb_frame.f_globals.get("__name__", "")
        # cu's own plugins share a package with the code that calls them.
        if owner.partition(".")[0] == package and not owner.startswith(f"{__package__}."):
            place = (step.tb_frame.f_code.co_filename, step.tb_lineno)
        step = step.tb_next
    if isinstance(error, SyntaxError) and error.filename and os.path.exists(error.filename):
        place = (error.filename, error.lineno or 1)
    if place:
        return f"{words} ({place[0]}, line {place[1]})"
    file = getattr(sys.modules.get(module), "__file__", None)
    return f"{words} ({file})" if file else words


def _definition_of(hook: Callable[..., object]) -> tuple[str, int] | None:
    code = getattr(inspect.unwrap(hook), "__code__", None)
    return code and (code.co_filename, code.co_firstlineno)
