"""sway: its IPC socket tells of its windows, and grim pictures them where sway can capture a single one."""

import glob
import io
import json
import os
import re
import shutil
import socket
import struct
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import anyio
from PIL import Image, ImageStat

from cu_core.desktop.linux.display import PixelBox, ScreenPoint, UnsupportedByDisplay
from cu_core.desktop.linux.wayland.compositor import Compositor, DesktopScene, ShownSurface
from cu_core.desktop.linux.wayland.keymap import XKB_OFFSET, keysym, named_keysym
from cu_core.desktop.private import how_to_start
from cu_core.errors import CuError
from cu_core.system.wayland import ANSWER_SECONDS, CompositorGone, WaylandConnection, runtime_folder
from cu_core.ui.keys import Chord

_HEADER = struct.Struct("=6sII")
_RUN, _TREE, _VERSION, _CONFIG, _INPUTS = 0, 4, 7, 9, 100
_WINDOW_CAPTURE = "ext_foreign_toplevel_image_capture_source_manager_v1"
_MARK = "_cu_pointer"
"""sway does not show a mark that starts with an underscore."""
NO_WINDOW_CAPTURE = (
    "sway before 1.12 cannot capture one Wayland window, and a cut from the screen could show other things"
)
_LIT_SHARE = 0.75
"""Of a window's edge. Its corners may be round."""
_MODIFIERS = {"control": "ctrl", "mod1": "alt", "mod4": "super"}
Node = dict[str, Any]


class Sway(Compositor):
    """Its tree has neither menus nor what is drawn above all windows, such as notifications."""

    lists_popups = False

    def __init__(self, environment: Mapping[str, str], wayland: WaylandConnection) -> None:
        self._environment = environment
        self._wayland = wayland
        usual = runtime_folder(environment) / f"sway-ipc.{wayland.server_uid}.{wayland.server_pid}.sock"
        self._path = str(usual) if usual.exists() else environment.get("SWAYSOCK", str(usual))
        self.screen = PixelBox(0, 0, 1, 1)
        """The box around all monitors, as of the last scene."""
        self._monitors: list[PixelBox] = []

    def is_connected(self) -> bool:
        return self._wayland.is_connected

    @property
    def captures_windows(self) -> bool:
        return _WINDOW_CAPTURE in self._wayland.globals

    async def scene(self) -> DesktopScene:
        tree = self._ask(_TREE)
        self.screen, nodes = _box(tree["rect"]), list(_windows(tree))
        self._monitors = [_box(output["rect"]) for output in tree["nodes"] if output.get("active")]
        nodes.sort(key=lambda node: not node["fullscreen_mode"])
        # While a lock screen or a launcher has the keyboard, no window is marked as focused.
        return DesktopScene(
            [*map(_surface, nodes)], next((node["id"] for node in nodes if node["focused"]), None)
        )

    def shows(self, point: ScreenPoint) -> bool:
        return any(monitor.within(PixelBox(*point, 1, 1)) for monitor in self._monitors)

    def window_under_pointer(self, stop_wheel: Callable[[], None]) -> int | None:
        """Return the window that sway would give a click to, or None if that is a notification, a bar or the like.

        No message asks this. But sway runs a mouse binding only over a window, and on that window. The end of a
        sideways scroll counts as button 7, and moves nothing in a surface that gets it instead.
        """
        devices = {each["identifier"] for each in self._ask(_INPUTS) if each["type"] == "pointer"}
        # Without the title bar, a binding does not run over an empty workspace, where it would mark the focused window.
        bindings = [
            f"--whole-window --exclude-titlebar --input-device={device} button7"
            for device in devices
            if re.fullmatch(r"0:0:\w*virtual_pointer\w*", device)
        ]
        try:
            self._ask(
                _RUN, f"unmark {_MARK}" + "".join(f";bindsym {each} mark --add {_MARK}" for each in bindings)
            )
            stop_wheel()
            return next((node["id"] for node in _windows(self._ask(_TREE)) if _MARK in node["marks"]), None)
        finally:
            self._ask(_RUN, f"unmark {_MARK}" + "".join(f";unbindsym {each}" for each in bindings))

    def choose_keyboard_again(self) -> None:
        """When the keyboard last used goes, new apps get no keymap until a key is pressed, and Chromium crashes.

        Any setting makes sway take a keyboard up again, so one that is enabled is enabled once more.
        """
        devices = self._ask(_INPUTS)
        keyboards = {each["identifier"] for each in devices if each["type"] == "keyboard"}
        # A keyboard and its touchpad may have one identifier.
        keyboards -= {
            each["identifier"]
            for each in devices
            if each.get("libinput", {}).get("send_events", "enabled") != "enabled"
        }
        if plain := sorted(each for each in keyboards if re.fullmatch(r"[\w:.-]+", each)):
            self._ask(_RUN, f"input {plain[0]} events enabled")

    async def activate(self, surface: ShownSurface) -> None:
        self._ask(_RUN, f"[con_id={surface.id}] focus")

    async def close(self, surface: ShownSurface) -> None:
        self._ask(_RUN, f"[con_id={surface.id}] kill")  # Despite its name, this only asks.

    async def picture(self, surface: ShownSurface) -> Image.Image:
        if not self.captures_windows:
            raise UnsupportedByDisplay(
                f"{NO_WINDOW_CAPTURE}, so none was taken. Use getAXState() and act by index. "
                f"Apps under XWayland can be pictured. {how_to_start()}"
            )
        if not (grim := shutil.which("grim")):
            raise CuError("screenshots on sway need the package grim, 1.5 or later")
        nodes = (node for node in _windows(self._ask(_TREE)) if node["id"] == surface.id)
        if handle := next(nodes, {}).get("foreign_toplevel_identifier"):
            with anyio.move_on_after(ANSWER_SECONDS):
                command = [grim, "-t", "ppm", "-T", handle, "-"]
                done = await anyio.run_process(command, env=self._environment, check=False)
                if not done.returncode:
                    return cut_to_window(Image.open(io.BytesIO(done.stdout)), surface.content)
        raise CuError("sway gave no picture. The window may have closed, or grim may be older than 1.5.")

    async def claims(self, chord: Chord, code: int) -> bool:
        """sway cannot be asked for its bindings, so they are read from its configuration."""
        folder = Path(self._ask(_VERSION)["loaded_config_file_name"]).parent
        for command, *modifiers, key in _bindings(self._ask(_CONFIG)["config"], folder, {}, set()):
            is_key = (
                key == str(code + XKB_OFFSET)
                if command == "bindcode"
                else named_keysym(key) == keysym(chord.key)
            )
            if is_key and {_MODIFIERS.get(each, each) for each in modifiers} == set(chord.modifiers):
                return True
        return False

    def _ask(self, kind: int, text: str = "") -> Any:
        try:
            with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
                connection.settimeout(ANSWER_SECONDS)
                connection.connect(self._path)
                connection.sendall(_HEADER.pack(b"i3-ipc", len(text), kind) + text.encode())
                size = _HEADER.unpack(replies.read(_HEADER.size))[1]
                return json.loads(replies.read(size).decode(errors="replace"))
        except (OSError, struct.error) as error:
            raise CompositorGone(error) from None


