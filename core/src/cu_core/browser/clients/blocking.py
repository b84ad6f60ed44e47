"""Sends one command to the service with no event loop, whose import would take longer than the command."""

import json
import os
from typing import Any

from cu_core.browser.clients.starting import end_frozen_service, open_stream, start_service
from cu_core.errors import CuError, warn


def send_command(
    route: str, body: dict[str, Any], session: str, *, is_typed: bool, as_text: bool
) -> dict[str, Any]:
    try:
        stream = open_stream()
    except OSError:
        start_service()
        stream = open_stream()

    def send(**message: object) -> None:
        stream.write(json.dumps(message).encode() + b"\n")
        stream.flush()

    caller = {
        "door": "cli",
        "session": session,
        "is_typed": is_typed,
        "policy": os.environ.get("CU_POLICY", ""),
    }
    try:
        with stream:
            send(
                id=1,
                method="api",
                params={"route": route, "body": body, "caller": caller, "as_text": as_text},
            )
            for line in stream:
                message = json.loads(line)
                if "error" in message:
                    raise CuError(message["error"]["message"])
                if "result" in message:
                    return dict(message["result"])
                if "id" in message:
                    send(id=message["id"], **_call_back(message["method"], message["params"]))
                elif message["method"] == "note":
                    warn(message["params"]["text"])
    except TimeoutError:
        raise end_frozen_service() from None
    raise CuError("the browser service ended during this command")


def _call_back(method: str, params: dict[str, Any]) -> dict[str, Any]:
    import msgspec

    try:
        if method == "options":  # At every start, so it too goes without the event loop.
            from cu_core.browser.chromium.options import browser_options
            from cu_core.settings import load_settings

            return {"result": msgspec.to_builtins(browser_options(load_settings()))}
        import anyio

        from cu_core.browser.clients.callbacks import CALLBACKS

        return {"result": anyio.run(lambda: CALLBACKS[method](**params))}
    except CuError as error:
        return {"error": {"message": str(error)}}
