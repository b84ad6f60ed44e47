"""A tab's console messages and requests, from the moment it was attached. Credentials are masked."""

import re
import time
from collections import deque
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec import Struct

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.makers import UNKNOWN, maker_as_known, makers_around
from cu_core.ui.urls import origin_in

if TYPE_CHECKING:
    from cu_core.browser.chromium.frames import Frames

MAX_ENTRIES = 1000
MAX_TEXT = 2000
_CREDENTIAL = re.compile(
    r"""(?ix) ( \b(?:bearer|basic)\s+ (?=[\w.~+/=-]{8})
              | (?:token|secret|password|passwd|api[_-]?key|session[_-]?id)["']?\s*[:=]\s*["']? ) [^\s"',;&}]+
            | ( \b(?:cookie|authorization)["']?\s*[:=]\s* ) [^\n]+
            | \beyJ[\w-]+\.[\w-]+\.[\w-]*"""
)


class TabLogEntry(Struct, frozen=True):
    """One console message or request."""

    sites: frozenset[str]
    """Those that must be approved before it is shown."""
    fields: Params


class TabLog:
    """The latest console messages and requests of one tab."""

    def __init__(self, frames: "Frames") -> None:
        self.console: deque[TabLogEntry] = deque(maxlen=MAX_ENTRIES)
        self.requests: deque[TabLogEntry] = deque(maxlen=MAX_ENTRIES)
        self._frames = frames

    def watch(self, session: CdpSession) -> None:
        def on_call(event: Params) -> None:
            text = " ".join(_as_text(each) for each in event["args"][:50])
            self._log(session, event["executionContextId"], event["type"], text, event["timestamp"])

        def on_throw(event: Params) -> None:
            details = event["exceptionDetails"]
            text = f"{details['text']} {_as_text(details.get('exception', {}))}"
            self._log(session, details.get("executionContextId"), "error", text, event["timestamp"])

        session.listeners.update({"Runtime.consoleAPICalled": on_call, "Runtime.exceptionThrown": on_throw})

    def note_request(self, event: Params) -> None:
        url = event["request"]["url"]
        if url.startswith("http"):
            kind = event.get("type", "Other").lower()
            fields = {"method": event["request"]["method"], "url": url[:MAX_TEXT], "type": kind}
            frame = self._frames.by_id.get(event.get("frameId", ""), self._frames.main)
            # A frame's request for its next page has that page as its `documentURL`.
            sites = makers_around(frame) if frame.parent else frozenset()
            sites |= {origin_in(event["documentURL"]) or maker_as_known(frame)}
            self.requests.append(TabLogEntry(sites, fields))

    def _log(self, session: CdpSession, world: int | None, kind: str, text: str, when: float | None) -> None:
        if frame := self._frames.running(session, world):
            masked = _CREDENTIAL.sub(lambda found: f"{found[1] or found[2] or ''}[masked]", text[:MAX_TEXT])
            self.console.append(
                TabLogEntry(
                    makers_around(frame) or frozenset({UNKNOWN}),
                    {"type": kind, "text": masked, "ts": round(when or time.time() * 1000)},
                )
            )


def describe_request(entry: TabLogEntry) -> Params:
    """A request as an agent is shown it. The query is left out, since it often holds a token."""
    url = urlsplit(entry.fields["url"])
    return {
        "method": entry.fields["method"],
        "origin": f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
        "path": url.path,
        "type": entry.fields["type"],
        "source": "cdp",
        "redacted": bool(url.query),
    }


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
