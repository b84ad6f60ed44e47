"""The engine of macOS and Windows: cua-driver, in this process."""

import base64
import io
import json
import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NoReturn

import anyio
import anyio.lowlevel
from PIL import Image

from cu_core.contract.checks import Check
from cu_core.desktop import permissions
from cu_core.desktop.cells import CellRange, Entry
from cu_core.desktop.cua_driver import menus
from cu_core.desktop.cua_driver.keys import Keyboard
from cu_core.desktop.cua_driver.layouts import Layout, current_layout
from cu_core.desktop.cua_driver.menus import MenuPath
from cu_core.desktop.cua_driver.refusals import SUSPECTED_NO_OP, Refusal, why_no_tree
from cu_core.desktop.cua_driver.tree import give_keys, parse_state
from cu_core.desktop.engine import (
    NO_SURFACE,
    RAISED,
    USE_PIXELS,
    Advice,
    Click,
    Drag,
    FocusNotice,
    Node,
    Point,
    Scroll,
    TextRange,
    Tree,
    Window,
    menu_titles,
)
from cu_core.desktop.identity import Identities
from cu_core.errors import CuError, Refused
from cu_core.system.installed_apps import InstalledApp
from cu_core.ui.keys import Chord

CALL_SECONDS = 20
_IN_SIGHT = {"max_elements": 1000, "timeout_ms": 5000}
_WHOLE = {"max_elements": 5000, "timeout_ms": 15_000}
_READS = ("list_windows", "get_window_state")
LINE_PIXELS = 20
MAX_CARET_STEPS = 40
FOREGROUND = FocusNotice(
    "The window was brought to the front for this input, which may have taken the user's focus."
)
_SETTINGS = {
    # Under a framework Python the driver looks for consent under Python.app, finds none, and would refuse to capture.
    "CUA_DRIVER_ALLOW_CAPTURE_CONSENT_ALERT": "1",
    "CUA_DRIVER_RS_TELEMETRY_ENABLED": "0",
    "CUA_TELEMETRY_ENABLED": "0",
    "CUA_DRIVER_RS_UPDATE_CHECK": "0",
    "DO_NOT_TRACK": "1",
}
TEXT_PIECE = 200
"""Typed as keys, a character takes about 46 ms, and the driver types on after its call has timed out."""
_MENUS_BY_PATH = (
    'Closed menus are not listed. Choose from one with performSecondaryAction(0, "menu File > Save As...").'
)
_HINTED_ROLES = ("text field", "combo box")
_PLACEHOLDERS = Advice("An empty field's grey hint reads as its value here. A screenshot tells them apart.")


