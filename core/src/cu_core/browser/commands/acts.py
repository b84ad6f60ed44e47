"""Routes that act on the current tab."""

import os
from typing import Literal

import msgspec

from cu_core.browser.commands.request import CommandRequest
from cu_core.browser.commands.routes import Answer, Body, Filled, Milliseconds, done, route
from cu_core.browser.operations import fields, mouse, navigation, reading, scripts
from cu_core.errors import CuError
from cu_core.ui.pointer import Button
from cu_core.wire.codec import encode

SCROLL_PIXELS = 500


class Act(Body):
    kind: str
    ref: str | None = None
    double_click: bool = False
    button: Button = "left"
    text: str | None = None
    submit: bool = False
    key: str | None = None
    values: list[str] | None = None
    from_ref: str | None = None
    to_ref: str | None = None
    x: float | None = None
    y: float | None = None


class Evaluate(Body):
    expression: Filled


class DialogAnswer(Body):
    action: Literal["show", "accept", "dismiss"] = "show"
    text: str | None = None


class Upload(Body):
    paths: fields.Paths
    ref: str | None = None


class Download(Body):
    ref: str
    timeout: Milliseconds = 30_000


def _require(body: Act, *names: str) -> None:
    encoded = dict(zip(Act.__struct_fields__, Act.__struct_encode_fields__, strict=True))
    if missing := [encoded[name] for name in names if getattr(body, name) is None]:
        raise CuError(f"{' and '.join(missing)} required for {body.kind}")


def _index(door: CommandRequest, body: Act, name: str = "ref") -> int:
    _require(body, name)
    return door.index_of(getattr(body, name))


def _point(body: Act) -> tuple[float | None, float | None]:
    _require(body, "x", "y")
    return body.x, body.y


@route("POST", "act")
async def act(door: CommandRequest, body: Act) -> Answer:
    """Do one thing, by `kind`: click, type, press, hover, select, drag, scroll, mouse-click, move-mouse,
    mouse-down or mouse-up.
    """
    how = {"button": body.button, "count": 1 + body.double_click}
    match body.kind:
        case "click":
            await door.act(mouse.click, at=_index(door, body), **how)
            return done(f"clicked {body.ref}", url=await door.shown_url())
        case "type":
            _require(body, "text")
            await door.act(fields.set_value, index=_index(door, body), value=body.text)
            if body.submit:
                await door.act(fields.press_key, index=None, key="Return")
            return done(f"typed into {body.ref}")
        case "press":
            _require(body, "key")
            await door.act(
                fields.press_key, index=None if body.ref is None else _index(door, body), key=body.key
            )
            return done(f"pressed {body.key}")
        case "hover":
            await door.act(mouse.hover, at=_index(door, body))
            return done(f"hovered {body.ref}")
        case "select":
            _require(body, "values")
            selected = await door.act(fields.choose, index=_index(door, body), choices=body.values)
            return done(f"selected {', '.join(selected)} in {body.ref}", selected=selected)
        case "drag":
            await door.act(mouse.drag, start=_index(door, body, "from_ref"), end=_index(door, body, "to_ref"))
            return done(f"dragged {body.from_ref} to {body.to_ref}")
        case "scroll":
            at = None if body.ref is None else _index(door, body)
            down = SCROLL_PIXELS if at is None and not (body.x or body.y) else body.y or 0
            await door.act(mouse.scroll_by, at=at, across=body.x or 0, down=down)
            return done("scrolled")
        case "mouse-click":
            await door.act(mouse.click, at=_point(body), css=True, **how)
            return done(
                f"clicked at ({body.x:g}, {body.y:g})", success=True, clicked={"x": body.x, "y": body.y}
            )
        case "move-mouse":
            await door.act(mouse.hover, at=_point(body), css=True)
            return done(f"moved to ({body.x:g}, {body.y:g})")
        case "mouse-down" | "mouse-up":
            await door.act(mouse.mouse_button, down=body.kind == "mouse-down", button=body.button)
            return done(body.kind.replace("-", " "))
    raise CuError(f"unknown action: {body.kind[:100]}")


@route("POST", "evaluate")
async def evaluate(door: CommandRequest, body: Evaluate) -> Answer:
    """Run an expression in the page, which needs its own approval. Gives `result`."""
    result = await door.act(scripts.evaluate, source=body.expression)
    return done(msgspec.json.format(encode(result)).decode(), result=result)


@route("POST", "dialog")
async def dialog(door: CommandRequest, body: DialogAnswer) -> Answer:
    """Show, accept or dismiss the page's alert, confirm, prompt or beforeunload. Gives `dialog`."""
    shown = await door.run(reading.dialog)
    if body.action == "show":
        return done(
            f"{shown['type']}: {encode(shown['message']).decode()}" if shown else "no dialog", dialog=shown
        )
    await door.act(fields.answer_dialog, accept=body.action == "accept", text=body.text)
    return done(f"{body.action}ed", dialog=shown)


@route("POST", "upload")
async def upload(door: CommandRequest, body: Upload) -> Answer:
    """Give files, by absolute path, to a field or a button, or with no `ref` to the open chooser.

    Each is asked about.
    """
    if relative := [path for path in body.paths if not os.path.isabs(path)]:
        raise CuError(f"{relative[0]!r} is not an absolute path")
    await door.act(
        fields.upload, index=None if body.ref is None else door.index_of(body.ref), paths=body.paths
    )
    return done(f"uploaded {', '.join(map(os.path.basename, body.paths))}")


@route("POST", "download")
async def download(door: CommandRequest, body: Download) -> Answer:
    """Click `ref`, and wait for the download that it starts to end. Gives `path` and `name`."""
    async with door.agent.accessing(door.tab) as access:
        earlier = len(access.tab.downloads)
    await door.act(mouse.click, at=door.index_of(body.ref))
    file = await door.run(navigation.wait_for_download, seconds=body.timeout / 1000, since=earlier)
    door.agent.notices[:] = [each for each in door.agent.notices if "ownload" not in each.partition('"')[0]]
    return done(file["path"], **file)
