"""Commands that choose a tab, and take it somewhere."""

import re
from contextlib import suppress
from typing import Annotated, Any

import anyio
from msgspec import Meta
from msgspec.structs import replace

from cu_core.browser.chromium.browser import short_id
from cu_core.browser.chromium.loading import Stage
from cu_core.browser.chromium.options import AttachOptions
from cu_core.browser.commands.lifecycle import Force, timestamp
from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.spelling import Answer, done
from cu_core.browser.errors import NoSuchTab
from cu_core.browser.operations import reading
from cu_core.browser.operations.navigation import NAVIGATES
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import (
    Filled,
    TimeoutMs,
)
from cu_core.ui.urls import BLANK, destination

_UNITS = {"ms": 0.001, "": 0.001, "s": 1, "m": 60, "h": 3600}


async def _open(request: CommandRequest, url: str, **waiting: Any) -> dict[str, Any]:
    destination(url)
    if request.sender.is_typed:
        await request.tabs.browser()  # Whether the site is asked about depends on whose browser it is.
    opened = await request.tabs.open(url, **waiting)
    if request.shared.browser and not request.shared.browser.identity.is_ours:
        request.tell(f"Using {request.shared.browser.identity.profile_name}.")
    return opened


async def _make_current(request: CommandRequest, tab: str) -> None:
    request.session.tab = tab
    browser = request.shared.browser
    if browser and browser.identity.is_ours and not browser.identity.headless:
        await browser.bring_to_front(tab)


@operation("tab.goto", "act", replace(NAVIGATES, name="navigate", aliases=("open",), gives="degraded"))
async def navigate(
    request: CommandRequest,
    url: Filled,
    *,
    wait_until: Stage = "domcontentloaded",
    timeout: TimeoutMs = 30_000,
) -> str | None:
    """Take the current tab to an address, or open one. A page that arrives but is slow to load gets a notice.

    Gives `url`, and that notice as `degraded`.
    """
    if request.current_tab:
        degraded = await request.tabs.run(
            request.tab, "act", lambda access: access.go_to(url, wait_until, timeout / 1000)
        )
    else:
        opened = await _open(request, url, until=wait_until, seconds=timeout / 1000)
        await _make_current(request, opened["id"])
        degraded = opened["degraded"]
    if degraded:
        request.tell(degraded)
    return degraded


async def _listed(request: CommandRequest) -> list[dict[str, Any]]:
    connect = request.shared.browser is None and isinstance(await _options_or_none(request), AttachOptions)
    tabs = await request.tabs.tabs(connect)
    attached = request.shared.browser.attached if request.shared.browser else {}
    return [
        {
            "tabId": tab["id"],
            "targetId": tab["id"],
            "index": place,
            "title": tab.get("title", ""),
            "url": tab["url"],
            "type": "page",
            "active": tab["id"] == request.session.tab,
            "attached": tab["id"] in attached,
            "lastActiveAt": timestamp(attached[tab["id"]].last_used) if tab["id"] in attached else None,
        }
        for place, tab in enumerate(tabs, 1)
    ]


async def _options_or_none(request: CommandRequest) -> object:
    with suppress(CuError):  # With no browser installed, there are no tabs.
        return await request.browser_options()
    return None


def _line(tab: dict[str, Any]) -> str:
    return f"{tab['index']}. {'*' if tab['active'] else ' '} {tab['targetId']}  {tab['url']}  {tab['title']}".rstrip()


def _one(tab: dict[str, Any] | None, reason: str, words: str) -> Answer:
    return done(_line(tab), tab=tab) if tab else Answer({"ok": False, "reason": reason}, words, failed=True)


@operation("cua.listTabs", "read", Command("tabs"))
async def tabs(request: CommandRequest) -> Answer:
    """List the tabs. One on a site that is not approved shows only its origin.

    Gives `tabs`, and the same as `data.tabs`.
    """
    listed = await _listed(request)
    return done("\n".join(map(_line, listed)) or "no tabs", tabs=listed, data={"tabs": listed})


@operation("browser.activeTab", "read", not_in_js="a cell has no current tab: it keeps its tabs in variables")
async def active_tab(request: CommandRequest) -> Answer:
    """Print this session's current tab.

    Gives `tab`, or `ok: false` and a `reason`.
    """
    return _one(
        next((tab for tab in await _listed(request) if tab["active"]), None), "none", "No active page"
    )


