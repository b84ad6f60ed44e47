"""Gives each connection a new Linux Chromium, whose CDP pipes are that connection. `chrome_stand_in.py` connects."""

import os
import socketserver
import subprocess
import tempfile
import threading
from contextlib import contextmanager

from cu_core.browser.chromium.launch import _FLAGS, _HEADLESS_FLAGS, _ON_DESCRIPTORS_3_AND_4


class _Browser(socketserver.BaseRequestHandler):
    def handle(self):
        with tempfile.TemporaryDirectory(prefix="cu-test-", ignore_cleanup_errors=True) as home:
            flags = [
                *_FLAGS,
                *_HEADLESS_FLAGS,
                f"--user-data-dir={home}",
                *["--no-sandbox"] * (os.geteuid() == 0),
            ]
            subprocess.run(  # It exits when the connection closes.
                [*_ON_DESCRIPTORS_3_AND_4, "chromium", *flags],
                env={"HOME": home, "TMPDIR": home, "PATH": os.defpath},
                stdin=self.request,
                stdout=self.request,
                stderr=subprocess.DEVNULL,
            )


@contextmanager
def chrome_host():
    """Yields the port."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Browser) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
