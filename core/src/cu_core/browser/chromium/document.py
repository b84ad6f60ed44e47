"""One document of one frame, and calls into the script that cu keeps there.

The script lives in an isolated world, which the page cannot see or patch. Worlds are addressed by their unique
ids, so a call can never land in a document that replaced the approved one.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.errors import (
    PAGE_OUT_OF_REACH,
    CdpError,
    Covered,
    DocumentChanged,
    Missed,
    PageRefusal,
    StaleIndex,
    Unanswered,
)
from cu_core.errors import CuError
from cu_core.system.js_modules import join_modules
from cu_core.wire.codec import decode, encode

if TYPE_CHECKING:
    from cu_core.browser.chromium.frames import Frame

PAGE_SCRIPTS = (
    "errors",
    "indexes",
    "dom",
    "styles",
    "names",
    "wording",
    "items",
    "identity",
    "controls",
    "extent",
    "strays",
    "screenful",
    "spacing",
    "tables",
    "walker",
    "sections",
    "omissions",
    "markdown",
    "widgets",
    "aims",
    "targets",
    "scrolling",
    "receipts",
    "values",
    "fields",
    "typing",
    "choices",
    "forms",
    "calendars",
    "lists",
    "sliders",
    "editors",
    "bands",
    "grids",
    "captions",
    "belonging",
    "foreground",
    "naming",
    "markup",
    "selectors",
    "matching",
    "roles",
    "aria",
    "describing",
    "locators",
    "elements",
    "vitals",
    "frames",
    "edits",
    "api",
)
"""In the order in which they run."""
WORLD = f"cu-{os.getpid()}"
"""One name for every document, since Chrome makes each world that a frame has had again in its next document."""
HANDLES = "cu"
"""The group of the object handles that an operation makes."""
PAGE_RUN_SECONDS = 1
_ONE_TASK = "new Promise(done => setTimeout(done))"
_TWO_FRAMES = (
    "new Promise(done => { requestAnimationFrame(() => requestAnimationFrame(done)); setTimeout(done, 200) })"
)


@cache
def _page_script() -> str:
    source = join_modules(Path(__file__).parent / "page" / f"{name}.js" for name in PAGE_SCRIPTS)
    return f'{early_script()}globalThis.cu ??= (() => {{"use strict"; {source}; return api; }})();'


@cache
def early_script() -> str:
    """What runs in each new document before the page's own scripts, so that its listeners come first."""
    source = join_modules([Path(__file__).parent / "page" / "first" / "early.js"])
    return f'globalThis.cuEarly ??= (() => {{"use strict"; {source}; return early; }})();'


@cache
def frame_script() -> str:
    """What runs in each new frame's own world, to keep those listeners first."""
    source = join_modules([Path(__file__).parent / "page" / "first" / "reopening.js"])
    return f'if (window !== top) (() => {{"use strict"; {source}}})();'


def _page_error(details: Params) -> CuError:
    """The error for what the page script threw. Its own errors arrive as JSON that names their type: see page/api.js."""
    thrown = details.get("exception", {})
    match decode(thrown["value"].encode()) if thrown.get("type") == "string" else None:
        case {"type": "StaleIndex", "index": index}:
            return StaleIndex(index)
        case {"type": kind, "message": message}:
            return {"Covered": Covered, "Missed": Missed}.get(kind, PageRefusal)(message)
    return CuError(f"cu's page script failed: {thrown.get('description', details['text'])}")


