"""Input through the remote desktop portal. The desktop asks the user, and shows that it is being controlled."""

import asyncio
import itertools
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any, cast

import anyio
from dbus_fast import Message, Variant

from cu_core.approvals.protected import awaiting_consent
from cu_core.desktop.linux.display import ScreenPoint, UnsupportedByDisplay
from cu_core.desktop.linux.waiting import SILENCE_SECONDS, wait_until
from cu_core.desktop.linux.wayland.compositor import Compositor
from cu_core.desktop.linux.wayland.keymap import XkbLayout
from cu_core.desktop.linux.wayland.seat import BARELY, NOTCHES, Control, LinkedSeat
from cu_core.errors import Blocked, Refused
from cu_core.system import paths
from cu_core.system.session_bus import CallFailed, Service, SessionBus
from cu_core.system.shared_files import write_atomically
from cu_core.system.wayland import Event, WaylandConnection, request
from cu_core.ui.pointer import Way

REMOTE_DESKTOP = Service(
    "org.freedesktop.portal.Desktop",
    "/org/freedesktop/portal/desktop",
    "org.freedesktop.portal.RemoteDesktop",
)
CONSENT_SECONDS = 20
"""One operation waits this long for the user. The question stays open until the turn ends."""
MOVE_TRIES = 4
_KEYBOARD_AND_POINTER, _UNTIL_REVOKED = 3, 2
_HAS_KEYBOARD = 2
_keymap = lru_cache(maxsize=16)(XkbLayout)


class _Session:
    """One remote desktop session, on a connection of its own."""

    def __init__(self, bus: SessionBus) -> None:
        self.bus = bus
        self.path = ""
        self.is_closed = False
        self._tokens = itertools.count()
        self._responses: dict[str, asyncio.Future[list[Any]]] = {}
        self._asking = ExitStack()
        self._started: asyncio.Future[list[Any]] | None = None
        self._token_file = paths.state_dir() / "remote-desktop-token"

    async def begin(self) -> None:
        version = (await self.bus.call(REMOTE_DESKTOP.getting("version"))).value
        await self.bus.subscribe(REMOTE_DESKTOP.name, "org.freedesktop.portal.Request", self._on_response)
        await self.bus.subscribe(REMOTE_DESKTOP.name, "org.freedesktop.portal.Session", self._on_closed)
        created = await self._answer("CreateSession", "", session_handle_token=Variant("s", "cu"))
        self.path = created["session_handle"].value
        options = {"types": Variant("u", _KEYBOARD_AND_POINTER)}
        if version >= 2:
            options["persist_mode"] = Variant("u", _UNTIL_REVOKED)
            with suppress(FileNotFoundError):
                options["restore_token"] = Variant("s", self._token_file.read_text("utf-8"))
                self._token_file.unlink()  # It works once.
        await self._answer("SelectDevices", "o", self.path, **options)
        self._asking.enter_context(awaiting_consent("portal"))
        self._started = await self._ask("Start", "os", self.path, "")
        self._started.add_done_callback(self._on_started)

    async def wait_for_consent(self) -> None:
        assert self._started
        if not (await asyncio.wait([self._started], timeout=CONSENT_SECONDS))[0]:
            raise Blocked(
                "the desktop is asking the user whether cu may use the keyboard and pointer, so no input was sent. "
                "Only they can answer. Try again in this turn."
            )
        refusal, results = self._started.result()
        if refusal or "devices" not in results or ~results["devices"].value & _KEYBOARD_AND_POINTER:
            raise Refused("not approved: the user did not let cu use the keyboard and pointer in this turn.")
        if self.is_closed:
            raise Refused(
                "not approved: the user has ended cu's use of the keyboard and pointer for this turn."
            )

    async def close(self) -> None:
        closing = REMOTE_DESKTOP._replace(path=self.path, interface="org.freedesktop.portal.Session")
        with anyio.move_on_after(SILENCE_SECONDS, shield=True), suppress(CallFailed):
            if self.path and not self.is_closed:
                await self.bus.call(closing.message("Close"))
        self.bus.close()
        self._asking.close()

    def notice(self, kind: str, signature: str, *values: float) -> Message:
        return REMOTE_DESKTOP.message(f"Notify{kind}", f"oa{{sv}}{signature}", self.path, {}, *values)

    async def _ask(
        self, member: str, signature: str, *body: str, **options: Variant
    ) -> asyncio.Future[list[Any]]:
        token = f"cu{next(self._tokens)}"
        response = self._responses[token] = asyncio.get_running_loop().create_future()
        options["handle_token"] = Variant("s", token)
        await self.bus.call(REMOTE_DESKTOP.message(member, f"{signature}a{{sv}}", *body, options))
        return response

    async def _answer(
        self, member: str, signature: str, *body: str, **options: Variant
    ) -> dict[str, Variant]:
        response = await self._ask(member, signature, *body, **options)
        if not (await asyncio.wait([response], timeout=CONSENT_SECONDS))[0] or response.result()[0]:
            raise CallFailed(f"the remote desktop portal failed at {member}")
        return dict(response.result()[1])

    def _on_response(self, signal: Message) -> None:
        if response := self._responses.pop((signal.path or "").rpartition("/")[2], None):
            response.set_result(signal.body)

    def _on_started(self, response: asyncio.Future[list[Any]]) -> None:
        self._asking.close()
        if token := response.result()[1].get("restore_token"):
            write_atomically(self._token_file, token.value.encode())

    def _on_closed(self, signal: Message) -> None:
        self.is_closed = True


