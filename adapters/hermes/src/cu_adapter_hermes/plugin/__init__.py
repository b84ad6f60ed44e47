"""Connects Hermes to cu's relay. Written by `cu setup`, which overwrites it; `cu uninstall` removes it.

It runs in Hermes's interpreter, so it imports nothing of cu's. It only passes things on: what they mean is
decided in the relay, which also keeps a gateway's sessions apart.
"""

import contextvars
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from . import asking
from .relay import Json, Relay, RelayError
from .sessions import HOOKS, Sessions

TOOLS = ("js", "js_reset", "browser_js")
_call_ids: contextvars.ContextVar[Json] = contextvars.ContextVar("cu_call_ids")


class Plugin:
    """The tools, hooks and command that cu registers in one Hermes process."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._setup = json.loads(Path(__file__).with_name("setup.json").read_text("utf-8"))
        self._relay = Relay(self._setup["command"], self._setup["environment"], self._ask)
        self._sessions = Sessions()
        self._denied_in: set[str] = set()
        """The sessions for which cu will have a line to show, so that the end of their turn is worth waiting for."""
        self._callers: dict[str, contextvars.Context] = {}
        """The context variables of each session that has a call running. Hermes tells from them which chat to ask in."""
        self.schemas: dict[str, Json] = {name: {"name": name} for name in TOOLS}

    def is_available(self, name: str) -> bool:
        """Hermes asks this just before it reads the schemas, so a run that needs no tools starts no relay."""
        try:
            for tool in self._relay.request("tools/list", {}, patient=False)["tools"]:
                schema = self.schemas.get(tool["name"], {})
                schema.update(description=tool["description"], parameters=tool["inputSchema"])
        except RelayError as error:
            logging.getLogger(__name__).warning("Computer use is unavailable (%s). Run `cu doctor`.", error)
            return False
        return (
            "description" in self.schemas[name]
        )  # The relay lists browser_js only beside a runtime with no tabs.

    def forward(self, hook: str, /, **fields: Any) -> None:
        if not (report := self._sessions.report(hook, fields)):
            return
        params = {"name": "host_event", "arguments": report}
        if not (report["event"] == "turn.ended" and report["session"] in self._denied_in):
            self._relay.tell("tools/call", params)
            return
        self._denied_in.discard(report["session"])
        with suppress(RelayError, ValueError):
            reply = json.loads(_text(self._relay.request("tools/call", params, patient=False)))
            asking.tell(self._context, reply.get("systemMessage", ""))

    def start_turn(self, **fields: Any) -> Json | None:
        self.forward("pre_llm_call", **fields)
        # What is added here stays in the history, until compaction drops it.
        if fields.get("is_first_turn") or "$computer-use" in str(fields.get("user_message")):
            return {"context": self._relay.instructions or self._setup["rule"]}
        return None

    def call(self, name: str, arguments: Json, /, **fields: Any) -> str | Json:
        ids: Json = _call_ids.get({"session_id": fields.get("session_id")})
        self._callers[ids["session_id"]] = contextvars.copy_context()
        try:
            params = {
                "name": name,
                "arguments": arguments,
                "_meta": {"cu/caller": self._sessions.caller(ids)},
            }
            return _for_hermes(self._relay.request("tools/call", params))
        except RelayError as error:
            return json.dumps({"error": str(error)})
        finally:
            self._callers.pop(ids["session_id"], None)

    def command(self, line: str) -> str:
        if line.split()[:1] == ["stop"] and not self._sessions.at_terminal:
            return "no turn was started at this terminal. In a chat, use Hermes's own /stop."
        report = {"event": "command", "session": self._sessions.at_terminal, "line": line}
        try:
            return _text(self._relay.request("tools/call", {"name": "host_event", "arguments": report}))
        except RelayError as error:
            return str(error)

    def _ask(self, question: Json, withdrawn: Callable[[], bool]) -> str | None:
        caller = self._callers.get(question["session_id"])
        decision = caller.copy().run(asking.ask, self._context, question, withdrawn) if caller else None
        if decision == "deny":
            self._denied_in.add(question["session_id"])
        return decision


def _with_ids(*, args: Json, next_call: Callable[[Json], Any], **fields: Any) -> Any:
    """Save the session and turn ids for the tool's handler. Hermes gives the turn's id only to middleware."""
    token = _call_ids.set({name: fields.get(name) for name in ("session_id", "turn_id")})
    try:
        return next_call(args)
    finally:
        _call_ids.reset(token)


def _text(result: Json) -> str:
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


def _for_hermes(result: Json) -> str | Json:
    text, failed = _text(result), result.get("isError")
    images = [
        {"type": "image_url", "image_url": {"url": f"data:{block['mimeType']};base64,{block['data']}"}}
        for block in result["content"]
        if block["type"] == "image"
    ]
    # Hermes takes text that starts with "Error" for a failure. JSON would escape every line of a page.
    text = f"Error: {text.removeprefix('Error: ')}" if failed else text or "(no text)"
    if images:
        return {
            "_multimodal": True,
            "content": [{"type": "text", "text": text}, *images],
            "text_summary": text,
        }
    return text


def register(context: Any) -> None:
    plugin = Plugin(context)
    for name, schema in plugin.schemas.items():
        context.register_tool(
            name, "cu", schema, partial(plugin.call, name), check_fn=partial(plugin.is_available, name)
        )
    context.register_middleware("tool_execution", _with_ids)
    context.register_hook("pre_llm_call", plugin.start_turn)
    for hook in HOOKS:
        context.register_hook(hook, partial(plugin.forward, hook))
    # Not /cu, which `hermes --tui` expands to /curator.
    context.register_command("computer-use", plugin.command, description="Computer use: stop, pick, apps")
