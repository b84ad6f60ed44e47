"""Runs a caller's script in the page. It can read cookies and passwords, so each origin needs its own approval."""

from typing import Annotated

from cu_core.browser.chromium.page_world import run_script
from cu_core.browser.operations.locators import Steps, scope_of
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Mark, SomeText
from cu_core.wire.codec import encode

MAX_RESULT_BYTES = 8 * 2**20


async def require_scripting(access: TabAccess, *origins: str) -> None:
    for origin in dict.fromkeys(origins):
        await access.require_site(origin)
        await access.approvals.require(Target("evaluate", origin), origin, access.tab.id)


@operation("playwright.evaluate", "act", Command(fields={"source": "expression"}), shows_effect=False)
async def evaluate(
    access: TabAccess,
    source: SomeText,
    argument: Annotated[object, Mark.JS_ONLY] = None,
    elements: Annotated[int | list[int] | None, Mark.JS_ONLY] = None,
    frame: Annotated[Steps | None, Mark.JS_ONLY] = None,
) -> object:
    """Run a JavaScript expression in the page, which needs its own approval, and give its value as JSON.

    If that is a function, it is called: in a cell, with any elements and then the argument.
    """
    indexes = [elements] if isinstance(elements, int) else elements or []
    document = await access.element(indexes[0]) if indexes else (await scope_of(access, frame or []))[0]
    if document is None or any(access.tab.indexes.document_of(each) is not document for each in indexes):
        raise CuError("a script runs in one frame, which must be there and hold all of its elements")
    if (origin := await access.origin_of(document)) is None:
        raise CuError("scripts cannot run on a blank page. Go to a site first.")
    await require_scripting(access, origin)
    access.refuse_to_act()
    access.tab.begin_action()
    access.tab.settling.include(document)
    try:
        result = await run_script(document, origin, source, argument, elements, indexes)
    finally:
        document.drop_handles()
    await access.tab.settling.finish()
    value = result.get("value", result.get("unserializableValue"))
    if len(encode(value)) > MAX_RESULT_BYTES:
        raise CuError(f"the script's result is over the limit of {MAX_RESULT_BYTES >> 20} MiB")
    return value
