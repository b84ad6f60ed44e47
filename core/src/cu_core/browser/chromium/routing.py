"""Holds the requests that may match a cell's routes, until the cell says what is to become of each."""

import base64
import re
from http import HTTPStatus
from typing import TYPE_CHECKING

import anyio
from msgspec import Struct

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.makers import UNKNOWN, makers_around
from cu_core.browser.chromium.traffic import BODY_SECONDS, MAX_ADDRESS, Exchange, body_of
from cu_core.errors import Gone, TimedOut
from cu_core.ui.urls import origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_HELD = 500


class HeldRequest(Struct, eq=False):
    exchange: Exchange
    """Its `request_id` is the one that interception knows."""
    is_preflight: bool
    is_fetching: bool = False
    """It has been sent on, and its response is to be held."""
    response_body: bytes = b""


def fits_wildcard(wildcard: str, url: str) -> bool:
    """For one that ends with a star."""
    first, *parts = wildcard.split("*")
    place = len(first)
    for part in parts:
        if (place := url.find(part, place)) < 0:
            return False
        place += len(part)
    return url.startswith(first)


def _listed(headers: Params) -> list[Params]:
    return [{"name": name, "value": each} for name, value in headers.items() for each in value.split("\n")]


class Routes:
    def __init__(self, tab: "Tab") -> None:
        self.wildcards: dict[int, str] = {}
        """By a route's id. Each matches at least what the route does, and the cell makes the exact test."""
        self.held: dict[int, HeldRequest] = {}
        self._tab = tab

    def watch(self, session: CdpSession) -> None:
        if self.wildcards:
            session.send("Network.setCacheDisabled", cacheDisabled=True)

    def change(self, wildcards: dict[int, str]) -> None:
        had_any = bool(self.wildcards)
        self.wildcards = {key: re.sub(r"[?\\]", "*", f"{each}*") for key, each in wildcards.items()}
        if had_any != bool(wildcards):  # What comes from the cache is not intercepted.
            for session in self._tab.frames.sessions.values():
                session.send("Network.setCacheDisabled", cacheDisabled=not had_any)
        self._tab.interception.follow_agent()

    def undo(self) -> None:
        """A held request fails, since its route may have been there to keep it from the server."""
        for held in list(self.held.values()):
            self.abort(held, "Aborted")
        if self.wildcards:
            self.change({})

    def takes(self, session: CdpSession, event: Params) -> bool:
        """Whether a paused request is now held."""
        if "responseStatusCode" in event or "responseErrorReason" in event:
            return self._takes_response(event)
        request, tab = event["request"], self._tab
        routes = [key for key, each in self.wildcards.items() if fits_wildcard(each, request["url"])]
        if not routes or "redirectedRequestId" in event:
            return False
        if len(self.held) >= MAX_HELD:
            self.abort(next(iter(self.held.values())), "Aborted")
        frame = tab.frames.by_id.get(event["frameId"], tab.main)
        if event["resourceType"] == "Document":
            around = makers_around(frame.parent) if frame.parent else frozenset()
            sites = around | {origin_in(request["url"]) or UNKNOWN}
        else:
            sites = makers_around(frame) or frozenset({UNKNOWN})
        # Interception calls every fetch an XHR.
        known = tab.traffic.open_as(event.get("networkId", ""))
        exchange = Exchange(
            tab.traffic.next_number(),
            event["requestId"],
            session,
            frame.id,
            request["method"],
            request["url"][:MAX_ADDRESS],
            known.type if known else event["resourceType"].lower(),
            sites,
            request["headers"],
            request.get("hasPostData", False),
            anyio.current_time(),
            sent=b"".join(
                base64.b64decode(each.get("bytes", "")) for each in request.get("postDataEntries", ())
            ),
            ms=0,
        )
        is_preflight = (
            request["method"] == "OPTIONS" and "Access-Control-Request-Method" in request["headers"]
        )
        self.held[exchange.number] = HeldRequest(exchange, is_preflight)
        tab.traffic.by_number[exchange.number] = exchange
        tab.events.add("route", sites, exchange, routes=routes, isPreflight=is_preflight)
        return True

    def abort(self, held: HeldRequest, reason: str) -> None:
        self._answer(held, "Fetch.failRequest", errorReason=reason)

    def let_pass(self, held: HeldRequest) -> None:
        self._answer(held, "Fetch.continueRequest")

    async def send_on(self, held: HeldRequest, changes: Params, *, to_fetch: bool) -> None:
        """With `to_fetch`, the response is held in its turn, and its body is read."""
        exchange = held.exchange
        options = {name: value for name, value in changes.items() if value is not None}
        if "headers" in options:
            options["headers"] = _listed(options["headers"])
        if to_fetch:
            held.is_fetching = options["interceptResponse"] = True
        await exchange.session.call("Fetch.continueRequest", requestId=exchange.request_id, **options)
        if not to_fetch:
            self.held.pop(exchange.number, None)
        elif not await self._tab.events.added.until(lambda: not held.is_fetching, BODY_SECONDS):
            raise TimedOut(f"no response came within {BODY_SECONDS} s")
        elif exchange.failure:
            raise Gone(f"the request failed: {exchange.failure}")
        elif (exchange.status or 0) // 100 != 3:
            reply = await exchange.session.call(
                "Fetch.getResponseBody", BODY_SECONDS, requestId=exchange.request_id
            )
            held.response_body = body_of(reply["body"], is_base64=reply["base64Encoded"])

    async def fulfill(self, held: HeldRequest, status: int, headers: Params, body: bytes) -> None:
        headers = {
            name: value
            for name, value in headers.items()
            if name not in ("content-encoding", "transfer-encoding")
        }
        await held.exchange.session.call(
            "Fetch.fulfillRequest",
            requestId=held.exchange.request_id,
            responseCode=status,
            responsePhrase=next((each.phrase for each in HTTPStatus if each == status), "Unknown"),
            responseHeaders=_listed({**headers, "content-length": str(len(body))}),
            body=base64.b64encode(body).decode(),
        )
        self.held.pop(held.exchange.number, None)

    def _answer(self, held: HeldRequest, method: str, **params: object) -> None:
        if self.held.pop(held.exchange.number, None):
            held.exchange.session.send(method, requestId=held.exchange.request_id, **params)

    def _takes_response(self, event: Params) -> bool:
        for held in self.held.values():
            if held.is_fetching and (exchange := held.exchange).request_id == event["requestId"]:
                exchange.status, exchange.failure = (
                    event.get("responseStatusCode"),
                    event.get("responseErrorReason"),
                )
                exchange.status_text = event.get("responseStatusText", "")
                for each in event.get("responseHeaders", ()):
                    earlier = exchange.response_headers.get(name := each["name"].lower())
                    exchange.response_headers[name] = (
                        f"{earlier}\n{each['value']}" if earlier else each["value"]
                    )
                held.is_fetching = False
                self._tab.events.added.notify()
                return True
        return False
