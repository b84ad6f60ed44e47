"""A web server on loopback. Pages say what really happened by calling `hit(text)`."""

import itertools
import queue
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

from support.home import PATIENCE

HEAD = (
    "<!doctype html><meta charset=utf-8><title>Test page</title><link rel=icon href=data:,><script>"
    "hit = text => { const r = new XMLHttpRequest(); r.open('GET', '/hit?' + encodeURIComponent(text), false);"
    " r.send() }</script>"
)
FORM = """<h1>Sign up</h1><form action=/submit method=post>
<p><label>Name <input name=name></label>
<p><label>Password <input name=password type=password></label>
<p><label>Colour <select name=colour><option value=r>Red<option value=g>Green</select></label>
<p><label><input type=checkbox name=news> Send news</label>
<p><button>Submit</button></form>"""


class Site:
    def __init__(self, host="127.0.0.1", folder=None, tls=None):
        self.routes = {}
        """Path to HTML, or to a function that takes the request's handler."""
        self.requests = []
        self.submitted = []
        self.hits = queue.Queue()
        self.folder = folder
        self._numbers = itertools.count(1)
        self._server = _Server((host, 0), partial(_Handler, directory=folder))
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.origin = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def page(self, content, path=None):
        path = path or f"/page{next(self._numbers)}"
        self.routes[path] = content
        return self.origin + path

    def next_hit(self):
        return self.hits.get(timeout=PATIENCE)

    def all_hits(self):
        return list(self.hits.queue)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Browsers hang up at any time."""


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def reply(self, body, status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html",
            "Content-Length": len(data),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        site = self.server.site
        path, _, query = self.path.partition("?")
        site.requests.append(self.path)
        route = site.routes.get(path)
        if path == "/hit":
            site.hits.put(unquote(query))
            self.reply("")
        elif callable(route):
            route(self)
        elif route is not None:
            self.reply(HEAD + route)
        elif site.folder:
            super().do_GET()
        else:
            self.reply(HEAD + "Not found", 404)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/submit":
            return self.do_GET()
        self.server.site.submitted.append(dict(parse_qsl(self.body.decode())))
        return self.reply(HEAD + "<h1>Thank you</h1>")


def served_as(kind, data):
    """A route that is not HTML."""
    return lambda request: request.reply(data, headers={"Content-Type": kind})
