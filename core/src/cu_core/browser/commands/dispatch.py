"""Carries out one command of the CLI or request of the HTTP API. A failure's code is its HTTP status."""

import time
from typing import Any

import msgspec
from msgspec import Raw, Struct

from cu_core.activity import log_activity
from cu_core.browser import errors
from cu_core.browser.commands import acts, lifecycle, pages, tabs, vision_click  # noqa: F401 (they fill the table)
from cu_core.browser.commands.request import CommandRequest, CommandSender, Refused
from cu_core.browser.commands.routes import ROUTES as ROUTES
from cu_core.browser.commands.routes import Answer
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.contract.approval import as_text
from cu_core.errors import CuError, TimedOut
from cu_core.wire.peer import Peer, RpcError, parse_params

_STATUSES = {
    Refused: 403,
    errors.NoSuchTab: 404,
    TimedOut: 408,
    errors.TabHeld: 409,
    errors.PageRefusal: 409,
    errors.DocumentChanged: 409,
    errors.BrowserUnavailable: 503,
    errors.Unanswered: 504,
}


class Request(Struct):
    route: str
    body: dict[str, Any]
    caller: CommandSender
    as_text: bool = False


async def dispatch(shared: SharedBrowser, peer: Peer, params: Raw) -> object:
    request = parse_params(params, Request)
    door = CommandRequest(shared, peer, request.caller, prints_text=request.as_text)
    started, outcome = time.monotonic(), "failed"
    door.session.commands += 1
    try:
        with shared.command():
            answer = await _answer(door, request)
        outcome = "failed" if answer.failed else "ok"
    except errors.StaleIndex as error:
        raise RpcError(f"ref e{error.index} not found — re-run snapshot", 409) from None
    except CuError as error:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
        raise RpcError(as_text(str(error)), status) from None
    finally:
        door.session.commands -= 1
        if not door.session.commands:
            shared.release(door.session)
        log_activity(
            "operation",
            request.route,
            session=request.caller.door,
            target=door.site,
            since=started,
            outcome=outcome,
        )
    notices = door.agent.notices
    if request.as_text:  # A page must not be able to move a terminal's cursor.
        return {
            "text": as_text(answer.text),
            "notices": [as_text(each) for each in notices],
            "failed": answer.failed,
        }
    profile = {"profile": shared.browser.identity.profile_name} if shared.browser else {}
    return {
        "fields": {**answer.fields, **profile, **({"notices": notices} if notices else {})},
        "failed": answer.failed,
    }


async def _answer(door: CommandRequest, request: Request) -> Answer:
    if (route := ROUTES.get(request.route)) is None:
        raise CuError(
            f"the running browser service does not know {request.route!r}. It may be an older version."
        )
    try:
        body = msgspec.convert(request.body, route.body, strict=False)
    except msgspec.ValidationError as error:
        raise CuError(f"{'invalid clip' if '$.clip' in str(error) else 'invalid request'}: {error}") from None
    if (
        body.port
        and request.route not in ("start", "doctor", "status")
        and body.port != lifecycle.port_of(door.shared)
    ):
        raise CuError(f"cu is using no browser on port {body.port}")
    return await route.handle(door, body)
