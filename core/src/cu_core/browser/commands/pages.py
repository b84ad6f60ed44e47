"""Commands on the current tab whose words or answers are not those of the tab operation behind them.

Each is declared under that operation's name, which is what plugins and the log see.
"""

import base64
from collections import Counter
from typing import Annotated, Any, Literal

import anyio

from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.spelling import Answer, as_json, done
from cu_core.browser.notices import DownloadNotice
from cu_core.browser.operations import developing, fields, locators, mouse, navigation, reading, screenshots
from cu_core.browser.operations.screenshots import Clip, box_of
from cu_core.errors import BadInput, CuError
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import (
    Count,
    Filled,
    Index,
    Text,
    TimeoutMs,
)
from cu_core.system.artifacts import save_artifact
from cu_core.wire.codec import encode

MAX_TEXT = 1_000_000
_PASSIVE_ROLES = frozenset({"text", "heading", "row", "listitem", "status", "img", "region", "navigation", "dialog",
    "alertdialog", "alert", "menu", "menubar", "tablist", "tree", "radiogroup", "progressbar", "meter", "table", "grid",
    "treegrid"})  # fmt: skip
Reload = Annotated[bool, "load the page again first"]
ListenMs = Annotated[TimeoutMs | None, "listen this long first, in milliseconds"]


def _css(selector: str) -> list[dict[str, str]]:
    return [{"by": "css", "selector": selector}]


def _node(record: dict[str, Any], occurrence: int) -> dict[str, Any]:
    node = {
        "ref": f"e{record['index']}",
        "role": record["role"],
        "name": record["name"],
        "depth": record["depth"],
    }
    extras = {"value": record["value"], "states": record["flags"], "details": record["more"][2:]}
    return {**node, **{name: extra for name, extra in extras.items() if extra}, "occurrence": occurrence}


def _line(node: dict[str, Any]) -> str:
    line = f"{node['ref']:<4} {'  ' * node['depth']}{node['role']:<10} {encode(node['name']).decode()}"
    if "value" in node:
        line += f" = {encode(node['value']).decode()}"
    if "states" in node:
        line += f" ({', '.join(node['states'])})"
    return f"{line} {node['details']}" if "details" in node else line


@operation("tab.getAXState", "read", Command("snapshot"))
async def snapshot(
    request: CommandRequest,
    *,
    interactive: Annotated[bool, "only the controls"] = False,
    max_nodes: Count = 5000,
) -> Answer:
    """List the whole page's text and controls, frames included, each with a ref.

    Gives `nodes`, each with `ref`, `role`, `name`, `depth`, `occurrence` and any `value` and `states`; and `meta`.
    """
    seen: Counter[tuple[str, str]] = Counter()
    nodes, total = [], 0
    for record in await request.run(reading.records):
        kind = (record["role"], record["name"])
        if not interactive or record["role"] not in _PASSIVE_ROLES or "clickable" in record["flags"]:
            total += 1
            if total <= max_nodes:
                nodes.append(_node(record, seen[kind]))
        seen[kind] += 1
    if total > len(nodes):
        request.tell(f"Showing {len(nodes)} of {total} nodes. Raise max-nodes to see more.")
    request.session.snapshots += 1
    request.session.snapshot_tab = request.tab
    meta = {"total": total, "shown": len(nodes), "snapshotId": f"{request.tab}-{request.session.snapshots}"}
    return Answer({"nodes": nodes, "meta": meta}, "\n".join(map(_line, nodes)) if request.prints_text else "")


@operation("tab.getScreenshot", "read", Command("screenshot", method="POST"))
async def screenshot(
    request: CommandRequest,
    *,
    full_page: Annotated[bool, "the whole page"] = False,
    index: Annotated[Index | None, "only this element"] = None,
    clip: Clip = None,
    type: screenshots.Format = "png",
) -> Answer:
    """Save a picture at the screen's density to a private file, kept for a week, and print its path.

    Gives `path`, `dpr`, `viewport` and any `clip`.
    """
    if index is not None and clip:
        raise BadInput("screenshot cannot combine ref and clip")
    shot = await request.run(screenshots.capture, full_page, box_of(clip), index, type, "file")
    path = str(save_artifact("screenshots", base64.b64decode(shot.data), type.replace("jpeg", "jpg")))
    box = {"clip": shot.box} if clip or index is not None else {}
    return Answer(
        {"path": path, "dpr": shot.viewport.pixel_ratio, "viewport": shot.viewport.size, **box}, path
    )


async def _first(request: CommandRequest, selector: str, property: locators.Property) -> str:
    found = await request.run(
        locators.query, steps=[*_css(selector), {"by": "nth", "place": 0}], property=property
    )
    if not found:
        raise CuError(f"nothing matches the selector {selector[:200]!r}")
    return str(found[0])


def _cut(request: CommandRequest, whole: str, most: int) -> str:
    if len(whole) > most:
        request.tell(f"Showing {most} of {len(whole)} characters.")
    return whole[:most]


