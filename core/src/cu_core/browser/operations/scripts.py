"""Runs a caller's script in the page. It can read cookies and passwords, so each origin needs its own approval."""

from typing import Annotated

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.page_world import run_script
from cu_core.browser.operations.events import ONLY_FOR_A_PAGE
from cu_core.browser.operations.locators import Steps, scope_of
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Mark, SomeText
from cu_core.ui.credentials import MASKED
from cu_core.wire.codec import encode

MAX_RESULT_BYTES = 8 * 2**20


async def require_scripting(access: TabAccess, *origins: str) -> None:
    for origin in dict.fromkeys(origins):
        await access.require_site(origin)
        await access.approvals.require(Target("evaluate", origin), origin, access.tab.id)


async def _scripted_origin(access: TabAccess, document: Document) -> str:
    if (origin := await access.origin_of(document)) is None:
        raise CuError("scripts cannot run on a blank page. Go to a site first.")
    await require_scripting(access, origin)
    return origin


@operation("playwright.addInitScript", "act", not_in_commands=ONLY_FOR_A_PAGE, shows_effect=False)
async def add_init_script(access: TabAccess, source: SomeText) -> None:
    """Run a script first in each later page of the tab's present site, until the turn ends."""
    origin = await _scripted_origin(access, await access.enter())
    access.tab.set_acted_on(True)
    await access.tab.emulation.add_first_script(origin, source)


@operation("playwright.cookies", "read", not_in_commands=ONLY_FOR_A_PAGE)
async def cookies(access: TabAccess) -> list[Params]:
    """The page's cookies. The value of one that scripts cannot read is masked."""
    await _scripted_origin(access, page := await access.enter())
    found = await access.tab.traffic.cookies()
    page.refuse_if_changed()
    return [
        {"name": each["name"], "value": MASKED if each["httpOnly"] else each["value"]}
        | {
            name: each.get(name, "Lax")
            for name in ("domain", "path", "expires", "httpOnly", "secure", "sameSite")
        }
        for each in found
    ]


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
    origin = await _scripted_origin(access, document)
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
