"""KDE's KWin: a script tells of its windows, and its screenshot service pictures one."""

import asyncio
import json
import os
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import msgspec
from dbus_fast import Message, MessageFlag, Variant
from PIL import Image

from cu_core.desktop.linux.display import ScreenPoint
from cu_core.desktop.linux.wayland.compositor import Compositor, DesktopScene, KeyboardState, ShownSurface
from cu_core.errors import CuError
from cu_core.system import paths
from cu_core.system.launching import spoken_command
from cu_core.system.pipes import read_to_end
from cu_core.system.session_bus import ANSWER_SECONDS, DAEMON, CallFailed, ObjectMissing, Service, SessionBus
from cu_core.system.tasks import background
from cu_core.system.wayland import Event, WaylandConnection, request
from cu_core.ui.keys import Chord

KWIN = "org.kde.KWin"
KEY_STATES = "org_kde_kwin_keystate"
"""KWin offers this only to a program that a desktop entry names, and the same goes for screenshots."""
IDLE_SECONDS = 10
"""The script's call is answered this often, since it gives up after 25 seconds."""
MAX_RESTARTS = 3
_SCRIPTING = Service(KWIN, "/Scripting", "org.kde.kwin.Scripting")
_SCREENSHOTS = Service(KWIN, "/org/kde/KWin/ScreenShot2", "org.kde.KWin.ScreenShot2")
_EFFECTS = Service(KWIN, "/Effects", "org.kde.kwin.Effects")
_LOCKER = Service("org.freedesktop.ScreenSaver", "/ScreenSaver", "org.freedesktop.ScreenSaver")
_LAYOUTS = Service("org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts")
_SHORTCUTS = Service("org.kde.kglobalaccel", "/kglobalaccel", "org.kde.KGlobalAccel")
_TAKING_THE_KEYBOARD = {"overview", "windowview", "desktopgrid", "tileseditor", "cube"}
# From Qt's `Key`, `KeyboardModifier` and `QImage::Format`.
_QT_MODIFIERS = {"shift": 1 << 25, "ctrl": 1 << 26, "alt": 1 << 27, "super": 1 << 28}
_QT_KEYS = {
    "Escape": 0, "Tab": 1, "BackSpace": 3, "Return": 4, "KP_Enter": 5, "Insert": 6, "Delete": 7, "Home": 0x10,
    "End": 0x11, "Left": 0x12, "Up": 0x13, "Right": 0x14, "Down": 0x15, "Page_Up": 0x16, "Page_Down": 0x17,
    "Menu": 0x55, **{f"F{number + 1}": 0x30 + number for number in range(24)},
}  # fmt: skip
_QT_SPECIAL = 1 << 24
_QT_FORMATS = {4: "BGRA", 5: "BGRA", 6: "BGRa", 16: "RGBA", 17: "RGBA", 18: "RGBa"}
_NO_SHADOW = {"include-shadow": Variant("b", False)}
_SHADOW_ALPHA = 160
_CAPS_LOCK, _NUM_LOCK, _LOCKED, _PRESSED = 0, 1, 2, 3


class _Listed(msgspec.Struct):
    uuid: str
    owner: str | None
    height: int
    surface: ShownSurface


class _Listing(msgspec.Struct):
    windows: list[_Listed]
    focus: str | None
    pointer: ScreenPoint


class _Script:
    """`kwin_script.js`. It sends each answer in a call, whose reply is its next request."""

    def __init__(self, bus: SessionBus, kwin: str) -> None:
        self._bus = bus
        self._kwin = kwin
        self._name = f"cu{bus.connection.unique_name}"
        self._call: Message | None = None
        self._called = asyncio.Event()
        self._one_at_a_time = anyio.Lock(fast_acquire=True)
        bus.connection.add_message_handler(self._on_message)

    async def load(self) -> None:
        source = Path(__file__).with_name("kwin_script.js").read_text("utf-8")
        file = paths.run_dir() / f"{self._name}.js"
        file.write_text(f"const CALLER = {json.dumps(self._bus.connection.unique_name)};\n{source}", "utf-8")
        try:
            await self._bus.call(_SCRIPTING.message("loadScript", "ss", str(file), self._name))
            await self._bus.call(_SCRIPTING.message("start"))
            await self._next_call()
        finally:
            file.unlink()

    async def unload(self) -> None:
        with anyio.move_on_after(1, shield=True), suppress(CallFailed):
            await self._bus.call(_SCRIPTING.message("unloadScript", "s", self._name))

    async def keep_alive(self) -> None:
        with suppress(CuError):
            while True:
                await anyio.sleep(IDLE_SECONDS)
                await self.ask("idle")

    async def ask(self, name: str, argument: object = None) -> Any:
        async with self._one_at_a_time:
            call = await self._next_call()
            self._called.clear()
            self._bus.connection.send(Message.new_method_return(call, "s", [json.dumps([name, argument])]))
            answer = json.loads((await self._next_call()).body[0])
        if "error" in answer:
            raise CuError(f"cu's script does not fit this version of KWin: {answer['error']}")
        return answer.get("value")

    async def _next_call(self) -> Message:
        with anyio.move_on_after(ANSWER_SECONDS):
            await self._called.wait()
        if not (self._called.is_set() and self._call):
            self._bus.close()  # The next operation then opens a new engine, with a new script.
            raise CallFailed("cu's script in KWin does not answer")
        return self._call

    def _on_message(self, message: Message) -> bool:
        if is_ours := (message.sender, message.interface) == (self._kwin, "cu.KWinScript"):
            self._call = message
            self._called.set()
        return is_ours


