"""Runs a caller's script among the page's own scripts."""

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import HANDLES, Document
from cu_core.browser.errors import CdpError, DocumentChanged, Unanswered
from cu_core.errors import CuError, TimedOut

SCRIPT_SECONDS = 20


async def run_script(
    document: Document, origin: str, source: str, argument: object, elements: object, indexes: list[int]
) -> Params:
    await document.call("title")  # The round trip lets Chrome's news of the page's own world arrive.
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
        # If no script was running, Chrome ends the next one instead. This one is there to be ended.
        document.session.send("Runtime.evaluate", expression="0")
        raise TimedOut(f"the script did not finish within {SCRIPT_SECONDS} s") from None
    except CdpError as error:
        raise CuError(f"the script gave no result: {error}") from None
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception", {})
        raise CuError(f"the script threw: {str(thrown.get('description', thrown.get('value')))[:2000]}")
    return dict(reply["result"])
