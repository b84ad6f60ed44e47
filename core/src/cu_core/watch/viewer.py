"""One open page, on its WebSocket."""

from functools import partial
from typing import Literal

import anyio
import anyio.abc
import msgspec
from msgspec import Struct
from starlette.websockets import WebSocket, WebSocketDisconnect

from cu_core.errors import CuError
from cu_core.system.tasks import background
from cu_core.ui.gestures import Gesture, Mouse
from cu_core.watch.room import Room
from cu_core.watch.screens import LiveFrame
from cu_core.wire.codec import decode, encode

FRAME_SECONDS = 1 / 10.5
STILL_SECONDS = 0.3
"""The time between looks at a picture that has not changed for `STILL_FRAMES`."""
STILL_FRAMES = 12
UNSEEN_FRAMES = 3
"""How many may be on their way, so that a slow tunnel gets fewer frames and not older ones."""
MAX_QUEUED = 2000


class PageOrder(Struct, forbid_unknown_fields=True):
    """What the page sends."""

    type: Literal["show", "hide", "seen", "stop", "take", "give", "gesture"]
    agent: str
    gesture: Gesture | None = None


class _Feed:
    """One agent's pictures."""

    def __init__(self) -> None:
        self.scope = anyio.CancelScope()
        self.credit = anyio.Semaphore(UNSEEN_FRAMES)


class Viewer:
    def __init__(self, room: Room, socket: WebSocket) -> None:
        self._room = room
        self._socket = socket
        self._feeds: dict[str, _Feed] = {}
        self._queue, self._queued = anyio.create_memory_object_stream[PageOrder](MAX_QUEUED)
        self._tasks: anyio.abc.TaskGroup
        self._is_open = True

    async def serve(self) -> None:
        with self._room.page_open(), self._queue, self._queued:
            async with background() as self._tasks:
                self._tasks.start_soon(self._send_agents)
                self._tasks.start_soon(self._work_through_input)
                try:
                    while (message := await self._socket.receive())["type"] == "websocket.receive":
                        await self._take(message.get("text") or "")
                finally:
                    self._is_open = False

    async def _take(self, text: str) -> None:
        try:
            order = decode(text.encode(), PageOrder)
        except msgspec.DecodeError as error:
            self._complain("", CuError(f"cu watch did not understand the page: {error}"))
            return
        feed = self._feeds.get(order.agent)
        match order.type:
            case "show" if not feed:
                feed = self._feeds[order.agent] = _Feed()
                self._tasks.start_soon(self._send_frames, order.agent, feed)
            case "hide" if feed:
                self._feeds.pop(order.agent).scope.cancel()
            case "seen" if feed and feed.credit.value < UNSEEN_FRAMES:
                feed.credit.release()
            case "stop":  # It must not wait behind input for a page that is hung.
                self._tasks.start_soon(self._carry_out, order)
            case "take" | "give" | "gesture":
                await self._queue.send(order)

    async def _work_through_input(self) -> None:
        """In order, so that the last key has arrived before the agent goes on."""
        async for order in self._queued:
            is_motion = isinstance(order.gesture, Mouse) and order.gesture.step == "move"
            if not (is_motion and self._queued.statistics().current_buffer_used > UNSEEN_FRAMES):
                await self._carry_out(order)

    async def _carry_out(self, order: PageOrder) -> None:
        try:
            if order.type == "stop":
                await self._room.stop(order.agent)
            elif order.type == "take":
                self._room.take_over(order.agent, partial(self._complain, order.agent))
            elif order.type == "give":
                self._room.give_back(order.agent)
            elif order.gesture:
                await self._room.send(order.agent, order.gesture)
        except CuError as error:
            self._complain(order.agent, error)

    def _complain(self, agent: str, error: CuError) -> None:
        if self._is_open:
            self._tasks.start_soon(self._send, {"type": "problem", "agent": agent, "text": str(error)})

    async def _send_agents(self) -> None:
        while True:
            changed = self._room.changed
            if self._room.agents is not None:
                await self._send({"type": "agents", "agents": self._room.agents})
            await changed.wait()

    async def _send_frames(self, agent: str, feed: _Feed) -> None:
        last, still, due = None, 0, anyio.current_time()
        with feed.scope:
            while True:
                await feed.credit.acquire()
                await anyio.sleep_until(due)
                began = anyio.current_time()
                try:
                    frame = await self._room.screens.frame(self._room.place_of(agent))
                except CuError as error:
                    frame = LiveFrame(problem=str(error))
                frame.agent = agent
                still = still + 1 if frame == last else 0
                is_resting = still >= STILL_FRAMES and not self._room.is_taken(agent)
                # From when it was due, so that a late frame is made up for by the next.
                due = max(due, began - FRAME_SECONDS) + (STILL_SECONDS if is_resting else FRAME_SECONDS)
                if still:
                    feed.credit.release()
                else:
                    await self._send(last := frame)

    async def _send(self, message: object) -> None:
        try:
            await self._socket.send_text(encode(message).decode())
        except (
            WebSocketDisconnect,
            RuntimeError,
        ):  # Starlette raises the second once it has raised the first.
            self._tasks.cancel_scope.cancel()
