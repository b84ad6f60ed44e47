"""Runs a caller's script in the page. It can read cookies and passwords, so each origin needs its own approval."""

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import HANDLES, Document
from cu_core.browser.errors import CdpError, DocumentChanged, Unanswered
from cu_core.browser.operations.fields import Text
from cu_core.browser.tabs.access import TabAccess
from cu_core.contract.approval import Target
from cu_core.errors import CuError, TimedOut
from cu_core.wire.codec import encode

SCRIPT_SECONDS = 20
MAX_RESULT_BYTES = 8 * 2**20


async def evaluate(
    access: TabAccess, source: Text, argument: object = None, elements: int | list[int] | None = None
) -> object:
    """`source` is an expression. If it gives a function, that is called with any elements and then `argument`."""
    indexes = [elements] if isinstance(elements, int) else elements or []
    document = await (access.element(indexes[0]) if indexes else access.enter())
    if (origin := await access.origin_of(document)) is None:
        raise CuError("scripts cannot run on a blank page. Go to a site first.")
    await access.permits.require(Target("evaluate", origin), origin, access.tab.id)
    access.tab.refuse_if_blocked()
    access.tab.begin_action()
    try:
        result = await _run(document, origin, source, argument, elements, indexes)
    finally:
        document.drop_handles()
    await access.tab.settle(document)
    value = result.get("value", result.get("unserializableValue"))
    if len(encode(value)) > MAX_RESULT_BYTES:
        raise CuError(f"the script's result is over the limit of {MAX_RESULT_BYTES >> 20} MiB")
    return value


async def _run(
    document: Document, origin: str, source: str, argument: object, elements: object, indexes: list[int]
) -> Params:
    await document.call("title")  # Chrome has now announced the page's own world, if it was about to.
    world = document.frame.page_world
    if world is None or (world["origin"].startswith("http") and world["origin"] != origin):
        raise DocumentChanged
    where = {"uniqueContextId": world["uniqueId"], "objectGroup": HANDLES}
    result = await _ask(document, "Runtime.evaluate", expression=source, replMode=True, **where)
    if "objectId" not in result:
        return result
    nodes = await document.nodes("elementsAt", indexes) if indexes else []
    handles = await document.resolve([node["backendNodeId"] for node in nodes], world)
    first = "" if elements is None else "nodes[0], " if isinstance(elements, int) else "nodes, "
    return await _ask(
        document,
        "Runtime.callFunctionOn",
        functionDeclaration=f"(made, argument, ...nodes) => typeof made === 'function' ? made({first}argument) : made",
        arguments=[
            {"objectId": result["objectId"]},
            {"value": argument},
            *({"objectId": each} for each in handles),
        ],
        returnByValue=True,
        **where,
    )


async def _ask(document: Document, method: str, **params: object) -> Params:
    document.refuse_if_changed()
    try:
        reply = await document.session.call(method, SCRIPT_SECONDS, awaitPromise=True, **params)
    except Unanswered:
        document.session.send("Runtime.terminateExecution")
        document.session.send("Runtime.evaluate", expression="0")  # Takes the blow if nothing was running.
        raise TimedOut(f"the script did not finish within {SCRIPT_SECONDS} s") from None
    except CdpError as error:
        raise CuError(f"the script gave no result: {error}") from None
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception", {})
        raise CuError(f"the script threw: {str(thrown.get('description', thrown.get('value')))[:2000]}")
    return dict(reply["result"])