class DriverEngine:
    """The `Engine` of macOS and Windows, which turns each operation into calls of cua-driver's tools."""

    reads_checks = False
    awaits_effects = True

    def __init__(self, driver: Any, system: str = sys.platform, layout: Layout = current_layout) -> None:
        self.notes: list[str] = []
        self._driver = driver
        self._identities = Identities()
        self._system = system
        self._keyboard = Keyboard(system, layout)
        self._open_menu: tuple[int, str] | None = None
        """The window, and the title of the menu whose items its reads list. No menu opens on the user's screen."""

    def is_connected(self) -> bool:
        return True

    async def checks(self) -> Sequence[Check]:
        return []

    def expect(self, app: InstalledApp) -> None:
        self._identities.expect(app)

    async def wait_while_busy(self, window: Window, seconds: float) -> bool:
        return False  # The driver waits for the window to change before it answers an action.

    async def read_choices(self, window: Window, tree: Tree) -> None:
        """Do nothing, since no tree of this engine has unread choices."""

    async def read_within(self, window: Window, node: Node) -> Tree:
        tree = await self.read(window, whole=True)
        found = next((each for each in tree.root.walk() if each.key == node.key), node)
        return Tree(
            found,
            f"This is the text that the app publishes, which may be only what is in sight. {tree.remark}".strip(),
        )

    async def cells(self, window: Window, area: CellRange, *, formulas: bool) -> NoReturn:
        _only_on_linux("getRange", "Use find(text) or getText().")

    async def set_cells(self, window: Window, area: CellRange, rows: Sequence[Sequence[Entry]]) -> NoReturn:
        _only_on_linux("setRange", "Click the first cell, and use typeText with tabs and line breaks.")

    async def select_cells(self, window: Window, area: CellRange) -> NoReturn:
        _only_on_linux("a click on a range")

    async def hover(self, window: Window, at: Node | Point) -> NoReturn:
        _only_on_linux("hover")

    def keep_focus(self, pid: int | None) -> None:
        """Do nothing, since the driver looks after the user's focus itself."""

    async def end_turn(self) -> None:
        """Do nothing, since the driver holds no key or focus between calls."""

    async def windows(self, pid: int | None = None) -> Sequence[Window]:
        listed = _data(await self._call("list_windows"))["windows"]
        return [
            Window(each["window_id"], each["pid"], each.get("title") or "", app)
            for each in sorted(listed, key=lambda each: -(each.get("z_index") or 0))
            # macOS lists every offscreen buffer too.
            if each.get("pid") and (each.get("title") or each.get("is_on_screen"))
            if pid is None or pid in (each["pid"], self._identities.host_of(each["pid"]))
            if (app := self._app_of(each["pid"], each["window_id"]))
        ]

    async def read(self, window: Window, *, whole: bool) -> Tree:
        _require(permissions.ACCESSIBILITY)
        read = partial(self._on, window, "get_window_state", tree_format="both", include_screenshot=False)
        opened = [self._open_menu[1]] if self._open_menu and self._open_menu[0] == window.id else []
        walked = None
        if self._system == "darwin" and (
            whole or opened
        ):  # First, since each read makes earlier tokens stale.
            walked = menus.menu_bar(parse_state(_data(await read(query=menus.QUERY, **_WHOLE))))
        state = _data(await read(**(_WHOLE if whole else _IN_SIGHT)))
        root = parse_state(state)
        if self._system == "darwin" and (bar := menus.menu_bar(root)):
            menus.fill_in(bar, walked, [title.name for title in bar.children] if whole else opened)
            give_keys(root)
        root.name = root.name or window.title
        if not root.children:
            return Tree(root, why_no_tree(state.get("degraded_reason") or ""), advice=(USE_PIXELS,))
        remarks = ["Some elements are left out. Use find(text)."] * bool(state.get("truncated"))
        remarks += [_MENUS_BY_PATH] * (whole and self._system == "win32")
        is_unsure = self._system == "darwin" and any(
            each.value and each.role in _HINTED_ROLES for each in root.walk()
        )
        return Tree(root, " ".join(remarks), advice=(_PLACEHOLDERS,) * is_unsure)

    async def refresh(self, window: Window, node: Node) -> Node | None:
        """Read the whole window again, since each read makes the driver's earlier element tokens stale."""
        is_menu_item = isinstance(node.handle, MenuPath) and len(node.handle.titles) > 1
        for whole in (True,) if is_menu_item else (False, True):
            tree = await self.read(window, whole=whole)
            found = next((each for each in tree.root.walk() if each.key == node.key), None)
            if found or not tree.remark:
                break
        return found

    async def size(self, window: Window) -> tuple[int, int]:
        """Measure a new capture, since the driver takes points in the pixels of its latest one."""
        return (await self.capture(window)).size

    async def glimpse(self, window: Window) -> Image.Image:
        return await self.capture(window)

    async def capture(self, window: Window) -> Image.Image:
        _require(permissions.SCREEN_RECORDING)
        result = await self._on(
            window, "get_window_state", include_accessibility_tree=False, max_image_dimension=0
        )
        if not result.images:
            raise CuError(f"the window could not be captured: {result.text}")
        return Image.open(io.BytesIO(base64.b64decode(result.images[0].data_base64))).convert("RGB")

    async def click(self, window: Window, at: Node | Point, click: Click) -> bool:
        _refuse_holding(click.seconds)
        if isinstance(at, Node) and isinstance(menu := at.handle, MenuPath):
            if menu.has_items:
                self._open_menu = (window.id, menu.titles[0])
            else:
                await self._choose(window, menu.titles)
            return menu.has_items
        held: dict[str, object] = {}
        if click.modifiers:
            held["modifier"] = [self._keyboard.names[each] for each in click.modifiers]
            if self._system == "win32":  # In the background, Windows would click without them.
                held["delivery_mode"] = "foreground"
                self.notes.append(FOREGROUND)
        if isinstance(at, Node) and (click.button, click.count) in (("right", 1), ("left", 2)) and not held:
            await self._input(window, "right_click" if click.count == 1 else "double_click", **_aim(at))
        else:
            await self._input(window, "click", **_aim(at), button=click.button, count=click.count, **held)
        return False

    async def drag(self, window: Window, drag: Drag) -> None:
        if drag.into.id != window.id:
            _only_on_linux("a drag into another window", "Cut and paste instead.")
        start, end = [await self._middle(window, at) for at in (drag.start, drag.end)]
        held = {"modifier": [self._keyboard.names[each] for each in drag.modifiers]} if drag.modifiers else {}
        await self._input(window, "drag", from_x=start.x, from_y=start.y, to_x=end.x, to_y=end.y, **held)

    async def _middle(self, window: Window, at: Node | Point) -> Point:
        """The driver drags only between points. It gives an element's frame on the screen, in the screen's units."""
        if isinstance(at, Point):
            return at
        listed = _data(await self._call("list_windows", pid=window.pid))["windows"]
        bounds = next((each.get("bounds") for each in listed if each["window_id"] == window.id), None)
        frame = at.handle and at.handle.get("frame")
        if not (frame and bounds):
            raise CuError(f"the app does not say where this {at.role} is. Use a point.")
        x, y = frame["x"] + frame["w"] / 2 - bounds["x"], frame["y"] + frame["h"] / 2 - bounds["y"]
        if not (0 <= x < bounds["width"] and 0 <= y < bounds["height"]):
            raise CuError(f"this {at.role} is out of sight. Scroll to it first.")
        scale = (await self.size(window))[0] / bounds["width"]
        return Point(round(x * scale), round(y * scale))

    async def scroll(self, window: Window, at: Node | Point, scroll: Scroll) -> None:
        by, amount = (
            ("page", scroll.amount) if scroll.unit == "pages" else ("line", scroll.amount / LINE_PIXELS)
        )
        await self._input(
            window, "scroll", **_aim(at), direction=scroll.way, by=by, amount=min(50, max(1, round(amount)))
        )

    async def press_key(self, window: Window, chord: Chord, seconds: float) -> None:
        _refuse_holding(seconds)
        match self._keyboard.keys_for(chord):
            case str(character):
                await self._input(window, "type_text", text=character)
            case [key]:
                await self._input(window, "press_key", key=key)
            case keys:
                await self._input(window, "hotkey", keys=keys)

    async def type_text(self, window: Window, text: str) -> None:
        effects, sent = set(), 0
        try:
            for start in range(0, len(text), TEXT_PIECE):
                await anyio.lowlevel.checkpoint()  # A stop or a timeout takes effect between pieces.
                piece = text[start : start + TEXT_PIECE]
                effects.add((await self._input(window, "type_text", text=piece)).get("effect"))
                sent += len(piece)
        finally:
            if 0 < sent < len(text):
                self.notes.append(f"The first {sent} characters had been typed. Do not type those again.")
        if effects != {"confirmed"}:
            self.notes.append("The text was sent, but nothing confirms that it arrived. Check that it did.")

    async def paste(self, window: Window, text: str) -> None:
        """Type the text, which leaves the user's clipboard alone."""
        if not {*"\r\n\t"}.isdisjoint(text):
            raise CuError(
                "on this system paste types its text, so a line break or a tab could press Return or Tab. "
                "Nothing was sent. Use setValue, or typeText where those keys do no harm."
            )
        await self.type_text(window, text)

    async def set_value(self, window: Window, node: Node, value: str) -> None:
        await self._input(window, "set_value", **_aim(node), value=value)

    async def select_text(self, window: Window, node: Node, part: TextRange) -> None:
        """Select with arrow keys from the nearer end of the value, since the driver has no call for it."""
        length = len(node.value or "")
        is_all = (part.start, part.end) == (0, length)
        back, skipped = length - part.end < part.start, min(part.start, length - part.end)
        if not is_all and skipped + part.end - part.start > MAX_CARET_STEPS:
            raise CuError(
                f"on this system selectText reaches all of a value, or {MAX_CARET_STEPS} characters from either "
                "end. Use setValue, or drag across the text."
            )
        for keys in self._keyboard.select_all():
            await self._input(window, "hotkey", **_aim(node), keys=keys)
        if not is_all:
            toward, away = ("Right", "Left") if back else ("Left", "Right")
            steps = [
                Chord((), toward),
                *[Chord((), away)] * skipped,
                *[Chord(("shift",), away)] * (part.end - part.start),
            ]
            for chord in steps:
                await self.press_key(window, chord, 0)

    async def perform(self, window: Window, node: Node, action: str) -> None:
        match action.replace(" ", "").replace("_", "").lower(), node.key == ():
            case "raise", True:
                await self._on(window, "bring_to_front")
                self.notes.append(RAISED)
            case "close", True:
                chord = Chord(("super",), "w") if self._system == "darwin" else Chord(("alt",), "F4")
                await self.press_key(window, chord, 0)
            case _, True if titles := menu_titles(action):
                if self._system == "darwin" and not menus.is_offered(titles):
                    raise Refused("that menu belongs to the system, and not to this app")
                await self._choose(window, titles)
            case "showmenu", False:
                await self.click(window, node, Click("right"))
            case "activate" | "open", False:
                await self.click(window, node, Click(count=2))
            case "press" | "expand" | "collapse", False:
                await self.click(window, node, Click())
            case _, is_window:
                known = (
                    "raise, close, menu TITLE > ITEM"
                    if is_window
                    else "press, activate, expand, collapse, showMenu"
                )
                raise CuError(f"this {node.role} has no action {action!r}. Its actions: {known}.")

    def _app_of(self, pid: int, window_id: int) -> InstalledApp | None:
        app = self._identities.of(pid)
        if sys.platform == "win32" and app and app.id.lower().endswith("\\applicationframehost.exe"):
            from cu_core.system.windows_apps import framed_process

            framed = framed_process(window_id, pid)
            return self._identities.of(framed) if framed else None
        return app

    async def _choose(self, window: Window, titles: Sequence[str]) -> None:
        await self._input(window, "invoke_menu", path=titles)

    async def _input(self, window: Window, tool: str, **arguments: object) -> Any:
        """Send input in the background, or with the window in front if the driver needs that."""
        _require(permissions.ACCESSIBILITY)
        self._open_menu = None
        arguments.update(pid=window.pid, window_id=window.id)
        # Input is never cancelled half way, which could leave a key down.
        with anyio.CancelScope(shield=True):
            try:
                result = await self._send(tool, arguments)
            except Refusal as refusal:
                if not refusal.needs_foreground or "delivery_mode" in arguments:
                    raise refusal.error from None
                self.notes.append(FOREGROUND)
                if tool == "invoke_menu":  # It has no mode of delivery.
                    await self._on(window, "bring_to_front")
                else:
                    arguments["delivery_mode"] = "foreground"
                result = await self._call(tool, **arguments)
        if (outcome := _data(result)).get("effect") == "suspected_noop":
            self.notes.append(SUSPECTED_NO_OP)
        return outcome

    async def _on(self, window: Window, tool: str, **arguments: object) -> Any:
        return await self._call(tool, pid=window.pid, window_id=window.id, **arguments)

    async def _call(self, tool: str, **arguments: object) -> Any:
        try:
            return await self._send(tool, arguments)
        except Refusal as refusal:
            raise refusal.error from None

    async def _send(self, tool: str, arguments: dict[str, object]) -> Any:
        from cua_driver import DriverError

        with anyio.move_on_after(CALL_SECONDS):
            try:
                result = await self._driver.call_tool(tool, json.dumps(arguments))
            except DriverError as error:
                raise CuError(f"cua-driver failed in {tool}: {error}") from None
            if result.is_error:
                raise Refusal(tool, result.error_code, result.text)
            if tool not in _READS and (effect := _data(result).get("effect")) in ("partial", "refused"):
                raise Refusal(tool, effect, result.text)
            return result
        late = (
            ""
            if tool in _READS
            else ". The input may still arrive, so read the window before you send it again"
        )
        raise CuError(f"the app is not responding: cua-driver's {tool} took over {CALL_SECONDS} s{late}")


