"""What an operation notes about itself as it runs, so that it can be saved in a flow."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct

from cu_core.operations.parameters import Named


class Aim(Struct):
    """An element that was given by its index."""

    names: list[str | Named] = []
    """The first was checked to fit this element alone. The rest name its row by other texts."""
    is_checked_in_part: bool = False
    """The page was too large to search it all without slowing the action."""


class Trace(Struct):
    """The runtime fills in the first three fields, and the operation the others."""

    is_thorough: bool = False
    is_replay: bool = False
    patience_seconds: float = 0
    """How long after an action a missing name is waited for, if that is longer than usual."""
    aims: dict[int, Aim] = {}
    stricter: dict[str, Named] = {}
    """By a name that was given: one that says what it was taken to mean."""
    fields_set: list[str] = []
    """Those of a `fill`, which may fail part of the way."""
    secret_at: list[int] = []
    """Which of them took a password or a card's number. An operation with one text has only 0."""
    url: str = ""
    """Where the tab was beforehand."""
    is_popup: bool = False


_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


def current_trace() -> Trace | None:
    return _current.get()


@contextmanager
def tracing(trace: Trace | None) -> Iterator[None]:
    token = _current.set(trace)
    try:
        yield
    finally:
        _current.reset(token)


def note_secret() -> None:
    if trace := _current.get():
        trace.secret_at.append(len(trace.fields_set))


def note_field_set(name: str) -> None:
    if trace := _current.get():
        trace.fields_set.append(name)


def is_replaying() -> bool:
    return bool((trace := _current.get()) and trace.is_replay)


def patience(usual_seconds: float) -> float:
    """A replay has no model's pauses between its steps, so it waits longer for what is still to appear."""
    trace = _current.get()
    return max(usual_seconds, trace.patience_seconds if trace else 0)
