"""A connected browser and its tabs. A tab is attached only once it is used, so that cu wakes no sleeping tab."""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import anyio
import anyio.abc
from msgspec import Struct

from cu_core.approvals.watch_page import refuse_watch_origin
from cu_core.browser.chromium.cdp import ANSWER_SECONDS, CdpConnection, Params
from cu_core.browser.chromium.changes import Changes
from cu_core.browser.chromium.downloads import Downloads
from cu_core.browser.chromium.makers import UNKNOWN, makers_around
from cu_core.browser.chromium.proxies import ProxyLogins
from cu_core.browser.chromium.tab import Tab
from cu_core.browser.errors import (
    PAGE_OUT_OF_REACH,
    CdpError,
    DialogOpen,
    DocumentChanged,
    NoSuchTab,
    TabCrashed,
    Unanswered,
)
from cu_core.browser.notices import ErrorPageNotice, NewTabNotice
from cu_core.errors import CuError, Refused
from cu_core.ui.urls import BLANK, is_same_endpoint, origin_in

MAX_TABS = 50
"""The most tabs that cu may have opened and not yet closed."""
PULSE_SECONDS = 10
SESSION_COOKIE_DAYS = 30
_COOKIE_FIELDS = (
    "name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "priority", "sourceScheme", "sourcePort",
    "partitionKey",
)  # fmt: skip
HEADLESS_VIEWPORT = (1280, 720)


class Identity(Struct, frozen=True):
    """Which browser this is: whether cu launched it, its profile, and how it is reached."""

    is_ours: bool
    profile: str
    """Its folder, or for a browser that was reached by address, that address without its secrets."""
    endpoint: str | None = None
    """Where it listens for debuggers, if it does."""
    pid: int | None = None
    headless: bool = False
    confined_folder: Path | None = None
    """The one place where it can read and write, if it is a snap or a Flatpak."""

    @property
    def whose(self) -> str:
        return "cu's own" if self.is_ours else "the user's own"

    @property
    def profile_name(self) -> str:
        return f"{self.whose} profile ({self.profile})"


def short_id(target_id: str) -> str:
    """A tab's id. It comes from Chrome's and not from a counter, so an id from before a restart names no other tab."""
    return target_id[:8].lower()


