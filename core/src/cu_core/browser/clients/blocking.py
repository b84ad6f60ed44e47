"""Sends one command to the service with no event loop, whose import would take longer than the command."""

import json
import os
import sys
from contextlib import closing, redirect_stdout, suppress
from typing import Any

from cu_core.browser.clients.starting import end_frozen_service, open_stream, outdated_service, start_service
from cu_core.errors import ERROR_KIND, ERROR_KINDS, CuError, warn

UNKNOWN_METHOD = -32601
STOP_SECONDS = 3


def send_command(
    name: str, body: dict[str, Any], sender: dict[str, object], *, as_text: bool
) -> dict[str, Any]:
    try:
        stream = open_stream()
    except TimeoutError:
        raise end_frozen_service() from None
    except OSError:
        start_service()
        stream = open_stream()

    def send(**message: object) -> None:
        stream.send(json.dumps(message).encode())

    sender = {**sender, "interface": "cli", "policy": os.environ.get("CU_POLICY", "")}
    try:
        with closing(stream):
            send(
                id=1,
                method="command",
                params={"command": name, "body": body, "sender": sender, "as_text": as_text},
            )
            for line in stream.lines:
                message = json.loads(line)
                if "error" in message and message["error"]["code"] == UNKNOWN_METHOD:
                    if name != "stop":
                        raise outdated_service()
                    send(id=2, method="stop", params={})  # Every version knows this one.
                    stream.lines.read()  # It closes the connection once the browser has gone.
                    return {"text": "stopped", "fields": {"ok": True}, "failed": False}
                if "error" in message:
                    kind = message["error"].get("data", {}).get(ERROR_KIND)
                    raise ERROR_KINDS.get(kind, CuError)(message["error"]["message"])
                if "result" in message:
                    return dict(message["result"])
                if "id" in message:
                    send(id=message["id"], **_call_back(message["method"], message["params"]))
                elif message["method"] == "note":
                    warn(message["params"]["text"])
    except TimeoutError:
        raise end_frozen_service() from None
    finally:
        if (
            "cu_core.browser.clients.callbacks" in sys.modules
        ):  # Only then can an operation have been reported.
            _call_back("end_operations", {})
    raise CuError("the browser service ended during this command")


def stop_running_commands() -> int:
    """Returns their number. It starts no service."""
    with suppress(OSError, ValueError), closing(open_stream(STOP_SECONDS)) as stream:
        stream.send(b'{"id": 1, "method": "stop_commands"}')
        for line in stream.lines:
            if "id" in (message := json.loads(line)):
                return int(message.get("result", 0))
    return 0


def _call_back(method: str, params: dict[str, Any]) -> dict[str, Any]:
    import msgspec

    try:
        if method == "options":  # This is asked often, so it must not import the event loop either.
            from cu_core.browser.chromium.options import browser_options
            from cu_core.settings import load_settings

            return {"result": msgspec.to_builtins(browser_options(load_settings()))}
        import anyio

        from cu_core.browser.clients.callbacks import CALLBACKS

        with redirect_stdout(sys.stderr):  # A plugin may print, and the command's output may be JSON.
            return {"result": anyio.run(lambda: CALLBACKS[method](**params))}
    except CuError as error:
        return {"error": {"message": str(error), "data": {ERROR_KIND: error.kind}}}