class KWin(Compositor):
    """A window's id is a checksum of KWin's own, so that it is the same for every agent."""

    lists_popups = True

    def __init__(self, bus: SessionBus, wayland: WaylandConnection, script: _Script) -> None:
        self._bus = bus
        self._wayland = wayland
        self._script = script
        self._uuids: dict[int, str] = {}
        self._key_states: dict[int, int] = {}
        self._key_state_source = KEY_STATES in wayland.globals and wayland.bind(
            KEY_STATES, 5, self._on_key_state
        )

    def is_connected(self) -> bool:
        return self._bus.connection.connected

    async def scene(self) -> DesktopScene:
        listed, is_locked, effects = await asyncio.gather(
            self._script.ask("scene"),
            self._if_running(_LOCKER.message("GetActive")),
            self._call_effects(lambda: _EFFECTS.getting("activeEffects")),
        )
        listing = msgspec.convert(listed, _Listing)
        self._uuids = {_id_of(each.uuid): each.uuid for each in listing.windows}
        for each in listing.windows:
            surface = each.surface
            surface.id, surface.owner = _id_of(each.uuid), _id_of(each.owner) or None
            # A buffer reaches beyond the frame by the app's shadow, or stops short of it by KWin's title bar.
            surface.content = surface.frame.within(surface.buffer or surface.frame) or surface.frame
        surfaces = [each.surface for each in sorted(listing.windows, key=lambda each: -each.height)]
        is_taken = bool(is_locked or _TAKING_THE_KEYBOARD.intersection(effects.value))
        return DesktopScene(surfaces, _id_of(listing.focus) or None, listing.pointer, is_taken)

    async def activate(self, surface: ShownSurface) -> None:
        await self._script.ask("activate", self._uuids.get(surface.id))

    async def close(self, surface: ShownSurface) -> None:
        await self._script.ask("close", self._uuids.get(surface.id))

    async def picture(self, surface: ShownSurface) -> Image.Image:
        uuid, (reading, writing) = self._uuids.get(surface.id, ""), os.pipe()
        with open(reading, "rb", buffering=0) as pipe:
            try:
                facts = await self._call_effects(
                    lambda: _SCREENSHOTS.message(
                        "CaptureWindow", "sa{sv}h", uuid, _NO_SHADOW, 0, fds=(writing,)
                    )
                )
            except CallFailed as error:
                if "authorized" not in str(error):
                    raise
                raise CuError(
                    f"KWin does not let cu picture windows yet. The user can run `{spoken_command('setup')}`."
                ) from None
            finally:
                os.close(writing)
            pixels = await read_to_end(pipe.fileno())
        width, height, stride, kind = (facts[name].value for name in ("width", "height", "stride", "format"))
        if kind not in _QT_FORMATS or len(pixels) < stride * height:
            raise CuError(f"KWin gave a picture that cu cannot read, in Qt's format {kind}")
        return _without_shadow(
            Image.frombytes("RGBA", (width, height), pixels, "raw", _QT_FORMATS[kind], stride), surface
        )

    async def keyboard_state(self) -> KeyboardState:
        if self._key_state_source:
            self._wayland.send(request(self._key_state_source, 0))
            self._wayland.roundtrip()
        states, group = self._key_states, await self._if_running(_LAYOUTS.message("getLayout"))
        caps_lock, num_lock = (states.get(key) == _LOCKED for key in (_CAPS_LOCK, _NUM_LOCK))
        return KeyboardState(group or 0, caps_lock, num_lock, is_held=_PRESSED in states.values())

    async def claims(self, chord: Chord, code: int) -> bool:
        if len(chord.key) > 1 and chord.key not in _QT_KEYS:
            return False
        key = ord(chord.key.upper()[0]) if len(chord.key) == 1 else _QT_SPECIAL + _QT_KEYS[chord.key]
        key += sum(_QT_MODIFIERS[each] for each in chord.modifiers)
        return bool(await self._if_running(_SHORTCUTS.message("action", "i", key)))

    async def _call_effects(self, message: Callable[[], Message]) -> Any:
        """KWin has no effects, and so no screenshots, while it restarts its drawing, as it may when a monitor changes."""
        for _ in range(MAX_RESTARTS):
            with suppress(ObjectMissing):
                return await self._bus.call(message())
            await self._script.ask(
                "idle"
            )  # It runs on the thread that does the restart, so this waits that out.
        return await self._bus.call(message())

    async def _if_running(self, message: Message) -> Any:
        """KWin has no such service without a lock screen, or with only one layout."""
        message.flags |= MessageFlag.NO_AUTOSTART
        with suppress(ObjectMissing):
            return await self._bus.call(message)
        return None

    def _on_key_state(self, event: Event) -> None:
        key = event.number()
        self._key_states[key] = event.number()


def _without_shadow(picture: Image.Image, surface: ShownSurface) -> Image.Image:
    """Plasma 5 includes the shadow of a window that has no title bar of KWin's."""
    content, buffer = surface.content, surface.buffer
    if picture.size == content[2:]:
        return picture
    if buffer and picture.size == buffer[2:]:
        left, top = content.x - buffer.x, content.y - buffer.y
        return picture.crop((left, top, left + content.width, top + content.height))
    return picture.crop(picture.getchannel("A").point(lambda alpha: alpha > _SHADOW_ALPHA).getbbox())


def _id_of(uuid: str | None) -> int:
    return zlib.crc32(uuid.encode()) if uuid else 0


@asynccontextmanager
async def open_kwin(bus: SessionBus, wayland: WaylandConnection) -> AsyncIterator[KWin]:
    script = _Script(bus, await bus.call(DAEMON.message("GetNameOwner", "s", KWIN)))
    try:
        await script.load()
        async with background() as tasks:
            tasks.start_soon(script.keep_alive)
            yield KWin(bus, wayland, script)
    finally:
        await script.unload()
