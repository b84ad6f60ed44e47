"""A tab's console messages, from the moment it was attached, and what went wrong in it. Credentials are masked."""

import time
from collections import deque
from typing import TYPE_CHECKING

from msgspec import Struct

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.chromium.makers import UNKNOWN, makers_around
from cu_core.browser.chromium.traffic import Exchange
from cu_core.ui.secrets import mask_prose
from cu_core.ui.urls import origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_ENTRIES = 1000
MAX_TEXT = 2000
MAX_MISHAPS = 50
MAX_MISHAP_TEXT = 200


class TabLogEntry(Struct, frozen=True):
    """One console message."""

    sites: frozenset[str]
    """Those that must be approved before it is shown."""
    fields: Params


class Mishap(Struct, frozen=True):
    """A request that failed, or an error that was thrown, because of an action."""

    sites: frozenset[str]
    is_request: bool
    words: str


class TabLog:
    """The latest console messages of one tab."""

    def __init__(self, tab: "Tab") -> None:
        self.console: deque[TabLogEntry] = deque(maxlen=MAX_ENTRIES)
        self.mishaps: deque[Mishap] = deque(maxlen=MAX_MISHAPS)
        """Those that the agent has not been told of."""
        self._tab = tab

    def watch(self, session: CdpSession) -> None:
        def on_call(event: Params) -> None:
            if frame := self._tab.frames.running(session, event["executionContextId"]):
                text = mask_prose(" ".join(_as_text(each) for each in event["args"][:50])[:MAX_TEXT])
                place = _place_of(next(iter(event.get("stackTrace", {}).get("callFrames", ())), {}))
                self._log(_sites_of(frame), event["type"], text, event["timestamp"])
                self._tab.events.add(
                    "console", _sites_of(frame), type=event["type"], text=text, location=place
                )

        def on_throw(event: Params) -> None:
            details = event["exceptionDetails"]
            if frame := self._tab.frames.running(session, details.get("executionContextId")):
                self._note_error(frame, details, event["timestamp"])

        session.listeners.update({"Runtime.consoleAPICalled": on_call, "Runtime.exceptionThrown": on_throw})

    def note_failure(self, exchange: Exchange) -> None:
        summary = exchange.summary()
        origin = "" if exchange.origin == origin_in(self._tab.main.url) else exchange.origin
        path = summary["path"][:MAX_MISHAP_TEXT]
        text = f"Failed to load resource: {exchange.method} {exchange.origin}{path} → {exchange.outcome}"
        self._log(exchange.sites, "error", text, None)
        self._tab.events.add("console", exchange.sites, type="error", text=text, location=_place_of({}))
        # The browser's own error page says why a page did not come.
        if exchange.action is not None and not (exchange.type == "document" and exchange.status is None):
            self.mishaps.append(
                Mishap(exchange.sites, True, f"{exchange.method} {origin}{path} → {exchange.outcome}")
            )

    def _note_error(self, frame: Frame, details: Params, when: float) -> None:
        thrown = mask_prose(_as_text(details.get("exception", {}))[:MAX_TEXT])
        self._log(_sites_of(frame), "error", f"{details['text']} {thrown}", when)
        is_error = details.get("exception", {}).get("subtype") == "error"
        self._tab.events.add("pageerror", _sites_of(frame), text=thrown, isError=is_error)
        callers = details.get("stackTrace", {}).get("callFrames", ())
        if self._tab.settling.follows(frame) and all(
            each["functionName"] != "cuUncaused" for each in callers
        ):
            place = _place_of(details if details.get("url") or not callers else callers[0])
            file = place["url"].rpartition("/")[2][:MAX_MISHAP_TEXT]
            words = thrown.partition("\n")[0][:MAX_MISHAP_TEXT] + (
                f" ({file}:{place['lineNumber'] + 1})" if file else ""
            )
            self.mishaps.append(Mishap(_sites_of(frame), False, words))

    def _log(self, sites: frozenset[str], kind: str, text: str, when: float | None) -> None:
        fields = {"type": kind, "text": text, "ts": round(when or time.time() * 1000)}
        self.console.append(TabLogEntry(sites, fields))


def _sites_of(frame: Frame) -> frozenset[str]:
    return makers_around(frame) or frozenset({UNKNOWN})


def _place_of(caller: Params) -> Params:
    url = caller.get("url", "").partition("?")[0][:MAX_TEXT]
    return {"url": url, **{name: caller.get(name, 0) for name in ("lineNumber", "columnNumber")}}


def _as_text(value: Params) -> str:
    if value.get("type") == "object" and value.get("subtype") in (None, "array") and "preview" in value:
        members = value["preview"]["properties"]
        if value.get("subtype") == "array":
            return f"[{', '.join(each.get('value', '') for each in members)}]"
        return "{" + ", ".join(f"{each['name']}: {each.get('value', '')}" for each in members) + "}"
    plain = value.get("description", value.get("value", value.get("type", "")))
    return (
        plain
        if isinstance(plain, str)
        else {True: "true", False: "false", None: "null"}.get(plain, str(plain))
    )
