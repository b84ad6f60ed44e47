"""What a web developer looks at: a tab's console, its requests and its speed."""

from typing import Annotated

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.traffic import Exchange
from cu_core.browser.operations.network import Side, masked_body
from cu_core.browser.tabs.access import TabAccess, granted_sites
from cu_core.errors import Gone
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import Count

MAX_BODY_SHOWN = 2000
Latest = Annotated[Count, "the latest so many"]


@operation("tab.dev.logs", "read", None)
async def console(
    access: TabAccess,
    *,
    limit: Latest = 50,
    levels: Annotated[list[str] | None, "only these, such as error,warn"] = None,
    filter: Annotated[str, "only messages that hold this"] = "",
    clear: Annotated[bool, "then forget them"] = False,
) -> list[Params]:
    """The tab's console messages, errors and failed requests, with credentials masked."""
    levels = ["warning" if level == "warn" else level for level in levels or ()]
    await (await access.enter()).let_page_run()
    entries = list(access.tab.log.console)
    allowed = await granted_sites(access.approvals, (site for each in entries for site in each.sites))
    if clear:
        access.tab.log.console.clear()
    shown = [each.fields for each in entries if each.sites <= allowed and filter in each.fields["text"]]
    return [each for each in shown if not levels or each["type"] in levels][-limit:]


@operation("tab.dev.network", "read", None)
async def network(
    access: TabAccess,
    *,
    limit: Latest = 50,
    filter: Annotated[str, "only addresses that hold this"] = "",
    failed: Annotated[bool, "only those that failed"] = False,
    bodies: Annotated[
        bool, "add what scripts and forms sent and got, which needs a script's approval"
    ] = False,
) -> list[Params]:
    """The tab's requests without their queries, each with its `status` or `failure`, `ms` and `bytes`. `bodies` adds the
    start of what scripts and forms `sent` and `received`, masked.
    """
    await access.enter()
    entries = [
        each
        for each in access.tab.traffic.by_number.values()
        if each.sent is None and (each.has_failed or not failed)
    ]
    sites = (site for each in entries for site in (*each.sites, *([each.origin] if bodies else [])))
    allowed = await granted_sites(access.approvals, sites)
    listed = [(each, each.summary()) for each in entries if each.sites <= allowed]
    listed = [(each, shown) for each, shown in listed if filter in shown["origin"] + shown["path"]][-limit:]
    for each, shown in listed if bodies else ():
        if each.has_post:
            shown["sent"] = await _start_of_body(access, each, "request")
        if each.type in ("fetch", "xhr") and each.status:
            is_approved = each.origin in allowed
            shown["received"] = (
                await _start_of_body(access, each, "response") if is_approved else "(not approved)"
            )
    return [shown for _, shown in listed]


async def _start_of_body(access: TabAccess, exchange: Exchange, side: Side) -> str:
    try:
        text = (await masked_body(access, exchange, side, 0)).decode(errors="replace")
    except Gone as why:
        return f"({why})"
    return text if len(text) <= MAX_BODY_SHOWN else f"{text[:MAX_BODY_SHOWN]}… ({len(text)} characters)"


@operation("tab.dev.vitals", "read")
async def vitals(access: TabAccess) -> Params:
    """The page's Web Vitals so far (`ttfb`, `fcp`, `lcp`, `cls`, `inp`), its other timings in milliseconds, its weight and
    its slowest resources.
    """
    document = await access.enter()
    await document.let_page_run(paint=True)
    return dict(await document.call("measureVitals"))
