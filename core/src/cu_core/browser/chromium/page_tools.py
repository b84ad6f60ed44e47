"""The tools that pages offer through WebMCP. A browser without that feature refuses the domain, and so has none."""

from typing import TYPE_CHECKING

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PageRefusal
from cu_core.errors import TimedOut

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_TOOLS = 200


class PageTools:
    """One tab's. Each document holds its own, so they go when it does."""

    def __init__(self, tab: "Tab") -> None:
        self._tab = tab
        self._responses: dict[str, Params | None] = {}

    def watch(self, session: CdpSession) -> None:
        session.listen("WebMCP.toolsAdded", self._on_added)
        session.listen("WebMCP.toolsRemoved", self._on_removed)
        session.listen("WebMCP.toolResponded", self._on_response)
        session.send("WebMCP.enable")

    async def invoke(self, document: Document, name: str, given: Params, seconds: float) -> Params | None:
        """The tool's response. None if it is a form that has been filled in and waits to be submitted."""
        tool, started = document.tools[name], list[str]()

        def note(reply: Params) -> None:
            started.append(reply["invocationId"])
            self._responses[reply["invocationId"]] = None
            self._tab.changed.notify()

        document.refuse_if_changed()
        document.session.send_then(
            "WebMCP.invokeTool", note, frameId=document.frame.id, toolName=name, input=given
        )
        try:
            await document.call("title")  # Its reply comes after that one's.
            if not started:
                raise PageRefusal("the page did not take the call. List its tools again.")
            if "backendNodeId" in tool and not tool.get("annotations", {}).get("autosubmit"):
                return None
            await self._tab.wait(lambda: self._responses[started[0]] or not document.is_current, seconds)
            if response := self._responses[started[0]]:
                return response
            self._tab.refuse_if_blocked()
            if not document.is_current:
                return {"status": "Completed"}
            raise TimedOut(
                f"the tool did not answer within {seconds:g} s, and was cancelled. It may have had an effect."
            )
        except BaseException:
            if started and not self._tab.dialog:
                document.session.send("WebMCP.cancelInvocation", invocationId=started[0])
            raise
        finally:
            for each in started:
                del self._responses[each]

    def _on_added(self, event: Params) -> None:
        for tool in event["tools"]:
            if (frame := self._tab.frames.by_id.get(tool["frameId"])) and len(
                frame.document.tools
            ) < MAX_TOOLS:
                frame.document.tools[tool["name"]] = tool

    def _on_removed(self, event: Params) -> None:
        for tool in event["tools"]:
            if frame := self._tab.frames.by_id.get(tool["frameId"]):
                frame.document.tools.pop(tool["name"], None)

    def _on_response(self, event: Params) -> None:
        if event["invocationId"] in self._responses:
            self._responses[event["invocationId"]] = event
            self._tab.changed.notify()
