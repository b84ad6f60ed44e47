"""Takes a tab to another page, and waits for it to load."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

import anyio

from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.covers import WANTS_CERTIFICATE
from cu_core.browser.chromium.load_errors import explain, is_certificate_error
from cu_core.browser.chromium.settling import LOAD_SECONDS, START_SECONDS
from cu_core.browser.chromium.tab import Tab
from cu_core.browser.errors import PAGE_OUT_OF_REACH, DialogOpen, StoppedAtWarning, Unanswered
from cu_core.browser.notices import ErrorPageNotice, Notice
from cu_core.errors import CuError, TimedOut
from cu_core.ui.urls import BLANK

Stage = Literal["commit", "domcontentloaded", "load", "networkidle"]
IDLE_NETWORK_SECONDS = 0.5


async def load(tab: Tab, address: str, until: Stage | None, seconds: float) -> str | None:
    """Navigate to an address. If the page arrives but does not reach `until` in time, returns a message that says so."""

    async def start() -> bool:
        downloads = len(tab.downloads)
        tab.loading_address = address
        reply = await tab.session.call("Page.navigate", seconds, url=address)
        if reply.get("isDownload"):
            await tab.wait(lambda: len(tab.downloads) > downloads, START_SECONDS)
        elif "errorText" not in reply:
            tab.is_opened_by_a_page &= address != BLANK
        elif not tab.interception.challenge:
            if is_certificate_error(reply["errorText"]):
                return True  # The warning is a page to be read, so it is waited for like one.
            if reply["errorText"] != "net::ERR_ABORTED":  # Chrome's error page is on its way.
                await tab.wait(lambda: tab.main.document.loader == reply.get("loaderId"), START_SECONDS)
            raise _failure(tab, address, explain(reply["errorText"]))
        return not reply.get("isDownload")

    try:
        return await _move(tab, start, address, until, seconds)
    finally:
        tab.loading_address = None


async def reload(tab: Tab) -> None:
    if tab.covers.outlasts_reload:  # Only leaving the site closes that question.
        # Chrome would take its closing for a refusal, and remember that, if a request were still waiting for it.
        await tab.covers.end_held_requests()
        entry = await history_entry(tab, 0)
        await load(tab, BLANK, None, LOAD_SECONDS)
        if tab.dialog:
            return
        await load_history_entry(tab, entry)  # This may be from the cache.

    async def start() -> bool:
        await tab.session.call("Page.reload", LOAD_SECONDS)
        return True

    await _move(tab, start, "the page")


async def wake(browser: Browser, tab: Tab) -> None:
    """Load a discarded page as a click on its tab does, which sends no form again.

    The tab is in front for that moment. Until it has been, it has no size, never paints and drops input.
    """
    before, shown = tab.frames.navigations, await browser.tab_in_front_of(tab)

    async def start() -> bool:
        await browser.activate(tab.target_id)
        if not await tab.wait(lambda: tab.main.is_leaving or tab.frames.navigations != before, START_SECONDS):
            await tab.session.call("Page.navigateToHistoryEntry", entryId=(await history_entry(tab, 0))["id"])
        return True

    try:
        await _move(tab, start, "the page")
    finally:
        if shown:
            with anyio.CancelScope(shield=True), suppress(*PAGE_OUT_OF_REACH):
                await tab.main.document.let_page_run(paint=True)
                await browser.activate(shown)
    tab.tell(Notice("The tab was asleep, so its page has been loaded again."))


async def history_entry(tab: Tab, step: Literal[-1, 0, 1]) -> Params:
    known = await tab.session.call("Page.getNavigationHistory")
    place = known["currentIndex"] + step
    if not 0 <= place < len(known["entries"]):
        raise CuError(f"the tab has no page to go {'back' if step < 0 else 'forward'} to")
    return dict(known["entries"][place])


async def load_history_entry(tab: Tab, entry: Params) -> None:
    async def start() -> bool:
        await tab.session.call("Page.navigateToHistoryEntry", LOAD_SECONDS, entryId=entry["id"])
        return True

    await _move(tab, start, "the page")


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
        if isinstance(error, Unanswered) and await tab.covers.stop_unsent_load() and tab.covers.is_covered:
            raise CuError(f"cannot load {what}. {WANTS_CERTIFICATE}") from None
        if not has_arrived():
            tab.session.send("Page.stopLoading")
        if isinstance(error, Unanswered):
            raise TimedOut(f"cannot load {what}: no answer within {seconds:g} s") from None
        raise
    if until is None or not has_arrived():
        await tab.settling.finish()
    elif not (await reach(tab, until, deadline - anyio.current_time()) or tab.dialog):
        return f"the page arrived, but did not reach {until} within {seconds:g} s"
    if tab.main.is_unreachable and tab.frames.navigations != before and not tab.interception.challenge:
        raise _failure(tab, what, tab.why_unreachable())
    return None


def _failure(tab: Tab, what: str, why: str) -> CuError:
    tab.notices = [each for each in tab.notices if not isinstance(each, ErrorPageNotice)]
    kind = StoppedAtWarning if is_certificate_error(tab.load_error) else CuError
    return kind(f"cannot load {what}: {why}")


async def reach(tab: Tab, stage: Stage, seconds: float) -> bool:
    main = tab.main
    with anyio.move_on_after(seconds):
        if stage == "commit":
            return True
        if stage == "domcontentloaded":
            return await tab.wait(lambda: main.is_parsed and not main.is_leaving, seconds)
        loaded = await tab.wait(lambda: not main.is_loading, seconds)
        while loaded and stage == "networkidle":
            loaded = await tab.wait(lambda: not tab.requests.awaited(), seconds)
            count = tab.traffic.count
            await anyio.sleep(IDLE_NETWORK_SECONDS)
            if count == tab.traffic.count:
                break
        return loaded
    return False
