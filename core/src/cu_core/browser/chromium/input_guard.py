"""Closes frames to cu's input while it is being sent, through the listeners of `page/first/early.js`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import anyio

from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PAGE_OUT_OF_REACH

ANSWER_SECONDS = 1
"""A frame that is too busy to answer must not hold up the page around it."""
_GROUP = "cu-listeners"
_AGAIN = (
    "function (...listener) { this.removeEventListener(...listener); this.addEventListener(...listener) }"
)


class FrameGuard:
    """For one action."""

    def __init__(self) -> None:
        self.decided: dict[Document, bool] = {}
        """For each frame's document that has been told, whether it is closed."""

    async def decide(self, is_closed: Mapping[Document, bool]) -> None:
        self.decided.update(is_closed)
        await _tell_each(is_closed)

    async def open_all(self, documents: Iterable[Document]) -> list[Document]:
        """Returns those that stopped a press, a key, a wheel or a drop. One that is new began closed."""
        stopped: list[Document] = []
        if closed := [each for each in documents if self.decided.get(each, True)]:
            with anyio.CancelScope(shield=True):
                stopped = await _tell_each(dict.fromkeys(closed, False))
        self.decided.clear()
        return stopped


async def _tell_each(is_closed: Mapping[Document, bool]) -> list[Document]:
    stopped_input = []

    async def tell(document: Document) -> None:
        if not (document.is_current and (world := document.frame.own_world)):
            return
        expression = f"cuEarly.setClosed({str(is_closed[document]).lower()})"
        where = {"expression": expression, "uniqueContextId": world["uniqueId"]}
        if document.frame.tab.dialog:  # It would not answer until the dialog has closed.
            document.session.send("Runtime.evaluate", **where)
            return
        with anyio.move_on_after(ANSWER_SECONDS), suppress(*PAGE_OUT_OF_REACH):
            answer = await document.session.call("Runtime.evaluate", returnByValue=True, **where)
            state = answer["result"].get("value", {})
            if state.get("hasStoppedInput"):
                stopped_input.append(document)
            if state.get("isBehindPage") and is_closed[document]:
                await _send_listeners_back(document)

    async with anyio.create_task_group() as tasks:
        for document in is_closed:
            tasks.start_soon(tell, document)
    return stopped_input


async def _send_listeners_back(document: Document) -> None:
    """Add again those of the page's listeners that can run before cu's, which puts them after."""
    if (world := document.frame.page_world) is None:
        return
    call = document.session.call
    found = await call(
        "Runtime.evaluate", expression="this", uniqueContextId=world["uniqueId"], objectGroup=_GROUP
    )
    window = found["result"]["objectId"]
    for each in (await call("DOMDebugger.getEventListeners", objectId=window))["listeners"]:
        if each["useCapture"]:
            options = {"capture": True, "passive": each["passive"], "once": each["once"]}
            handler = {"objectId": each["originalHandler"]["objectId"]}
            arguments = [{"value": each["type"]}, handler, {"value": options}]
            document.session.send(
                "Runtime.callFunctionOn", objectId=window, functionDeclaration=_AGAIN, arguments=arguments
            )
    await call("Runtime.releaseObjectGroup", objectGroup=_GROUP)
