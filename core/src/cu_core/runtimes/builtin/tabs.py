"""The browser half of the `cua` API: turns each call into an operation of the browser service."""

import os
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from cu_core.browser.clients.connection import BrowserClient
from cu_core.errors import CuError
from cu_core.runtimes.builtin.cell import Cell, Emit, Operation
from cu_core.settings import load_settings
from cu_core.ui.pointer import At, ClickOptions, Direction, full_direction
from cu_core.ui.views import View, render_matches

BROWSER = {"id": "chrome", "name": "Chrome", "family": "chrome", "type": "cdp"}
PRINT = Emit()
Milliseconds = Annotated[float, Meta(gt=0, le=600_000)]
Data = dict[str, Any]


class Options(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    pass


class ReadOptions(Emit, frozen=True):
    whole: bool = False
    disable_diffing: bool = False
    urls: bool = False


class PictureOptions(Emit, frozen=True):
    full_page: bool = False
    clip: Data | None = None


class TabClickOptions(ClickOptions, frozen=True):
    key: str = ""
    duration_ms: float = 0


class KeyOptions(Options, frozen=True):
    duration_ms: float = 0


class PasteOptions(Options, frozen=True):
    format: Literal["text", "md", "html"] = "text"


class SelectOptions(Options, frozen=True):
    prefix: str = ""
    suffix: str = ""
    selection_type: Literal["text", "cursor_before", "cursor_after"] = "text"


class LogOptions(Options, frozen=True):
    limit: int = 50
    levels: list[str] = []
    filter: str = ""


class TabQuery(Options, frozen=True):
    url: str


_READ, _PICTURE, _CLICK = ReadOptions(), PictureOptions(), TabClickOptions()
_KEY, _PASTE, _SELECT, _LOGS = KeyOptions(), PasteOptions(), SelectOptions(), LogOptions()


def _service(cell: Cell) -> BrowserClient:
    cell.agent.browser.waiting_for_person = cell.deadline.paused
    return cell.agent.browser


async def _call(cell: Cell, operation: str, /, **arguments: object) -> Any:
    service = _service(cell)
    result = await service.call(operation, **arguments)
    cell.output.quotes_a_page |= operation in ("info", "dialog", "console", "evaluate", "query", "query_one")
    if service.notices:
        cell.show("\n".join(service.notices), PRINT)
        service.notices.clear()
    return result


async def _act(cell: Cell, operation: str, tab: str, /, **arguments: object) -> Any:
    result = await _call(cell, operation, tab=tab, **arguments)
    cell.unseen[tab] = partial(read, cell, tab)
    return result


async def _view(cell: Cell, tab: str, *, whole: bool, urls: bool = False) -> View:
    return View(**await _call(cell, "read", tab=tab, whole=whole, urls=urls))


async def list_tabs(cell: Cell, options: Emit = PRINT) -> Any:
    tabs = await _service(cell).look_up("tabs") or []
    return cell.show_data([{**tab, "browserId": BROWSER["id"]} for tab in tabs], options)


async def list_browsers(cell: Cell, options: Emit = PRINT) -> Any:
    profile = "the user's own" if load_settings().chrome else "cu's own"
    return cell.show_data([{**BROWSER, "profileName": profile}], options)


async def check_browser(cell: Cell, browser: str) -> None:
    if browser not in (BROWSER["id"], BROWSER["type"]):
        raise CuError(f'Browser is not available: {browser}. Use cua.createBrowserTab("chrome", url).')


async def new_tab(cell: Cell, url: str = "about:blank") -> str:
    return str((await _call(cell, "open", url=url))["id"])


async def create_tab(cell: Cell, browser: str, url: str = "about:blank", options: Emit = PRINT) -> str:
    await check_browser(cell, browser)
    tab = await new_tab(cell, url)
    await read(cell, tab, ReadOptions(emit=options.emit, disable_diffing=True))
    return tab


async def get_tab(cell: Cell, tab: str | TabQuery, options: Emit = PRINT) -> str:
    if isinstance(tab, TabQuery):
        found = await _service(cell).look_up("locate", url=tab.url)
        if found is None:
            raise CuError(f"0 tabs have the URL {tab.url}: no browser is running.")
        tab = str(found)
    await read(cell, tab, ReadOptions(emit=options.emit, disable_diffing=True))
    return tab


async def read(cell: Cell, tab: str, options: ReadOptions = _READ) -> str:
    view = await _view(cell, tab, whole=options.whole, urls=options.urls)
    if not options.whole:
        return cell.show_view(tab, view, options, diff=not options.disable_diffing)
    cell.looked(tab, options)
    if options.emit:
        cell.agent.shown.pop(tab, None)
    return cell.show(view.render(), options)


async def find(cell: Cell, tab: str, text: Annotated[str, Meta(min_length=1)], options: Emit = PRINT) -> str:
    view = await _view(cell, tab, whole=True)
    if options.emit:
        cell.unseen.pop(tab, None)
    return cell.show(render_matches(view, text), options)


async def screenshot(cell: Cell, tab: str, options: PictureOptions = _PICTURE) -> str:
    data: str = await _call(cell, "screenshot", tab=tab, full_page=options.full_page, clip=options.clip)
    if options.emit:
        cell.output.add_image(data)
        cell.unseen.pop(tab, None)
    return data


async def info(cell: Cell, tab: str) -> Any:
    return await _call(cell, "info", tab=tab)


async def goto(cell: Cell, tab: str, url: str) -> None:
    await _act(cell, "goto", tab, url=url)


async def back(cell: Cell, tab: str) -> None:
    await _act(cell, "history", tab, step=-1)


async def forward(cell: Cell, tab: str) -> None:
    await _act(cell, "history", tab, step=1)


async def reload(cell: Cell, tab: str) -> None:
    await _act(cell, "reload", tab)


async def click(cell: Cell, tab: str, at: At, options: TabClickOptions = _CLICK) -> None:
    how = {"count": options.click_count, "modifiers": options.key, "hold_ms": options.duration_ms}
    await _act(cell, "click", tab, at=at, button=options.button, **how)


async def hover(cell: Cell, tab: str, at: At) -> None:
    await _act(cell, "hover", tab, at=at)


async def drag(cell: Cell, tab: str, start: At, end: At) -> None:
    await _act(cell, "drag", tab, start=start, end=end)


async def scroll(cell: Cell, tab: str, at: At | None, direction: Direction, pages: float = 1) -> None:
    await _act(cell, "scroll", tab, at=at, direction=full_direction(direction), pages=pages)


async def reveal(cell: Cell, tab: str, index: int) -> None:
    await _act(cell, "scroll_by", tab, at=index, across=0, down=0)


async def set_value(cell: Cell, tab: str, index: int, value: str | int | float | list[str]) -> None:
    if isinstance(value, list):
        await choose(cell, tab, index, [*value])
    else:
        await _act(cell, "set_value", tab, index=index, value=str(value))


async def choose(cell: Cell, tab: str, index: int, choices: list[str | Data]) -> Any:
    return await _act(cell, "choose", tab, index=index, choices=choices)


async def type_text(cell: Cell, tab: str, index: int | None, text: str) -> None:
    await _act(cell, "type_text", tab, index=index, text=text)


async def press_key(cell: Cell, tab: str, index: int | None, key: str, options: KeyOptions = _KEY) -> None:
    await _act(cell, "press_key", tab, index=index, key=key, hold_ms=options.duration_ms)


async def paste(cell: Cell, tab: str, index: int | None, text: str, options: PasteOptions = _PASTE) -> None:
    await _act(cell, "paste", tab, index=index, text=text, is_html=options.format == "html")


async def select_text(cell: Cell, tab: str, index: int, text: str, options: SelectOptions = _SELECT) -> None:
    around = {"prefix": options.prefix, "suffix": options.suffix}
    await _act(cell, "select_text", tab, index=index, text=text, kind=options.selection_type, **around)


async def upload(cell: Cell, tab: str, index: int | None, paths: str | list[str]) -> None:
    listed = [paths] if isinstance(paths, str) else paths
    await _act(
        cell, "upload", tab, index=index, paths=[os.path.abspath(os.path.expanduser(each)) for each in listed]
    )


async def dialog(cell: Cell, tab: str) -> Any:
    return await _call(cell, "dialog", tab=tab)


async def answer_dialog(cell: Cell, tab: str, accept: bool, text: str | None = None) -> None:
    await _act(cell, "answer_dialog", tab, accept=accept, text=text)


async def logs(cell: Cell, tab: str, options: LogOptions = _LOGS) -> Any:
    levels = ["warning" if level == "warn" else level for level in options.levels]
    return await _call(
        cell, "console", tab=tab, limit=options.limit, levels=levels, containing=options.filter
    )


async def evaluate(
    cell: Cell, tab: str, source: str, argument: object = None, elements: int | list[int] | None = None
) -> Any:
    return await _call(cell, "evaluate", tab=tab, source=source, argument=argument, elements=elements)


async def query(cell: Cell, tab: str, steps: list[Data], property: str, argument: str = "") -> Any:
    return await _call(cell, "query", tab=tab, steps=steps, property=property, argument=argument)


async def query_one(cell: Cell, tab: str, timeout: Milliseconds, wanted: Data) -> Any:
    return await _call(cell, "query_one", **{**wanted, "tab": tab, "seconds": timeout / 1000})


async def wait(
    cell: Cell,
    tab: str,
    what: Literal["wait_for", "wait_for_load", "wait_for_download", "wait_for_chooser"],
    timeout: Milliseconds,
    wanted: Data,
) -> Any:
    return await _call(cell, what, **{**wanted, "tab": tab, "seconds": timeout / 1000})


async def close(cell: Cell, tab: str) -> None:
    await _call(cell, "close", tab=tab)
    cell.unseen.pop(tab, None)
    cell.agent.shown.pop(tab, None)


OPERATIONS: dict[str, Operation] = {
    "cua.listTabs": list_tabs,
    "cua.listBrowsers": list_browsers,
    "cua.getBrowser": check_browser,
    "cua.createBrowserTab": create_tab,
    "cua.getTab": get_tab,
    "browser.tabs.new": new_tab,
    "tab.getAXState": read,
    "tab.find": find,
    "tab.getScreenshot": screenshot,
    "tab.info": info,
    "tab.goto": goto,
    "tab.back": back,
    "tab.forward": forward,
    "tab.reload": reload,
    "tab.click": click,
    "tab.hover": hover,
    "tab.drag": drag,
    "tab.scroll": scroll,
    "tab.reveal": reveal,
    "tab.setValue": set_value,
    "tab.typeText": type_text,
    "tab.pressKey": press_key,
    "tab.paste": paste,
    "tab.selectText": select_text,
    "tab.upload": upload,
    "tab.getJsDialog": dialog,
    "tab.answerDialog": answer_dialog,
    "tab.dev.logs": logs,
    "tab.close": close,
    "playwright.evaluate": evaluate,
    "playwright.wait": wait,
    "locator.selectOption": choose,
    "locator.query": query,
    "locator.queryOne": query_one,
}
