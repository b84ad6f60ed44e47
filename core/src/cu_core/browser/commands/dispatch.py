"""Carries out one command of the CLI or request of the HTTP API. A failure's code is its HTTP status."""

import time
from typing import Any

from msgspec import Raw, Struct, to_builtins

from cu_core.activity import log_activity
from cu_core.browser import errors
from cu_core.browser.chromium.browser import short_id
from cu_core.browser.commands import lifecycle
from cu_core.browser.commands.request import CommandRequest, CommandSender
from cu_core.browser.commands.spelling import Answer, SpelledOperation
from cu_core.browser.commands.table import COMMANDS
from cu_core.browser.operations.naming import with_indexes
from cu_core.browser.operations.scripts import evaluate
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.contract.approval import as_text
from cu_core.errors import CuError, Refused, TimedOut
from cu_core.operations.results import Listing, Matches
from cu_core.ui.credentials import mask_credentials
from cu_core.wire.codec import encode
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
        raise RpcError(as_text(mask_credentials(str(error))), status, error.kind) from None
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
    notices = [mask_credentials(notice.text) for notice in request.tabs.notices]
    is_script = command.declaration.function is evaluate  # Its own approval covers whatever it returns.
    if sent.as_text:  # A page must not be able to move a terminal's cursor.
        text = answer.text if is_script else mask_credentials(answer.text)
        return {"text": as_text(text), "notices": list(map(as_text, notices)), "failed": answer.failed}
    profile = {"profile": shared.browser.identity.profile_name} if shared.browser else {}
    fields = {
        name: value if is_script and name == command.command.gives else _masked_if_needed(value)
        for name, value in {**answer.fields, **profile}.items()
    }
    return {"fields": {**fields, **({"notices": notices} if notices else {})}, "failed": answer.failed}


def _masked_if_needed(value: object) -> object:
    """One look at the JSON is far quicker than a walk over a snapshot's nodes, and nearly always finds nothing."""
    whole = encode(value).decode()
    return value if mask_credentials(whole) == whole else _masked(to_builtins(value))


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {name: _masked(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_masked, value))
    return mask_credentials(value) if isinstance(value, str) else value


async def _answer(request: CommandRequest, command: SpelledOperation, body: dict[str, Any]) -> Answer:
    declared, arguments = command.declaration, command.arguments(body)
    if command.checks_port and (port := arguments.pop("port")) and port != lifecycle.port_of(request.shared):
        raise CuError(f"cu is using no browser on port {port}")
    arguments |= {
        name: request.element_meant(arguments[name])
        for name in command.elements
        if arguments[name] is not None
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
        if any(isinstance(arguments[name], str) for name in command.elements):
            arguments = await request.run(with_indexes, declared, arguments)
        if declared.works_on is TabAccess:
            result = await request.run(declared.function, **arguments)
        else:
            result = await declared.function(request, **arguments)
    if isinstance(result, Matches):
        request.session.snapshot_tab, result = tab, result.value
    elif isinstance(result, Listing):
        result = result.value
    if declared.effect == "act" and is_on_a_tab and tab in (None, request.current_tab):
        return command.answer(
            body, result, url=await request.look_after_action(must_have_left=command.command.leaves_page)
        )
    return command.answer(body, result)
