"""A request's headers and bodies. A body can hold what only the page's scripts see, so it needs their approval."""

import base64
from typing import Literal

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.traffic import BODY_SECONDS, MAX_EXCHANGES, Exchange
from cu_core.browser.operations.events import ONLY_FOR_A_PAGE
from cu_core.browser.operations.scripts import require_scripting
from cu_core.browser.tabs.access import TabAccess, granted_sites
from cu_core.errors import Gone
from cu_core.operations.declaration import operation
from cu_core.ui.secrets import mask_body, mask_headers

Side = Literal["request", "response"]
_HARMLESS_HEADERS = ("content-type", "content-length")


async def known_exchange(access: TabAccess, number: int) -> Exchange:
    access.is_quiet = True
    if (exchange := access.tab.traffic.by_number.get(number)) is None:
        raise Gone(f"that request is forgotten: a tab keeps its latest {MAX_EXCHANGES}")
    for site in sorted(exchange.sites):
        await access.require_site(site)
    return exchange


@operation("network.exchange", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def exchange_at(access: TabAccess, number: int, stage: Literal["request", "response", "end"]) -> Params:
    """What has become of a request, once it has come so far."""
    found = await known_exchange(access, number)
    await access.tab.events.added.until(
        lambda: stage == "request" or found.is_over or (stage == "response" and found.status), BODY_SECONDS
    )
    return found.described()


@operation("network.headers", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def headers(access: TabAccess, number: int, side: Side) -> dict[str, str]:
    """With credentials masked. Of a response from a site that is not approved, only its type and length."""
    found = await known_exchange(access, number)
    shown = mask_headers(found.headers if side == "request" else found.response_headers)
    if side == "response" and not await granted_sites(access.approvals, [found.origin]):
        return {name: value for name, value in shown.items() if name in _HARMLESS_HEADERS}
    return shown


async def masked_body(
    access: TabAccess, exchange: Exchange, side: Side, seconds: float = BODY_SECONDS
) -> bytes:
    """A response is its own site's, whichever page asked for it."""
    await require_scripting(access, *exchange.sites, *([exchange.origin] if side == "response" else []))
    traffic = access.tab.traffic
    return mask_body(
        await (traffic.sent_body(exchange) if side == "request" else traffic.received_body(exchange, seconds))
    )


@operation("network.body", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def body(access: TabAccess, number: int, side: Side) -> str:
    """In base64, with credentials masked."""
    return base64.b64encode(await masked_body(access, await known_exchange(access, number), side)).decode()
