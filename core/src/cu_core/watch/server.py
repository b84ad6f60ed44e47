"""Serves the watch page. Its files hold nothing, and all else goes over a WebSocket that begins with the token."""

import secrets
import socket
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from cu_core.approvals.watch_page import PATH, serving_watch_page
from cu_core.browser.http.admission import is_token, refuse_foreign
from cu_core.errors import CuError
from cu_core.system.ports import listen_on_loopback
from cu_core.system.tasks import background
from cu_core.watch.room import Room
from cu_core.watch.viewer import Viewer

USUAL_PORT = 3458
TOKEN_SECONDS = 10
MAX_MESSAGE_BYTES = 2**18
WRONG_TOKEN = 4401
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    PATH + each.name.removesuffix("index.html"): each for each in (Path(__file__).parent / "page").iterdir()
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


class Watch:
    def __init__(self, room: Room, token: str) -> None:
        self._room = room
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(HTTPConnection(scope))
        if scope["type"] == "http":
            await _response(scope, refusal)(scope, receive, send)
        elif refusal or scope["path"] != f"{PATH}socket":
            await WebSocket(scope, receive, send).close()
        else:
            await self._serve_page(WebSocket(scope, receive, send))

    async def _serve_page(self, page: WebSocket) -> None:
        await page.accept()
        first: Message = {}
        with anyio.move_on_after(TOKEN_SECONDS):
            first = await page.receive()
        if is_token(first.get("text") or "", self._token):
            await Viewer(self._room, page).serve()
        elif first.get("type") != "websocket.disconnect":
            await page.close(WRONG_TOKEN)


def _refusal(request: HTTPConnection) -> str | None:
    """Any port is taken in `Host`, since the near end of a tunnel may have another than ours."""
    port = request.headers.get("host", "").rpartition(":")[2]
    try:
        refuse_foreign(request.headers, port if port.isdigit() else 0)
    except CuError as error:
        return str(error)
    return None


def _response(scope: Scope, refusal: str | None) -> Response:
    if not refusal and (file := _FILES.get(scope["path"])):
        headers = {**_HEADERS, "Content-Security-Policy": _PAGE_POLICY}
        return Response(file.read_bytes(), 200, headers, _TYPES[file.suffix])
    # In a sandbox, a script that an agent ran in this answer could not reach the page's token.
    headers = {**_HEADERS, "Content-Security-Policy": "sandbox"}
    return PlainTextResponse(
        refusal or "Open the address that cu watch printed.", 403 if refusal else 404, headers
    )


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(CuError):
            return listen_on_loopback(USUAL_PORT)
    return listen_on_loopback(port or 0)


async def serve(port: int | None) -> None:
    listener, token = _listen(port), secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    async with background() as tasks:
        config = uvicorn.Config(
            Watch(Room(tasks), token),
            lifespan="off",
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        with serving_watch_page(port), suppress(KeyboardInterrupt):
            print(f"http://127.0.0.1:{port}{PATH}#{token}", flush=True)
            tunnel = f"ssh -L {port}:127.0.0.1:{port} THIS-MACHINE"
            print(f"Open that in your browser. From another machine, first run: {tunnel}", file=sys.stderr)
            await uvicorn.Server(config).serve([listener])