@operation("cua.getTab", "read", Command("tab-switch", method="POST"))
async def switch(request: CommandRequest, target: Filled | int) -> Answer:
    """Make a tab, named by its place in the list or its id, this session's current one.

    Gives `tab`.
    """
    target = str(target)
    found = [
        tab
        for tab in await _listed(request)
        if target == str(tab["index"]) or short_id(target) == tab["targetId"]
    ]
    if found:
        async with request.tabs.accessing(found[0]["targetId"]) as access:
            await access.enter()
        await _make_current(request, found[0]["targetId"])
        return await active_tab(request)
    return _one(None, "not-found", f"no tab is {target[:100]!r}")


@operation("cua.createBrowserTab", "act", Command("new-tab", route="tab-new"))
async def new_tab(
    request: CommandRequest,
    url: Filled = BLANK,
    *,
    activate: Annotated[bool, "make it the current tab"] = True,
) -> Answer:
    """Open a tab.

    Gives the tab's fields.
    """
    opened = await _open(request, url)
    if activate:
        await _make_current(request, opened["id"])
        await request.look_after_action()
    tab = next((tab for tab in await _listed(request) if tab["targetId"] == opened["id"]), None)
    if tab is None:
        raise CuError("the new tab closed itself")
    if tab["attached"] and tab["title"]:  # The browser's own list lags behind the page.
        tab["title"] = (await request.tabs.run(opened["id"], "read", reading.info))["title"]
    return done(_line(tab), **tab)


@operation("tab.close", "act", Command("tab-close"))
async def close_tab(request: CommandRequest, target_id: Filled) -> Answer:
    """Close a tab, named by its id.

    Gives `closed`, `targetId` and, if it was not open, `alreadyClosed`.
    """
    tab = short_id(target_id)
    if not re.fullmatch("[0-9a-f]{8}", tab):
        raise CuError(f"{target_id[:100]!r} is not a tab's id. List the tabs to see theirs.")
    try:
        await request.tabs.close(tab)
    except NoSuchTab:
        return done(f"{tab} was not open", closed=True, targetId=tab, alreadyClosed=True)
    return done(f"closed {tab}", closed=True, targetId=tab)


@operation("browser.tabCleanup", "act", not_in_js="it closes other agents' tabs, which is for the user to do")
async def cleanup(
    request: CommandRequest,
    *,
    idle_after: Annotated[str | int, "a time, such as 90s or 2h"] = "30m",
    max_tabs: Annotated[int, Meta(ge=0)] = 10,
    include_untracked: Annotated[bool, "also those opened by hand in cu's browser; needs force"] = False,
    force: Force = False,
) -> Answer:
    """Close cu's idle tabs, and its oldest beyond a number. Those that are held, current or have unsaved input stay.

    Gives `closed`, `idleClosed`, `limitClosed` and `untrackedClosed`.
    """
    if not (duration := re.fullmatch(r"(\d+(?:\.\d+)?)(ms|s|m|h|)", str(idle_after))):
        raise CuError(f"{idle_after!r} is not a duration, such as 90s, 30m or 2h")
    if include_untracked and not force:
        raise CuError("tab-cleanup includeUntracked requires force=true")
    counts = {"idleClosed": 0, "limitClosed": 0, "untrackedClosed": 0}
    if browser := request.shared.browser:
        idle_since = anyio.current_time() - float(duration[1]) * _UNITS[duration[2]]
        used = {tab: each.last_used for tab, each in browser.attached.items()}
        in_use = {
            *request.shared.leases.holders,
            *(session.tab for session in request.shared.sessions.values()),
        }
        for tab in sorted(await browser.pages(), key=lambda tab: used.get(tab, 0)):
            if tab not in browser.opened:
                why = "untrackedClosed" if include_untracked and browser.may_close(tab) else None
            elif used.get(tab, 0) < idle_since:
                why = "idleClosed"
            else:
                why = "limitClosed" if len(browser.opened) > max_tabs else None
            if why and tab not in in_use and not await browser.has_unsaved_input(tab):
                with suppress(NoSuchTab):
                    await browser.close_tab(tab)
                    counts[why] += 1
    totals = {"closed": sum(counts.values()), **counts}
    return done(", ".join(f"{name}: {count}" for name, count in totals.items()), **totals)
