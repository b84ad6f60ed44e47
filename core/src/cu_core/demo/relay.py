"""A relay in a scratch home, whose calls are shown as they happen."""

import re
import tempfile
import textwrap
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client

from cu_core.errors import CuError
from cu_core.settings import load_settings
from cu_core.system.launching import module_command
from cu_core.wire.mcp import GUIDE_HEADING
from cu_core.wire.sdk_client import error_of, open_relay, save_images, texts_of


class DemoRelay:
    """Runs the demo's cells, and prints each with what the model would see."""

    def __init__(self, relay: Client) -> None:
        self._relay = relay

    async def step(self, title: str, code: str) -> str:
        print(f"\n== {title}\n{textwrap.indent(code, 'js> ')}", flush=True)
        result = await self._relay.call_tool("js", {"code": code})
        texts = [text for text in texts_of(result) if not text.startswith(GUIDE_HEADING)]
        if result.is_error:
            raise CuError(f"the demo failed: {error_of(result)}")
        seen = "\n".join(texts)
        if seen:
            print(f"The model sees:\n{textwrap.indent(seen, '    ')}")
        for path in save_images(result, Path(tempfile.gettempdir())):
            print(f"Screenshot: {path}")
        return seen


def index_of(tree: str, control: str) -> int:
    """Read an index from the tree, as a model would."""
    found = re.search(rf"(\d+) {re.escape(control)}", tree)
    if not found:
        raise CuError(f"the demo failed: the tree has no {control}")
    return int(found[1])


@asynccontextmanager
async def open_demo_relay(allowed: str, home: Mapping[str, str]) -> AsyncIterator[DemoRelay]:
    """The demo answers for the user, and allows only what `allowed` names."""

    async def choose(question: str, choices: Mapping[str, str]) -> str:
        chosen = "session" if f" {allowed}?" in question else "deny"
        print(f"cu asks: {question}\nThe demo answers: {choices[chosen]}")
        return chosen

    settings = load_settings()
    environment = {
        **home,
        "CU_RUNTIME": "builtin",
        "CU_PROMPTS": "harness",
        "CU_CHROME_PATH": settings.chrome_path or "",
        "CU_CHROME_SANDBOX": str(settings.chrome_sandbox),
        "CU_HEADLESS": "" if settings.headless is None else str(settings.headless),
    }
    async with open_relay(module_command("cu_core", "serve"), environment, choose) as relay:
        yield DemoRelay(relay)
