"""What one agent or command session can do with tabs. Every interface comes through here, and so through the leases."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Protocol, TypeVar

import anyio

from cu_core.approvals.watch_page import refuse_watch_address, refuse_watch_origin
from cu_core.browser.chromium import loading
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.loading import Stage
from cu_core.browser.chromium.makers import maker_as_known
from cu_core.browser.chromium.options import AttachOptions, Options
from cu_core.browser.chromium.settling import LOAD_SECONDS
from cu_core.browser.errors import (
    PAGE_OUT_OF_REACH,
    DialogOpen,
    DocumentChanged,
    NoSuchTab,
    StoppedAtWarning,
    TabAsleep,
)
from cu_core.browser.notices import Notice, QuotingNotice
from cu_core.browser.tabs.access import SiteApprovals, TabAccess, granted_sites
from cu_core.browser.tabs.leases import LeaseHolder
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.contract.approval import Target
from cu_core.contract.operation import Effect
from cu_core.errors import Blocked, CuError
from cu_core.flows.trace import is_replaying
from cu_core.operations.reporting import site_at
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.urls import BLANK, destination, shown_origin

T = TypeVar("T")
READ_ATTEMPTS = 5
REPLAYS_KEPT = 5


class Requester(SiteApprovals, Protocol):
    """The process that sent a request. It has the user's settings, and can reach the user."""

    async def browser_options(self) -> Options: ...

    async def await_consent(self, connecting: Callable[[], Awaitable[Browser]]) -> Browser: ...


