"""A tab's requests that are in flight, and which of them an action is waiting for."""

from collections import Counter
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import anyio
from msgspec import Struct

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.chromium.makers import makers_around

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

BODY_GAP_SECONDS = 0.5
"""Chrome reports no end for a body that the page never reads, so one that has paused for this long is taken as whole."""
STREAM_SECONDS = 1
"""A body of no stated length that is still arriving after this long is a stream."""
_AWAITED_TYPES = ("Fetch", "XHR", "Script", "Stylesheet")
_STREAM_TYPES = ("text/event-stream", "multipart/x-mixed-replace")


class OpenRequest(Struct):
    """A request that has not ended."""

    method: str
    address: str
    """Without its query, which often holds a token."""
    document: Document
    sites: frozenset[str]
    """Those that must be approved before it is named."""
    is_caused: bool
    """By an action, and not by a poll."""
    action: int
    answered_at: float | None = None
    heard_at: float = 0
    has_length: bool = False

    def is_arriving(self, now: float) -> bool:
        return self.answered_at is None or now - self.heard_at < BODY_GAP_SECONDS

    def is_stream(self, now: float) -> bool:
        return (
            self.answered_at is not None and not self.has_length and now - self.answered_at > STREAM_SECONDS
        )


class OpenRequests:
    def __init__(self, tab: "Tab") -> None:
        self.ended = 0
        """How many that the latest action caused have ended."""
        self._tab = tab
        self._open: dict[str, OpenRequest] = {}
        self.action = 0
        self._due_again: Counter[tuple[str, str]] = Counter()
        """Polls that ended during this action. A long poll is made again at once, with no timer to show its cause."""

    def watch(self, session: CdpSession) -> None:
        session.listeners.update(
            {
                "Network.responseReceived": self._on_response,
                "Network.dataReceived": self._on_data,
                "Network.loadingFinished": self._on_ended,
                "Network.loadingFailed": self._on_ended,
            }
        )

    def begin_action(self) -> None:
        self.action += 1
        self.ended = 0
        self._due_again.clear()

    def forget(self) -> None:
        """They have been stopped, which Chrome reports only later."""
        self._open.clear()

    def unfinished(self) -> list[OpenRequest]:
        """Those that this action caused, and an earlier one's unless they are streams."""
        now = anyio.current_time()
        self._open = {key: each for key, each in self._open.items() if each.document.is_current}
        arriving = (each for each in self._open.values() if each.is_caused and each.is_arriving(now))
        return [each for each in arriving if each.action == self.action or not each.is_stream(now)]

    def awaited(self) -> list[OpenRequest]:
        now = anyio.current_time()
        return [each for each in self.unfinished() if each.action == self.action and not each.is_stream(now)]

    def cause_of(self, event: Params, frame: Frame) -> int | None:
        """The action that caused a request for a page, or one that `note` has just seen."""
        noted = self._open.get(event["requestId"])
        is_caused = (
            noted.is_caused
            if noted
            else event.get("type") == "Document" and self._tab.settling.follows(frame)
        )
        return self.action if is_caused else None

    def note(self, event: Params) -> None:
        frame, request = self._tab.frames.by_id.get(event.get("frameId", "")), event["request"]
        # A worker's script has no loader, and its end is reported only to the worker.
        if not (frame and event["loaderId"]):
            return
        # A stream that input opens may bring its answer. One that a page opens as it loads brings only news.
        is_input_s = self._tab.settling.touches(frame.document)
        if event.get("type") not in (*_AWAITED_TYPES, is_input_s and "EventSource"):
            return
        if "redirectResponse" in event or not request["url"].startswith("http"):
            return
        url = urlsplit(request["url"])
        kind = (request["method"], f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")
        callers = {each["functionName"] for each in event["initiator"].get("stack", {}).get("callFrames", ())}
        is_poll = "cuInBackground" in callers  # See page/activity/causes.js.
        if not is_poll and "cuOnInput" not in callers and self._due_again[kind]:
            self._due_again[kind] -= 1
            is_poll = True
        is_caused = not is_poll and self._tab.settling.follows(frame)
        self._open[event["requestId"]] = OpenRequest(
            *kind, frame.document, makers_around(frame), is_caused, self.action
        )

    def _on_response(self, event: Params) -> None:
        if request := self._open.get(event["requestId"]):
            response = event["response"]
            request.answered_at = request.heard_at = anyio.current_time()
            request.has_length = "content-length" in map(str.lower, response["headers"])
            if response["mimeType"] in _STREAM_TYPES and not self._tab.settling.touches(request.document):
                request.is_caused = False
            self._tab.changed.notify()

    def _on_data(self, event: Params) -> None:
        if request := self._open.get(event["requestId"]):
            request.heard_at = anyio.current_time()

    def _on_ended(self, event: Params) -> None:
        if request := self._open.pop(event["requestId"], None):
            if request.is_caused and request.action == self.action:
                self.ended += 1
            elif not request.is_caused or request.method == "GET":
                self._due_again[request.method, request.address] = 1
            self._tab.changed.notify()
