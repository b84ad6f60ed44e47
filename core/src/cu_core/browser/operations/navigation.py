"""Operations that take a tab elsewhere, and waits for what it is doing."""

from typing import Annotated, Literal

from msgspec import Struct

from cu_core.browser.chromium import loading
from cu_core.browser.chromium.downloads import Download
from cu_core.browser.chromium.loading import Stage
from cu_core.browser.chromium.settling import LOAD_SECONDS
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError, TimedOut
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import TimeoutMs
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.urls import destination, origin_in

NAVIGATES = Command(says="navigated → {url}", leaves_page=True)


class DownloadedFile(Struct):
    path: str
    name: str
    url: str
    count: int
    """How many downloads the tab has had, up to this one."""


@operation("tab.goto", "act", None)
async def goto(access: TabAccess, url: str) -> None:
    """Take the tab to an address. A bare host gets `https://`."""
    await access.go_to(url, None, LOAD_SECONDS)


@operation("tab.back", "act", NAVIGATES)
async def back(access: TabAccess) -> None:
    """Go back in the tab's history."""
    await _step(access, -1)


@operation("tab.forward", "act", NAVIGATES)
async def forward(access: TabAccess) -> None:
    """Go forward in the tab's history."""
    await _step(access, 1)


async def _step(access: TabAccess, step: Literal[-1, 1]) -> None:
    entry = await loading.history_entry(access.tab, step)
    await access.require_site(origin_in(entry["url"]) or destination(entry["url"])[1])
    await loading.load_history_entry(access.tab, entry)


@operation("tab.reload", "act", Command(says="reloaded → {url}", leaves_page=True))
async def reload(access: TabAccess, *, resend: Annotated[bool, "send the page's form again"] = False) -> None:
    """Load the page again. One that is the answer to a form needs `resend`."""
    await access.enter()
    if access.tab.is_form_result and not resend:
        raise CuError(
            "this page is the answer to a form, so a reload would repeat what the form did. "
            "Go to an address instead, or reload with resend."
        )
    await loading.reload(access.tab)


@operation("playwright.waitForLoadState", "wait", not_in_commands="`navigate --wait-until` waits for a load")
async def wait_for_load(access: TabAccess, stage: Stage, timeout: TimeoutMs) -> None:
    """Wait until the page has loaded so far."""
    if not await loading.reach(access.tab, stage, timeout / 1000):
        access.tab.refuse_if_blocked()
        raise TimedOut(f"the page did not reach {stage} within {timeout / 1000:g} s")


@operation("playwright.waitForDownload", "wait", None)
async def wait_for_download(
    access: TabAccess, timeout: TimeoutMs, since: int | None = None
) -> DownloadedFile:
    """Wait for the next download to begin, and then for its end. `since` is how many the tab had before it."""
    tab, seconds = access.tab, timeout / 1000
    count = len(tab.downloads) if since is None else since

    def first() -> Download | None:
        """One that an unapproved frame started meanwhile is not what was waited for."""
        return next((each for each in tab.downloads[count:] if each.state != "not approved"), None)

    await access.enter()
    await tab.wait(lambda: (found := first()) and found.is_over, seconds)
    if (download := first()) is None or not download.is_over:
        tab.refuse_if_blocked()
        state = "the download did not end" if download else "no approved page began a download"
        raise TimedOut(f"{state if tab.downloads[count:] else 'no download began'} within {seconds:g} s")
    for site in download.sites:
        await access.require_site(site)
    if download.path is None:
        raise CuError(download.describe())
    return DownloadedFile(
        download.path, download.name, mask_credentials(download.url), tab.downloads.index(download) + 1
    )
