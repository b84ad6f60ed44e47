"""What a cell's `Page` knows without acting: its events, frames and requests. These run beside a tab's actions."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.events import EventKind, TabEvent
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.chromium.traffic import Exchange
from cu_core.browser.errors import PAGE_OUT_OF_REACH
from cu_core.browser.operations.screenshots import viewport
from cu_core.browser.tabs.access import TabAccess, granted_sites
from cu_core.operations.declaration import operation

ONLY_FOR_A_PAGE = "it is part of a cell's `tab.playwright`"


@operation("playwright.counts", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def counts(access: TabAccess) -> Params:
    """The tab's events, downloads and navigations, now and before its latest action, and the tabs that it opened."""
    access.is_quiet, tab = True, access.tab
    return {
        "events": tab.events.count,
        "eventsBefore": tab.events.count_before_action,
        "downloads": len(tab.downloads),
        "downloadsBefore": tab.settling.downloads_before,
        "navigations": tab.frames.navigations,
        "navigationsBefore": tab.settling.navigations_before,
        "popups": [each for each, opener in access.browser.opened.items() if opener == tab.id],
        "opener": access.browser.opened.get(tab.id) or None,
    }


@operation("playwright.events", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def events(
    access: TabAccess, since: int, kinds: list[EventKind], seconds: Annotated[float, Meta(ge=0, le=60)]
) -> Params:
    """The events after a number, once there are any. Those of a site that is not approved are left out."""
    access.is_quiet, tab = True, access.tab
    await tab.events.added.until(lambda: tab.session.ended or tab.events.since(since, kinds), seconds)
    found, until = tab.events.since(since, kinds), tab.events.count
    allowed = await granted_sites(access.approvals, (site for each in found for site in each.sites))
    for each in found:
        if (
            isinstance(each.subject, Exchange)
            and not each.sites <= allowed
            and (held := tab.routes.held.get(each.subject.number))
        ):
            tab.routes.let_pass(held)
    told = [_told(access, each) for each in found if each.sites <= allowed]
    return {"until": until, "events": list(filter(None, told))}


def _told(access: TabAccess, event: TabEvent) -> Params | None:
    if event.kind == "dialog" and event.subject is not access.tab.dialog:
        return None
    if (
        event.kind == "route"
        and isinstance(event.subject, Exchange)
        and event.subject.number not in access.tab.routes.held
    ):
        return None
    about = {"exchange": event.subject.described()} if isinstance(event.subject, Exchange) else {}
    return {"number": event.number, "kind": event.kind, **event.fields, **about}


@operation("playwright.url", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def url(access: TabAccess) -> str:
    """The page's address."""
    access.is_quiet = True
    return (await access.enter()).frame.url


@operation("playwright.response", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def response(access: TabAccess) -> Params | None:
    """The response that brought the page, unless a site that is not approved had a part in it."""
    access.is_quiet, page = True, access.tab.traffic.page
    if page is None or page.request_id != access.tab.main.document.loader:
        return None
    return page.described() if page.sites <= await granted_sites(access.approvals, page.sites) else None


@operation("playwright.viewportSize", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def viewport_size(access: TabAccess) -> dict[str, int]:
    """The size of the viewport, in CSS pixels."""
    access.is_quiet = True
    return (await viewport(await access.enter())).size


@operation("playwright.frames", "wait", not_in_commands=ONLY_FOR_A_PAGE)
async def frames(access: TabAccess) -> list[Params]:
    """The tab's frames. One that is not approved shows only its site, and none of the frames in it."""
    await access.enter()
    access.is_quiet = True

    async def listed(frame: Frame, name: str, refused: str) -> list[Params]:
        parent = frame.parent and frame.parent.id
        found = [{"id": frame.id, "parent": parent, "name": name, "url": refused or frame.url}]
        for child, (_, site) in ({} if refused else await access.refusals(list(frame.children))).items():
            called = ""
            with suppress(*PAGE_OUT_OF_REACH):
                await frame.document.introduce_frames()
                called = await frame.document.call("frameName", child.id)
            found += await listed(child, called, site)
        return found

    return await listed(access.tab.main, "", "")
