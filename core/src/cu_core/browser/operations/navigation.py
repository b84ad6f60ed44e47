"""Operations that take a tab elsewhere, and waits for what it is doing."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Literal

import anyio
from msgspec import Meta

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.tab import LOAD_SECONDS, START_SECONDS, Tab
from cu_core.browser.errors import PAGE_OUT_OF_REACH, DialogOpen, Unanswered
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError, TimedOut
from cu_core.ui.urls import destination

Seconds = Annotated[float, Meta(gt=0, le=600)]
Stage = Literal["commit", "domcontentloaded", "load", "networkidle"]
IDLE_NETWORK_SECONDS = 0.5


async def goto(
    access: TabAccess, url: str, until: Stage | None = None, seconds: Seconds = LOAD_SECONDS
) -> str | None:
    """Gives words for what was not waited for, if the page arrived and did not reach `until` in time."""
    address, origin = destination(url)
    await access.require_site(origin)
    tab = access.tab

    async def start() -> bool:
        downloads = len(tab.downloads)
        reply = await tab.session.call("Page.navigate", seconds, url=address)
        if reply.get("isDownload"):
            await tab.wait(lambda: len(tab.downloads) > downloads, START_SECONDS)
        elif "errorText" in reply:
            if reply["errorText"] != "net::ERR_ABORTED":  # Chrome's error page is on its way.
                await tab.wait(lambda: tab.main.document.loader == reply.get("loaderId"), START_SECONDS)
            raise CuError(f"cannot load {address}: {reply['errorText']}")
        return not reply.get("isDownload")

    return await _move(tab, start, address, until, seconds)


async def reload(access: TabAccess) -> None:
    await access.enter()

    async def start() -> bool:
        await access.tab.session.call("Page.reload", LOAD_SECONDS)
        return True

    await _move(access.tab, start, "the page")


async def history(access: TabAccess, step: Literal[-1, 1]) -> None:
    session = access.tab.session
    known = await session.call("Page.getNavigationHistory")
    place = known["currentIndex"] + step
    if not 0 <= place < len(known["entries"]):
        raise CuError(f"the tab has no page to go {'back' if step < 0 else 'forward'} to")
    entry = known["entries"][place]
    await access.require_site(destination(entry["url"])[1])

    async def start() -> bool:
        await session.call("Page.navigateToHistoryEntry", LOAD_SECONDS, entryId=entry["id"])
        return True

    await _move(access.tab, start, "the page")


async def _move(
    tab: Tab,
    start: Callable[[], Awaitable[bool]],
    what: str,
    until: Stage | None = None,
    seconds: float = LOAD_SECONDS,
) -> str | None:
    if tab.dialog:
        raise DialogOpen
    if tab.session.overdue is not None:
        with suppress(*PAGE_OUT_OF_REACH):  # A script that never ends would keep its page from leaving.
            await tab.session.call("Runtime.terminateExecution")
    tab.begin_action()
    before, changes, deadline = tab.frames.navigations, tab.frames.changes, anyio.current_time() + seconds
    had_crashed, tab.has_crashed = tab.has_crashed, False

    def has_arrived() -> bool:
        # A move through the history may change only a frame.
        return tab.frames.navigations != before or (tab.frames.changes != changes and not tab.main.is_leaving)

    try:
        # The reply can come before the commit, while the old document's load events still arrive.
        if await start() and not await tab.wait(has_arrived, deadline - anyio.current_time()):
            tab.refuse_if_blocked()
            raise Unanswered
    except DialogOpen:
        return None
    except BaseException as error:
        tab.has_crashed = had_crashed and not has_arrived()
        if not has_arrived():
            tab.session.send("Page.stopLoading")
        if isinstance(error, Unanswered):
            raise TimedOut(f"cannot load {what}: no answer within {seconds:g} s") from None
        raise
    if until is None or not has_arrived():
        await tab.settle()
    elif not (await _reach(tab, until, deadline - anyio.current_time()) or tab.dialog):
        return f"the page arrived, but did not reach {until} within {seconds:g} s"
    if tab.main.is_unreachable and tab.frames.navigations != before:
        raise CuError(f"cannot load {what}: the browser shows its error page")
    return None


async def _reach(tab: Tab, stage: Stage, seconds: float) -> bool:
    main = tab.main
    with anyio.move_on_after(seconds):
        if stage == "commit":
            return True
        if stage == "domcontentloaded":
            return await tab.wait(lambda: main.is_parsed and not main.is_leaving, seconds)
        loaded = await tab.wait(lambda: not main.is_loading, seconds)
        while loaded and stage == "networkidle":
            loaded = await tab.wait(lambda: not tab.fetches, seconds)
            last = tab.log.requests[-1] if tab.log.requests else None
            await anyio.sleep(IDLE_NETWORK_SECONDS)
            if last is None or last is tab.log.requests[-1]:
                break
        return loaded
    return False


async def wait_for_load(access: TabAccess, stage: Stage, seconds: Seconds) -> None:
    if not await _reach(access.tab, stage, seconds):
        access.tab.refuse_if_blocked()
        raise TimedOut(f"the page did not reach {stage} within {seconds:g} s")


async def wait_for_download(access: TabAccess, seconds: Seconds, since: int | None = None) -> Params:
    """For the next to begin, and then for its end."""
    tab = access.tab
    count = len(tab.downloads) if since is None else since
    await access.enter()
    if not await tab.wait(lambda: len(tab.downloads) > count and tab.downloads[count].is_over, seconds):
        tab.refuse_if_blocked()
        state = "the download did not end" if len(tab.downloads) > count else "no download began"
        raise TimedOut(f"{state} within {seconds:g} s")
    if not await access.may_name(download := tab.downloads[count]):
        await access.require_site(destination(download.page)[1])
    if download.path is None:
        raise CuError(f"the download of {download.name!r} failed or was cancelled")
    return {"path": download.path, "name": download.name}


async def wait_for_chooser(access: TabAccess, seconds: Seconds) -> bool:
    """Gives whether it takes several files."""
    tab, before = access.tab, access.tab.chooser
    await access.enter()
    await tab.wait(lambda: tab.chooser is not before, seconds)
    if tab.chooser is None or tab.chooser is before:
        raise TimedOut(f"no file chooser opened within {seconds:g} s")
    return tab.chooser.is_multiple


async def resize(access: TabAccess, width: int, height: int) -> None:
    async with access.acting():
        await access.tab.session.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=0,
            mobile=False,
        )
        await access.tab.main.document.let_page_run(paint=True)