@operation("locator.query", "read", Command("text"))
async def text(request: CommandRequest, *, format: Literal["text", "html"] = "text") -> Answer:
    """Print the main frame's text or HTML, up to a million characters.

    Gives `text` and `truncated`.
    """
    whole = await _first(request, ":root", "html" if format == "html" else "innerText")
    shown = _cut(request, whole, MAX_TEXT)
    return Answer({"text": shown, "truncated": shown != whole}, shown)


@operation("locator.query", "read", Command("get-dom", route="dom"))
async def dom(
    request: CommandRequest,
    *,
    selector: Annotated[Filled | None, "only the first match of this CSS selector"] = None,
    max_chars: Count = 20_000,
) -> Answer:
    """Print the main frame's HTML, with passwords masked.

    Gives `html`, `truncated`, `chars` and `totalChars`.
    """
    whole = await _first(request, selector or ":root", "html")
    html = _cut(request, whole, max_chars)
    sizes = {"truncated": html != whole, "chars": len(html), "totalChars": len(whole)}
    return Answer({"html": html, "selector": selector, **sizes}, html)


@operation("locator.waitFor", "wait", Command("wait-for-selector"))
async def wait_for_selector(
    request: CommandRequest,
    selector: Filled,
    *,
    state: locators.State = "visible",
    timeout: TimeoutMs = 30_000,
) -> Answer:
    """Wait until a match of a CSS selector is in a state."""
    await request.run(locators.wait_for, _css(selector), repr(selector[:200]), timeout, state)
    return done(f"{selector} is {state}")


async def _listen(request: CommandRequest, reload: bool, duration: float | None) -> None:
    if reload:
        await request.run(navigation.reload)
        await request.look_after_action()
    if duration:
        await anyio.sleep(duration / 1000)


@operation("tab.dev.logs", "read", Command("console"))
async def console(
    request: CommandRequest, *, reload: Reload = False, duration: ListenMs = None, **options: Any
) -> Answer:
    """Print the console's messages since the tab was first used, with credentials masked.

    Gives `entries` of `type`, `text` and `ts`.
    """
    await _listen(request, reload, duration)
    entries = await request.run(developing.console, **options)
    return Answer({"entries": entries}, "\n".join(f"[{each['type']}] {each['text']}" for each in entries))


@operation("tab.dev.network", "read")
async def network(
    request: CommandRequest, *, reload: Reload = False, duration: ListenMs = None, **options: Any
) -> Answer:
    """Print the tab's requests, without their queries.

    Gives `entries` of `method`, `origin`, `path`, `type`, `source` and `redacted`, and once they are known `status`,
    `failure`, `ms` and `bytes`.
    """
    await _listen(request, reload, duration)
    entries = await request.run(developing.network, **options)
    return Answer({"entries": entries}, "\n".join(map(_request_line, entries)))


def _request_line(entry: dict[str, Any]) -> str:
    failure = entry["status"] if entry.get("status", 0) >= 400 else entry.get("failure")
    bodies = "".join(f"\n  {side}: {as_json(entry[side])}" for side in ("sent", "received") if side in entry)
    line = f"{entry['method']} {entry['origin']}{entry['path']} ({entry['type']})"
    return (f"{line} → {failure}" if failure else line) + bodies


@operation(
    "tab.click",
    "act",
    Command("mouse-click", "act", fields=mouse.BUTTON_FIELD, switches=(mouse.DOUBLE, mouse.RIGHT)),
)
async def mouse_click(request: CommandRequest, x: float, y: float, **options: Any) -> Answer:
    """Click a point."""
    await request.run(mouse.click, mouse.CssPoint(x, y), **options)
    return done(f"clicked at ({x:g}, {y:g})", success=True, clicked={"x": x, "y": y})


@operation("tab.hover", "act", Command("move-mouse", "act"))
async def move_mouse(request: CommandRequest, x: float, y: float) -> Answer:
    """Move the mouse to a point."""
    await request.run(mouse.hover, mouse.CssPoint(x, y))
    return done(f"moved to ({x:g}, {y:g})")


@operation("tab.getJsDialog", "read", Command("dialog", method="POST"))
async def dialog(
    request: CommandRequest, action: Literal["show", "accept", "dismiss"] = "show", text: Text | None = None
) -> Answer:
    """Show, accept or dismiss the page's alert, confirm, prompt or beforeunload.

    Gives `dialog`.
    """
    shown = await request.run(reading.dialog)
    if action == "show":
        return done(f"{shown['type']}: {as_json(shown['message'])}" if shown else "no dialog", dialog=shown)
    await request.run(fields.answer_dialog, action == "accept", text)
    await request.look_after_action()
    return done(f"{action}ed", dialog=shown)


@operation("playwright.waitForDownload", "wait", Command("download"))
async def download(request: CommandRequest, index: Index, *, timeout: TimeoutMs = 30_000) -> Answer:
    """Click an element, wait for the download that it starts, and print the file's path.

    Gives `path` and `name`.
    """
    async with request.tabs.accessing(request.tab) as access:
        earlier = len(access.tab.downloads)
    await request.run(mouse.click, index)
    file = await request.run(navigation.wait_for_download, timeout, earlier)
    request.tabs.notices[:] = [each for each in request.tabs.notices if not isinstance(each, DownloadNotice)]
    return done(file.path, path=file.path, name=file.name)
