"""Listing, opening and closing tabs from a cell. What is done on a tab is in `browser/operations`."""

from contextlib import suppress

from msgspec import Struct, convert, structs

from cu_core.errors import BadInput, CuError, Gone
from cu_core.flows.trace import Trace, current_trace, is_replaying
from cu_core.operations.declaration import operation
from cu_core.operations.results import Listing, Opened
from cu_core.runtimes.builtin.cell import Cell
from cu_core.settings import load_settings
from cu_core.ui.urls import BLANK

BROWSER = {"id": "chrome", "name": "Chrome", "family": "chrome", "type": "cdp"}
_ONE_BROWSER = "there is one browser, which `status` describes"


class TabQuery(Struct, frozen=True, forbid_unknown_fields=True):
    """The `{url}` form of `cua.getTab`'s argument."""

    url: str


async def run_on_tab(cell: Cell, name: str, tab: str, fields: dict[str, object]) -> object:
    """Has the browser service run an operation, and takes over what that noted for a flow."""
    trace, noted = current_trace(), None
    try:
        result, noted = await cell.browser.call(
            "run_operation", name=name, tab=tab, fields=fields, trace=trace
        )
    except CuError:
        if trace and name == "tab.fill":
            with suppress(CuError):
                noted = await cell.browser.call("trace_cut_short", tab=tab)
        raise
    finally:
        if trace and noted:
            for field, value in structs.asdict(convert(noted, Trace, str_keys=True)).items():
                setattr(trace, field, value)
    return result


@operation("cua.createBrowserTab", "act", None, shows_effect=False)
async def create_tab(
    cell: Cell, browser: str, url: str = BLANK, *, visible: bool = False, session_name: str = ""
) -> Opened:
    """Open a tab in the browser `"chrome"`. A bare host gets `https://`. `visible` and `sessionName` matter only to
    the Codex runtime.
    """
    await check_browser(cell, browser)
    return Opened("tab", tab := await new_tab(cell, url), {"id": tab})


@operation("cua.getTab", "read", None)
async def get_tab(cell: Cell, tab: str | TabQuery, *, browser: str = "chrome") -> Opened:
    """An open tab, by its id or by `{url}`."""
    await check_browser(cell, browser)
    if isinstance(tab, TabQuery):
        if (found := await cell.browser.look_up("locate", url=tab.url)) is None:
            raise Gone(f"0 tabs have the URL {tab.url}: no browser is running.")
        tab = str(found)
    return Opened("tab", tab, {"id": tab})


@operation("cua.listTabs", "read", None)
async def list_tabs(cell: Cell, *, browser: str = "chrome") -> Listing:
    """The open tabs. One on a site that is not approved shows only its origin."""
    await check_browser(cell, browser)
    return Listing([{**tab, "browserId": BROWSER["id"]} for tab in await cell.browser.look_up("tabs") or []])


@operation("cua.listBrowsers", "read", not_in_commands=_ONE_BROWSER)
async def list_browsers(cell: Cell) -> Listing:
    """The one browser, and whose profile it has."""
    return Listing([{**BROWSER, "profileName": "the user's own" if load_settings().chrome else "cu's own"}])


@operation("cua.getBrowser", "read", not_in_commands=_ONE_BROWSER)
async def check_browser(cell: Cell, browser: str = "chrome") -> None:
    """An object with `tabs.list()`, `.get(id)`, `.new(url)`, `.selected()`, `user.openTabs()` and `user.claimTab(id)`."""
    if browser not in (BROWSER["id"], BROWSER["type"]):
        raise BadInput(f'Browser is not available: {browser}. Use cua.createBrowserTab("chrome", url).')


@operation("browser.tabs.new", "act", not_in_commands="`new-tab` does this", shows_effect=False)
async def new_tab(cell: Cell, url: str = BLANK) -> str:
    """Open a tab without reading it."""
    return str((await cell.browser.call("open", url=url, is_replay=is_replaying()))["id"])


@operation("tab.close", "act", None, shows_effect=False)
async def close(cell: Cell, tab: str) -> None:
    """Close the tab. In your own Chrome, only one that cu opened."""
    await cell.browser.call("close", tab=tab)
    cell.unseen.pop(tab, None)
    cell.agent.shown.pop(tab, None)
    cell.agent.said.pop(tab, None)
