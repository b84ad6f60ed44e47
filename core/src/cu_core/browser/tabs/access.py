"""The site check. An operation reaches a tab's documents only through here, once their sites are approved."""

from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from typing import Protocol

import anyio

from cu_core.approvals.watch_page import refuse_watch_address
from cu_core.browser.chromium import loading
from cu_core.browser.chromium.browser import Browser
from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.chromium.input_guard import FrameGuard
from cu_core.browser.chromium.load_errors import is_users_to_pass
from cu_core.browser.chromium.makers import UNKNOWN, maker_as_known, maker_of, makers_around, unknown_maker
from cu_core.browser.chromium.settling import SUBRESOURCE_SECONDS
from cu_core.browser.chromium.tab import MAX_DIALOG_TEXT, Tab
from cu_core.browser.errors import DialogOpen, DocumentChanged
from cu_core.browser.notices import DownloadNotice, Notice, PendingNotice
from cu_core.clipboard.guard import ClipboardGuard
from cu_core.clipboard.uses import NO_USE, Action, Use
from cu_core.contract.approval import Target
from cu_core.errors import Blocked, CuError, Refused
from cu_core.ui.urls import BLANK, destination, origin_in, shown_origin
from cu_core.wire.codec import encode

MAX_URL = 2000
MAX_PENDING_NAMED = 3
RETELL_SECONDS = 2
"""So that a cell's closing read does not repeat what its action said."""


class SiteApprovals(Protocol):
    """How the service has sites approved, through the interface that a request came from."""

    dialog_hint: str
    """How to answer a dialog through this interface, for the message that reports one."""

    async def require(self, target: Target, name: str, tab: str | None) -> None: ...

    async def granted(self, origins: list[str]) -> list[bool]: ...


async def granted_sites(approvals: SiteApprovals, sites: Iterable[str]) -> set[str]:
    """Those that may be used without asking anyone."""
    listed = list({site for site in sites if site.startswith("http")})
    return {site for site, yes in zip(listed, await approvals.granted(listed), strict=True) if yes}


