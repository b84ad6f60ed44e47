"""The app half of the `cua` API. Each operation is approved first, then done by the desktop engine."""

import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta, Struct

from cu_core.approvals.protected import refuse_if_protected
from cu_core.contract.approval import Target
from cu_core.desktop.engine import Click, Scroll, Window
from cu_core.errors import CuError
from cu_core.runtimes.builtin.cell import Cell, Emit, Operation
from cu_core.system.installed_apps import InstalledApp, installed_apps
from cu_core.ui.keys import parse_chord, parse_modifiers
from cu_core.ui.pointer import At, ClickOptions, Direction, full_direction
from cu_core.ui.views import render_matches

if TYPE_CHECKING:
    from cu_core.desktop.app_window import AppWindow
    from cu_core.desktop.session import Desktop

PRINT = Emit()
MAX_TEXT = 1_000_000
ON_PRIVATE_DESKTOP = "Apps are on cu's private desktop, which the user does not see."

Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Words = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
Milliseconds = Annotated[float, Meta(ge=0, le=10_000)]


class Options(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A misspelt option is an error, since ignoring it would do something else."""


class ReadOptions(Emit, frozen=True):
    whole: bool = False
    disable_diffing: bool = False


class WindowQuery(Options, frozen=True):
    window_id: int


class LaunchOptions(Options, frozen=True):
    app: str


class HeldClickOptions(ClickOptions, frozen=True):
    key: str = ""
    duration_ms: Milliseconds = 0


class KeyOptions(Options, frozen=True):
    duration_ms: Milliseconds = 0


class PasteOptions(Options, frozen=True):
    format: Literal["text", "md"] = "text"


class Pixels(Options, frozen=True):
    pixels: Annotated[float, Meta(gt=0, le=50_000)]


class SelectOptions(Options, frozen=True):
    prefix: str = ""
    suffix: str = ""
    selection_type: Literal["text", "cursor_before", "cursor_after"] = "text"


@asynccontextmanager
async def _desktop(cell: Cell) -> AsyncIterator["Desktop"]:
    from cu_core.desktop.session import open_desktop  # Not before now: a browser task pays nothing for it.

    desktop = await cell.agent.desktop.get(open_desktop)
    async with desktop.one_at_a_time:
        try:
            yield desktop
        finally:
            for note in desktop.engine.notes:
                cell.note_once(note)
            desktop.engine.notes.clear()


def _vet(window: Window) -> None:
    refuse_if_protected(window.app.id, pid=window.pid, window_title=window.title)


async def _approve(cell: Cell, app: InstalledApp, window: Window | None = None) -> None:
    if window:
        _vet(window)
    else:
        refuse_if_protected(app.id)
    await cell.agent.require(Target("app", app.id), app.name)


@asynccontextmanager
async def _using(cell: Cell, handle: str) -> AsyncIterator["AppWindow"]:
    async with _desktop(cell) as desktop:
        target = desktop.bound(handle)
        await _approve(cell, target.window.app, target.window)
        yield target


@asynccontextmanager
async def _acting(cell: Cell, handle: str) -> AsyncIterator["AppWindow"]:
    async with _using(cell, handle) as target:
        yield target
    cell.unseen[handle] = partial(read, cell, handle)


def _say_where(cell: Cell, desktop: "Desktop") -> None:
    if desktop.private:
        cell.note_once(ON_PRIVATE_DESKTOP)


async def _listed_windows(cell: Cell, options: Emit) -> list[tuple[InstalledApp, dict[str, object]]]:
    async with _desktop(cell) as desktop:
        windows = await desktop.engine.windows()
        if options.emit:
            _say_where(cell, desktop)
    granted = await cell.agent.granted([Target("app", window.app.id) for window in windows])
    listed = []
    for window, is_granted in zip(windows, granted, strict=True):
        entry: dict[str, object] = {"id": window.id, "app": window.app.id}
        try:
            _vet(window)
        except CuError:
            is_granted = False
        listed.append((window.app, {**entry, "title": window.title} if is_granted else entry))
    return listed


async def list_windows(cell: Cell, options: Emit = PRINT) -> Any:
    return cell.show_data([entry for _, entry in await _listed_windows(cell, options)], options)


async def running_apps(cell: Cell, options: Emit) -> list[dict[str, Any]]:
    apps: dict[str, dict[str, Any]] = {}
    for app, window in await _listed_windows(cell, options):
        entry = {"id": app.id, "displayName": app.name, "isRunning": True, "windows": []}
        apps.setdefault(app.id, entry)["windows"].append(window)
    return list(apps.values())


async def list_apps(cell: Cell, options: Emit = PRINT) -> Any:
    running = await running_apps(cell, options)
    ids = {app["id"] for app in running}
    others = [app for app in installed_apps() if app.is_listed and not app.in_terminal and app.id not in ids]
    listed = [{"id": app.id, "displayName": app.name, "isRunning": False} for app in others]
    return cell.show_data(running + listed, options)


async def _launch(cell: Cell, desktop: "Desktop", app: InstalledApp) -> Window:
    from cu_core.desktop.session import launch_command

    refuse_if_protected(app.id)
    launch_command(app)  # Nobody is asked about what could not be launched.
    await _approve(cell, app)
    return await desktop.launch(app)


async def launch_app(cell: Cell, options: LaunchOptions) -> dict[str, int]:
    async with _desktop(cell) as desktop:
        app, _ = await desktop.find(options.app)
        return {"windowId": (await _launch(cell, desktop, app)).id}


async def get_app(cell: Cell, app: str | WindowQuery, options: Emit = PRINT) -> dict[str, object]:
    async with _desktop(cell) as desktop:
        if isinstance(app, WindowQuery):
            window = await desktop.window(app.window_id)
        else:
            found, open_window = await desktop.find(app)
            window = open_window or await _launch(cell, desktop, found)
        handle = desktop.bind(window, _vet)
        _say_where(cell, desktop)
    await read(cell, handle, ReadOptions(emit=options.emit, disable_diffing=True))
    return {"handle": handle, "id": window.app.id, "windowId": window.id}


async def read(cell: Cell, app: str, options: ReadOptions = ReadOptions()) -> str:  # noqa: B008
    async with _using(cell, app) as target:
        view = await target.read(whole=options.whole)
    return cell.show_view(app, view, options, diff=not (options.disable_diffing or options.whole))


async def find(cell: Cell, app: str, text: Words, options: Emit = PRINT) -> str:
    async with _using(cell, app) as target:
        view = await target.read(whole=True, around=text)
    if options.emit:
        cell.unseen.pop(app, None)
    return cell.show(f"{render_matches(view, text)}\n{view.footer}".rstrip(), options)


async def screenshot(cell: Cell, app: str, options: Emit = PRINT) -> str:
    async with _using(cell, app) as target:
        data = base64.b64encode(await target.screenshot()).decode()
    if options.emit:
        cell.output.add_image(data)
        cell.unseen.pop(app, None)
    return data


async def click(cell: Cell, app: str, at: At, options: HeldClickOptions = HeldClickOptions()) -> None:  # noqa: B008
    how = Click(options.button, options.click_count, parse_modifiers(options.key), options.duration_ms / 1000)
    async with _acting(cell, app) as target:
        await target.click(at, how)


async def drag(cell: Cell, app: str, start: tuple[float, float], end: tuple[float, float]) -> None:
    async with _acting(cell, app) as target:
        await target.drag(start, end)


async def scroll(
    cell: Cell,
    app: str,
    at: At,
    direction: Direction,
    pages: Annotated[float, Meta(gt=0, le=50)] | Pixels = 1,
) -> None:
    way = full_direction(direction)
    how = Scroll(way, pages.pixels, "pixels") if isinstance(pages, Pixels) else Scroll(way, pages, "pages")
    async with _acting(cell, app) as target:
        await target.scroll(at, how)


async def press_key(cell: Cell, app: str, key: str, options: KeyOptions = KeyOptions()) -> None:  # noqa: B008
    chord = parse_chord(key)
    async with _acting(cell, app) as target:
        await target.press_key(chord, options.duration_ms / 1000)


def _typable(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if odd := {each for each in set(text) - {"\n", "\t"} if each < " " or "\x7f" <= each <= "\x9f"}:
        raise CuError(f"the text holds the control character {min(odd)!r}. Use pressKey for keys.")
    return text


async def type_text(cell: Cell, app: str, text: Words) -> None:
    text = _typable(text)
    async with _acting(cell, app) as target:
        await target.type_text(text)


async def paste(cell: Cell, app: str, text: Words, options: PasteOptions = PasteOptions()) -> None:  # noqa: B008
    text = _typable(text)
    async with _acting(cell, app) as target:
        await target.paste(text)


async def set_value(cell: Cell, app: str, index: int, value: Text | int | float) -> None:
    text = _typable(str(value))
    async with _acting(cell, app) as target:
        await target.set_value(index, text)


async def select_text(
    cell: Cell,
    app: str,
    index: int,
    text: Words,
    options: SelectOptions = SelectOptions(),  # noqa: B008
) -> None:
    async with _acting(cell, app) as target:
        await target.select_text(index, text, options.prefix, options.suffix, options.selection_type)


async def perform(cell: Cell, app: str, index: int, action: str) -> None:
    async with _acting(cell, app) as target:
        await target.perform(index, action)


OPERATIONS: dict[str, Operation] = {
    "cua.listApps": list_apps,
    "cua.listWindows": list_windows,
    "cua.getApp": get_app,
    "cua.computer.launch_app": launch_app,
    "app.getAXState": read,
    "app.find": find,
    "app.getScreenshot": screenshot,
    "app.click": click,
    "app.drag": drag,
    "app.scroll": scroll,
    "app.pressKey": press_key,
    "app.typeText": type_text,
    "app.paste": paste,
    "app.setValue": set_value,
    "app.selectText": select_text,
    "app.performSecondaryAction": perform,
}
