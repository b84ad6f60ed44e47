"""Routes that read the current tab, or wait for it."""

import base64
from collections import Counter
from typing import Annotated, Any, Literal

import anyio
import msgspec
from msgspec import Meta

from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.routes import Answer, Body, Filled, Milliseconds, done, route
from cu_core.browser.operations import locators, navigation, reading, screenshots
from cu_core.browser.operations.screenshots import Box, Shot
from cu_core.errors import CuError
from cu_core.system.artifacts import save_artifact
from cu_core.wire.codec import encode

MAX_NODES = 5000
"""Unless `maxNodes` says otherwise."""
MAX_TEXT = 1_000_000
_PASSIVE_ROLES = frozenset({"text", "heading", "row", "listitem", "status", "img", "region", "navigation", "dialog",
    "alertdialog", "alert", "menu", "menubar", "tablist", "tree", "radiogroup", "progressbar", "meter"})  # fmt: skip
Count = Annotated[int, Meta(ge=1)]
Clip = Box | tuple[float, float, Annotated[float, Meta(gt=0)], Annotated[float, Meta(gt=0)]]


class Snapshot(Body):
    interactive: bool = False
    max_nodes: Count = MAX_NODES
    json: bool = False


class Screenshot(Body):
    full_page: bool = False
    ref: str | None = None
    clip: Clip | None = None
    type: screenshots.Format = "png"


class Text(Body):
    format: Literal["text", "html"] = "text"


class Dom(Body):
    selector: Filled | None = None
    max_chars: Count = 20_000


class WaitForSelector(Body):
    selector: Filled
    timeout: Milliseconds = 30_000
    state: locators.State = "visible"


class WaitForText(Body):
    text: Filled
    timeout: Milliseconds = 30_000


class Journal(Body):
    limit: Count = 50
    reload: bool = False
    duration: Milliseconds | None = None


class Console(Journal):
    clear: bool = False


class Network(Journal):
    filter: str = ""


def box_of(clip: Clip | None) -> Box | None:
    return Box(*clip) if isinstance(clip, tuple) else clip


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


@route("GET", "snapshot")
async def snapshot(door: CommandRequest, body: Snapshot) -> Answer:
    """The whole page as `nodes`, each with `ref`, `role`, `name`, `depth`, `occurrence` and any `value` and
    `states`; and `meta`.
    """
    seen: Counter[tuple[str, str]] = Counter()
    nodes, total = [], 0
    for record in await door.run(reading.records):
        kind = (record["role"], record["name"])
        if not body.interactive or record["role"] not in _PASSIVE_ROLES or "clickable" in record["flags"]:
            total += 1
            if total <= body.max_nodes:
                nodes.append(_node(record, seen[kind]))
        seen[kind] += 1
    if total > len(nodes):
        door.agent.notices.append(f"Showing {len(nodes)} of {total} nodes. Raise max-nodes to see more.")
    door.session.snapshots += 1
    door.session.snapshot_tab = door.tab
    meta = {"total": total, "shown": len(nodes), "snapshotId": f"{door.tab}-{door.session.snapshots}"}
    return Answer({"nodes": nodes, "meta": meta}, "\n".join(map(_line, nodes)) if door.prints_text else "")


@route("POST", "screenshot")
async def screenshot(door: CommandRequest, body: Screenshot) -> Answer:
    """Save a picture, at the screen's density, to a private file. Gives `path`, `dpr`, `viewport` and any `clip`."""
    if body.ref is not None and body.clip:
        raise CuError("screenshot cannot combine ref and clip")
    index = None if body.ref is None else door.index_of(body.ref)
    what = {"full_page": body.full_page, "clip": box_of(body.clip), "index": index}
    shot: Shot = await door.run(screenshots.capture, format=body.type, purpose="file", **what)
    path = str(save_artifact("screenshots", base64.b64decode(shot.data), body.type.replace("jpeg", "jpg")))
    clip = {"clip": msgspec.to_builtins(shot.box)} if body.clip or body.ref else {}
    return Answer(
        {"path": path, "dpr": shot.viewport.pixel_ratio, "viewport": shot.viewport.size, **clip}, path
    )


async def _first(door: CommandRequest, selector: str, property: locators.Property) -> str:
    found = await door.run(
        locators.query, steps=[*_css(selector), {"by": "nth", "place": 0}], property=property
    )
    if not found:
        raise CuError(f"nothing matches the selector {selector[:200]!r}")
    return str(found[0])


def _cut(door: CommandRequest, whole: str, most: int) -> str:
    if len(whole) > most:
        door.agent.notices.append(f"Showing {most} of {len(whole)} characters.")
    return whole[:most]


@route("GET", "text")
async def text(door: CommandRequest, body: Text) -> Answer:
    """The page's `text`, or its HTML, up to a million characters."""
    whole = await _first(door, ":root", "html" if body.format == "html" else "innerText")
    shown = _cut(door, whole, MAX_TEXT)
    return Answer({"text": shown, "truncated": shown != whole}, shown)


@route("GET", "dom")
async def dom(door: CommandRequest, body: Dom) -> Answer:
    """The `html` of the page, or of the first match of `selector`, with `truncated`, `chars` and `totalChars`."""
    whole = await _first(door, body.selector or ":root", "html")
    html = _cut(door, whole, body.max_chars)
    sizes = {"truncated": html != whole, "chars": len(html), "totalChars": len(whole)}
    return Answer({"html": html, "selector": body.selector, **sizes}, html)


@route("POST", "wait-for-selector")
async def wait_for_selector(door: CommandRequest, body: WaitForSelector) -> Answer:
    """Wait until a match of `selector` is in a `state`."""
    how = {"label": repr(body.selector[:200]), "seconds": body.timeout / 1000, "state": body.state}
    await door.run(locators.wait_for, steps=_css(body.selector), **how)
    return done(f"{body.selector} is {body.state}")


@route("POST", "wait-for-text")
async def wait_for_text(door: CommandRequest, body: WaitForText) -> Answer:
    """Wait until the page shows `text`."""
    await door.run(locators.wait_for_text, text=body.text, seconds=body.timeout / 1000)
    return done(f"found {body.text}")


async def _listen(door: CommandRequest, body: Journal) -> None:
    if body.reload:
        await door.act(navigation.reload)
    if body.duration:
        await anyio.sleep(body.duration / 1000)


@route("GET", "console")
async def console(door: CommandRequest, body: Console) -> Answer:
    """The tab's console messages as `entries` of `type`, `text` and `ts`, with tokens and cookies masked."""
    await _listen(door, body)
    entries = await door.run(reading.console, limit=body.limit, clear=body.clear)
    return Answer({"entries": entries}, "\n".join(f"[{each['type']}] {each['text']}" for each in entries))


@route("GET", "network")
async def network(door: CommandRequest, body: Network) -> Answer:
    """The tab's requests as `entries` of `method`, `origin`, `path`, `type`, `source` and `redacted`, with
    no queries.
    """
    await _listen(door, body)
    entries = await door.run(reading.network, limit=body.limit, containing=body.filter)
    lines = (f"{each['method']} {each['origin']}{each['path']} ({each['type']})" for each in entries)
    return Answer({"entries": entries}, "\n".join(lines))
