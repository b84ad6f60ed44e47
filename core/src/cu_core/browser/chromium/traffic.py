"""A tab's latest requests, each with what became of it. Chrome keeps their bodies."""

import base64
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import anyio
from msgspec import Struct

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.makers import maker_as_known, makers_around
from cu_core.browser.errors import CdpError
from cu_core.errors import Gone
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.urls import origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_EXCHANGES = 1000
MAX_ADDRESS = 8000
BODY_BUFFERS = {"maxTotalBufferSize": 32 * 2**20, "maxResourceBufferSize": 8 * 2**20}
BODY_SECONDS = 20
CANCELLED = "net::ERR_ABORTED"


class Exchange(Struct, eq=False):
    """One request and its response. Each step of a redirect is another."""

    number: int
    request_id: str
    session: CdpSession
    frame_id: str
    method: str
    url: str
    type: str
    sites: frozenset[str]
    """Those that must be approved before it is shown."""
    headers: Params
    has_post: bool
    began: float
    earlier: "Exchange | None" = None
    """The one that was redirected to it."""
    action: int | None = None
    """The action that caused it."""
    sent: bytes | None = None
    """The body of a request that a route holds."""
    status: int | None = None
    status_text: str = ""
    response_headers: Params = {}
    failure: str | None = None
    ms: int | None = None
    size: int | None = None

    @property
    def origin(self) -> str:
        return origin_in(self.url) or ""

    @property
    def is_over(self) -> bool:
        return self.ms is not None

    @property
    def has_failed(self) -> bool:
        """A page cancels requests all the time, and leaving it does too."""
        return (self.status or 0) >= 400 or self.failure not in (None, CANCELLED)

    @property
    def outcome(self) -> str:
        return str(self.status) if (self.status or 0) >= 400 else self.failure or ""

    def summary(self) -> Params:
        """As `tab.dev.network` lists it. The query is left out, since it often holds a token."""
        url = urlsplit(self.url)
        known = {"status": self.status, "failure": self.failure, "ms": self.ms, "bytes": self.size}
        return {
            "method": self.method,
            "origin": f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
            "path": url.path,
            "type": self.type,
            "source": "cdp",
            "redacted": bool(url.query),
            **{name: value for name, value in known.items() if value is not None},
        }

    def described(self) -> Params:
        """As a cell's `Request` and `Response` hold it."""
        return {
            "number": self.number,
            "frame": self.frame_id,
            "method": self.method,
            "url": mask_credentials(self.url),
            "type": self.type,
            "hasPost": self.has_post,
            "earlier": self.earlier and self.earlier.number,
            "status": self.status,
            "statusText": self.status_text,
            "failure": self.failure,
            "ms": self.ms,
        }


class Traffic:
    def __init__(self, tab: "Tab") -> None:
        self.count = 0
        self.by_number: dict[int, Exchange] = {}
        self.page: Exchange | None = None
        """The main frame's latest request for a page."""
        self._tab = tab
        self._open: dict[str, Exchange] = {}

    def watch(self, session: CdpSession) -> None:
        session.listen("Network.requestWillBeSent", partial(self._on_request, session))
        session.listen("Network.responseReceived", self._on_response)
        session.listen("Network.loadingFinished", self._on_ended)
        session.listen("Network.loadingFailed", self._on_ended)

    def next_number(self) -> int:
        self.count += 1
        if oldest := self.by_number.pop(self.count - MAX_EXCHANGES, None):
            self._open = {key: each for key, each in self._open.items() if each is not oldest}
        return self.count

    def open_as(self, request_id: str) -> Exchange | None:
        return self._open.get(request_id)

    async def sent_body(self, exchange: Exchange) -> bytes:
        if exchange.sent is not None:
            return exchange.sent
        reply = await self._ask(exchange, "Network.getRequestPostData")
        return body_of(reply["postData"], is_base64=reply.get("base64Encoded", False))

    async def received_body(self, exchange: Exchange, seconds: float = BODY_SECONDS) -> bytes:
        await self._tab.events.added.until(lambda: exchange.is_over, seconds)
        if not exchange.is_over:
            raise Gone("the response has not ended: it is a stream, or the page has not read it")
        if (exchange.status or 0) // 100 == 3 and exchange.status != 304:
            raise Gone("a redirect has no body")
        if exchange.status in (204, 205) or exchange.method == "HEAD":
            return b""
        reply = await self._ask(exchange, "Network.getResponseBody")
        return body_of(reply["body"], is_base64=reply["base64Encoded"])

    async def cookies(self) -> list[Params]:
        """Those that a request for the tab's page would carry."""
        return list(
            (await self._tab.session.call("Network.getCookies", urls=[self._tab.main.url]))["cookies"]
        )

    async def _ask(self, exchange: Exchange, method: str) -> Params:
        try:
            return await exchange.session.call(method, requestId=exchange.request_id)
        except CdpError:
            raise Gone(
                "the browser no longer has that body. It keeps those of up to 8 MiB, until the page is left."
            ) from None

    def _on_request(self, session: CdpSession, event: Params) -> None:
        tab, request, earlier = self._tab, event["request"], self._open.get(event["requestId"])
        if earlier and "redirectResponse" in event:
            self._on_response({**event, "response": event["redirectResponse"]})
            self._on_ended(event)
        if not request["url"].startswith("http"):
            return
        frame = tab.frames.by_id.get(event.get("frameId", ""), tab.main)
        # A frame's request for its next page has that page as its `documentURL`.
        sites = makers_around(frame) if frame.parent else frozenset()
        sites |= {origin_in(event["documentURL"]) or maker_as_known(frame)}
        if earlier:  # The site that redirected it wrote this address.
            sites |= earlier.sites | {earlier.origin}
        number = self.next_number()
        exchange = self._open[event["requestId"]] = self.by_number[number] = Exchange(
            number,
            event["requestId"],
            session,
            frame.id,
            request["method"],
            request["url"][:MAX_ADDRESS],
            event.get("type", "Other").lower(),
            sites,
            request["headers"],
            request.get("hasPostData", False),
            anyio.current_time(),
            earlier,
            tab.requests.cause_of(event, frame),
        )
        if exchange.type == "document" and frame is tab.main:
            self.page = exchange
        tab.events.add("request", sites, exchange)

    def _on_response(self, event: Params) -> None:
        if exchange := self._open.get(event["requestId"]):
            response = event["response"]
            exchange.status, exchange.status_text = response["status"], response["statusText"]
            exchange.response_headers = response["headers"]
            self._tab.events.add("response", exchange.sites, exchange)
            if exchange.has_failed:
                self._tab.log.note_failure(exchange)

    def _on_ended(self, event: Params) -> None:
        if exchange := self._open.pop(event["requestId"], None):
            had_failed = exchange.has_failed
            exchange.ms = round((anyio.current_time() - exchange.began) * 1000)
            exchange.size = round(event["encodedDataLength"]) if "encodedDataLength" in event else None
            if "errorText" in event:
                cors = event.get("corsErrorStatus", {}).get("corsError")
                exchange.failure = event["errorText"] or f"blocked ({event.get('blockedReason')})"
                exchange.failure += f" (CORS: {cors})" if cors else ""
            self._tab.events.add(
                "requestfailed" if exchange.failure else "requestfinished", exchange.sites, exchange
            )
            if exchange.has_failed and not had_failed:
                self._tab.log.note_failure(exchange)


def body_of(data: str, *, is_base64: bool) -> bytes:
    return base64.b64decode(data) if is_base64 else data.encode(errors="replace")
