"""The clipboard keeper's process: one for each desktop, shared by the runtimes and the browser service.

On X11 what was copied lives in its owner, so the keeper stays for as long as it holds something of the user's.
"""

import os
import sys
from contextlib import suppress
from functools import partial

import anyio
from msgspec import Raw

from cu_core.clipboard.board import Board
from cu_core.clipboard.guard import socket_path
from cu_core.clipboard.keeper import Keeper
from cu_core.clipboard.uses import Action
from cu_core.errors import Unavailable
from cu_core.system.launching import is_wayland
from cu_core.system.tasks import background
from cu_core.wire.channel import Channel
from cu_core.wire.codec import decode
from cu_core.wire.daemons import report_ready, run_daemon
from cu_core.wire.local import listening
from cu_core.wire.peer import Peer, parse_params

CHECK_SECONDS = 2


async def open_board() -> Board:
    if sys.platform == "linux" and is_wayland(os.environ):
        from cu_core.clipboard.wayland.choice import open_wayland_board

        with suppress(Unavailable):
            return await open_wayland_board(os.environ)
    if sys.platform == "linux" and os.environ.get("DISPLAY") and not is_wayland(os.environ):
        from cu_core.clipboard.x11 import X11Board
        from cu_core.system.x11 import CONNECTION_ERRORS

        with suppress(*CONNECTION_ERRORS):
            return X11Board(os.environ)
    from cu_core.clipboard.text_only import TextBoard

    return TextBoard()


async def serve() -> None:
    async def serve_client(channel: Channel) -> None:
        agents: set[str] = set()

        async def hello(params: Raw) -> None:
            pids[channel] = decode(params)["pid"]
            keeper.own_pids = list(pids.values())

        async def begin(params: Raw) -> str:
            agents.add((action := parse_params(params, Action)).agent)
            return await keeper.begin(action, partial(peer.notify, "withheld", {}))

        async def end_turn(params: Raw) -> None:
            await keeper.end_turn(**decode(params))

        def on_notification(method: str, params: Raw) -> None:
            if method in ("end", "end_turn"):
                tasks.start_soon(
                    partial(keeper.end if method == "end" else keeper.end_turn, **decode(params))
                )

        peer = Peer(
            channel, {"hello": hello, "begin": begin, "end_turn": end_turn}, notification=on_notification
        )
        try:
            await peer.serve()
        finally:
            pids.pop(channel, None)
            for agent in agents:
                tasks.start_soon(keeper.end_turn, agent)

    pids: dict[Channel, int] = {}
    board, path = await open_board(), socket_path(os.environ)
    async with background() as tasks, listening(path, serve_client):
        keeper = Keeper(board, tasks)
        report_ready()
        await anyio.sleep(CHECK_SECONDS)
        while board.is_connected() and (pids or keeper.is_needed):
            await anyio.sleep(CHECK_SECONDS)


if __name__ == "__main__":
    run_daemon(socket_path(os.environ), lambda: anyio.run(serve))
