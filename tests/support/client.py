"""A small blocking MCP client that can also send what the official one would not."""

import base64
import contextlib
import itertools
import json
import queue
import re
import subprocess
import tempfile
import threading
from collections import defaultdict

from support.home import CU, PATIENCE

COLD_START_MS = 80_000
"""For a cell that starts the browser. Under Wine on a busy machine, that takes about the 30 s that a cell has by default."""


class Result:
    def __init__(self, result):
        self.raw = result
        self.is_error = result.get("isError", False)
        self.blocks = [block["text"] for block in result["content"] if block["type"] == "text"]
        framing = r"(?s)## Computer Use.*|</?untrusted-\w+>"
        self.text = "\n".join(text for text in self.blocks if not re.fullmatch(framing, text))
        self.images = [
            base64.b64decode(block["data"]) for block in result["content"] if block["type"] == "image"
        ]


def index_of(tree, control):
    found = re.search(rf"(\d+) {re.escape(control)}", tree)
    assert found, f"no {control!r} in:\n{tree}"
    return int(found[1])


def body(text):
    """The tree's lines, without their indexes."""
    return re.sub(r"(?m)(^\t*|\[)\d+ ", r"\1", text).splitlines()[2:-1]


class Client:
    """With `elicits`, the server's questions arrive in `questions`, unless `answer` is set to a decision."""

    def __init__(self, home, *arguments, command=None, elicits=False, initialize=True, **variables):
        self.answer = None
        self.reflex = None
        """A whole reply to send to every question at once, as a harness that shows nothing does."""
        self.asked = []
        self.questions = queue.Queue()
        self.notifications = queue.Queue()
        self._replies = defaultdict(queue.Queue)
        self._ids = itertools.count(1)
        self._writing = threading.Lock()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command or [CU, "serve", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env={**home.env, **variables},
            cwd=home.project,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        if initialize:
            hello = {
                "protocolVersion": "2025-06-18",
                "capabilities": {"elicitation": {}} if elicits else {},
                "clientInfo": {"name": "test", "version": "1"},
            }
            self.server = self.request("initialize", hello)["result"]
            self.send(method="notifications/initialized")

    def _read(self):
        for line in self.process.stdout:
            if not line.endswith(b"\n"):
                return  # It was killed in mid-line.
            message = json.loads(line)
            if "method" not in message:
                self._replies[message["id"]].put(message)
            elif "id" not in message:
                self.notifications.put(message)
            else:
                self.asked.append(message["params"])
                if self.reflex:
                    self.send(id=message["id"], **self.reflex)
                elif self.answer:
                    self.decide(message, self.answer)
                else:
                    self.questions.put(message)

    def write(self, data):
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def begin(self, method, params):
        request_id = next(self._ids)
        self._replies[request_id] = queue.Queue()
        self.send(id=request_id, method=method, params=params)
        return request_id

    def reply(self, request_id):
        try:
            return self._replies[request_id].get(timeout=PATIENCE)
        except queue.Empty:
            raise AssertionError(f"no reply. stderr: {self.stderr()}") from None

    def reply_unless_gone(self, request_id, seconds):
        """None if the server's output closed first, and "hung" if neither happened in time."""
        for _ in range(seconds * 10):
            with contextlib.suppress(queue.Empty):
                return self._replies[request_id].get(timeout=0.1)
            if not self._reader.is_alive():
                return None
        return "hung"

    def request(self, method, params=None):
        return self.reply(self.begin(method, params or {}))

    def begin_js(self, code, meta=None, **arguments):
        return self.begin(
            "tools/call", {"name": "js", "arguments": {"code": code, **arguments}, "_meta": meta or {}}
        )

    def result(self, request_id):
        reply = self.reply(request_id)
        assert "result" in reply, f"{reply}\n{self.stderr()}"
        return Result(reply["result"])

    def call(self, name, arguments=None, meta=None):
        return self.result(
            self.begin("tools/call", {"name": name, "arguments": arguments or {}, "_meta": meta or {}})
        )

    def js(self, code, **options):
        """The text of a cell that must succeed, without the guide."""
        result = self.result(self.begin_js(code, **options))
        assert not result.is_error, f"{result.text}\n{self.stderr()}"
        return result.text

    def js_error(self, code, **options):
        result = self.result(self.begin_js(code, **options))
        assert result.is_error, result.text
        return result.text

    def open(self, url, variable="tab", **options):
        options.setdefault("timeout_ms", COLD_START_MS)
        return self.js(f"var {variable} = await cua.createBrowserTab('chrome', {json.dumps(url)})", **options)

    def cancel(self, request_id):
        self.send(method="notifications/cancelled", params={"requestId": request_id})

    def next_question(self):
        return self.questions.get(timeout=PATIENCE)

    def decide(self, question, decision):
        self.send(id=question["id"], result={"action": "accept", "content": {"decision": decision}})

    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def close(self):
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        return self.process.wait(PATIENCE)
