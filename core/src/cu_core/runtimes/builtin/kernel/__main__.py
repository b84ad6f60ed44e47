"""The kernel's loop. Each line in or out is a JSON array whose first item says what it is.

The first line in names each operation, with the kind of its result.
"""

import json
import os
import queue
import sys
import threading
from pathlib import Path

import quickjs

from cu_core.runtimes.builtin.kernel.natives import call_native
from cu_core.runtimes.builtin.kernel.rewrite import CellSyntaxError, prepare_cell
from cu_core.system.js_modules import join_modules

MEMORY_BYTES = 256 * 2**20
STACK_BYTES = 900 * 2**10
SCRIPTS = ("builtins.js", "inspect.js", "rejections.js", "cells.js", "globals.js", "cua.js")
"""The kernel's scripts, in the order in which they run. Those in `js/api`, which add to `cua`, follow."""


def send(line: str) -> None:
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def read_lines(lines: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        lines.put(line)
    os._exit(0)  # The runtime has gone, and the main thread may be in an endless loop.


def start_context(operations: str) -> quickjs.Context:
    context = quickjs.Context()
    context.set_memory_limit(MEMORY_BYTES)
    context.set_max_stack_size(STACK_BYTES)
    context.add_callable("__send", send)
    context.add_callable("__native", call_native)
    folder = Path(__file__).parent / "js"
    source = join_modules([*(folder / name for name in SCRIPTS), *sorted(folder.glob("api/*.js"))])
    # The scripts share one scope, which model code cannot reach.
    context.eval(f'((host, native, operations) => {{"use strict";{source}}})(__send, __native, {operations})')
    context.eval("delete globalThis.__send; delete globalThis.__native")
    return context


def main() -> None:
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read_lines, args=(lines,), daemon=True).start()
    context = start_context(json.dumps(json.loads(lines.get())[1]))
    receive, run, pause = (context.eval(f"__cu.{name}") for name in ("receive", "run", "pause"))
    send('["ready"]')
    wait_ms = -1.0
    while True:
        try:
            line = lines.get(timeout=wait_ms / 1000 if wait_ms >= 0 else None)
        except queue.Empty:
            line = b'["timer"]'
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
            wait_ms = pause()
        except (quickjs.JSException, MemoryError):
            # The scripts catch whatever a cell throws, unless there is no memory left to do it with.
            send(json.dumps(["fatal", f"js ran out of memory ({MEMORY_BYTES >> 20} MiB)"]))
            return


main()