def _data(result: Any) -> Any:
    return json.loads(result.structured_json or "{}")


def _aim(at: Node | Point) -> dict[str, object]:
    if isinstance(at, Point):
        return {"x": at.x, "y": at.y}
    if not isinstance(at.handle, dict):
        raise CuError(f"this {at.role} is not a control. Use the control around it, or a point.")
    return {"element_token": at.handle["element_token"]}


def _refuse_holding(seconds: float) -> None:
    if seconds:
        _only_on_linux("durationMs")


def _only_on_linux(what: str, instead: str = "") -> NoReturn:
    raise CuError(f"{what} works only on Linux. {instead}" if instead else f"{what} works only on Linux")


def _require(permission: str) -> None:
    if not permissions.granted().get(permission, True):
        raise CuError(f"precondition failed: {permissions.how_to_grant(permission)}")


@asynccontextmanager
async def open_driver_engine() -> AsyncIterator[DriverEngine]:
    os.environ.update(_SETTINGS)
    try:
        from cua_driver import CuaDriver
    except (ImportError, OSError) as error:
        raise CuError(f"{NO_SURFACE} cua-driver cannot be loaded ({error}). Reinstall cu.") from None
    driver = CuaDriver.create(embedded=True)  # Not an installed CuaDriver.app, with permissions of its own.
    try:
        yield DriverEngine(driver)
    finally:
        with anyio.move_on_after(2, shield=True):
            await driver.shutdown()
