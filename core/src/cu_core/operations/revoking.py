"""Ends an operation as soon as an approval that it rests on is taken back."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import anyio

from cu_core.contract.approval import Target, as_name, subject_of
from cu_core.errors import Refused, Unavailable

CHECK_SECONDS = 0.02


@contextmanager
def ending_on_revoke(
    standing: Callable[[], Sequence[Target]], granted: Callable[[list[Target]], Awaitable[list[bool]]]
) -> Iterator[None]:
    """`standing` gives the targets that the operation has had approved so far, other than for this once."""
    revoked: list[Target] = []
    watcher: list[asyncio.Task[None]] = []

    async def watch() -> None:
        with suppress(Unavailable):
            while not revoked:
                if targets := list(dict.fromkeys(standing())):
                    revoked.extend(
                        each for each, yes in zip(targets, await granted(targets), strict=True) if not yes
                    )
                await anyio.sleep(0 if revoked else CHECK_SECONDS)
            scope.cancel()

    # Most operations are over before the first check, and a timer costs them far less than a task group would.
    timer = asyncio.get_running_loop().call_later(
        CHECK_SECONDS, lambda: watcher.append(asyncio.create_task(watch()))
    )
    try:
        with anyio.CancelScope() as scope:
            yield
    finally:
        timer.cancel()
        for task in watcher:
            task.cancel()
    if scope.cancelled_caught:
        raise Refused(
            f"not approved: {as_name(subject_of(revoked[0]).id)}. The user took the approval back, so this step was "
            "stopped part of the way through. Do not reach it another way."
        )
