"""Run one cell through a real relay and print what a model would see. Images are saved to files.

At a terminal you are asked about each app and site. Exits with 1 if the cell fails.

examples:
  cu run 'await cua.createBrowserTab("chrome", "example.com")'
  cu run -f task.js
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import anyio

from cu_core.cli import terminal
from cu_core.contract.approval import as_text
from cu_core.drivers.browser_tool import BROWSER_TOOL
from cu_core.errors import CuError, UsageError
from cu_core.settings import load_settings
from cu_core.system.launching import module_command
from cu_core.ui.untrusted import is_marker, mark_untrusted
from cu_core.wire.mcp import GUIDE_HEADING
from cu_core.wire.sdk_client import error_of, open_relay, save_images, texts_of


def configure(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("code", nargs="?", metavar="CODE", help="the JavaScript to run")
    source.add_argument("-f", "--file", metavar="FILE", help="read it from a file, or from stdin with -")
    parser.add_argument("--timeout-ms", type=int, metavar="N", help="the cell's time limit (default 30000)")
    parser.add_argument(
        "--browser", action="store_true", help="run it in browser_js, if the runtime has no tabs"
    )
    parser.add_argument("--guide", action="store_true", help="also print the API guide that a model gets")


def run(arguments: Namespace) -> int:
    load_settings()
    if arguments.code and arguments.code.endswith((".js", ".mjs")) and os.path.isfile(arguments.code):
        raise UsageError(f"{arguments.code} is a file. Run it with -f.")
    if arguments.code is None:
        cell: dict[str, object] = {"code": _read(arguments.file)}
    else:
        cell = {"code": _text(os.fsencode(arguments.code), "the code")}
    if arguments.timeout_ms is not None:
        cell["timeout_ms"] = arguments.timeout_ms
    return anyio.run(_run_cell, cell, arguments.guide, arguments.browser)


def _read(name: str) -> str:
    try:
        return _text(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes(), name)
    except OSError as error:
        raise CuError(f"cannot read {name}: {error.strerror}") from None


def _text(raw: bytes, name: str) -> str:
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CuError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


async def _run_cell(cell: dict[str, object], with_guide: bool, needs_tabs: bool) -> int:
    choose = terminal.choose if terminal.is_interactive() else None
    async with open_relay(module_command("cu_core", "serve"), os.environ, choose) as relay:
        listed = [tool.name for tool in (await relay.list_tools()).tools] if needs_tabs else []
        result = await relay.call_tool(BROWSER_TOOL if BROWSER_TOOL in listed else "js", cell)
    texts = texts_of(result)
    error = None
    if result.is_error:
        texts.remove(error := error_of(result))
        if is_marker(texts_of(result)[0]):
            # It may quote a page, and goes to another stream, so it gets a pair of markers of its own.
            error = mark_untrusted(error)
            texts = texts[2:] if is_marker(texts[1]) else texts
    texts = [text for text in texts if with_guide or not text.startswith(GUIDE_HEADING)]
    for text in filter(None, texts):
        print(as_text(text) if sys.stdout.isatty() else text)
    for path in save_images(result):
        print(f"Image: {path}")
    if error is not None:
        print(as_text(error), file=sys.stderr)
    return int(result.is_error)