class LeasedTabs:
    """The browser as one request sees it. Each tab that it uses is leased to its holder."""

    def __init__(self, shared: SharedBrowser, holder: LeaseHolder, requester: Requester) -> None:
        self.shared = shared
        self.requester = requester
        self.notices: list[Notice] = []
        self._holder = holder

    async def browser(self, options: Options | None = None) -> Browser:
        chosen = options or await self.requester.browser_options()
        if isinstance(chosen, AttachOptions) and self.shared.browser is None:
            return await self.requester.await_consent(lambda: self.shared.ensure(chosen))
        return await self.shared.ensure(chosen)

    async def open(
        self, url: str, until: Stage | None = None, seconds: float = LOAD_SECONDS, is_replay: bool = False
    ) -> Params:
        address, origin = destination(url)
        if self.shared.browser:
            self.shared.browser.refuse_own_address(origin)
        if origin:
            refuse_watch_origin(origin)
            refuse_watch_address(address)
            await self.requester.require(Target("site", origin), origin, None)
        browser = await self.browser()
        browser.refuse_own_address(origin)
        if is_replay and browser.identity.headless:
            await self._close_old_replays(browser)
        tab = await browser.new_tab()
        tab.is_only_replayed = is_replay
        self._holder.opened.add(tab.id)
        try:
            async with self.accessing(tab.id) as access:
                access.approved.add(origin)
                try:
                    degraded = None if address == BLANK else await access.go_to(address, until, seconds)
                except StoppedAtWarning as error:
                    degraded = None
                    tab.tell(Notice(str(error)))
        except BaseException:
            # Nobody will learn this tab's id.
            with anyio.move_on_after(2, shield=True), suppress(*PAGE_OUT_OF_REACH):
                await browser.close_tab(tab.id)
            self.shared.release(self._holder, tab.id)
            raise
        return {"id": tab.id, "degraded": degraded}

    async def _close_old_replays(self, browser: Browser) -> None:
        """Nobody sees these tabs, so a flow that runs every hour would fill the browser with them."""
        leased = self.shared.leases.holders
        left = [key for key, tab in browser.attached.items() if tab.is_only_replayed and key not in leased]
        for key in left[:-REPLAYS_KEPT]:
            with suppress(CuError):
                await browser.close_tab(key)
            self.shared.in_order.pop(key, None)

    async def tabs(self, connect: bool = False) -> list[Params]:
        """A tab on a site that is not approved shows only its origin."""
        browser = await self.browser() if connect else self.shared.browser
        pages = await browser.pages() if browser else {}
        granted = await granted_sites(self.requester, (shown_origin(page["url"]) for page in pages.values()))
        listed = []
        for tab, page in pages.items():
            url, title = page["url"] or BLANK, None
            if browser and shown_origin(url) in granted and not self.shared.is_with_a_person(tab):
                with suppress(*PAGE_OUT_OF_REACH):
                    url, title = await browser.shown_page(tab, page["targetId"])
            if title is None or shown_origin(url) not in granted:
                listed.append({"id": tab, "url": shown_origin(url or BLANK)})
            else:
                listed.append({"id": tab, "title": title[:300], "url": url[:2000]})
        return listed

    async def locate(self, url: str, connect: bool = False) -> str:
        address, origin = destination(url)
        # An unapproved tab matches by origin alone, or guesses could reveal its address.
        # A model knows an address as it was printed, which is with its credentials masked.
        matches = [
            tab["id"]
            for tab in await self.tabs(connect)
            if tab["url"] == (address if "title" in tab else origin or BLANK)
            or ("title" in tab and mask_credentials(tab["url"]) == url)
        ]
        if len(matches) != 1:
            raise CuError(f"{len(matches)} tabs have the URL {address}. Use an id from cua.listTabs().")
        return str(matches[0])

    async def close(self, tab: str) -> None:
        browser = self._browser_of(tab)
        self.shared.leases.take(tab, self._holder)
        try:
            page = (await browser.pages()).get(tab)
            # Another agent's tab, or a person's, may hold work on a site that this one may not touch.
            if page and browser.may_close(tab) and tab not in self._holder.opened:
                origin = shown_origin(page["url"])
                if origin.startswith("http"):
                    await self.requester.require(Target("site", origin), origin, tab)
            await browser.close_tab(tab)
        finally:
            self.shared.release(self._holder, tab)
            self.shared.in_order.pop(tab, None)

    async def release(self) -> None:
        if self.shared.clipboard:
            await self.shared.clipboard.end_turn(self._holder.key)
        self.shared.release(self._holder)

    async def drop_routes(self) -> None:
        """Their handlers have gone with a kernel."""
        for tab in self.shared.browser.attached.values() if self.shared.browser else ():
            if self.shared.leases.holders.get(tab.id) is self._holder:
                tab.routes.undo()

    async def site_of(self, tab: str) -> Target | None:
        """The tab's site, for telling plugins what an operation is about. It attaches to nothing, and asks nobody."""
        browser = self.shared.browser
        if browser and tab in browser.attached:
            return site_at(maker_as_known(browser.attached[tab].main))
        return site_at(shown_origin((await browser.pages()).get(tab, {}).get("url", ""))) if browser else None

    async def run(self, tab: str, effect: Effect, work: Callable[[TabAccess], Awaitable[T]]) -> T:
        """A read is tried again if the page is replaced meanwhile. An action is not: it was aimed at the old page.

        A tab's reads and actions run one at a time. A wait runs beside them, since it may be waiting for one.
        """
        async with self.accessing(tab, in_order=effect != "wait") as access:
            access.tab.is_only_replayed &= effect != "act" or is_replaying()
            if access.tab.is_asleep:
                with suppress(TabAsleep):  # Going to another page needs no waking.
                    return await work(access)
                await access.enter()
                await loading.wake(access.browser, access.tab)
            for _ in range(READ_ATTEMPTS - 1 if effect == "read" else 0):
                with suppress(DocumentChanged):
                    return await work(access)
                await access.tab.settling.wait()
            return await work(access)

    @asynccontextmanager
    async def accessing(self, tab_id: str, *, in_order: bool = True) -> AsyncIterator[TabAccess]:
        browser = self._browser_of(tab_id)
        self.shared.leases.take(tab_id, self._holder)
        async with AsyncExitStack() as stack:
            try:
                tab = await browser.tab(tab_id)
            except CuError:
                self.shared.release(self._holder, tab_id)
                raise
            if in_order:
                await stack.enter_async_context(self.shared.in_order[tab_id])
            tab.keep_awake(True)
            tab.granted = self.requester.granted
            access = TabAccess(browser, tab, self.requester, self.shared.clipboard, self._holder.key)
            try:
                await tab.covers.look_if_due()
                yield access
            except DialogOpen:
                raise Blocked(await access.describe_dialog()) from None
            finally:
                tab.last_used = anyio.current_time()
            if access.is_quiet or (not in_order and self.shared.in_order[tab_id].locked()):
                return  # An action that is still running tells of them once it has settled.
            await tab.covers.look_if_due()
            await access.tell_of_downloads()
            await access.tell_of_mishaps()
            await access.tell_of_pending()
            notices, tab.notices = tab.notices, []
            self.notices += [await self._as_told(each) for each in notices]

    async def _as_told(self, notice: Notice) -> Notice:
        if isinstance(notice, QuotingNotice) and notice.sites <= await granted_sites(
            self.requester, notice.sites
        ):
            return Notice(f"{notice.text} {notice.quote}")
        return notice

    def _browser_of(self, tab_id: str) -> Browser:
        if self.shared.is_with_a_person(tab_id):
            raise Blocked(f"the user is working in tab {tab_id}. Try again later.")
        if browser := self.shared.browser:
            return browser
        raise NoSuchTab(tab_id)