class TabAccess:
    """One operation's access to one tab. What it has had approved is forgotten when the operation ends."""

    def __init__(
        self,
        browser: Browser,
        tab: Tab,
        approvals: SiteApprovals,
        clipboard: ClipboardGuard | None,
        agent: str,
    ) -> None:
        self.browser = browser
        self.tab = tab
        self.approvals = approvals
        self.acted_on: Document | None = None
        self.approved: set[str | None] = {None}
        self.is_quiet = False
        """The tab's notices are left for another operation to tell."""
        self._guard = FrameGuard()
        self._is_acting = False
        self._clipboard = clipboard
        self._agent = agent

    async def require_site(self, origin: str | None) -> None:
        if origin not in self.approved:
            assert origin
            if origin == UNKNOWN:
                raise unknown_maker()
            self.browser.refuse_own_address(origin)
            await self.approvals.require(Target("site", origin), origin, self.tab.id)
            self.approved.add(origin)

    async def enter(self, document: Document | None = None) -> Document:
        """Approve the tab's page and then `document`, asking if need be."""
        page = self.tab.main.document
        document = document or page
        for each in dict.fromkeys([page, document]):
            await self.require_site(await self.origin_of(each))
        document.refuse_if_changed()
        if self._is_acting:
            self.tab.settling.include(document)
        return document

    async def enter_frame(self, frame_id: str) -> Document:
        if frame_id not in self.tab.frames.by_id:
            raise DocumentChanged
        return await self.enter(self.tab.frames.by_id[frame_id].document)

    async def element(self, index: int) -> Document:
        """The approved document that holds this element."""
        await self.enter()
        return await self.enter(self.tab.indexes.document_of(index))

    async def origin_of(self, document: Document) -> str | None:
        """What must be approved before the document is read or touched. None if it holds nothing."""
        frame = document.frame
        refuse_watch_address(frame.url)
        if not frame.parent and self.tab.is_opened_by_a_page and frame.url.startswith((BLANK, ":")):
            await self.tab.wait(
                lambda: not frame.is_leaving, SUBRESOURCE_SECONDS
            )  # A link's tab is blank at first.
        return await maker_of(document)

    async def refusals(self, frames: Iterable[Frame]) -> dict[Frame, tuple[Document, str]]:
        """For each frame, its document and the site that is not approved, or "". Nobody is asked."""
        found: dict[Frame, tuple[Document, str]] = {}
        unknown: dict[str, None] = {}
        for frame in frames:
            document = frame.document
            try:
                origin = await self.origin_of(document)
                self.browser.refuse_own_address(origin)
            except CuError:
                found[frame] = (document, shown_origin(frame.url))
                continue
            found[frame] = (document, origin or "")
            if origin and origin not in self.approved:
                unknown[origin] = None
        if unknown:
            answers = await self.approvals.granted(list(unknown))
            self.approved.update(origin for origin, allowed in zip(unknown, answers, strict=True) if allowed)
        return {frame: (each, "" if site in self.approved else site) for frame, (each, site) in found.items()}

    async def go_to(self, url: str, until: loading.Stage | None, seconds: float) -> str | None:
        """Navigate, after having the site approved so that no request is sent unasked. Returns what `loading.load` does."""
        address, origin = destination(url)
        await self.require_site(origin)
        return await loading.load(self.tab, address, until, seconds)

    async def shown_url(self) -> str:
        url = self.tab.main.url
        return url[:MAX_URL] if await granted_sites(self.approvals, [site := shown_origin(url)]) else site

    async def tell_of_downloads(self) -> None:
        for download in [each for each in self.tab.downloads if each.told != each.state]:
            download.told = download.state
            refused = sorted(download.sites - await granted_sites(self.approvals, download.sites))
            if not (refused or download.state == "not approved"):
                self.tab.tell(DownloadNotice(download.describe()))
            elif download.is_over:
                fate = "" if download.state == "saved" else ", which was cancelled"
                notice = DownloadNotice(
                    f"{', '.join(refused or download.sites)} (not approved) started a download{fate}."
                )
                if notice not in self.tab.notices:
                    self.tab.tell(notice)

    async def tell_of_pending(self) -> None:
        """Say what an action set off that has not ended, for as long as that lasts."""
        settling, requests = self.tab.settling, self.tab.requests.unfinished()
        if not (requests or settling.unsettled) or self.tab.dialog:
            return
        if self.tab.covers.is_covered and self.tab.interception.challenge:
            return  # They wait for a password, after which the action does have to be repeated.
        if anyio.current_time() < settling.told_at + RETELL_SECONDS:
            return
        allowed = await granted_sites(self.approvals, (site for each in requests for site in each.sites))
        named = [
            f"{each.method} {each.address[:200]}" if each.sites <= allowed else "a request"
            for each in requests
        ]
        pending = [*dict.fromkeys(named)][:MAX_PENDING_NAMED] or [settling.unsettled]
        self.tab.tell(
            PendingNotice(
                f"Not final. Still pending: {', '.join(pending)}. Do not repeat the action: read the page again."
            )
        )
        settling.unsettled, settling.told_at = "", anyio.current_time()

    async def tell_of_mishaps(self) -> None:
        """Say which requests failed, and which errors were thrown, because of an action."""
        if not (mishaps := list(self.tab.log.mishaps)):
            return
        self.tab.log.mishaps.clear()
        allowed = await granted_sites(self.approvals, (site for each in mishaps for site in each.sites))
        for is_request, start in ((True, "Failed"), (False, "The page threw")):
            words = [
                *dict.fromkeys(
                    each.words for each in mishaps if each.is_request == is_request and each.sites <= allowed
                )
            ]
            more = len(words) - MAX_PENDING_NAMED
            if words:
                rest = f"; and {more} more, in the console's log" if more > 0 else ""
                self.tab.tell(Notice(f"{start}: {'; '.join(words[:MAX_PENDING_NAMED])}{rest}."))

    async def before_input(self, document: Document) -> None:
        """Call before each key or click. Input goes to whichever document is there when it arrives, so this waits
        out any navigation, and raises if `document` is no longer the one.
        """
        if not (self.browser.identity.is_ours or document.has_painted):
            # Chrome drops input until the first paint. Ours has a flag that stops that.
            await document.let_page_run(paint=True)
            document.has_painted = True
        await self._close_unapproved_frames(document)
        frames = list(document.frame.lineage())
        await self.tab.wait_for_start(frames)
        arrived = await self.tab.wait(
            lambda: not any(each.is_leaving for each in frames), SUBRESOURCE_SECONDS
        )
        self.tab.refuse_if_blocked()
        self.tab.covers.refuse_input()
        document.refuse_if_changed()
        if not arrived:
            raise Blocked("the page is on its way to another. Wait for it, or go to an address.")
        self.acted_on = document

    async def _close_unapproved_frames(self, target: Document) -> None:
        decided = self._guard.decided
        if new := [
            each for each in self.tab.frames.by_id.values() if each.parent and each.document not in decided
        ]:
            checked = await self.refusals(new)
            await self._guard.decide({document: bool(refused) for document, refused in checked.values()})
        if decided.get(target):  # It has been approved since.
            await self._guard.decide({target: False})

    def refuse_to_act(self) -> None:
        self.tab.refuse_if_blocked()
        if self.tab.main.is_unreachable and is_users_to_pass(self.tab.load_error, self.tab.main.url):
            raise Refused("only the user can go past the browser's warning about this site's certificate")

    @asynccontextmanager
    async def acting(self, use: Use = NO_USE) -> AsyncIterator[None]:
        """Wrap an action: approve the page first, and afterwards wait for what the action set off."""
        await self.enter()
        self.refuse_to_act()
        try:
            async with self._guarding_clipboard(use):
                self.tab.begin_action()
                self._is_acting = True
                with nullcontext() if self.browser.identity.headless else self.tab.painting():
                    yield
        except DialogOpen:
            if self.acted_on is None:  # Otherwise the action was delivered, and is what opened the dialog.
                raise
        except BaseException:
            self.tab.settling.end()
            raise
        finally:
            self._is_acting = False
            stopped = await self._guard.open_all(
                each.document for each in self.tab.frames.by_id.values() if each.parent
            )
        if stopped:
            site = maker_as_known(stopped[0].frame)
            raise Blocked(f"a frame of {site} got in the way, so cu stopped the input. Read the page again.")
        await self.tab.settling.finish()

    def _guarding_clipboard(self, use: Use) -> AbstractAsyncContextManager[None]:
        if self._clipboard is None:
            return nullcontext()
        action = Action(self._agent, use, self.browser.identity.pid, is_on_app=False)
        site = maker_as_known(self.tab.main) or BLANK
        return self._clipboard.around(action, site, partial(self.approvals.require, tab=self.tab.id))

    async def dialog_site(self) -> str | None:
        """The first site around the dialog that is not approved, or else the site that opened it."""
        assert self.tab.dialog
        own = origin_in(self.tab.dialog.url) or maker_as_known(self.tab.dialog.frame)
        sites = [site for site in (own, *makers_around(self.tab.dialog.frame)) if site not in self.approved]
        self.approved.update(await granted_sites(self.approvals, sites))
        return next((site for site in sites if site and site not in self.approved), own or None)

    async def may_read_dialog(self) -> bool:
        site = await self.dialog_site()
        return site is not None and site in self.approved

    async def describe_dialog(self) -> str:
        dialog = self.tab.dialog
        if dialog is None:
            return "A dialog interrupted this step, and has closed. Read the page again."
        site = await self.dialog_site()
        if await self.may_read_dialog():
            says = f": {encode(dialog.message[:MAX_DIALOG_TEXT]).decode()}"
        else:
            says = f", from {site or 'a blank page'} (not approved)"
        article = "An" if dialog.type == "alert" else "A"
        return f"{article} {dialog.type} dialog blocks the page{says}. Answer it with {self.approvals.dialog_hint}."
