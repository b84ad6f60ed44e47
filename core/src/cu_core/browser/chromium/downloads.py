"""Downloads: whether each may be kept, and where it went once it is complete."""

import itertools
import re
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import anyio
import anyio.abc

from cu_core.activity import log_activity
from cu_core.approvals.grants import Grants, rule
from cu_core.approvals.stores import lasting_store
from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.browser.chromium.makers import UNKNOWN
from cu_core.contract.approval import Target
from cu_core.errors import CuError, Unavailable
from cu_core.settings import load_settings
from cu_core.system import paths
from cu_core.ui.urls import origin_in
from cu_core.wire.codec import encode

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_BYTES = 4 * 2**30
"""cu's own browser cancels a download at this size, so that an endless one cannot fill the disk."""
MAX_UNASKED = 25
"""How many downloads a page or a frame may start between two of an agent's actions on its tab."""
DECISION_SECONDS = 5
State = Literal["running", "saved", "failed", "not approved", "over the limit"]


class Download:
    """One download, from its start until it completes or fails."""

    def __init__(self, tab: "Tab | None", sites: frozenset[str], event: Params) -> None:
        self.tab = tab
        self.guid: str = event["guid"]
        self.name: str = event["suggestedFilename"]
        self.url: str = event["url"][:2000]
        self.sites = sites
        """Those of the frame that started it, and of the frames around that."""
        self.path: str | None = None
        self.state: State = "running"
        self.told = ""
        """The last state that an agent heard of."""
        self.is_decided = False
        self.ending: Params | None = None
        """Chrome's last event about it, which can come before the decision."""

    @property
    def is_over(self) -> bool:
        return self.state != "running"

    def describe(self) -> str:
        file = encode(self.path or self.name).decode()
        if self.state == "over the limit":
            return f"The page started over {MAX_UNASKED} downloads by itself, which is the limit. The rest are cancelled."
        if self.state == "saved":
            return f"Downloaded {file}."
        return (
            f"The download of {file} failed or was cancelled."
            if self.is_over
            else f"Still downloading {file}."
        )


class Downloads:
    """A browser's downloads. In the user's own browser cu only watches them, and they go wherever they usually do."""

    def __init__(
        self,
        session: CdpSession,
        starter_of: Callable[[str, str], tuple["Tab | None", frozenset[str]]],
        tasks: anyio.abc.TaskGroup,
        confined_folder: Path | None,
        *,
        is_ours: bool,
    ) -> None:
        self.running: dict[str, Download] = {}
        self._session = session
        self._starter_of = starter_of
        self._tasks = tasks
        self._outside_tabs: Counter[frozenset[str]] = Counter()
        self._folder = paths.private_dir("downloads") if is_ours else None
        self._arrivals = confined_folder / "downloads" if confined_folder else self._folder
        """Where Chrome writes them."""
        session.listeners.update(
            {"Browser.downloadWillBegin": self._on_begin, "Browser.downloadProgress": self._on_progress}
        )
        # Saved under its id and then renamed: by its own name, Chrome would write over an earlier file.
        where = (
            {"behavior": "allowAndName", "downloadPath": str(self._arrivals)}
            if is_ours
            else {"behavior": "default"}
        )
        session.send("Browser.setDownloadBehavior", eventsEnabled=True, **where)

    def _on_begin(self, event: Params) -> None:
        tab, sites = self._starter_of(event["frameId"], event["url"])
        # The page that is still showing can start a download too, so cu's own is told by its address or its request.
        asked = tab.loading_address if tab and event["frameId"] == tab.main.id else None
        is_cu_s = bool(tab and asked and (event["url"] in (asked, tab.navigating_to)))
        if is_cu_s or not sites:  # No page started it: an address was opened.
            sites = frozenset({origin_in((asked if is_cu_s else None) or event["url"]) or UNKNOWN})
        download = self.running[event["guid"]] = Download(tab, sites, event)
        counts = tab.downloads_since_action if tab else self._outside_tabs
        counts[sites] += 1
        if tab and counts[sites] <= MAX_UNASKED + 1:
            tab.events.add("download", download.sites, place=len(tab.downloads))
            tab.downloads.append(download)
            tab.changed.notify()
        if self._folder is None or is_cu_s:
            download.is_decided = True
        elif counts[sites] > MAX_UNASKED:
            self._cancel(download, "over the limit", is_logged=counts[sites] == MAX_UNASKED + 1)
        else:
            self._tasks.start_soon(self._decide, download)

    async def _decide(self, download: Download) -> None:
        is_approved = False
        with anyio.move_on_after(DECISION_SECONDS), suppress(CuError):
            is_approved = UNKNOWN not in download.sites and all(
                await _granted(download.tab, list(download.sites))
            )
        if is_approved:
            download.is_decided = True
            self._finish(download)
        else:
            self._cancel(download, "not approved")

    def _cancel(self, download: Download, why: State, *, is_logged: bool = True) -> None:
        self._session.send("Browser.cancelDownload", guid=download.guid)
        download.is_decided = True
        self._end(download, why, is_logged=is_logged)
        self._finish(download)

    def _on_progress(self, event: Params) -> None:
        if event["state"] == "inProgress":
            if self._folder and event["receivedBytes"] > MAX_BYTES:
                self._session.send("Browser.cancelDownload", guid=event["guid"])
        elif download := self.running.get(event["guid"]):
            download.ending = event
            self._finish(download)

    def _finish(self, download: Download) -> None:
        """Does nothing until the download has both ended and been decided."""
        if not (download.ending and download.is_decided and self.running.pop(download.guid, None)):
            return
        if download.is_over and self._arrivals:  # It may have been quicker than its cancellation.
            with suppress(OSError):
                (self._arrivals / download.guid).unlink()
        elif download.ending["state"] == "completed":
            download.path = self._keep(download.guid, download.name) or download.ending.get("filePath")
            self._end(download, "saved")
        else:
            self._end(download, "failed")

    def _end(self, download: Download, state: State, *, is_logged: bool = True) -> None:
        download.state = state
        if download.tab:
            download.tab.changed.notify()
        # What the user downloads in their own browser is none of cu's business.
        if is_logged and (self._folder or (download.tab and download.tab.is_acted_on)):
            log_activity(
                "download", "file", target=Target("site", ", ".join(sorted(download.sites))), outcome=state
            )

    def _keep(self, guid: str, name: str) -> str | None:
        if self._folder is None or self._arrivals is None:
            return None
        wanted = Path(re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).strip(". ") or "download")
        stem = wanted.stem.encode()[:180].decode(errors="ignore")
        names = (f"{stem}{f' ({n})' if n else ''}{wanted.suffix[:16]}" for n in itertools.count())
        try:
            free = next(path for path in map(self._folder.joinpath, names) if not path.exists())
            return str(shutil.move(self._arrivals / guid, free))
        except OSError:
            return None


async def _granted(tab: "Tab | None", sites: list[str]) -> list[bool]:
    """By the tab's latest user or, if there is none or it has gone, by what is always allowed."""
    with suppress(Unavailable):
        if tab and tab.granted:
            return await tab.granted(sites)
    policy, lasting = load_settings().policy, lasting_store().read()
    return [rule(Target("site", site), policy, lasting, Grants()) == "allow" for site in sites]
