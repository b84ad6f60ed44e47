"""Becomes chrome.exe under Wine. It takes its CDP pipes as Chrome does on Windows, and joins them to a Linux Chromium."""

import msvcrt
import os
import socket
import sys
import threading
from pathlib import Path

FOLDER = Path(os.environ["PROGRAMFILES"], "Google/Chrome/Application")


def main():
    [handles] = [
        word.partition("=")[2] for word in sys.argv if word.startswith("--remote-debugging-io-pipes=")
    ]
    commands, replies = (msvcrt.open_osfhandle(int(handle), 0) for handle in handles.split(","))
    browser = socket.create_connection(("127.0.0.1", int((FOLDER / "port").read_text())))
    browser.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def forward_commands():
        while data := os.read(commands, 2**16):
            browser.sendall(data)
        os._exit(0)

    threading.Thread(target=forward_commands, daemon=True).start()
    with open(replies, "wb") as pipe:
        while data := browser.recv(2**16):
            pipe.write(data)
            pipe.flush()
    os._exit(0)


def install(port):
    """Put it where cu looks for Chrome."""
    from pip._vendor.distlib.scripts import ScriptMaker

    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "port").write_text(port)
    Path(sys.prefix, "Lib/site-packages/chrome_stand_in.py").write_bytes(Path(__file__).read_bytes())
    maker = ScriptMaker(None, str(FOLDER))
    maker.clobber, maker.variants = True, {""}
    maker.make("chrome = chrome_stand_in:main")


if __name__ == "__main__":
    install(sys.argv[1])
