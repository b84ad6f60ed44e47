"""A tab's pictures for a person who is watching, and that person's input. No agent's operation comes through here."""

import math
from contextlib import suppress

import anyio

from cu_core.browser.chromium import keyboard, pointer
from cu_core.browser.chromium.cdp import ANSWER_SECONDS, CdpSession, Params
from cu_core.browser.chromium.held_input import BUTTON_BITS
from cu_core.browser.chromium.tab import Tab
from cu_core.browser.chromium.zoom import zoom_of
from cu_core.browser.errors import CdpError, DialogOpen, NoSuchTab, Unanswered
from cu_core.ui.gestures import DialogAnswer, Gesture, Go, Key, Mouse, Typed, Wheel
from cu_core.ui.keys import Chord, chord_of

FRAME_SECONDS = 2
MAX_KEYED = 200
"""Text up to this long goes in key by key, which a code's row of boxes needs."""
SCREENSHOT_SECONDS = 0.5
_JPEG = {"format": "jpeg", "quality": 70}
_SCREENCAST = {**_JPEG, "maxWidth": 1600, "maxHeight": 1200, "maxFramesInFlight": 1}


class RemoteControl:
    """It records on a session of its own, so that it and `Tab.painting` cannot stop each other's screencast."""

    def __init__(self, tab: Tab, *, is_headless: bool) -> None:
        self.tab = tab
        self._screenshots_from = 0 if is_headless else math.inf
        """A window on a screen may be behind others, or have too many pixels to send them all."""
        self._session: CdpSession | None = None
        self._attaching = anyio.Lock(fast_acquire=True)
        self._one_at_a_time = anyio.Lock()
        self._size = (0.0, 0.0)
        self._zoom: float | None = None
        self._buttons = 0

    async def picture(self) -> str | None:
        """A JPEG in base64, or None if the tab paints nothing, as behind a dialog.

        A screenshot copies one frame, where even the shortest screencast copies several. But it waits for the page's
        script, and does not give the size that a person's input needs.
        """
        if anyio.current_time() > self._screenshots_from and not (
            self.tab.dialog or self.tab.person.is_there
        ):
            self._size = (0.0, 0.0)
            try:
                session = await self._own_session()
                return str(
                    (await session.call("Page.captureScreenshot", SCREENSHOT_SECONDS, **_JPEG))["data"]
                )
            except (CdpError, Unanswered):
                self._screenshots_from = anyio.current_time() + FRAME_SECONDS
        return await self._recorded()

    async def _recorded(self) -> str | None:
        """A screencast that runs on copies sixty frames a second, and drops the last if we are slow. So one is
        started for each picture.
        """
        async with self._one_at_a_time:
            session, arrived, frames = await self._own_session(), anyio.Event(), list[Params]()
            session.listeners["Page.screencastFrame"] = frames.append
            session.listen("Page.screencastFrame", lambda event: arrived.set())
            session.send("Page.startScreencast", **_SCREENCAST)
            try:
                with anyio.move_on_after(FRAME_SECONDS / 10 if self.tab.dialog else FRAME_SECONDS):
                    await arrived.wait()
            finally:
                session.send("Page.stopScreencast")
        if not frames:
            return None
        self._size = frames[-1]["metadata"]["deviceWidth"], frames[-1]["metadata"]["deviceHeight"]
        return str(frames[-1]["data"])

    def close(self) -> None:
        if session := self._session:
            session.connection.browser.send("Target.detachFromTarget", sessionId=session.id)
            session.end(NoSuchTab(self.tab.id))

    async def perform(self, gesture: Gesture) -> None:
        session = self.tab.session
        with suppress(DialogOpen):  # The gesture opened it, and the person sees that.
            if not isinstance(gesture, DialogAnswer | Go):
                self.tab.refuse_if_blocked()
            match gesture:
                case Mouse():
                    await self._mouse(gesture)
                case Wheel(x, y, across, down):
                    pointer.send_without_waiting(
                        self.tab, *await self._point(x, y), pointer.wheeled(across, down)
                    )
                case Key(key, modifiers):
                    await keyboard.press(session, chord_of(key, modifiers))
                case Typed(text) if len(text) <= MAX_KEYED and text.isprintable():
                    for character in text:
                        await keyboard.press(session, Chord((), character))
                case Typed(text):
                    await keyboard.insert_text(session, text)
                case DialogAnswer(accept, text):
                    with suppress(CdpError):  # It has been answered.
                        await session.call("Page.handleJavaScriptDialog", accept=accept, promptText=text)
                case Go("reload"):
                    session.send("Page.reload")
                case Go("back"):
                    history = await session.call("Page.getNavigationHistory")
                    for entry in history["entries"][: history["currentIndex"]][-1:]:
                        session.send("Page.navigateToHistoryEntry", entryId=entry["id"])

    async def _mouse(self, mouse: Mouse) -> None:
        event, bit = pointer.moved(self._buttons), BUTTON_BITS[mouse.button]
        if mouse.step == "down":
            event, self._buttons, self._zoom = (
                pointer.pressed(mouse.button, mouse.count),
                self._buttons | bit,
                None,
            )
        elif mouse.step == "up":
            event, self._buttons = pointer.released(mouse.button, mouse.count), self._buttons & ~bit
        x, y = await self._point(mouse.x, mouse.y)
        event["modifiers"] = keyboard.modifier_bits(mouse.modifiers)
        if mouse.step == "move":
            pointer.send_without_waiting(self.tab, x, y, event)
        else:
            await pointer.send(self.tab, x, y, [event])

    async def _point(self, x: float, y: float) -> tuple[float, float]:
        with anyio.move_on_after(ANSWER_SECONDS):
            while not any(self._size):
                await self._recorded()
        if not any(self._size):
            raise Unanswered("the tab shows nothing to point at. Reload it.")
        self._zoom = self._zoom or await zoom_of(self.tab)
        return x * self._size[0] / self._zoom, y * self._size[1] / self._zoom

    async def _own_session(self) -> CdpSession:
        async with self._attaching:
            if self._session is None:
                connection = self.tab.session.connection
                reply = await connection.browser.call(
                    "Target.attachToTarget", targetId=self.tab.target_id, flatten=True
                )
                self._session = connection.session(reply["sessionId"])
        return self._session
