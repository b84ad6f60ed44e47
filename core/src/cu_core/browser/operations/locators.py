"""Operations that find elements by description, and wait for them. The steps are those of `page/locators.js`."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

import anyio
from msgspec import Meta

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged, PageRefusal, StaleIndex
from cu_core.browser.operations import mouse
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError, TimedOut
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import SomeText, TimeoutMs

T = TypeVar("T")
POLL_SECONDS = 0.03
Steps = Annotated[list[Params], Meta(min_length=1, max_length=100)]
Property = Literal[
    "index",
    "count",
    "visible",
    "enabled",
    "checked",
    "innerText",
    "textContent",
    "html",
    "attribute",
    "value",
]
State = Literal["visible", "hidden", "attached", "detached"]
Need = Literal["attached", "ready", "pointer", "hover"]


class _NotYet(Exception):
    """One attempt failed for a reason that may pass."""


async def _poll(attempt: Callable[[], Awaitable[T]], what: str, timeout_ms: float) -> T:
    seconds = timeout_ms / 1000
    deadline, why = anyio.current_time() + seconds, "the page kept changing"
    while True:
        try:
            with suppress(DocumentChanged):
                return await attempt()
        except _NotYet as error:
            why = str(error)
        if anyio.current_time() >= deadline:
            raise TimedOut(f"gave up on {what} after {seconds:g} s: {why}")
        await anyio.sleep(POLL_SECONDS)


async def scope_of(access: TabAccess, steps: Steps) -> tuple[Document | None, list[Params]]:
    """The document that the steps lead into, or None if a frame is not there; and the steps left."""
    document, own = await access.enter(), []
    for step in steps:
        if step.get("by") != "frame":
            own.append(step)
            continue
        await document.introduce_frames()
        holders = await document.counting("query", own, "index")
        if len(holders) > 1:
            raise CuError(f"the frame locator matches {len(holders)} elements. Narrow it.")
        if not (holders and (frame_id := await document.call("frameAt", holders[0]))):
            return None, []
        document, own = await access.enter_frame(frame_id), []
    return document, own


@operation("locator.query", "read", None)
async def query(access: TabAccess, steps: Steps, property: Property, argument: str = "") -> list[Any]:
    """A property of every match."""
    document, own = await scope_of(access, steps)
    return list(await document.counting("query", own, property, argument)) if document else []


@operation("locator.queryOne", "read", not_in_commands="commands name an element by its ref")
async def query_one(
    access: TabAccess,
    steps: Steps,
    label: str,
    timeout: TimeoutMs,
    *,
    property: Property = "index",
    argument: str = "",
    need: Need = "attached",
) -> Any:
    """A property of the one match, once it is there and fit for what is to be done."""

    async def attempt() -> Any:
        found = await query(access, steps, property, argument)
        if len(found) > 1:
            raise CuError(f"{label} matches {len(found)} elements. Narrow it, or use first() or nth().")
        if not found:
            raise _NotYet("nothing matches")
        try:
            if need in ("pointer", "hover"):
                await mouse.spot_of(access, found[0], enabled=need == "pointer")
            elif need == "ready" and not await (await access.element(found[0])).call("isReady", found[0]):
                raise _NotYet("it is hidden or disabled")
        except (PageRefusal, StaleIndex) as refusal:
            raise _NotYet(str(refusal)) from None
        return found[0]

    return await _poll(attempt, label, timeout)


@operation("locator.waitFor", "wait", None)
async def wait_for(
    access: TabAccess, steps: Steps, label: str, timeout: TimeoutMs, state: State = "visible"
) -> None:
    """Wait until a match is in that state."""

    async def attempt() -> None:
        shown = await query(access, steps, "visible")
        is_there = any(shown) if state in ("visible", "hidden") else bool(shown)
        if is_there != (state in ("visible", "attached")):
            raise _NotYet(f"it is not {state}")

    await _poll(attempt, label, timeout)


@operation(
    "tab.waitForText",
    "wait",
    Command(says="found {text}"),
    not_in_js="a cell has `getByText(text).waitFor()`",
)
async def wait_for_text(access: TabAccess, text: SomeText, *, timeout: TimeoutMs = 30_000) -> None:
    """Wait until the page shows some text."""

    async def attempt() -> None:
        if not await (await access.enter()).call("showsText", text):
            raise _NotYet("the page does not show it")

    await _poll(attempt, f"the text {text[:200]!r}", timeout)
