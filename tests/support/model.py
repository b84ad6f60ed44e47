"""A scripted model on loopback.

The prompt `RUN:name` plays `model.scripts[name]`, one step for each reply, and then says `DONE-name`. A step
is a list of calls, or a function that is given the results so far and returns one.
"""

import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    tool: str
    arguments: dict


@dataclass
class Seen:
    """A tool result, as the model received it."""

    text: str = ""
    images: list = field(default_factory=list)
    """Base64."""


def js(code, **arguments):
    return [Call("js", {"code": code, **arguments})]


class ScriptedModel:
    """A subclass speaks one vendor's API: `history` reads a request, and `respond` writes the reply."""

    def __init__(self):
        self.scripts = {}
        self.seen = {}
        """For each script, the results that its latest request carried."""
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self._server.handle_error = lambda *arguments: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def history(self, body):
        """In order: each user text as a str, each reply that called tools as None, each result as a Seen."""
        raise NotImplementedError

    def respond(self, path, body):
        """The status, content type and text of the reply."""
        raise NotImplementedError

    def next_step(self, body):
        """Calls to make, text to say, or an HTTP status to fail with."""
        self.requests.append(body)
        name, replies, seen = None, 0, []
        for entry in self.history(body):
            if isinstance(entry, Seen):
                seen.append(entry)
            elif entry is None:
                replies += 1
            elif names := re.findall(r"RUN:([\w-]+)", entry):
                name, replies, seen = names[-1], 0, []
        self.seen[name] = seen
        steps = self.scripts.get(name, [])
        if replies >= len(steps):
            return f"DONE-{name}"
        return steps[replies](seen) if callable(steps[replies]) else steps[replies]


def event_stream(events):
    return 200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)


class AnthropicModel(ScriptedModel):
    tool_prefix = "mcp__cu__"

    def history(self, body):
        for message in body["messages"]:
            blocks = _blocks(message["content"])
            if message["role"] == "assistant":
                yield from [None] if any(block["type"] == "tool_use" for block in blocks) else []
                continue
            for block in blocks:
                if block["type"] == "text" and message["role"] == "user":
                    yield block["text"]
                elif block["type"] == "tool_result":
                    parts = _blocks(block.get("content", ""))
                    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
                    yield Seen(text, [part["source"]["data"] for part in parts if part["type"] == "image"])

    def respond(self, path, body):
        if not path.endswith("/messages"):
            return 404, "application/json", "{}"
        step = self.next_step(body) if body.get("tools") else "A side request."
        if isinstance(step, int):
            failure = {
                "type": "error",
                "error": {"type": "invalid_request_error", "message": "scripted failure"},
            }
            return step, "application/json", json.dumps(failure)
        return event_stream(self._events(body, step))

    def _events(self, body, step):
        usage = {"input_tokens": 10, "output_tokens": 1}
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": {**message, "model": body["model"], "usage": usage}}
        for index, part in enumerate([step] if isinstance(step, str) else step):
            if isinstance(part, str):
                block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
            else:
                name = (
                    self.tool_prefix + part.tool
                    if part.tool in ("js", "js_reset", "browser_js")
                    else part.tool
                )
                block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(part.arguments)}
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reason = "end_turn" if isinstance(step, str) else "tool_use"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, kind, text = self.server.model.respond(self.path.partition("?")[0], body)
        except Exception as error:
            status, kind, text = 400, "application/json", json.dumps({"error": {"message": repr(error)}})
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
