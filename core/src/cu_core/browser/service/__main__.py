"""The browser service's process. It starts on demand and exits when idle."""

import anyio

from cu_core.browser.chromium.ownership import record_service
from cu_core.browser.clients.starting import socket_path
from cu_core.browser.service.connection import ClientConnection
from cu_core.browser.tabs.shared_browser import SharedBrowser
from cu_core.system.awake_loop import run_awake
from cu_core.system.tasks import background, on_exit_signal
from cu_core.wire.channel import Channel
from cu_core.wire.daemons import report_ready, run_daemon
from cu_core.wire.local import listening

CHECK_SECONDS = 1
IDLE_SECONDS = 10
"""With no browser and no client, the service exits after this long."""
IDLE_WITH_CLIENTS_SECONDS = 600
"""With clients but no browser, it exits after this long. A client starts it again when it needs it."""


async def serve() -> None:
    clients: set[ClientConnection] = set()

    async def serve_client(channel: Channel) -> None:
        clients.add(client := ClientConnection(channel, shared))
        try:
            await client.serve()
        finally:
            clients.remove(client)

    def is_idle() -> bool:
        quiet = anyio.current_time() - shared.last_used
        is_busy = shared.browser or shared.is_starting or shared.commands
        return not is_busy and quiet > (IDLE_WITH_CLIENTS_SECONDS if clients else IDLE_SECONDS)

    async def show_pulse() -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            for client in clients:
                client.show_pulse()

    async with background() as tasks:
        shared = SharedBrowser(tasks)
        tasks.start_soon(show_pulse)
        record_service()
        on_exit_signal(shared.stop.set)
        async with listening(socket_path(), serve_client):
            report_ready()
            while not (shared.stop.is_set() or is_idle()):
                with anyio.move_on_after(CHECK_SECONDS):
                    await shared.stop.wait()
                await shared.tidy()
        await shared.close_browser()


if __name__ == "__main__":
    run_daemon(socket_path(), lambda: run_awake(serve))
