"""The HTTP API. Any page in any browser can send requests to loopback, so each must prove where it is from."""

import os
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
import uvicorn
from msgspec import Raw
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from cu_core.browser.clients.callbacks import CALLBACKS, plugins
from cu_core.browser.clients.connection import ServiceLink
from cu_core.browser.commands.request import CommandSender
from cu_core.browser.http import openapi
from cu_core.browser.http.admission import is_token, refuse_foreign
from cu_core.browser.http.bearer import bearer_token, token_store
from cu_core.browser.http.routes import ROUTES, command_for
from cu_core.errors import BadInput, CuError, Refused, Unavailable
from cu_core.settings import load_settings
from cu_core.system.ports import listen_on_loopback
from cu_core.system.tasks import background
from cu_core.wire.codec import decode, encode
from cu_core.wire.peer import RpcError

MAX_BODY_BYTES = 2**20
MAX_SESSION_NAME = 100


class Api:
    def __init__(self, link: ServiceLink, port: int) -> None:
        self._link = link
        self._port = port
        self._token = token_store()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            status, fields = 200, await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        except (CuError, OSError) as error:
            status = _status_of(error)
            fields = {"error": str(error), "kind": error.kind if isinstance(error, CuError) else CuError.kind}
        headers = {"Cache-Control": "no-store", **({"WWW-Authenticate": "Bearer"} if status == 401 else {})}
        await Response(encode(fields), status, headers, "application/json")(scope, receive, send)

    async def _answer(self, request: Request) -> object:
        self._admit(request)
        name = request.scope["path"].removeprefix(openapi.PREFIX)
        if name == "openapi.json":
            return openapi.description(f"http://127.0.0.1:{self._port}")
        if name not in ROUTES:
            raise RpcError(f"no such route: {request.scope['path'][:200]}", 404, BadInput.kind)
        if request.method != (method := ROUTES[name][0].method):
            raise RpcError(f"{name} takes {method}", 405, BadInput.kind)
        sent = {**request.query_params, **(await _body(request) if method == "POST" else {})}
        session = request.headers.get(openapi.SESSION_HEADER, "default")[:MAX_SESSION_NAME]
        command, body = command_for(name, sent)
        sender = CommandSender(
            "http", session, False, os.environ.get("CU_POLICY", ""), plugins().watches_operations
        )
        params = {"command": command.name, "body": body, "sender": sender}
        async with background() as tasks:
            # A caller that hangs up withdraws its command, and any question that it raised.
            async def watch() -> None:
                while (await request.receive())["type"] != "http.disconnect":
                    pass
                tasks.cancel_scope.cancel()

            tasks.start_soon(watch)
            return decode(await self._link.request("command", params), dict[str, Raw])["fields"]
        raise ClientDisconnect

    def _admit(self, request: Request) -> None:
        refuse_foreign(request.headers, self._port)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and is_token(given.strip(), self._token.read().token)):
            raise RpcError("Unauthorized", 401, Refused.kind)


def _status_of(error: Exception) -> int:
    if isinstance(error, RpcError) and error.code > 0:
        return error.code
    return 503 if isinstance(error, Unavailable) else 500


async def _body(request: Request) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        if len(raw) > MAX_BODY_BYTES:
            raise RpcError(f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB", 413, BadInput.kind)
    if kind != "application/json" and raw:
        raise RpcError("the body must be application/json", 415, BadInput.kind)
    try:
        return decode(raw.removeprefix(b"\xef\xbb\xbf") or b"{}", dict[str, Any])
    except msgspec.DecodeError as error:
        raise RpcError(f"the body is not a JSON object: {error}", 400, BadInput.kind) from None


async def _call_back(method: str, params: Raw) -> object:
    return await CALLBACKS[method](**decode(params))


async def serve(port: int) -> None:
    load_settings()
    plugins()
    bearer_token()
    listener = listen_on_loopback(port)
    port = listener.getsockname()[1]
    async with background() as tasks:
        link = ServiceLink(tasks, {method: partial(_call_back, method) for method in CALLBACKS})
        config = uvicorn.Config(
            Api(link, port),
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        print(
            f"Listening on http://127.0.0.1:{port}{openapi.PREFIX} (the token: cu browser token)", flush=True
        )
        with suppress(KeyboardInterrupt):
            await uvicorn.Server(config).serve([listener])
