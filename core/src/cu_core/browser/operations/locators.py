"""Operations that find elements by description, and wait for them. The steps are those of `page/locators.js`."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

import anyio
from msgspec import Meta

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PAGE_OUT_OF_REACH, DocumentChanged, PageRefusal, StaleIndex
from cu_core.browser.operations import mouse
from cu_core.browser.operations.positions import Within, aiming
from cu_core.browser.operations.screenshots import Box, on_page
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError, Gone, TimedOut
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import SomeText, TimeoutMs

T = TypeVar("T")
POLL_SECONDS = 0.03
Steps = Annotated[list[Params], Meta(min_length=1, max_length=100)]
Property = Literal[
    "index", "handle", "count", "visible", "enabled", "editable", "checked", "focused", "innerText", "textContent",
    "html", "innerHTML", "document", "aria", "box", "attribute", "value", "empty", "frame", "style",
    "inViewport",
]  # fmt: skip
State = Literal["visible", "hidden", "attached", "detached"]
Need = Literal["attached", "visible", "ready", "pointer", "hover"]


class _NotYet(Exception):
    """One attempt failed for a reason that may pass."""


class _NoMatch(_NotYet):
    pass


async def _poll(
    attempt: Callable[[], Awaitable[T]],
    what: str,
    timeout_ms: float,
    describe_miss: Callable[[], Awaitable[str]] | None = None,
) -> T:
    seconds = timeout_ms / 1000
    deadline, why = anyio.current_time() + seconds, _NotYet("the page kept changing")
    while True:
        try:
            with suppress(DocumentChanged):
                return await attempt()
        except _NotYet as error:
            why = error
        if anyio.current_time() >= deadline:
            more = await describe_miss() if describe_miss and isinstance(why, _NoMatch) else ""
            raise TimedOut(f"gave up on {what} after {seconds:g} s: {why}{more and f'. {more}.'}")
        await anyio.sleep(POLL_SECONDS)


async def scope_of(access: TabAccess, steps: Steps) -> tuple[Document | None, list[Params]]:
    """The document that the steps lead into, or None if a frame is not there; and the steps left."""
    document, own = await access.enter(), []
    for step in steps:
        if step.get("by") != "frame":
            own.append(step)
            continue
        if "id" in step:
            if (frame := access.tab.frames.by_id.get(str(step["id"]))) is None:
                raise Gone("the frame has left the page")
            for each in reversed(list(frame.lineage())):
                document = await access.enter(each.document)
            continue
        await document.introduce_frames()
        holders = await document.counting("query", own, "index")
        if len(holders) > 1:
            raise CuError(f"the frame locator matches {len(holders)} elements. Narrow it.")
        if not (holders and (frame_id := await document.call("frameAt", holders[0]))):
            return None, []
        document, own = await access.enter_frame(frame_id), []
    if own and own[0].get("by") == "holder":
        await document.introduce_frames()
    return document, own


@operation("locator.query", "read", None)
async def query(access: TabAccess, steps: Steps, property: Property, argument: str = "") -> list[Any]:
    """A property of every match."""
    document, own = await scope_of(access, steps)
    return list(await document.counting("query", own, property, argument)) if document else []


async def _described(access: TabAccess, steps: Steps) -> str:
    """What the steps match, or nearly do."""
    with suppress(*PAGE_OUT_OF_REACH):
        document, own = await scope_of(access, steps)
        return str(await document.call("describeMatches", own)) if document else "The frame is not there"
    return ""


async def _only(access: TabAccess, steps: Steps, label: str, property: Property, argument: str) -> Any:
    document, own = await scope_of(access, steps)
    if document and property == "frame":
        await document.introduce_frames()
    count, value = await document.counting("queryOnly", own, property, argument) if document else (0, None)
    if count > 1:
        listed = await _described(access, steps)
        raise CuError(f"{label} matches {count} elements: {listed}. Narrow it, or use first() or nth().")
    if not (document and count):
        raise _NoMatch("nothing matches")
    if property == "box" and value:
        return await on_page(document.frame, Box(*value))
    return value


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
    position: Within = None,
) -> Any:
    """A property of the one match, once it is there and fit for what is to be done."""

    async def attempt() -> Any:
        found = await _only(access, steps, label, property, argument)
        try:
            if need not in ("attached", "hover") and (
                why := await (await access.element(found)).call("whyUnfit", found, need)
            ):
                raise _NotYet(why)
            if need in ("pointer", "hover"):
                async with aiming(access, found, position):
                    await mouse.spot_of(access, found, enabled=need == "pointer")
        except (PageRefusal, StaleIndex) as refusal:
            raise _NotYet(str(refusal)) from None
        return found

    return await _poll(attempt, label, timeout, partial(_described, access, steps))


@operation("locator.waitFor", "wait", None)
async def wait_for(
    access: TabAccess, steps: Steps, label: str, timeout: TimeoutMs, state: State = "visible"
) -> None:
    """Wait until a match is in that state."""

    async def attempt() -> None:
        shown = await query(access, steps, "visible")
        is_there = any(shown) if state in ("visible", "hidden") else bool(shown)
        if is_there != (state in ("visible", "attached")):
            raise _NotYet(f"it is not {state}") if shown else _NoMatch(f"it is not {state}: nothing matches")

    await _poll(attempt, label, timeout, partial(_described, access, steps))


@operation(
    "tab.waitForText",
    "wait",
    Command(says="found {text}"),
)
async def wait_for_text(access: TabAccess, text: SomeText, *, timeout: TimeoutMs = 30_000) -> None:
    """Wait until the page shows some text."""

    async def attempt() -> None:
        if not await (await access.enter()).call("showsText", text):
            raise _NotYet("the page does not show it")

    await _poll(attempt, f"the text {text[:200]!r}", timeout)