class Document:
    """One page load in one frame. Once another has replaced it, calls on it raise `DocumentChanged`."""

    def __init__(self, frame: "Frame", session: CdpSession, loader: str = "") -> None:
        self.frame = frame
        self.session = session
        self.loader = loader
        self.world: Params | None = None
        """cu's isolated world in this document, as Chrome described it."""
        self.maker: str | None = None
        """The site that made it, as `makers.py` works out. Empty if it has none of its own, and None until known."""
        self.counted = 0
        """The end of the indexes that this document had given out, as of its last reply."""
        self.listening: set[int] = set()
        self.wheeled: set[int] = set()
        self.has_painted = False
        self.tools: dict[str, Params] = {}
        """By name: see `page_tools.py`."""
        self.pdf_pages: list[str] | None = None
        self._has_script = False
        self._handle: str | None = None
        self._introduced: set[str] = set()

    @property
    def is_current(self) -> bool:
        return self.frame.document is self and not self.frame.is_detached

    def refuse_if_changed(self) -> None:
        if not self.is_current:
            raise DocumentChanged

    async def call(self, function: str, *arguments: object) -> Any:
        return (await self._evaluate(function, arguments, returnByValue=True)).get("value")

    def tell(self, function: str) -> None:
        """Call a function without waiting, so that neither a cancellation nor an open dialog can hold it back."""
        if self.world and self.is_current and not self.session.ended:
            where = self.world["uniqueId"]
            self.session.send(
                "Runtime.evaluate", expression=f"globalThis.cu?.{function}()", uniqueContextId=where
            )

    async def counting(self, function: str, *arguments: object) -> Any:
        """Call a function that hands out indexes, and record that they belong to this document."""
        indexes = self.frame.tab.indexes
        async with indexes.counting:
            result, self.counted = await self.call(
                "counting", self.counted, indexes.next, function, *arguments
            )
            indexes.give(self, self.counted)
        return result

    async def handle(self, function: str, *arguments: object) -> str | None:
        """Call a function, and return the debugger's id for the object that it returns."""
        return (await self._evaluate(function, arguments, objectGroup=HANDLES)).get("objectId")

    async def listeners(self) -> list[Params]:
        """The event listeners that the page's own scripts added, outside shadow roots."""
        # Asked in the page's world, and without `pierce`: reporting another world's listener crashes the tab.
        if self.frame.page_world is None:
            return []
        if self._handle is None:
            where = self.frame.page_world["uniqueId"]
            self._handle = (
                await self._run("Runtime.evaluate", expression="document", uniqueContextId=where)
            )["objectId"]
        return list(
            (await self._run("DOMDebugger.getEventListeners", objectId=self._handle, depth=-1))["listeners"]
        )

    async def asks_before_leaving(self) -> bool:
        """Whether the page has a `beforeunload` handler."""
        if (world := self.frame.page_world) is None:
            return False
        window = await self._run(
            "Runtime.evaluate", expression="this", uniqueContextId=world["uniqueId"], objectGroup=HANDLES
        )
        found = await self._run("DOMDebugger.getEventListeners", objectId=window["objectId"])
        self.drop_handles()
        return any(each["type"] == "beforeunload" for each in found["listeners"])

    async def nodes(self, function: str, *arguments: object) -> list[Params]:
        """What the debugger knows of each node in the list that the function returns, closed roots included."""
        more = {"maxNodeDepth": 0, "includeShadowTree": "all"}
        options = {"serialization": "deep", "maxDepth": 1, "additionalParameters": more}
        result = await self._evaluate(function, arguments, objectGroup=HANDLES, serializationOptions=options)
        return [node["value"] for node in result["deepSerializedValue"]["value"] if "value" in node]

    async def hand_over(self, function: str, backend_ids: Sequence[int], *first: object) -> None:
        """Call a function with nodes that the debugger found."""
        await self.call("title")  # Any call makes the world and loads the script.
        assert self.world
        handles = await self.resolve(backend_ids, self.world)
        if handles:
            arguments = [*({"value": value} for value in first), *({"objectId": each} for each in handles)]
            await self._run(
                "Runtime.callFunctionOn",
                functionDeclaration=f"(...given) => void cu.{function}(...given)",
                arguments=arguments,
                uniqueContextId=self.world["uniqueId"],
            )

    async def resolve(self, backend_ids: Sequence[int], world: Params) -> list[str]:
        where = {"executionContextId": world["id"], "objectGroup": HANDLES}
        found = await self.session.call_each(
            "DOM.resolveNode", [{"backendNodeId": each, **where} for each in backend_ids]
        )
        return [each["object"]["objectId"] for each in found if each and "objectId" in each["object"]]

    def drop_handles(self) -> None:
        self.session.send("Runtime.releaseObjectGroup", objectGroup=HANDLES)

    async def introduce_frames(self) -> None:
        """Tell the script which element holds each frame, which no script can see across origins."""
        while new := [child.id for child in self.frame.children if child.id not in self._introduced]:
            self.frame.tab.refuse_if_blocked()
            owners = await self.session.call_each("DOM.getFrameOwner", [{"frameId": each} for each in new])
            for frame_id, owner in zip(new, owners, strict=True):
                if owner:
                    await self.hand_over("addFrame", [owner["backendNodeId"]], frame_id)
            self._introduced.update(new)
            self.drop_handles()

    async def let_page_run(self, *, paint: bool = False) -> None:
        """Let the page run, after which the events that it caused have reached us."""
        # The page may be replaced, closed or blocked, and one whose scripts are off has no timers.
        with suppress(*PAGE_OUT_OF_REACH):
            if self.world and self.is_current and not self.frame.tab.dialog:
                await self.session.call(
                    "Runtime.evaluate",
                    PAGE_RUN_SECONDS,
                    expression=_TWO_FRAMES if paint else _ONE_TASK,
                    uniqueContextId=self.world["uniqueId"],
                    awaitPromise=True,
                )

    async def _evaluate(self, function: str, arguments: object, **options: object) -> Params:
        self.frame.tab.refuse_if_blocked()
        if self.world is None:
            made = await self._run("Page.createIsolatedWorld", frameId=self.frame.id, worldName=WORLD)
            if self.frame.own_world is None or self.frame.own_world["id"] != made["executionContextId"]:
                raise DocumentChanged
            self.world = self.frame.own_world
        script = "" if self._has_script else _page_script()
        result = await self._run(
            "Runtime.evaluate",
            expression=f"{script}cu.{function}({encode(arguments)[1:-1].decode()})",
            uniqueContextId=self.world["uniqueId"],
            awaitPromise=True,
            **options,
        )
        self._has_script = True
        return result

    async def _run(self, method: str, **params: object) -> Params:
        self.refuse_if_changed()
        try:
            reply = await self.session.call(method, **params)
        except CdpError:
            raise DocumentChanged from None
        except Unanswered:
            self.refuse_if_changed()
            raise
        self.refuse_if_changed()
        if details := reply.get("exceptionDetails"):
            raise _page_error(details)
        return dict(reply.get("result", reply))


class TabIndexes:
    """Which document each of a tab's indexes was given to. None is given twice."""

    def __init__(self) -> None:
        self.next = 1
        self.counting = anyio.Lock(fast_acquire=True)
        self._spans: list[tuple[range, Document]] = []

    def give(self, document: Document, end: int) -> None:
        if end > self.next:
            self._spans = [span for span in self._spans if span[1].is_current]
            start = (
                self._spans.pop()[0].start if self._spans and self._spans[-1][1] is document else self.next
            )
            self._spans.append((range(start, end), document))
            self.next = end

    def document_of(self, index: int) -> Document:
        for span, document in self._spans:
            if index in span and document.is_current:
                return document
        raise StaleIndex(index)
