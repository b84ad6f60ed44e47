"""`browser_js`: the built-in runtime with apps off, offered beside a runtime that has no tabs."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from cu_core.contract.checks import Check
from cu_core.drivers.runtime import Launch, Runtime
from cu_core.settings import Settings

BROWSER_TOOL = "browser_js"
"""The tool for tabs that the relay lists while the chosen runtime has none."""
_DESCRIPTION = (
    "Computer use for Chrome tabs: run JavaScript that drives them. Use it for every web page, and js for desktop apps. "
    "Top-level await works and variables persist, apart from those of js. Start with "
    "`const tab = await cua.createBrowserTab('chrome', url)`. The first result carries the API guide."
)


def descriptor(runtimes: Mapping[str, Runtime], settings: Settings) -> dict[str, Any]:
    js = next(tool for tool in runtimes["builtin"].surface(settings).tools if tool["name"] == "js")
    return {**js, "name": BROWSER_TOOL, "description": _DESCRIPTION}


def launch(runtimes: Mapping[str, Runtime], settings: Settings) -> Launch:
    whole = runtimes["builtin"].launch(settings)
    return replace(whole, command=[*whole.command, "--no-apps"])


def needs_with_tabs(runtimes: Mapping[str, Runtime], runtime: Runtime, settings: Settings) -> list[Check]:
    """The runtime's own needs, and those of `browser_js` if it is listed."""
    if runtime.has_tabs(settings):
        return runtime.checks(settings)
    of_tabs = [check for check in runtimes["builtin"].checks(settings) if check.name.startswith("browser")]
    return [*runtime.checks(settings), Check("tabs", "ok", f"through the {BROWSER_TOOL} tool"), *of_tabs]