def cut_to_window(picture: Image.Image, content: PixelBox) -> Image.Image:
    """A capture spans the window, its shadow and its menus, on black. It does not say where the window is in it."""
    width, height = content.width, content.height
    if picture.size == (width, height):
        return picture
    lit = picture.convert("RGB").point(lambda level: 255 * (level > 0)).convert("L").point(bool)
    left, top, right, bottom = lit.getbbox() or (0, 0, 0, 0)
    scale = max(1, round(4 * (right - left) / width) / 4)
    if max(abs(right - left - scale * width), abs(bottom - top - scale * height)) <= 2:
        return picture.crop((left, top, right, bottom))
    # A menu sticks out, so the window is in one corner of what is drawn.
    corners = {(x, y, x + width, y + height) for x in (left, right - width) for y in (top, bottom - height)}
    if len(found := [box for box in corners if _has_lit_edges(lit.crop(box))]) == 1:
        return picture.crop(found[0])
    raise CuError(
        "cu cannot tell where the window is in sway's picture, so points in it would be wrong. "
        "Close any menu that sticks out of the window, or use getAXState()."
    )


def _has_lit_edges(lit: Image.Image) -> bool:
    width, height = lit.size
    edges = (
        (0, 0, width, 1),
        (0, 0, 1, height),
        (0, height - 1, width, height),
        (width - 1, 0, width, height),
    )
    return all(ImageStat.Stat(lit.crop(edge)).mean[0] > _LIT_SHARE for edge in edges)


def _windows(node: Node) -> Iterator[Node]:
    """Frontmost first: the floating ones, and then the tiled ones in the order in which they last had the focus."""
    if "shell" in node:
        yield node
    order = {each: place for place, each in enumerate(node["focus"])}
    for child in [
        *reversed(node["floating_nodes"]),
        *sorted(node["nodes"], key=lambda each: order.get(each["id"], 0)),
    ]:
        for window in _windows(child):
            yield (
                {**window, "fullscreen_mode": 1}
                if node["type"] != "workspace" and node.get("fullscreen_mode")
                else window
            )


def _box(rect: Node) -> PixelBox:
    return PixelBox(rect["x"], rect["y"], rect["width"], rect["height"])


def _surface(node: Node) -> ShownSurface:
    rect, inside, bar = _box(node["rect"]), _box(node["window_rect"]), node["deco_rect"]["height"]
    return ShownSurface(
        node["id"],
        node.get("pid") or 0,
        "window",
        frame=rect._replace(y=rect.y - bar, height=rect.height + bar),
        content=inside._replace(x=rect.x + inside.x, y=rect.y + inside.y),
        title=node["name"] or "",
        app_class=node.get("app_id") or node.get("window_properties", {}).get("class") or "",
        is_showing=node["visible"],
        is_x11=node["shell"] == "xwayland",
        x11_id=node["window"] or 0,
    )


def _bindings(config: str, folder: Path, variables: dict[str, str], seen: set[str]) -> Iterator[list[str]]:
    """Each binding of the default mode, in lower case: its command, its modifiers and its key."""
    blocks: list[list[str]] = []
    for line in config.replace("\\\n", "").splitlines():
        if (words := line.split())[:1] == ["set"] and len(words) > 2:
            variables[words[1]] = variables.get(words[2], " ".join(words[2:]))
            continue
        words = re.sub(r"\$\w+", lambda name: variables.get(name[0], name[0]), line).split()
        if not words or words[0].startswith("#"):
            continue
        if words == ["}"]:
            del blocks[-1:]
        elif words[-1] == "{":
            blocks.append(words[:-1])
        elif words[0] == "include":
            pattern = os.path.expandvars(os.path.expanduser(" ".join(words[1:]).strip("'\"")))
            for file in map(Path, sorted(glob.glob(str(folder / pattern)))):
                if file.is_file() and str(file.resolve()) not in seen:
                    seen.add(str(file.resolve()))
                    yield from _bindings(file.read_text("utf-8", "replace"), file.parent, variables, seen)
        else:
            command, *rest = (
                word for block in (*blocks, words) for word in block if not word.startswith("--")
            )
            if command in ("bindsym", "bindcode") and rest:
                yield [command, *rest[0].lower().split("+")]
