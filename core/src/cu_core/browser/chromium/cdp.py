"""The Chrome DevTools Protocol, with flat sessions. Every command has a time limit."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from cu_core.browser.errors import BrowserUnavailable, CdpError, Unanswered
from cu_core.errors import CuError
from cu_core.wire.channel import Channel
from cu_core.wire.codec import decode, encode

Params = dict[str, Any]
Outcome = Params | CuError

ANSWER_SECONDS = 13
"""This is under a cell's default time limit, so that a hung page fails one call and does not reset the kernel."""
HUNG_ANSWER_SECONDS = 2


class _Message(Struct, rename="camel"):
    id: int | None = None
    session_id: str | None = None
    method: str = ""
    params: Raw = Raw(b"{}")
    result: Params = {}
    error: Params | None = None


class CdpSession:
    """Commands to, and events from, the browser or one of its targets."""

    def __init__(self, connection: "CdpConnection", session_id: str | None) -> None:
        self.id = session_id
        self.connection = connection
        self.listeners: dict[str, Callable[[Params], object]] = {}
        """Events that nobody listens for are not parsed."""
        self.diverted: dict[str, Callable[[Params], object]] = {}
        """While a person has the tab, these get their events in place of the listeners."""
        self.waiting: dict[int, Callable[[Outcome], object]] = {}
        self.ended: CuError | None = None
        self.overdue: int | None = None
        """A command that ran out of time and has still not been answered."""
        self._calls: set[asyncio.Future[Outcome]] = set()

    def send(self, method: str, /, **params: object) -> None:
        """Send without waiting. A session's commands are carried out in order."""
        self.connection.send(self.id, method, params)

    def listen(self, method: str, listener: Callable[[Params], object]) -> None:
        """Add a listener, after any that the event already has."""
        earlier = self.listeners.get(method)
        self.listeners[method] = (lambda event: (earlier(event), listener(event))) if earlier else listener

    def send_then(self, method: str, handle: Callable[[Params], object], /, **params: object) -> None:
        """Send a command, and handle its reply in order with the events. An awaited reply could be overtaken by them."""
        number = self.connection.send(self.id, method, params)
        self.waiting[number] = lambda outcome: isinstance(outcome, CuError) or handle(outcome)

    async def call(self, method: str, seconds: float | None = None, /, **params: object) -> Params:
        """Send a command, and wait for its reply.

        Pass `seconds` for one that waits on more than the page. Running out of that time does not mark the tab as
        hung.
        """
        outcome = await self._start(method, params, seconds)
        if isinstance(outcome, CuError):
            raise outcome
        return outcome

    async def call_each(self, method: str, each: Sequence[Params]) -> list[Params | None]:
        """Many commands in one round trip. None stands for one that Chrome refused."""
        outcomes = [await reply for reply in [self._start(method, params, None) for params in each]]
        for outcome in outcomes:
            if isinstance(outcome, CuError) and not isinstance(outcome, CdpError):
                raise outcome
        return [None if isinstance(outcome, CuError) else outcome for outcome in outcomes]

    def interrupt(self, error: CuError) -> None:
        """Fail the commands in flight, whose answers cannot come."""
        for reply in self._calls:
            if not reply.done():
                reply.set_result(error)

    def end(self, error: CuError) -> None:
        self.ended = error
        self.interrupt(error)
        self.connection.sessions.pop(self.id, None)

    def _start(self, method: str, params: Params, seconds: float | None) -> asyncio.Future[Outcome]:
        if self.ended:
            raise self.ended
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[Outcome] = loop.create_future()
        number = self.connection.send(self.id, method, params)
        limit = seconds or (ANSWER_SECONDS if self.overdue is None else HUNG_ANSWER_SECONDS)

        def settle(outcome: Outcome) -> None:
            if not reply.done():
                reply.set_result(outcome)

        def give_up() -> None:
            if seconds is None and self.overdue is None:
                self.overdue = number
            who, fix = ("the tab", " Reload or close it.") if self.id else ("the browser", "")
            settle(Unanswered(f"{who} did not answer within {limit:g} s, and may be hung.{fix}"))

        def forget(_: object) -> None:
            timer.cancel()
            self._calls.discard(reply)
            self.waiting.pop(number, None)

        timer = loop.call_later(limit, give_up)
        self.waiting[number] = settle
        self._calls.add(reply)
        reply.add_done_callback(forget)
        return reply


class CdpConnection:
    """The one connection to a browser. It routes each reply and event to its session."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.browser = CdpSession(self, None)
        self.sessions: dict[str | None, CdpSession] = {None: self.browser}
        self.on_too_long: list[Callable[[], object]] = []
        """Called for each message that is dropped for its length."""
        self._numbers = itertools.count(1)

    async def serve(self) -> None:
        self.channel.start(self._receive)
        try:
            await self.channel.closed.wait()
        finally:
            self.end("the browser has closed. Open a new tab to start it again.")

    def end(self, why: str) -> None:
        for session in list(self.sessions.values()):
            session.end(BrowserUnavailable(why))
        self.channel.closed.set()

    def session(self, session_id: str) -> CdpSession:
        return self.sessions.setdefault(session_id, CdpSession(self, session_id))

    def send(self, session_id: str | None, method: str, params: Params) -> int:
        number = next(self._numbers)
        address = {"sessionId": session_id} if session_id else {}
        self.channel.send(encode({"id": number, "method": method, "params": params, **address}))
        return number

    def _receive(self, raw: bytes | None) -> None:
        if raw is None:
            for recover in self.on_too_long:
                recover()
            return
        try:
            message = decode(raw, _Message)
            session = self.sessions.get(message.session_id)
            listener = session and (
                session.diverted.get(message.method) or session.listeners.get(message.method)
            )
            event = decode(message.params) if listener else None
        except msgspec.DecodeError:
            return  # Too deep. Whoever waits for it has a time limit.
        if listener and event is not None:
            listener(event)
        elif session and message.id is not None:
            if session.overdue == message.id:
                session.overdue = None
            if handle := session.waiting.pop(message.id, None):
                handle(CdpError(message.error["message"]) if message.error else message.result)
