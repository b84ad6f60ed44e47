"""JSON-RPC over the stdio of one relay, which all of a process's sessions share. It starts again if it ends."""

import itertools
import json
import logging
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

Json = dict[str, Any]
Ask = Callable[[Json, Callable[[], bool]], str | None]
"""Takes the question and a test of whether it has been withdrawn. Returns None if nobody can be asked."""

START_SECONDS = 20
POLL_SECONDS = 0.05
"""Hermes has no signal for an interruption, only a flag to look at."""
_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "hermes", "version": "1"},
}
_log = logging.getLogger(__name__)


class RelayError(Exception):
    """The relay could not start, ended, did not answer or replied with an error, or the call was interrupted."""


class Relay:
    """A client of the relay, which it starts at the first request and again after it has ended."""

    def __init__(self, command: list[str], environment: dict[str, str], ask: Ask) -> None:
        self.instructions = ""
        self._launch = partial(_Connection, command, environment, ask)
        self._connection: _Connection | None = None
        self._starting = threading.Lock()

    def request(self, method: str, params: Json, *, patient: bool = True) -> Json:
        with self._starting:
            if not (self._connection and self._connection.is_open):
                connection = self._launch()
                self.instructions = connection.greet()["instructions"]
                self._connection = connection
            connection = self._connection
        return connection.request(method, params, patient=patient)

    def tell(self, method: str, params: Json) -> None:
        """Send a request without waiting for its reply. If no relay is running, none is started."""
        if connection := self._connection:
            connection.send(id=next(connection.ids), method=method, params=params)


class _Connection:
    def __init__(self, command: list[str], environment: dict[str, str], ask: Ask) -> None:
        self.is_open = True
        self.ids = itertools.count(1)
        self._ask = ask
        self._replies: dict[int, queue.SimpleQueue[Json]] = {}
        self._withdrawn: dict[int, threading.Event] = {}
        self._writing = threading.Lock()
        self._last_words = ""
        try:
            # In a session of its own, so that Ctrl+C misses it. It ends when its input closes.
            self._process = subprocess.Popen(
                command,
                env={**os.environ, **environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # Keeps Ctrl+C from it on Windows.
            )
        except OSError as error:
            raise RelayError(f"cu could not be started: {error}") from None
        for reader in (self._read, self._read_errors):
            threading.Thread(target=reader, name="cu-relay", daemon=True).start()

    def greet(self) -> Json:
        try:
            greeting = self.request("initialize", _HELLO, patient=False)
        except RelayError:
            self._process.kill()
            raise
        self.send(method="notifications/initialized")
        return greeting

    def send(self, **message: Any) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError):  # The reader sees that it has ended.
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._process.stdin.flush()

    def request(self, method: str, params: Json, *, patient: bool) -> Json:
        """A patient request lasts until Hermes interrupts this thread; any other has a time limit."""
        from tools.interrupt import is_interrupted  # type: ignore[import-not-found]

        request_id, deadline = next(self.ids), time.monotonic() + START_SECONDS
        replies = self._replies[request_id] = queue.SimpleQueue()
        try:
            self.send(id=request_id, method=method, params=params)
            while self.is_open or not replies.empty():
                with suppress(queue.Empty):
                    reply = replies.get(timeout=POLL_SECONDS)
                    if "error" in reply:
                        raise RelayError(reply["error"]["message"])
                    return dict(reply["result"])
                if is_interrupted() if patient else time.monotonic() > deadline:
                    self.send(method="notifications/cancelled", params={"requestId": request_id})
                    raise RelayError("Interrupted" if patient else "cu did not answer")
            raise RelayError(f"cu ended: {self._last_words or 'it gave no reason'}")
        finally:
            del self._replies[request_id]

    def _read(self) -> None:
        try:
            for line in self._process.stdout or ():
                self._receive(json.loads(line))
        finally:
            self.is_open = False
            for withdrawn in list(self._withdrawn.values()):
                withdrawn.set()
            self._process.kill()
            self._process.wait()

    def _read_errors(self) -> None:
        for line in self._process.stderr or ():
            self._last_words = line.decode(errors="replace").strip()
            _log.info("%s", self._last_words)

    def _receive(self, message: Json) -> None:
        match message:
            case {"method": "cu/ask", "id": request_id, "params": question}:
                self._withdrawn[request_id] = threading.Event()
                threading.Thread(target=self._answer, args=(request_id, question), daemon=True).start()
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                if withdrawn := self._withdrawn.get(request_id):
                    withdrawn.set()
            case {"method": method, "id": request_id}:
                self.send(id=request_id, error={"code": -32601, "message": f"unknown method {method}"})
            case {"id": request_id} if replies := self._replies.get(request_id):
                replies.put(message)

    def _answer(self, request_id: int, question: Json) -> None:
        decision = None
        try:
            decision = self._ask(question, self._withdrawn[request_id].is_set)
        except Exception:
            _log.exception("This version of Hermes could not show cu's question, so cu asks another way")
        del self._withdrawn[request_id]
        self.send(id=request_id, result={"decision": decision})
