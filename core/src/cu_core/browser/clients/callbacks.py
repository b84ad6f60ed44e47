"""Requests that the service sends back to the CLI or the HTTP server, which have the user's display and plugins."""

from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import anyio
import msgspec

from cu_core.approvals.broker import Broker
from cu_core.approvals.kinds import build_request
from cu_core.approvals.stores import ConversationStore
from cu_core.browser.chromium.options import browser_options
from cu_core.contract.approval import Target
from cu_core.contract.operation import Operation, Outcome
from cu_core.errors import CuError
from cu_core.operations.reporting import ENDED_METHOD, STARTS_METHOD
from cu_core.plugins.asking import NoHarness, ask_for_approval
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugins
from cu_core.settings import load_settings, watch_settings


@cache
def plugins() -> Plugins:
    return load_plugins().for_harness(None)


@lru_cache(maxsize=1)
def _broker(key: str, owner: int) -> Broker:
    ask_anyone = partial(ask_for_approval, plugins=plugins(), host=NoHarness())
    return Broker(watch_settings(), ConversationStore(key, owner), ask_anyone)


_running: dict[int, Operation] = {}


async def before_operation(number: int, operation: dict[str, Any]) -> None:
    _running[number] = msgspec.convert(operation, Operation)
    await plugins().before_operation(_running[number])


async def after_operation(number: int, outcome: Outcome) -> None:
    if operation := _running.pop(number, None):
        await plugins().after_operation(operation, outcome)


async def end_operations() -> None:
    """For a command that was interrupted, whose end the service can no longer report."""
    for number in list(_running):
        await after_operation(number, "cancelled")


async def ask(target: dict[str, str], name: str, key: str, owner: int) -> None:
    await _broker(key, owner).require(build_request(Target(**target), name))


async def options() -> object:
    return browser_options(load_settings())


async def look(provider: str, prompt: str, image: str, seconds: float) -> str | None:
    """Ask a vision provider about an image. Returns None if it took too long."""
    providers = load_plugins().vision_providers()
    if provider not in providers:
        raise CuError(f"unknown vision provider {provider[:100]!r}. Choose from: {', '.join(providers)}.")
    with anyio.move_on_after(seconds):
        return await providers[provider].ask(prompt, Path(image))
    return None


CALLBACKS: dict[str, Any] = {
    "ask": ask,
    "options": options,
    "look": look,
    "end_operations": end_operations,
    STARTS_METHOD: before_operation,
    ENDED_METHOD: after_operation,
}
