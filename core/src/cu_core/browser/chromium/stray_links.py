"""Passes on the user's links that reach cu's browser. macOS sends a link to any running copy of a browser.

Chrome tells how a tab was opened only once it has a page. So the first request of a tab that may be such a link gets
an empty page from cu: a link that works only once is not used up, and does not sign cu's profile in.
"""

import subprocess
from collections.abc import Sequence
from contextlib import suppress

import anyio
import anyio.abc

from cu_core.browser.chromium.browser import Browser, short_id
from cu_core.browser.chromium.cdp import CdpConnection, CdpSession, Params
from cu_core.browser.errors import PAGE_OUT_OF_REACH, CdpError, NoSuchTab

_FROM_ANOTHER_APP = "auto_toplevel"
"""Chrome's name for that way of opening a tab. A page, or a click in one, cannot open a tab so."""
_SCHEMES = ("http:", "https:", "file:")


class StrayLinks:
    """Watches each tab that neither cu nor a page's script opened, until it has its first page."""

    def __init__(
        self, browser: Browser, connection: CdpConnection, tasks: anyio.abc.TaskGroup, opener: Sequence[str]
    ) -> None:
        self._browser = browser
        self._connection = connection
        self._session = connection.browser
        self._tasks = tasks
        self._opener = opener
        self._changes: dict[str, anyio.Event] = {}
        """For each target that is watched, set when its page changes or it closes."""
        self._emptied: set[str] = set()
        self._session.listen("Target.targetCreated", lambda event: self._on_created(event["targetInfo"]))
        self._session.listen("Target.targetInfoChanged", lambda event: self._wake(event["targetInfo"]))
        self._session.listen("Target.targetDestroyed", self._wake)
        self._session.listen("Fetch.requestPaused", self._on_request)
        connection.on_too_long.append(self._intercept)
        self._intercept()

    def _intercept(self) -> None:
        """Starting afresh also lets go of a request whose body was too long to be reported."""
        self._session.send("Fetch.disable")
        self._session.send("Fetch.enable", patterns=[{"resourceType": "Document"}])

    def _on_created(self, target: Params) -> None:
        if "openerId" not in target and not target.get("subtype") and target["url"].startswith(_SCHEMES):
            self._changes[target["targetId"]] = anyio.Event()
            self._tasks.start_soon(self._judge, target["targetId"])

    def _wake(self, target: Params) -> None:
        if change := self._changes.get(target["targetId"]):
            change.set()

    def _on_request(self, event: Params) -> None:
        tab, request = event["frameId"], event["requestId"]
        if tab in self._changes and tab not in self._emptied and event["request"]["method"] == "GET":
            self._emptied.add(tab)
            headers = [{"name": "Content-Type", "value": "text/html"}]
            self._session.send(
                "Fetch.fulfillRequest", requestId=request, responseCode=200, responseHeaders=headers, body=""
            )
        else:
            self._session.send("Fetch.continueRequest", requestId=request)

    async def _judge(self, target_id: str) -> None:
        with suppress(*PAGE_OUT_OF_REACH):
            try:
                attached = await self._session.call("Target.attachToTarget", targetId=target_id, flatten=True)
                session = self._connection.session(attached["sessionId"])
                try:
                    await self._pass_on_or_load(target_id, session)
                finally:
                    self._session.send("Target.detachFromTarget", sessionId=session.id)
                    session.end(NoSuchTab(short_id(target_id)))
            finally:
                self._changes.pop(target_id, None)
                self._emptied.discard(target_id)

    async def _pass_on_or_load(self, target_id: str, session: CdpSession) -> None:
        page = await self._first_page(target_id, session)
        link = page["userTypedURL"]
        is_stray = page["transitionType"] == _FROM_ANOTHER_APP and link.startswith(_SCHEMES)
        if is_stray and await self._open(link):
            await self._browser.close_tab(short_id(target_id))
        elif target_id in self._emptied:
            await session.call("Page.reload")

    async def _first_page(self, target_id: str, session: CdpSession) -> Params:
        while short_id(target_id) in self._browser.known:
            change = self._changes[target_id] = anyio.Event()
            with suppress(CdpError):  # It is between two pages.
                page: Params = (await session.call("Page.getNavigationHistory"))["entries"][0]
                if page["url"]:
                    return page
            await change.wait()
        raise NoSuchTab(short_id(target_id))

    async def _open(self, link: str) -> bool:
        with suppress(OSError, subprocess.CalledProcessError):
            await anyio.run_process([*self._opener, link], stdin=subprocess.DEVNULL)
            return True
        return False
