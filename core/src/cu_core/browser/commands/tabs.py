"""Routes that choose a tab, and take it somewhere."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal

import anyio
from msgspec import Meta

from cu_core.browser.chromium.browser import short_id
from cu_core.browser.chromium.options import AttachOptions
from cu_core.browser.commands.lifecycle import timestamp
from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.routes import Answer, Body, Filled, Milliseconds, done, route
from cu_core.browser.errors import DialogOpen, NoSuchTab
from cu_core.browser.operations import navigation, reading, screenshots
from cu_core.errors import CuError
from cu_core.ui.urls import BLANK, destination

FULL_SCREEN_WITHOUT_ONE = (1920, 1080)
_UNITS = {"ms": 0.001, "": 0.001, "s": 1, "m": 60, "h": 3600}


class Navigate(Body):
    url: Filled
    wait_until: navigation.Stage = "domcontentloaded"
    timeout: Milliseconds = 30_000


class NewTab(Body):
    url: Filled = BLANK
    activate: bool = True


class Resize(Body):
    width: int | None = None
    height: int | None = None
    fullscreen: bool = False


class Switch(Body):
    target: str | int = ""


class Close(Body):
    target_id: Filled


class TabCleanup(Body):
    idle_after: str | int = "30m"
    max_tabs: Annotated[int, Meta(ge=0)] = 10
    include_untracked: bool = False
    force: bool = False


async def _open(door: CommandRequest, url: str, **waiting: Any) -> dict[str, Any]:
    destination(url)
    if door.caller.is_typed:
        await door.agent.browser()  # Whether the site is asked about depends on whose browser it is.
    opened = await door.agent.open(url, **waiting)
    if door.shared.browser and not door.shared.browser.identity.is_ours:
        door.agent.notices.append(f"Using {door.shared.browser.identity.profile_name}.")
    return opened


async def _make_current(door: CommandRequest, tab: str) -> None:
    door.session.tab = tab
    browser = door.shared.browser
    if browser and browser.identity.is_ours and not browser.identity.headless:
        await browser.bring_to_front(tab)


async def _arrival(door: CommandRequest, verb: str, **fields: object) -> Answer:
    async with door.agent.accessing(door.tab) as access:
        if access.tab.dialog and access.tab.dialog.type == "beforeunload":
            raise DialogOpen  # The tab has not left.
    await door.note_dialog()
    url = await door.shown_url()
    return done(f"{verb} → {url}", url=url, **fields)


@route("POST", "navigate")
async def navigate(door: CommandRequest, body: Navigate) -> Answer:
    """Take the current tab to `url`, or open one. Gives `url`, and in `degraded` what was not waited for."""
    waiting = {"until": body.wait_until, "seconds": body.timeout / 1000}
    if door.current_tab:
        degraded = await door.run(navigation.goto, url=body.url, **waiting)
    else:
        opened = await _open(door, body.url, **waiting)
        await _make_current(door, opened["id"])
        degraded = opened["degraded"]
    door.agent.notices += [degraded] if degraded else []
    return await _arrival(door, "navigated", degraded=degraded)


@route("POST", "reload")
async def reload(door: CommandRequest, body: Body) -> Answer:
    """Load the page again. Gives `url`."""
    await door.run(navigation.reload)
    return await _arrival(door, "reloaded")


async def _step(door: CommandRequest, step: Literal[-1, 1]) -> Answer:
    await door.run(navigation.history, step=step)
    return await _arrival(door, "navigated")


@route("POST", "back")
async def back(door: CommandRequest, body: Body) -> Answer:
    """Go back in the tab's history. Gives `url`."""
    return await _step(door, -1)


@route("POST", "forward")
async def forward(door: CommandRequest, body: Body) -> Answer:
    """Go forward in the tab's history. Gives `url`."""
    return await _step(door, 1)


@route("POST", "resize")
async def resize(door: CommandRequest, body: Resize) -> Answer:
    """Set the size of the tab's viewport, in CSS pixels. Gives `viewport`."""
    async with door.agent.accessing(door.tab) as access:
        if body.fullscreen and not access.browser.identity.headless:
            await access.enter()
            await access.browser.fill_screen(access.tab)
            await access.tab.main.document.let_page_run(paint=True)
        else:
            width, height = (
                FULL_SCREEN_WITHOUT_ONE if body.fullscreen else (body.width or 0, body.height or 0)
            )
            if not 100 <= min(width, height) <= max(width, height) <= 8000:
                raise CuError(f"width and height must each be from 100 to 8000, not {width} and {height}")
            await navigation.resize(access, width, height)
        view = await screenshots.viewport(await access.enter())
    return done(f"resized to {view.width:g}x{view.height:g}", viewport=view.size)


async def _listed(door: CommandRequest) -> list[dict[str, Any]]:
    connect = door.shared.browser is None and isinstance(await _options_or_none(door), AttachOptions)
    tabs = await door.agent.tabs(connect)
    attached = door.shared.browser.attached if door.shared.browser else {}
    return [
        {
            "tabId": tab["id"],
            "targetId": tab["id"],
            "index": place,
            "title": tab.get("title", ""),
            "url": tab["url"],
            "type": "page",
            "active": tab["id"] == door.session.tab,
            "attached": tab["id"] in attached,
            "lastActiveAt": timestamp(attached[tab["id"]].last_used) if tab["id"] in attached else None,
        }
        for place, tab in enumerate(tabs, 1)
    ]