class PortalSeat(LinkedSeat[_Session]):
    """Keys are pressed on the user's own layout. The pointer moves by distances, since places need a screen cast."""

    def __init__(
        self, environment: Mapping[str, str], wayland: WaylandConnection, compositor: Compositor, package: str
    ) -> None:
        super().__init__()
        self._environment = environment
        self._wayland = wayland
        self._compositor = compositor
        self._package = package
        self._pointer = (0, 0)
        self._keymap_text = b""
        self._keyboard = 0
        self._seat = wayland.bind("wl_seat", 1, self._on_capabilities)

    async def open(self) -> None:
        if not self._open:
            session = _Session(await SessionBus.connect(self._environment))
            try:
                await session.begin()
                self._open = session
            except CallFailed as error:
                raise UnsupportedByDisplay(
                    f"keys and clicks need the packages xdg-desktop-portal and {self._package} ({error})"
                ) from None
            finally:
                if not self._open:
                    await session.close()
        await self._link.wait_for_consent()

    async def _hang_up(self, link: _Session) -> None:
        await link.close()

    async def codes(self, symbols: Sequence[str], *, for_chord: bool = False) -> list[list[int]]:
        state = await self._compositor.keyboard_state()
        for _ in range(1 if self._keymap_text else 2):  # The first may only bring word of the keyboard.
            self._wayland.roundtrip()
        layout = _keymap(self._keymap_text, state.group, state.caps_lock and not for_chord, state.num_lock)
        # Under a Russian layout, say, apps take ctrl+v from where another of the user's layouts has the v.
        others = [_keymap(self._keymap_text, group) for group in range(layout.group_count * for_chord)]
        return [
            next(filter(None, (each.codes(symbol) for each in (layout, *others))), []) for symbol in symbols
        ]

    async def move(self, point: ScreenPoint) -> bool:
        """A monitor's edge can hold the pointer back, and the user may be moving it too."""
        await self._locate()
        for _ in range(MOVE_TRIES):
            if self._pointer == point or not await self._shift(
                point[0] - self._pointer[0], point[1] - self._pointer[1]
            ):
                break
        if self.pressed_at:
            self._save()
        return self._pointer == point

    async def turn_wheel(self, way: Way, *, barely: bool = False) -> None:
        axis, sign = NOTCHES[way]
        if barely:
            await self._notify(
                self._link.notice("PointerAxis", "dd", axis * sign * BARELY, (1 - axis) * sign * BARELY)
            )
        else:
            await self._notify(self._link.notice("PointerAxisDiscrete", "ui", axis, sign))

    async def flush(self) -> None:
        """The portal answers before it has passed input on. Motion follows the same path, and can be seen to arrive."""
        step = -1 if (await self._locate())[0] > 0 else 1
        if await self._shift(step, 0):
            await self._shift(-step, 0)

    async def _locate(self) -> ScreenPoint:
        self._pointer = (await self._compositor.scene()).pointer or self._pointer
        return self._pointer

    async def _shift(self, right: int, down: int) -> bool:
        async def has_moved() -> bool:
            return await self._locate() != before

        before = self._pointer
        await self._notify(self._link.notice("PointerMotion", "dd", float(right), float(down)))
        return await wait_until(has_moved, SILENCE_SECONDS)

    async def _notify(self, message: Message) -> None:
        try:
            await self._link.bus.call(message)
        except CallFailed:
            await self._link.wait_for_consent()  # It says so if the user has ended the session.
            await self.close()
            raise

    async def _send(self, control: Control, *, is_down: bool) -> None:
        await self._notify(self._change(control, is_down))

    def _change(self, control: Control, is_down: bool) -> Message:
        kind = "KeyboardKeycode" if control.kind == "key" else "PointerButton"
        return self._link.notice(kind, "iu", control.code, int(is_down))

    # dbus-fast has no public way to its socket, or to a message's bytes.
    def _descriptor(self) -> int:
        return cast(int, self._link.bus.connection._fd)

    def _undoing(self) -> list[bytes]:
        messages = [self._change(control, False) for control in reversed(self.held)]
        if self.pressed_at:
            back = (float(then - now) for then, now in zip(self.pressed_at, self._pointer, strict=True))
            messages.insert(0, self._link.notice("PointerMotion", "dd", *back))
        for message in messages:
            message.serial = self._link.bus.connection.next_serial()
        return [bytes(message._marshall(False)) for message in messages]

    def _on_capabilities(self, event: Event) -> None:
        if not event.number() & _HAS_KEYBOARD:
            self._keyboard = 0
        elif not self._keyboard:
            self._keyboard = self._wayland.new_id(self._on_keyboard)
            self._wayland.send(request(self._seat, 1, self._keyboard))

    def _on_keyboard(self, event: Event) -> None:
        if event.opcode == 0:
            _, descriptor, size = event.number(), event.descriptor(), event.number()
            self._keymap_text = os.pread(descriptor, size, 0)
            os.close(descriptor)
