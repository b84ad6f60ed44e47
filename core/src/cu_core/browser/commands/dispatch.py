"""Carries out one command of the CLI or request of the HTTP API. A failure's code is its HTTP status."""

import time
from typing import Any

from msgspec import Raw, Struct

from cu_core.activity import log_activity
from cu_core.browser import errors
from cu_core.browser.chromium.browser import short_id
from cu_core.browser.commands import lifecycle
from cu_core.browser.commands.request import CommandRequest, CommandSender
from cu_core.browser.commands.spelling import Answer, SpelledOperation
from cu_core.browser.commands.table import COMMANDS
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.contract.approval import as_text
from cu_core.errors import CuError, Refused, TimedOut
from cu_core.operations.results import Matches
from cu_core.wire.peer import UNKNOWN_METHOD, Peer, RpcError, parse_params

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


class _Sent(Struct):
    command: str
    body: dict[str, Any]
    sender: CommandSender
    as_text: bool = False


async def dispatch(shared: SharedBrowser, peer: Peer, params: Raw) -> object:
    sent = parse_params(params, _Sent)
    if (command := COMMANDS.get(sent.command)) is None:
        raise RpcError(f"unknown command {sent.command!r}", UNKNOWN_METHOD)
    name, started, outcome = command.declaration.name, time.monotonic(), "failed"
    request = CommandRequest(shared, peer, sent.sender, name, prints_text=sent.as_text)
    request.session.commands += 1
    try:
        with shared.command():
            answer = await _answer(request, command, sent.body)
        outcome = "failed" if answer.failed else "ok"
    except errors.StaleIndex as error:
        raise RpcError(f"ref e{error.index} not found — re-run snapshot", 409, error.kind) from None
    except CuError as error:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
        raise RpcError(as_text(str(error)), status, error.kind) from None
    finally:
        request.session.commands -= 1
        if not request.session.commands:
            shared.release(request.session)
        log_activity(
            "operation",
            name,
            session=sent.sender.interface,
            target=request.site,
            since=started,
            outcome=outcome,
        )
    notices = [notice.text for notice in request.tabs.notices]
    if sent.as_text:  # A page must not be able to move a terminal's cursor.
        return {"text": as_text(answer.text), "notices": list(map(as_text, notices)), "failed": answer.failed}
    profile = {"profile": shared.browser.identity.profile_name} if shared.browser else {}
    return {
        "fields": {**answer.fields, **profile, **({"notices": notices} if notices else {})},
        "failed": answer.failed,
    }


async def _answer(request: CommandRequest, command: SpelledOperation, body: dict[str, Any]) -> Answer:
    declared, arguments = command.declaration, command.arguments(body)
    if command.checks_port and (port := arguments.pop("port")) and port != lifecycle.port_of(request.shared):
        raise CuError(f"cu is using no browser on port {port}")
    arguments |= {
        name: request.index_of(arguments[name]) for name in command.elements if arguments[name] is not None
    }
    is_on_a_tab = not declared.name.startswith(("browser.", "cua."))
    tab = (
        short_id(arguments["target_id"])
        if "target_id" in arguments
        else request.current_tab
        if is_on_a_tab
        else None
    )
    async with await request.reported(declared, tab, arguments.get("url") or ""):
        if declared.works_on is TabAccess:
            result = await request.run(declared.function, **arguments)
        else:
            result = await declared.function(request, **arguments)
    if isinstance(result, Matches):
        request.session.snapshot_tab, result = tab, result.value
    if declared.effect == "act" and is_on_a_tab and tab in (None, request.current_tab):
        return command.answer(
            body, result, url=await request.look_after_action(must_have_left=command.command.leaves_page)
        )
    return command.answer(body, result)
