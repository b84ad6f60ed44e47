"""One end of a JSON-RPC 2.0 connection, with MCP's cancellation.

Each end numbers its own requests, so ids never clash across a relay. Params and results stay encoded until
someone needs them, so a relay passes a screenshot on without parsing it.
"""

import asyncio
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import anyio
import anyio.abc
import msgspec
from msgspec import Raw, Struct

from cu_core.errors import ERROR_KIND, ERROR_KINDS, CuError, Unavailable, report_fault
from cu_core.system.tasks import background
from cu_core.wire.channel import MAX_MESSAGE_BYTES, Channel
from cu_core.wire.codec import decode, encode

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
UNKNOWN_METHOD = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
FAILED = -32000
CANCELLED = "notifications/cancelled"

T = TypeVar("T")
RequestId = int | str
Handler = Callable[[Raw], Awaitable[object]]
_EMPTY = Raw(b"{}")


class RpcError(CuError):
    """A JSON-RPC error reply, with its `code`.

    A reply with the general code that names a kind of `CuError`, such as `refused`, is raised as that class instead.
    """

    def __init__(self, message: str, code: int = FAILED, kind: str = CuError.kind) -> None:
        super().__init__(message)
        self.code, self.kind = code, kind


class Disconnected(Unavailable):
    """The other end went away before it answered."""


class _Failure(Struct):
    code: int = FAILED
    message: str = ""
    data: object = None

    def as_error(self) -> CuError:
        kind = str(self.data.get(ERROR_KIND, CuError.kind)) if isinstance(self.data, dict) else CuError.kind
        if self.code == FAILED and kind in ERROR_KINDS:
            return ERROR_KINDS[kind](self.message)
        return RpcError(self.message, self.code, kind)


class _Frame(Struct):
    id: RequestId | None = None
    method: str | None = None
    params: Raw = _EMPTY
    result: Raw = Raw()
    error: _Failure | None = None


class _Cancellation(Struct, rename="camel"):
    request_id: RequestId


def parse_params(params: Raw, shape: type[T]) -> T:
    try:
        return decode(params if len(params) != 4 or bytes(params) != b"null" else _EMPTY, shape)
    except msgspec.DecodeError as error:
        raise RpcError(f"invalid params: {error}", INVALID_PARAMS) from None


async def answer_ping(params: Raw) -> object:
    return {}


class Peer:
    """Sends requests on a channel, and answers the other end's with `handlers`, each in a task of its own."""

    def __init__(
        self,
        channel: Channel,
        handlers: Mapping[str, Handler],
        *,
        other_request: Callable[[str, Raw], Awaitable[object]] | None = None,
        notification: Callable[[str, Raw], None] | None = None,
    ) -> None:
        self.channel = channel
        self._handlers = handlers
        self._other_request = other_request
        self._notification = notification
        self._ids = itertools.count(1)
        self._waiting: dict[RequestId, asyncio.Future[_Frame | None]] = {}
        self._serving: dict[RequestId, anyio.CancelScope] = {}
        self._tasks: anyio.abc.TaskGroup

    async def serve(self) -> None:
        """Answer requests until the other end closes; then cancel those still running."""
        try:
            async with background() as self._tasks:
                try:
                    self.channel.start(self._receive)
                    await self.channel.closed.wait()
                finally:
                    self.channel.stop()
        finally:
            self.channel.closed.set()
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_result(None)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["Peer"]:
        async with background() as tasks:
            tasks.start_soon(self.serve)
            yield self

    async def request(self, method: str, params: object) -> Raw:
        if self.channel.closed.is_set():
            raise Disconnected("the connection is closed")
        request_id = next(self._ids)
        reply: asyncio.Future[_Frame | None] = asyncio.get_running_loop().create_future()
        self._waiting[request_id] = reply
        try:
            self._send(id=request_id, method=method, params=params)
            frame = await reply
        except asyncio.CancelledError:
            self.notify(CANCELLED, {"requestId": request_id})
            raise
        finally:
            del self._waiting[request_id]
        if frame is None:
            raise Disconnected("the connection closed")
        if frame.error:
            raise frame.error.as_error()
        return frame.result

    def notify(self, method: str, params: object) -> None:
        self._send(method=method, params=params)

    def _send(self, **fields: Any) -> None:
        self.channel.send(encode({"jsonrpc": "2.0", **fields}))

    def _refuse(
        self, request_id: RequestId | None, code: int, message: str, kind: str = CuError.kind
    ) -> None:
        data = {"data": {ERROR_KIND: kind}} if kind in ERROR_KINDS else {}
        self._send(id=request_id, error={"code": code, "message": message, **data})

    def _receive(self, line: bytes | None) -> None:
        if line is None:
            self._refuse(None, INVALID_REQUEST, f"message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
        elif line and not line.isspace():
            try:
                frame = decode(line, _Frame)
            except msgspec.ValidationError as error:
                self._refuse(None, INVALID_REQUEST, f"not a JSON-RPC message: {error}")
            except msgspec.DecodeError as error:
                self._refuse(None, PARSE_ERROR, f"the line is not JSON: {error}")
            else:
                self._route(frame)

    def _route(self, frame: _Frame) -> None:
        if frame.method is None:
            if not (frame.result or frame.error):
                self._refuse(frame.id, INVALID_REQUEST, "not a JSON-RPC message: it has no method")
            elif frame.id is not None and (reply := self._waiting.get(frame.id)) and not reply.done():
                reply.set_result(frame)
        elif frame.id is not None:
            # Made here so that a cancellation in the same read still finds the request.
            scope = self._serving[frame.id] = anyio.CancelScope()
            self._tasks.start_soon(self._answer, frame.id, frame.method, frame.params, scope)
        elif frame.method == CANCELLED:
            with suppress(msgspec.DecodeError, KeyError):  # It may have finished already.
                self._serving[decode(frame.params, _Cancellation).request_id].cancel()
        elif self._notification:
            self._notification(frame.method, frame.params)

    async def _answer(
        self, request_id: RequestId, method: str, params: Raw, scope: anyio.CancelScope
    ) -> None:
        try:
            with scope:
                if handler := self._handlers.get(method):
                    result = await handler(params)
                elif self._other_request:
                    result = await self._other_request(method, params)
                else:
                    raise RpcError(f"unknown method {method!r}", UNKNOWN_METHOD)
                self._send(id=request_id, result=result)
        except CuError as error:
            code = error.code if isinstance(error, RpcError) else FAILED
            self._refuse(request_id, code, str(error), error.kind)
        except OSError as error:
            self._refuse(request_id, FAILED, str(error))
        except Exception as error:
            self._refuse(request_id, INTERNAL_ERROR, report_fault(error, method))
        finally:
            self._serving.pop(request_id, None)
