"""The demo's web server, on loopback. It keeps the orders that it is sent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from urllib.parse import parse_qsl


class Shop(ThreadingHTTPServer):
    """The tea shop's server. `orders` holds each form that it has received."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.orders: list[dict[str, str]] = []


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        self._reply("text/html", resources.files(__package__).joinpath("shop.html").read_bytes())

    def do_POST(self) -> None:
        order = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.orders.append(order)
        self._reply(
            "text/plain", f"Order {len(self.server.orders)} placed. Thank you, {order['name']}!".encode()
        )

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, so that request lines stay out of the demo's output."""

    def _reply(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def open_shop() -> Iterator[Shop]:
    with Shop() as shop:
        threading.Thread(target=shop.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield shop
        finally:
            shop.shutdown()
