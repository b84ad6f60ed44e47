"""What a web developer looks at: a tab's console, its requests and its speed."""

from typing import Annotated

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.tabs.access import TabAccess, granted_sites
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import Count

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
    """The tab's console messages, with credentials masked."""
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
    access: TabAccess, *, limit: Latest = 50, filter: Annotated[str, "only addresses that hold this"] = ""
) -> list[Params]:
    """The tab's requests, without their queries."""
    await access.enter()
    entries = list(access.tab.traffic.by_number.values())
    allowed = await granted_sites(access.approvals, (site for each in entries for site in each.sites))
    shown = (each.summary() for each in entries if each.sites <= allowed)
    return [each for each in shown if filter in each["origin"] + each["path"]][-limit:]
