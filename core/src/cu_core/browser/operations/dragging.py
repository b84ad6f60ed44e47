"""Drags, by the browser's own drag and drop or on a page that follows the mouse."""

from functools import partial
from typing import Annotated

import anyio
from msgspec.structs import replace

from cu_core.browser.chromium import activity, pointer
from cu_core.browser.chromium.pointer import moved, pressed, released
from cu_core.browser.chromium.receipts import Expectation
from cu_core.browser.errors import PageRefusal, StaleIndex
from cu_core.browser.operations.mouse import Spot, pressing, send_at, spot_of, until_it_lands
from cu_core.browser.tabs.access import TabAccess
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import At, Mark

DRAG_STEPS = 8
LONG_PRESS_SECONDS = 0.55
"""Some lists pick an item up only once it has been held."""


@operation(
    "tab.drag",
    "act",
    Command(route="act", fields={"start": "fromRef", "end": "toRef"}, says="dragged {fromRef} to {toRef}"),
)
async def drag(access: TabAccess, start: At, end: Annotated[At, Mark.DROP]) -> None:
    """Drag one element onto another, by the browser's own drag and drop or on a page that follows the mouse. It
    fails if the page does nothing with the drag.
    """
    for hold_seconds in (0, LONG_PRESS_SECONDS):
        async with access.acting():
            if await until_it_lands(start, partial(_drag, access, start, end, hold_seconds)):
                return
            if access.tab.drag is not None:
                raise PageRefusal("the drag began, but the page took no drop at that place")
        if access.tab.dialog:
            return
    raise PageRefusal("the page did not take that as a drag: nothing moved or changed")


async def _drag(access: TabAccess, start: At, end: At, hold_seconds: float, is_first: bool) -> bool:
    tab = access.tab
    if isinstance(end, int):
        await (await access.element(end)).call("box", end)  # Fail before the button is down.
    else:
        await spot_of(access, end)
    activity.trace_changes((await spot_of(access, start, enabled=False)).document)
    async with (
        pointer.intercepting_drags(tab),
        pressing(access, start, pressed("left"), released("left"), "expectDrag", is_first=is_first) as press,
    ):
        await anyio.sleep(hold_seconds)
        try:
            target = await _carry(access, press.spot, start, end)
            with Expectation(target.document) as landing:
                if target.document is not press.spot.document:
                    await landing.begin("expectMove")
                if tab.drag is not None:
                    await access.before_input(target.document)
                    await pointer.drop(tab, target.x, target.y)
                else:
                    await send_at(access, target, [moved(1)])
                press.is_down = False
                await send_at(access, target, [released("left")], after_press=True)
                await target.document.let_page_run(paint=True)
        except BaseException:
            pointer.cancel_drag(tab)
            raise
        await tab.settling.wait()
        return await _was_taken(access, press.expectation, is_by_point=not isinstance(start, int))


async def _carry(access: TabAccess, source: Spot, start: At, end: At) -> Spot:
    try:
        target = await spot_of(access, end, enabled=False, scroll=False)
    except (PageRefusal, StaleIndex):
        # The drag must have begun before the page scrolls, or it would pick up something else.
        await send_at(access, replace(source, x=source.x + 6, y=source.y + 6), [moved(1)])
        target = await spot_of(access, end, enabled=False)
    if isinstance(start, int) and isinstance(end, int) and source.document is target.document:
        across, down = await target.document.call("dropShift", start, end, *target.inside)
        target = replace(target, x=target.x + across, y=target.y + down)
    for step in range(1, DRAG_STEPS + 1):
        x, y = (a + (b - a) * step / DRAG_STEPS for a, b in ((source.x, target.x), (source.y, target.y)))
        if access.tab.drag is None:
            await send_at(access, replace(source, x=x, y=y), [moved(1)])
    await source.document.let_page_run()
    return target


async def _was_taken(access: TabAccess, expectation: Expectation, *, is_by_point: bool) -> bool:
    tab, outcome = access.tab, await expectation.ask("dragOutcome")
    if outcome is None or outcome["hasMoved"] or expectation.has("dropped") or tab.requests.ended:
        return True
    if tab.drag is not None:
        return False
    # What a canvas did cannot be seen, and a drag between two points may be meant to select text.
    if outcome["differs"] or outcome["isDrawn"] or (is_by_point and outcome["hasSelected"]):
        return True
    return await activity.has_lasting_change(expectation.document)
