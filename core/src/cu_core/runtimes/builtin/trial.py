"""Tries the built-in runtime: a cell, a real page in the browser that agents would get, and a real window."""

import io
import os
from collections.abc import Mapping

import anyio
from PIL import Image

from cu_core import Runtime, try_a_cell
from cu_core.browser.clients.connection import service_report, stop_service
from cu_core.browser.clients.starting import socket_path
from cu_core.contract.checks import Check
from cu_core.demo.shop import open_shop
from cu_core.desktop.check import check_desktop
from cu_core.errors import CuError
from cu_core.system.launching import module_command, spoken_command
from cu_core.wire.sdk_client import error_of, images_of, open_relay, texts_of

_CELL = """
const tab = await cua.createBrowserTab("chrome", "{origin}", {{emit: false}})
try {{
  await tab.playwright.getByLabel("Name").fill("Doctor")
  await tab.playwright.getByRole("button").click()
  await tab.getAXStateAndScreenshot()
}} finally {{
  await tab.close()
}}"""


async def try_builtin_runtime(runtime: Runtime) -> list[Check]:
    return [await try_a_cell(runtime), await _page_check(), *await check_desktop()]


async def _page_check() -> Check:
    was_running = await service_report() is not None
    try:
        return Check("page", "ok", await _try_page())
    except CuError as error:
        return Check(
            "page",
            "fail",
            str(error),
            f"If that does not name the cause, run: {spoken_command('browser', 'doctor')}",
        )
    finally:
        with anyio.move_on_after(15, shield=True):
            report = None if was_running else await service_report()
            if report and not report["leases"]:
                await stop_service(socket_path())


async def _try_page() -> str:
    environment = {**os.environ, "CU_RUNTIME": "builtin", "CU_POLICY": "ask", "CU_PROMPTS": "harness"}
    with open_shop() as shop:

        async def allow_only_the_shop(question: str, choices: Mapping[str, str]) -> str:
            return "session" if f" {shop.origin}?" in question else "deny"

        async with open_relay(module_command("cu_core", "serve"), environment, allow_only_the_shop) as relay:
            result = await relay.call_tool(
                "js", {"code": _CELL.format(origin=shop.origin), "timeout_ms": 90_000}
            )
    if result.is_error:
        raise CuError(error_of(result))
    if not (shop.orders and "Thank you, Doctor" in "".join(texts_of(result))):
        raise CuError("the page was opened, but a click in it had no effect")
    picture = Image.open(io.BytesIO(images_of(result)[0][0]))
    if picture.getcolors(1):
        raise CuError("the page's screenshot is all one colour")
    return f"opened, filled in, clicked and captured at {picture.width}x{picture.height}"
