"""Downloads: where each went, once it is complete."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from cu_core.browser.chromium.cdp import CdpSession, Params
from cu_core.system import paths
from cu_core.wire.codec import encode

if TYPE_CHECKING:
    from cu_core.browser.chromium.tab import Tab

MAX_BYTES = 4 * 2**30
"""cu's own browser cancels a download at this size, so that an endless one cannot fill the disk."""


class Download:
    """One download, from its start until it completes or fails."""

    def __init__(self, tab: "Tab | None", event: Params) -> None:
        self.tab = tab
        self.name: str = event["suggestedFilename"]
        self.url: str = event["url"][:2000]
        frame = tab.frames.by_id.get(event["frameId"], tab.main) if tab else None
        self.page = frame.page if frame else ""
        """The address of the page that started it."""
        self.path: str | None = None
        self.state = "inProgress"
        self.told = ""
        """The last state that an agent heard of."""

    @property
    def is_over(self) -> bool:
        return self.state != "inProgress"

    def describe(self) -> str:
        file = encode(self.path or self.name).decode()
        if self.state == "completed":
            return f"Downloaded {file}."
        return (
            f"The download of {file} failed or was cancelled."
            if self.is_over
            else f"Still downloading {file}."
        )


class Downloads:
    """A browser's downloads. In the user's own browser cu only watches them, and they go wherever they usually do."""

    def __init__(self, session: CdpSession, tab_of: Callable[[str], "Tab | None"], *, is_ours: bool) -> None:
        self.running: dict[str, Download] = {}
        self._session = session
        self._tab_of = tab_of
        self._folder = paths.private_dir("downloads") if is_ours else None
        session.listeners.update(
            {"Browser.downloadWillBegin": self._on_begin, "Browser.downloadProgress": self._on_progress}
        )
        # Saved under its id and then renamed: by its own name, Chrome would write over an earlier file.
        where = (
            {"behavior": "allowAndName", "downloadPath": str(self._folder)}
            if is_ours
            else {"behavior": "default"}
        )
        session.send("Browser.setDownloadBehavior", eventsEnabled=True, **where)

    def _on_begin(self, event: Params) -> None:
        download = self.running[event["guid"]] = Download(self._tab_of(event["frameId"]), event)
        if download.tab:
            download.tab.downloads.append(download)
            download.tab.changed.notify()

    def _on_progress(self, event: Params) -> None:
        if event["state"] == "inProgress":
            if self._folder and event["receivedBytes"] > MAX_BYTES:
                self._session.send("Browser.cancelDownload", guid=event["guid"])
        elif download := self.running.pop(event["guid"], None):
            if event["state"] == "completed":
                download.path = self._keep(event["guid"], download.name) or event.get("filePath")
            download.state = event["state"]
            if download.tab:
                download.tab.changed.notify()

    def _keep(self, guid: str, name: str) -> str | None:
        if self._folder is None:
            return None
        wanted = Path(re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).strip(". ") or "download")
        stem = wanted.stem.encode()[:180].decode(errors="ignore")
        names = (f"{stem}{f' ({n})' if n else ''}{wanted.suffix[:16]}" for n in itertools.count())
        try:
            free = next(path for path in map(self._folder.joinpath, names) if not path.exists())
            return str((self._folder / guid).rename(free))
        except OSError:
            return None
