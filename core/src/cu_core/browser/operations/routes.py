"""A cell's `route`. To stand between a page and its server is to script the page, so it needs the same approval.

To change or to answer a request also needs that approval for the site that the request is for.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Literal

from msgspec import Meta, Struct, to_builtins

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.routing import HeldRequest
from cu_core.browser.operations.events import ONLY_FOR_A_PAGE
from cu_core.browser.operations.scripts import require_scripting
from cu_core.browser.tabs.access import TabAccess, granted_sites
from cu_core.errors import BadInput, Gone
from cu_core.operations.declaration import operation
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.secrets import mask_body, mask_headers
from cu_core.ui.urls import origin_in

Reason = Literal[
    "Aborted", "AccessDenied", "AddressUnreachable", "BlockedByClient", "BlockedByResponse", "ConnectionAborted",
    "ConnectionClosed", "ConnectionFailed", "ConnectionRefused", "ConnectionReset", "InternetDisconnected",
    "NameNotResolved", "TimedOut", "Failed",
]  # fmt: skip


class RequestChanges(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    url: str | None = None
    method: str | None = None
    headers: dict[str, str] | None = None
    post_data: bytes | None = None


@operation("playwright.route", "act", not_in_commands=ONLY_FOR_A_PAGE, shows_effect=False)
async def route(access: TabAccess, key: int, wildcard: Annotated[str, Meta(max_length=2000)]) -> None:
    """Hold the requests whose addresses fit, for the cell to answer, until the turn ends."""
    if origin := await access.origin_of(await access.enter()):
        await require_scripting(access, origin)
    access.tab.set_acted_on(True)
    access.tab.routes.change({**access.tab.routes.wildcards, key: wildcard})
    await access.tab.main.document.let_page_run()


@operation("playwright.unroute", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def unroute(access: TabAccess, keys: list[int]) -> None:
    """Remove routes."""
    routes, access.is_quiet = access.tab.routes, True
    routes.change({key: each for key, each in routes.wildcards.items() if key not in keys})


@asynccontextmanager
async def _answering(access: TabAccess, number: int) -> AsyncIterator[HeldRequest]:
    """A request whose answer is refused fails, since its route may be there to keep it from the server."""
    routes, access.is_quiet = access.tab.routes, True
    if (held := routes.held.get(number)) is None:
        raise Gone("that request is no longer held: it has been answered, or its turn has ended")
    try:
        yield held
    except BaseException:
        routes.abort(held, "Failed")
        raise


def _unmasked(given: dict[str, str], real: Params) -> dict[str, str]:
    """A header that a cell hands back as it saw it keeps its real value."""
    shown, lowered = mask_headers(real), {name.lower(): value for name, value in real.items()}
    named = {name.lower(): value for name, value in given.items()}
    return {name: lowered[name] if shown.get(name) == value else value for name, value in named.items()}


def _cors_headers(request_headers: Params) -> dict[str, str]:
    sent = {name.lower(): value for name, value in request_headers.items()}
    allowed = {
        "origin": sent.get("origin"),
        "credentials": sent.get("origin") and "true",
        "methods": sent.get("access-control-request-method"),
        "headers": sent.get("access-control-request-headers"),
    }
    return {f"access-control-allow-{name}": value for name, value in allowed.items() if value}


@operation("route.abort", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def abort(access: TabAccess, number: int, reason: Reason) -> None:
    """Make a held request fail."""
    async with _answering(access, number) as held:
        await require_scripting(access, *held.exchange.sites)
        access.tab.routes.abort(held, reason)


@operation("route.pass", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def let_pass(access: TabAccess, number: int) -> None:
    """Let a held request go on as it is."""
    async with _answering(access, number) as held:
        access.tab.routes.let_pass(held)


@operation("route.permit", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def permit(access: TabAccess, number: int) -> None:
    """Answer a CORS preflight, so that the request reaches its route. An unapproved site answers for itself."""
    async with _answering(access, number) as held:
        exchange = held.exchange
        if held.is_preflight and await granted_sites(access.approvals, [exchange.origin]):
            await require_scripting(access, *exchange.sites, exchange.origin)
            headers = {**_cors_headers(exchange.headers), "access-control-max-age": "0"}
            await access.tab.routes.fulfill(held, 204, headers, b"")
        else:
            access.tab.routes.let_pass(held)


@operation("route.sendOn", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def send_on(access: TabAccess, number: int, changes: RequestChanges, to_fetch: bool) -> Params | None:
    """Send a held request on with changes. With `toFetch`, hold its response in turn and give that, masked."""
    async with _answering(access, number) as held:
        exchange, wanted = held.exchange, to_builtins(changes)
        await require_scripting(access, *exchange.sites, exchange.origin)
        if exchange.status is not None:
            raise BadInput("the request has been fetched. Use fulfill({response}).")
        if changes.url == mask_credentials(exchange.url):
            wanted["url"] = None
        elif changes.url is not None and origin_in(changes.url) != exchange.origin:
            raise BadInput(
                f"a request keeps its site, {exchange.origin}. To answer for another, use fulfill."
            )
        if changes.post_data == mask_body(exchange.sent or b""):
            wanted["postData"] = None
        if changes.headers is not None:
            wanted["headers"] = _unmasked(changes.headers, exchange.headers)
        await access.tab.routes.send_on(held, wanted, to_fetch=to_fetch)
        body = to_builtins(mask_body(held.response_body))
        return (
            {**exchange.described(), "headers": mask_headers(exchange.response_headers), "body": body}
            if to_fetch
            else None
        )


@operation("route.fulfill", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def fulfill(
    access: TabAccess,
    number: int,
    *,
    status: Annotated[int, Meta(ge=100, le=999)] | None = None,
    headers: dict[str, str] | None = None,
    content_type: str = "",
    body: bytes | None = None,
    is_fetched: bool = False,
) -> None:
    """Answer a held request. With `isFetched`, what is not given is as the server sent it."""
    async with _answering(access, number) as held:
        exchange = held.exchange
        await require_scripting(access, *exchange.sites, exchange.origin)
        real = exchange.response_headers if is_fetched else {}
        chosen = real if headers is None else _unmasked(headers, real)
        if is_fetched and body in (None, mask_body(held.response_body)):
            body = held.response_body
        await access.tab.routes.fulfill(
            held,
            status or (is_fetched and exchange.status) or 200,
            {
                **_cors_headers(exchange.headers),
                **chosen,
                **({"content-type": content_type} if content_type else {}),
            },
            body or b"",
        )
