"""The kernel's loop. Each line in or out is a JSON array whose first item says what it is.

The first line in names each operation, with the kind of its result.
"""

import json
import os
import queue
import sys
import threading
from collections import deque
from pathlib import Path

import quickjs

from cu_core.runtimes.builtin.kernel.natives import call_native
from cu_core.runtimes.builtin.kernel.rewrite import CellSyntaxError, prepare_cell
from cu_core.system.js_modules import join_modules

MEMORY_BYTES = 256 * 2**20
SPARE_BYTES = 2**15
STACK_BYTES = 900 * 2**10
SCRIPTS = ("builtins.js", "inspect.js", "rejections.js", "cells.js", "globals.js", "cua.js")
"""The kernel's scripts, in the order in which they run. Those in `js/api`, which add to `cua`, follow."""
PLAYWRIGHT = (
    "basics",
    "values",
    "events",
    "locators",
    "frames",
    "input",
    "network",
    "routes",
    "fetching",
    "printing",
    "contexts",
    "page",
    "expect",
)
"""Those of `js/api/playwright`, which come last."""


def send(line: str) -> None:
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def read_lines(lines: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        lines.put(line)
    os._exit(0)  # The runtime has gone, and the main thread may be in an endless loop.


class Inbox:
    """The lines from the runtime."""

    def __init__(self) -> None:
        self._arrived: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._put_off: deque[bytes] = deque()
        threading.Thread(target=read_lines, args=(self._arrived,), daemon=True).start()

    def next(self, seconds: float | None = None) -> bytes:
        try:
            return self._put_off.popleft() if self._put_off else self._arrived.get(timeout=seconds)
        except queue.Empty:
            return b'["timer"]'

    def reply_to(self, number: int) -> str:
        """Block until a call is answered, for the methods that Playwright has as synchronous, such as `page.url()`."""
        while b'["cancel"]' not in map(bytes.strip, self._put_off):
            line = self._arrived.get()
            if line.startswith((b'["resolve",%d,' % number, b'["reject",%d,' % number)):
                return line.decode()
            self._put_off.append(line)
        return json.dumps(["reject", number, "the cell was stopped", None])


def start_context(operations: str, inbox: Inbox) -> quickjs.Context:
    context = quickjs.Context()
    context.set_memory_limit(MEMORY_BYTES)
    context.set_max_stack_size(STACK_BYTES)
    context.add_callable("__send", send)
    context.add_callable("__native", call_native)
    context.add_callable("__reply", inbox.reply_to)
    folder = Path(__file__).parent / "js"
    playwright = (folder / "api/playwright" / f"{name}.js" for name in PLAYWRIGHT)
    source = join_modules(
        [*(folder / name for name in SCRIPTS), *sorted(folder.glob("api/*.js")), *playwright]
    )
    # The scripts share one scope, which model code cannot reach.
    context.eval(
        f'((host, native, replyTo, operations) => {{"use strict";{source}}})(__send, __native, __reply, {operations})'
    )
    context.eval("delete globalThis.__send; delete globalThis.__native; delete globalThis.__reply")
    return context


def serve(context: quickjs.Context, inbox: Inbox) -> bool:
    """Returns True when it is asked for a new context, and False when it cannot go on."""
    receive, run, pause = (context.eval(f"__cu.{name}") for name in ("receive", "run", "pause"))
    take_a_little = context.eval(f"(Buffer => () => void new Buffer({SPARE_BYTES}))(ArrayBuffer)")
    send('["ready"]')
    wait_ms = -1.0
    while True:
        line = inbox.next(wait_ms / 1000 if wait_ms >= 0 else None)
        if line.startswith(b'["renew"'):
            return True
        try:
            if line.startswith(b'["run"'):
                try:
                    run(*prepare_cell(json.loads(line)[1], context))
                except CellSyntaxError as error:
                    send(json.dumps(["done", str(error), None]))
            else:
                receive(line.decode())
            while context.execute_pending_job():
                pass
            # With no memory left, a cell's failure can be lost on its way, and the cell would seem to be waiting.
            take_a_little()
            wait_ms = pause()
        except (quickjs.JSException, MemoryError):
            # The scripts catch whatever a cell throws, unless there is no memory left to do it with.
            send(json.dumps(["fatal", f"js ran out of memory ({MEMORY_BYTES >> 20} MiB)"]))
            return False


def main() -> None:
    inbox = Inbox()
    operations = json.dumps(json.loads(inbox.next())[1])
    while serve(start_context(operations, inbox), inbox):
        pass


main()