async def _options_or_none(door: CommandRequest) -> object:
    with suppress(CuError):  # With no browser installed, there are no tabs.
        return await door.browser_options()
    return None


def _line(tab: dict[str, Any]) -> str:
    return f"{tab['index']}. {'*' if tab['active'] else ' '} {tab['targetId']}  {tab['url']}  {tab['title']}".rstrip()


def _one(tab: dict[str, Any] | None, reason: str, words: str) -> Answer:
    return done(_line(tab), tab=tab) if tab else Answer({"ok": False, "reason": reason}, words, failed=True)


@route("GET", "tabs")
async def tabs(door: CommandRequest, body: Body) -> Answer:
    """List the tabs, as `tabs` and `data.tabs`. One on a site that is not approved shows only its origin."""
    listed = await _listed(door)
    return done("\n".join(map(_line, listed)) or "no tabs", tabs=listed, data={"tabs": listed})


@route("GET", "active-tab")
async def active_tab(door: CommandRequest, body: Body) -> Answer:
    """This session's current `tab`, or `ok: false` and a `reason`."""
    return _one(next((tab for tab in await _listed(door) if tab["active"]), None), "none", "No active page")


@route("POST", "tab-switch")
async def switch(door: CommandRequest, body: Switch) -> Answer:
    """Make a tab, named by its place in the list or its id, this session's current one. Gives `tab`."""
    if not (target := str(body.target)):
        raise CuError("target required")
    found = [
        tab
        for tab in await _listed(door)
        if target == str(tab["index"]) or short_id(target) == tab["targetId"]
    ]
    if found:
        async with door.agent.accessing(found[0]["targetId"]) as access:
            await access.enter()
        await _make_current(door, found[0]["targetId"])
        return await active_tab(door, body)
    return _one(None, "not-found", f"no tab is {target[:100]!r}")


@route("POST", "tab-new")
async def new_tab(door: CommandRequest, body: NewTab) -> Answer:
    """Open a tab, which becomes the current one unless `activate` is false. Gives the tab's fields."""
    opened = await _open(door, body.url)
    if body.activate:
        await _make_current(door, opened["id"])
        await door.note_dialog()
    tab = next((tab for tab in await _listed(door) if tab["targetId"] == opened["id"]), None)
    if tab is None:
        raise CuError("the new tab closed itself")
    if tab["attached"] and tab["title"]:  # The browser's own list lags behind the page.
        tab["title"] = (await door.agent.run(reading.info, opened["id"]))["title"]
    return done(_line(tab), **tab)


@route("POST", "tab-close")
async def close_tab(door: CommandRequest, body: Close) -> Answer:
    """Close a tab. Gives `closed`, `targetId` and, if it was not open, `alreadyClosed`."""
    tab = short_id(body.target_id)
    if not re.fullmatch("[0-9a-f]{8}", tab):
        raise CuError(f"{body.target_id[:100]!r} is not a tab's id. List the tabs to see theirs.")
    try:
        await door.agent.close(tab)
    except NoSuchTab:
        return done(f"{tab} was not open", closed=True, targetId=tab, alreadyClosed=True)
    return done(f"closed {tab}", closed=True, targetId=tab)


@route("POST", "tab-cleanup")
async def cleanup(door: CommandRequest, body: TabCleanup) -> Answer:
    """Close cu's idle tabs, and its oldest beyond `maxTabs`.

    Gives `closed`, `idleClosed`, `limitClosed` and `untrackedClosed`.
    """
    if not (duration := re.fullmatch(r"(\d+(?:\.\d+)?)(ms|s|m|h|)", str(body.idle_after))):
        raise CuError(f"{body.idle_after!r} is not a duration, such as 90s, 30m or 2h")
    if body.include_untracked and not body.force:
        raise CuError("tab-cleanup includeUntracked requires force=true")
    counts = {"idleClosed": 0, "limitClosed": 0, "untrackedClosed": 0}
    if browser := door.shared.browser:
        idle_since = anyio.current_time() - float(duration[1]) * _UNITS[duration[2]]
        used = {tab: each.last_used for tab, each in browser.attached.items()}
        in_use = {*door.shared.leases.holders, *(session.tab for session in door.shared.sessions.values())}
        for tab in sorted(await browser.pages(), key=lambda tab: used.get(tab, 0)):
            if tab not in browser.opened:
                why = "untrackedClosed" if body.include_untracked and browser.may_close(tab) else None
            elif used.get(tab, 0) < idle_since:
                why = "idleClosed"
            else:
                why = "limitClosed" if len(browser.opened) > body.max_tabs else None
            if why and tab not in in_use and not await browser.has_unsaved_input(tab):
                with suppress(NoSuchTab):
                    await browser.close_tab(tab)
                    counts[why] += 1
    totals = {"closed": sum(counts.values()), **counts}
    return done(", ".join(f"{name}: {count}" for name, count in totals.items()), **totals)
