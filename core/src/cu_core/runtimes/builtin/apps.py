"""Listing, launching and approving apps from a cell. What is done on a window is in `desktop/operations.py`."""

import os
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from cu_core.approvals.protected import refuse_if_protected
from cu_core.clipboard.guard import ClipboardGuard
from cu_core.clipboard.uses import Action, Use
from cu_core.contract.approval import Target
from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.engine import Advice, Window
from cu_core.desktop.launching import checked_file, launch_command
from cu_core.desktop.lines import one_line
from cu_core.desktop.operations import app_operation
from cu_core.desktop.person import refuse_if_with_a_person
from cu_core.desktop.settling import JUST_OPENED
from cu_core.errors import BadInput, Refused
from cu_core.operations.parameters import Filled
from cu_core.operations.results import Listing, Opened
from cu_core.runtimes.builtin.cell import Cell
from cu_core.system.installed_apps import InstalledApp, installed_apps
from cu_core.wire.codec import encode

if TYPE_CHECKING:
    from cu_core.desktop.session import Desktop

ON_PRIVATE_DESKTOP = Advice("Apps are on cu's private desktop, which the user does not see.")


class WindowQuery(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """The `{windowId}` form of `cua.getApp`'s argument."""

    window_id: int


@asynccontextmanager
async def _desktop(cell: Cell) -> AsyncIterator["Desktop"]:
    if not cell.agent.has_apps:
        raise Refused("this tool drives only tabs. Use the js tool for apps.")
    from cu_core.desktop.session import open_desktop  # Imported late, so that browser tasks never load it.

    desktop = await cell.agent.desktop.get(open_desktop)
    async with desktop.one_at_a_time:
        try:
            yield desktop
        finally:
            for note in desktop.untold(desktop.engine.notes):
                cell.output.advise(note)
            desktop.engine.notes.clear()


def _refuse_if_protected(window: Window) -> None:
    refuse_if_protected(window.app.id, pid=window.pid, window_title=window.title)


async def _approve(cell: Cell, app: InstalledApp, window: Window | None = None) -> None:
    if window:
        _refuse_if_protected(window)
        refuse_if_with_a_person(window)
    else:
        refuse_if_protected(app.id)
    await cell.agent.require(Target("app", app.id), app.name)


@asynccontextmanager
async def approved_window(cell: Cell, handle: str) -> AsyncIterator[AppWindow]:
    async with _desktop(cell) as desktop:
        target = desktop.bound(handle)
        await _approve(cell, target.window.app, target.window)
        if desktop.clipboard:
            target.guarding = partial(_guarding_clipboard, cell, desktop.clipboard)
        target.reach = partial(_reach, cell, desktop)
        yield target


async def _reach(cell: Cell, desktop: "Desktop", window_id: int) -> AppWindow:
    window = await desktop.window(window_id)
    await _approve(cell, window.app, window)
    return desktop.bound(desktop.bind(window, _refuse_if_protected))


def _guarding_clipboard(
    cell: Cell, clipboard: ClipboardGuard, window: Window, use: Use
) -> AbstractAsyncContextManager[None]:
    async def is_granted(target: Target) -> bool:
        return all(await cell.agent.granted([target]))

    action = Action(str(os.getpid()), use, window.pid, is_on_app=True)
    return clipboard.around(action, window.app.id, cell.agent.require, is_granted)


async def app_meant(cell: Cell, named: object, *, is_handle: bool) -> Target:
    """The app that an operation is about, for telling plugins. It launches nothing, and asks nobody."""
    async with _desktop(cell) as desktop:
        if isinstance(named, WindowQuery):
            return Target("app", (await desktop.window(named.window_id)).app.id)
        app = desktop.bound(str(named)).window.app if is_handle else (await desktop.find(str(named)))[0]
        return Target("app", app.id)


def _where(desktop: "Desktop") -> str:
    return "".join(desktop.untold([ON_PRIVATE_DESKTOP])) if desktop.private else ""


async def _listed_windows(cell: Cell) -> tuple[list[tuple[InstalledApp, dict[str, object]]], str]:
    async with _desktop(cell) as desktop:
        windows = await desktop.engine.windows()
    granted = await cell.agent.granted([Target("app", window.app.id) for window in windows])
    listed = []
    for window, is_granted in zip(windows, granted, strict=True):
        entry: dict[str, object] = {"id": window.id, "app": window.app.id}
        try:
            _refuse_if_protected(window)
        except Refused:
            is_granted = False
        listed.append((window.app, {**entry, "title": window.title} if is_granted else entry))
    return listed, _where(desktop)


async def running_apps(cell: Cell) -> Listing:
    apps: dict[str, dict[str, Any]] = {}
    windows, note = await _listed_windows(cell)
    for app, window in windows:
        entry = {"id": app.id, "displayName": app.name, "isRunning": True, "windows": []}
        apps.setdefault(app.id, entry)["windows"].append(window)
    return Listing(list(apps.values()), note)


@app_operation("cua.listApps", "read")
async def list_apps(cell: Cell) -> Listing:
    """Running apps with their windows, then installed ones. Of those, only the names are printed."""
    running = await running_apps(cell)
    ids = {app["id"] for app in running.value}
    others = [app for app in installed_apps() if app.is_listed and not app.in_terminal and app.id not in ids]
    listed = [{"id": app.id, "displayName": app.name, "isRunning": False} for app in others]
    names = ", ".join(one_line(app.name) for app in others)
    summary = f"Running: {encode(running.value).decode()}\nInstalled: {names}"
    return Listing(running.value + listed, running.note, summary)


@app_operation("cua.listWindows", "read")
async def list_windows(cell: Cell) -> Listing:
    """`{id, app, title}` for each window, frontmost first. An app that is not approved has no titles."""
    windows, note = await _listed_windows(cell)
    return Listing([entry for _, entry in windows], note)


@app_operation("cua.getApp", "act", shows_effect=False)
async def get_app(cell: Cell, app: str | WindowQuery, *, file: Filled | None = None) -> Opened:
    """One window, by `{windowId}` or by an app's id, program or name, or words of it that fit one app. An installed
    app with no window is launched. With `file`, the app opens that file or folder.
    """
    async with _desktop(cell) as desktop:
        is_launched = False
        if isinstance(app, WindowQuery):
            if file:
                raise BadInput("a file is opened by an app's name, and not by a windowId")
            window = await desktop.window(app.window_id)
        else:
            found, running = await desktop.find(app)
            window = running if running and not file else await _launch(cell, desktop, found, file)
            is_launched = window is not running
        handle = desktop.bind(window, _refuse_if_protected)
        bound = desktop.bound(handle)
        bound.front.leave_dialogs()
        if is_launched:
            bound.front.awaits_document = window.is_dialog and bool(file)
            bound.settler.expect(JUST_OPENED)
    return Opened("app", handle, {"id": window.app.id, "windowId": window.id}, _where(desktop))


@app_operation("cua.computer.launch_app", "act", shows_effect=False)
async def launch_app(cell: Cell, *, app: str) -> dict[str, int]:
    """Launch an installed app, and return `{windowId}`."""
    async with _desktop(cell) as desktop:
        return {"windowId": (await _launch(cell, desktop, (await desktop.find(app))[0])).id}


async def _launch(cell: Cell, desktop: "Desktop", app: InstalledApp, file: str | None = None) -> Window:
    refuse_if_protected(app.id)
    # It raises for an app that cannot be launched, before anyone is asked about it.
    launch_command(app, file)
    await _approve(cell, app)
    return await desktop.launcher.launch(app, file and checked_file(app, file))