class Browser:
    """One connected browser. It lists, opens, attaches and closes tabs."""

    def __init__(
        self,
        connection: CdpConnection,
        identity: Identity,
        tasks: anyio.abc.TaskGroup,
        environment: Mapping[str, str] = {},
    ) -> None:
        self.identity = identity
        self.started_at = anyio.current_time()
        self.known: set[str] = set()
        """The tabs that are open."""
        self.attached: dict[str, Tab] = {}
        self.opened: dict[str, str] = {}
        """The tabs that cu opened, or that those did, each with its opener's id or ""."""
        self._connection = connection
        self._session = connection.browser
        self._tasks = tasks
        self._proxies = ProxyLogins(environment)
        self._attaching: defaultdict[str, anyio.Lock] = defaultdict(lambda: anyio.Lock(fast_acquire=True))
        self._opened_from: dict[str, tuple[Tab, frozenset[str]]] = {}
        """For a tab that a page opened: the opener, and the sites of the frame that did it."""
        self._closing: set[str] = set()
        self._order: list[str] = []
        """The order to list tabs in, since Chrome's own order is not steady."""
        self._changed = Changes()
        self.downloads = Downloads(
            self._session, self._starter_of, tasks, identity.confined_folder, is_ours=identity.is_ours
        )
        self._session.listeners.update(
            {
                "Target.targetCreated": lambda event: self._on_created(event["targetInfo"]),
                "Target.targetDestroyed": self._on_destroyed,
                "Target.detachedFromTarget": self._on_detached,
            }
        )
        connection.on_too_long.append(self._release_requests)
        self._session.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])

    def is_alive(self) -> bool:
        return not self._connection.channel.closed.is_set()

    async def check_pulse(self) -> None:
        """Drop the connection if the browser has stopped answering, so that the next call can start another."""
        try:
            await self._session.call("Browser.getVersion", PULSE_SECONDS)
        except Unanswered:
            fate = "closed it. Open a new tab to start it again" if self.identity.is_ours else "let go of it"
            self._connection.end(f"the browser has not answered for {PULSE_SECONDS} s, so cu {fate}.")
        except PAGE_OUT_OF_REACH:
            pass

    def refuse_own_address(self, origin: str | None) -> None:
        """Refuse the browser's own debugging address, since a page there could drive every tab with no approval."""
        if origin and self.identity.endpoint and is_same_endpoint(origin, self.identity.endpoint):
            raise Refused(f"{origin} is the browser's own debugging address, which is refused.")
        if origin:
            refuse_watch_origin(origin)

    async def pages(self) -> dict[str, Params]:
        targets = (await self._session.call("Target.getTargets"))["targetInfos"]
        pages = (each for each in targets if each["type"] == "page" and not each.get("subtype"))
        found = {short_id(each["targetId"]): each for each in pages}
        self.known = set(found)
        self._order = [each for each in dict.fromkeys([*self._order, *found]) if each in found]
        return {tab_id: found[tab_id] for tab_id in self._order}

    async def shown_page(self, tab_id: str, target_id: str) -> tuple[str, str]:
        """The address and the title of one page. While a tab loads, `pages` has the old title beside the new address."""
        tab = self.attached.get(tab_id)
        # Only the browser's own process answers these, so a sleeping tab sleeps on.
        brief = (
            None
            if tab
            else await self._session.call("Target.attachToTarget", targetId=target_id, flatten=True)
        )
        session = tab.session if tab else self._connection.session(brief["sessionId"] if brief else "")
        try:
            history = await session.call("Page.getNavigationHistory")
        finally:
            if brief:
                self._session.send("Target.detachFromTarget", sessionId=session.id)
                session.end(NoSuchTab(tab_id))
        entry = history["entries"][history["currentIndex"]]
        return entry["url"], entry["title"]

    async def new_tab(self) -> Tab:
        if len(self.opened) >= MAX_TABS:
            raise CuError(f"cu has {MAX_TABS} tabs open, which is the limit. Close some first.")
        # A tab that is in front paints sooner, so each gets a window of its own where nobody can see the windows.
        where = {"newWindow": True} if self.identity.headless else {"background": True}
        created = await self._session.call("Target.createTarget", url=BLANK, **where)
        self.opened[short_id(created["targetId"])] = ""
        self._order.append(short_id(created["targetId"]))
        tab = await self._attach(created["targetId"])
        if self._proxies.is_sign_in_due:
            self._proxies.is_sign_in_due = False
            await tab.interception.sign_in_to_proxies()
        return tab

    async def tab(self, tab_id: str) -> Tab:
        async with self._attaching[tab_id]:
            return self.attached.get(tab_id) or await self._attach(await self._target_id(tab_id))

    async def bring_to_front(self, tab_id: str) -> None:
        await self.activate(await self._target_id(tab_id))

    async def activate(self, target_id: str) -> None:
        await self._session.call("Target.activateTarget", targetId=target_id)

    async def tab_in_front_of(self, tab: Tab) -> str | None:
        """The target that this tab's window shows, where the browser says which that is."""
        found = (await self._session.call("Target.getTargets", filter=[{"type": "tab"}]))["targetInfos"]
        shown = [each["targetId"] for each in found if each.get("embedderData", {}).get("tabActive")]
        own, *windows = await self._session.call_each(
            "Browser.getWindowForTarget", [{"targetId": each} for each in (tab.target_id, *shown)]
        )
        return next(
            (each for each, window in zip(shown, windows, strict=True) if own and window == own), None
        )

    def may_close(self, tab_id: str) -> bool:
        return self.identity.is_ours or tab_id in self.opened

    async def close_tab(self, tab_id: str) -> None:
        target_id = await self._target_id(tab_id)
        if not self.may_close(tab_id):
            raise Refused(f"tab {tab_id} is the user's own, and cu closes only the tabs that it opened")
        if (tab := self.attached.get(tab_id)) and tab.dialog:
            with suppress(
                *PAGE_OUT_OF_REACH
            ):  # Chrome crashes if a frame's dialog is open as its tab closes.
                await tab.session.call("Page.handleJavaScriptDialog", accept=False)
        if self.identity.is_ours and not self.known - self._closing - {tab_id}:
            await self.keep_session_cookies()  # Chrome also drops them when its last window closes.
        self._closing.add(tab_id)
        await self._session.call("Target.closeTarget", targetId=target_id)
        if not await self._changed.until(lambda: tab_id not in self._closing, ANSWER_SECONDS):
            raise CuError(f"tab {tab_id} did not close")

    async def has_unsaved_input(self, *tab_ids: str) -> bool:
        """Whether any of these tabs has unsaved input. With no ids, every tab is checked."""
        for tab_id in tab_ids or await self.pages():
            with suppress(NoSuchTab):
                for frame in list((await self.tab(tab_id)).frames.by_id.values()):
                    try:
                        if (
                            await frame.document.call("hasUnsavedChanges")
                            or await frame.document.asks_before_leaving()
                        ):
                            return True
                    except DialogOpen:
                        return True
                    except DocumentChanged:
                        continue
                    except CuError:
                        if frame.parent:
                            continue
                        break  # What a hung or crashed page held is lost already.
        return False

    async def keep_session_cookies(self) -> None:
        """Chrome drops them when it closes. With an expiry they stay, in its own encrypted store."""
        cookies = (await self._session.call("Storage.getCookies"))["cookies"]
        expires = time.time() + SESSION_COOKIE_DAYS * 86400
        kept = (
            {key: value for key, value in each.items() if key in _COOKIE_FIELDS}
            for each in cookies
            if each["session"]
        )
        # One at a time, since one that Chrome refuses would fail the rest.
        await self._session.call_each(
            "Storage.setCookies", [{"cookies": [{**each, "expires": expires}]} for each in kept]
        )

    async def hand_back_all(self) -> None:
        """Call before disconnecting, since the pages' stand-ins would outlast the connection."""
        for tab in [each for each in self.attached.values() if each.is_acted_on]:
            tab.set_acted_on(False)
            with suppress(*PAGE_OUT_OF_REACH):
                for session in list(tab.frames.sessions.values()):
                    await session.call("Page.getFrameTree", 1)

    async def fill_screen(self, tab: Tab) -> None:
        window = await self._session.call("Browser.getWindowForTarget", targetId=tab.target_id)
        tab.emulation.keep_size(None)
        await self._session.call(
            "Browser.setWindowBounds", windowId=window["windowId"], bounds={"windowState": "maximized"}
        )

    async def _target_id(self, tab_id: str) -> str:
        if tab_id not in (pages := await self.pages()):
            raise NoSuchTab(tab_id)
        return str(pages[tab_id]["targetId"])

    async def _attach(self, target_id: str) -> Tab:
        try:
            attached = await self._session.call("Target.attachToTarget", targetId=target_id, flatten=True)
        except CdpError:
            raise NoSuchTab(short_id(target_id)) from None
        session = self._connection.session(attached["sessionId"])
        tab = Tab(short_id(target_id), target_id, session, self._proxies, is_unseen=self.identity.headless)
        if opener := self.attached.get(self.opened.get(tab.id, "")):
            tab.is_acted_on = (
                opener.is_acted_on
            )  # Its first page may print, or ask for something, as it loads.
            opener.person.follow_into(tab)
        self.attached[tab.id] = tab
        if self.identity.headless:
            tab.emulation.keep_size(HEADLESS_VIEWPORT)
        tab.keep_awake(True)
        tab.frames.watch(tab.session)
        # The address comes from the browser too, so that a page which cannot answer is still known by its site.
        target = (await self._session.call("Target.getTargetInfo", targetId=target_id))["targetInfo"]
        if not tab.main.document.loader:
            tab.main.url = target["url"] or BLANK
            tab.main.document.maker = origin_in(tab.main.url)
        tab.is_opened_by_a_page = "openerId" in target
        if tab.id not in self.opened:
            # Chrome answers this itself, and first reports a tab that has no process as crashed.
            with suppress(TabCrashed, DialogOpen):
                await tab.session.call("Inspector.enable")
            tab.is_asleep = tab.has_crashed
        with suppress(DialogOpen):
            if not tab.has_crashed:
                await tab.session.call("Page.getFrameTree")
        if tab.main.is_unreachable and not (tab.load_error or tab.interception.challenge):
            tab.tell(
                ErrorPageNotice("The page did not load, or is asking for a password. Reload to learn which.")
            )
        return tab

    def _release_requests(self) -> None:
        for tab in self.attached.values():
            tab.interception.release_requests()

    def _starter_of(self, frame_id: str, url: str) -> tuple[Tab | None, frozenset[str]]:
        """The tab to tell of a download in this frame, and the sites that started it."""
        holder = next((tab for tab in self.attached.values() if frame_id in tab.frames.by_id), None)
        sites = frozenset[str]()
        if holder:
            frame = holder.frames.by_id[frame_id]
            sites = makers_around(frame) | frame.senders(url)
        opener, opening_sites = self._opened_from.get(
            holder.id if holder else short_id(frame_id), (None, sites)
        )
        if opener and not (holder and holder.indexes.next > 1):
            # A tab that was opened only for a download closes at once, so its opener is told.
            return opener, (sites - {UNKNOWN}) | opening_sites
        return holder, sites

    def _on_created(self, target: Params) -> None:
        if target.get("subtype"):  # A page that is being prerendered is not yet a tab.
            return
        self.known.add(short_id(target["targetId"]))
        if opener := self.attached.get(short_id(target.get("openerId", ""))):
            tab_id = short_id(target["targetId"])
            opener.windows_due -= 1
            # What a person opens from their own tab stays theirs.
            if self.identity.is_ours or opener.is_acted_on:
                self.opened[tab_id] = opener.id
                opening = opener.frames.by_id.get(target.get("openerFrameId", ""), opener.main)
                self._opened_from[tab_id] = (opener, makers_around(opening))
                self._opened_from = dict(list(self._opened_from.items())[-MAX_TABS:])
                opener.events.add("popup", frozenset(), tab=tab_id)
                opener.tell(NewTabNotice(f"A new tab opened: {tab_id}."))
                self._tasks.start_soon(self._adopt, tab_id)

    async def _adopt(self, tab_id: str) -> None:
        """Attach to a new tab at once, since a dialog that opens before it is attached could never be answered."""
        with suppress(*PAGE_OUT_OF_REACH):
            await self.tab(tab_id)

    def _on_destroyed(self, event: Params) -> None:
        tab_id = short_id(event["targetId"])
        self._on_detached(event)
        self.known.discard(tab_id)
        self.opened.pop(tab_id, None)
        self._attaching.pop(tab_id, None)
        self._closing.discard(tab_id)
        self._changed.notify()

    def _on_detached(self, event: Params) -> None:
        tab = self.attached.get(short_id(event.get("targetId", "")))
        if tab and event.get("sessionId", tab.session.id) == tab.session.id:
            del self.attached[tab.id]
            tab.end(NoSuchTab(tab.id))
