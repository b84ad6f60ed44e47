"""Connects to a browser that cu did not start.

Chrome asks its user about each connection, so there is one attempt.
"""

import asyncio
import json
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import anyio
import anyio.to_thread
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from cu_core.approvals.protected import awaiting_consent
from cu_core.browser.chromium.browser import Browser, Identity
from cu_core.browser.chromium.cdp import CdpConnection
from cu_core.browser.chromium.locate import closed_folder
from cu_core.browser.chromium.options import AttachOptions
from cu_core.browser.errors import BrowserUnavailable
from cu_core.contract.checks import FULL_DISK_ACCESS_FIX
from cu_core.errors import CuError
from cu_core.system.launching import spoken_command
from cu_core.system.tasks import background
from cu_core.wire.channel import Channel

CONSENT_SECONDS = 300
LOOKUP_SECONDS = 10


@asynccontextmanager
async def attach(options: AttachOptions) -> AsyncIterator[Browser]:
    socket, url, profile = await _connect(options)
    async with socket, background() as tasks:
        connection = CdpConnection(channel := Channel(b"\0"))
        outgoing: asyncio.Queue[bytes] = asyncio.Queue()
        channel.attach(outgoing.put_nowait, lambda: None)
        tasks.start_soon(connection.serve)
        tasks.start_soon(_receive, socket, channel)
        tasks.start_soon(_send, socket, outgoing)
        try:
            await connection.browser.call("Target.getBrowserContexts")
        except CuError as error:
            raise _unreachable(f"{profile} does not answer as a browser does ({error})") from None
        browser = Browser(connection, Identity(False, profile, _without_secrets(url)), tasks)
        yield browser
        await browser.hand_back_all()


async def _receive(socket: ClientConnection, channel: Channel) -> None:
    with suppress(WebSocketException):
        while True:
            channel.data_received(await socket.recv(decode=False) + b"\0")
    channel.close()


async def _send(socket: ClientConnection, outgoing: asyncio.Queue[bytes]) -> None:
    with suppress(WebSocketException):
        while True:
            await socket.send((await outgoing.get())[:-1], text=True)


async def _connect(options: AttachOptions) -> tuple[ClientConnection, str, str]:
    if options.url:
        url = await anyio.to_thread.run_sync(_websocket_url, options.url, abandon_on_cancel=True)
        places = [(url, _without_secrets(options.url))]
    else:
        places = _announced(options.folders)
    why = "no browser has remote debugging turned on"
    if not places and (closed := closed_folder(options.folders)):
        raise BrowserUnavailable(
            f"cu may not read {closed}, so it cannot find the browser. {FULL_DISK_ACCESS_FIX}"
        )
    for url, profile in places:
        try:
            with awaiting_consent("chrome"):
                socket = await connect(
                    url,
                    open_timeout=CONSENT_SECONDS,
                    close_timeout=1,
                    ping_interval=None,
                    max_size=None,  # The channel drops what is too long. This would close the connection.
                    compression=None,
                    proxy=None,
                )
        except TimeoutError:
            raise BrowserUnavailable("nobody answered Chrome's question about remote debugging.") from None
        except (OSError, WebSocketException) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code == 403:
                raise BrowserUnavailable(
                    "the browser refused remote debugging. If the user chose Cancel, ask before trying again."
                ) from None
            # Chrome leaves its file behind when it exits, so another browser's may be the live one.
            why = f"{profile} does not answer ({type(error).__name__})"
        else:
            return socket, url, profile
    raise _unreachable(why)


def _unreachable(why: str) -> BrowserUnavailable:
    return BrowserUnavailable(
        f"cannot reach the user's own browser: {why}. In Chrome 144 or later, the user opens "
        "chrome://inspect/#remote-debugging, turns it on, and chooses Allow when Chrome asks. "
        f"To use cu's own profile instead, they can run: {spoken_command('browser', 'detach')}"
    )


def _announced(folders: tuple[str, ...]) -> list[tuple[str, str]]:
    """The address and folder of each browser that has left a `DevToolsActivePort` file, the newest first."""
    found = []
    for folder in folders:
        with suppress(OSError, ValueError):
            file = Path(folder, "DevToolsActivePort")
            port, path = file.read_text().split()
            if path.startswith("/"):
                found.append((file.stat().st_mtime, f"ws://127.0.0.1:{int(port)}{path}", folder))
    return [(url, folder) for _, url, folder in sorted(found, reverse=True)]


def _websocket_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme.startswith("ws"):
        return url
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        lookup = parts._replace(path=f"{parts.path.rstrip('/')}/json/version").geturl()
        with opener.open(lookup, timeout=LOOKUP_SECONDS) as reply:
            named = urlsplit(str(json.loads(reply.read(2**16))["webSocketDebuggerUrl"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _unreachable(f"{_without_secrets(url)} does not name a browser ({error})") from None
    # Keep the host that we were given: a browser behind a tunnel or in a container reports one that we cannot reach.
    return named._replace(scheme=parts.scheme.replace("http", "ws"), netloc=parts.netloc).geturl()


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
