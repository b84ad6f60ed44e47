"""The MCP server that a harness talks to."""

import json
import os
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

import anyio
import anyio.abc
import anyio.lowlevel
from msgspec import Raw

from cu_core.contract.events import (
    CallAnnounced,
    Caller,
    CommandGiven,
    Event,
    FormAnswered,
    SessionEnded,
    TurnEnded,
    TurnStarted,
)
from cu_core.contract.harness import COMPUTER_USE_RULE, HookCall, HostTool, ToolCall
from cu_core.contract.reports import CALLER, SHIM_TOOL
from cu_core.drivers import browser_tool
from cu_core.drivers.link import recover_runtimes
from cu_core.drivers.runtime import Surface
from cu_core.errors import CuError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugins
from cu_core.relay import open_turns
from cu_core.relay.borrowing import borrower_of, has_own_relay
from cu_core.relay.context import RelayContext
from cu_core.relay.control import control_socket, serve_hooks
from cu_core.relay.conversation import Conversation
from cu_core.relay.harness_connection import HarnessConnection
from cu_core.relay.overflow import with_images_fitted
from cu_core.relay.shared_turn import SharedTurn
from cu_core.settings import Settings
from cu_core.system.tasks import background, on_exit_signal
from cu_core.wire import mcp
from cu_core.wire.channel import Channel
from cu_core.wire.peer import INVALID_PARAMS, Peer, RpcError, answer_ping, parse_params
from cu_core.wire.stdio import stdio_channel, take_stdio

MODEL_TOOLS = ("js", "js_reset", browser_tool.BROWSER_TOOL)
MAX_ANNOUNCED_CALLS = 1000
END_SECONDS = 2
"""How long the answer to a report waits for the turn's end. Some harnesses give a hook three seconds."""


class Relay:
    """Answers one harness, and routes each call to its conversation."""

    def __init__(self, channel: Channel, harness: str | None, plugins: Plugins) -> None:
        handlers = {
            "initialize": self._initialize,
            "ping": answer_ping,
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
        }
        # `server/discover` gets "unknown method": the newer protocol has no way to ask in mid-call.
        self._context = RelayContext(
            harness, plugins.for_harness(harness), HarnessConnection(Peer(channel, handlers))
        )
        self._every_plugin = plugins
        self._host_tools = self._find_host_tools()
        self._is_spare = False
        """Whether the harness has another relay, so that this one offers nothing."""
        self._in_arrival_order = anyio.Lock(fast_acquire=True)
        """Held while a plugin's thread reads a call or a report, so that the next cannot overtake it."""
        self._conversations: dict[str, Conversation] = {}
        self._announced: dict[str, Caller] = {}
        self._shared_turn = SharedTurn(os.urandom(12).hex(), self._forget_shared_answers)
        self._tasks: anyio.abc.TaskGroup

    async def run(self) -> None:
        async with (
            background() as self._context.runtime_tasks,
            background() as self._tasks,
            control_socket(self._context, self._conversations),
        ):
            self._tasks.start_soon(self._clean_up_after_dead_relays)
            await self._context.client.peer.serve()

    def _find_host_tools(self) -> dict[str, HostTool]:
        standard = {SHIM_TOOL.name: SHIM_TOOL} if self._context.traits.has_shim else {}
        return {**standard, **self._context.plugins.host_tools()}

    async def _clean_up_after_dead_relays(self) -> None:
        await recover_runtimes(self._context.runtimes)
        while turn := open_turns.claim_orphan():
            await self._every_plugin.for_harness(turn.session.harness).turn_ended(turn, "orphaned")
            await anyio.lowlevel.checkpoint()
        await self._context.hold_trials()

    async def _surface(self) -> Surface:
        """Tools are listed even when settings are broken, so that a call can say what is wrong."""
        try:
            return await self._context.surface()
        except CuError as error:
            warn(str(error))
            return self._context.runtimes["builtin"].surface(Settings())

    async def _initialize(self, params: Raw) -> object:
        is_first = self._context.client.hello == mcp.Initialize()
        self._context.client.hello = parse_params(params, mcp.Initialize)
        client_name = str(self._context.client.hello.client_info.get("name"))
        if borrower := borrower_of(self._context.harness, client_name, self._every_plugin.harnesses()):
            self._context.harness, self._context.plugins = (
                borrower.name,
                self._every_plugin.for_harness(borrower.name),
            )
            self._host_tools = self._find_host_tools()
            self._is_spare = has_own_relay(borrower)
        if self._is_spare:
            return mcp.initialize_result(params, "")
        if self._context.harness and is_first:  # Only now is it known which harness this is.
            await self._tasks.start(serve_hooks, self._context.harness, self._hook)
        # The rule goes first, because harnesses cut long instructions.
        return mcp.initialize_result(params, f"{COMPUTER_USE_RULE}\n\n{(await self._surface()).instructions}")

    async def _list_tools(self, params: Raw) -> object:
        if self._is_spare:
            return {"tools": []}
        extra = self._context.traits.tool_meta
        tools: list[dict[str, Any]] = [
            {**tool, "_meta": {**tool.get("_meta", {}), **extra}} if extra else dict(tool)
            for tool in await self._model_tools()
        ]
        tools += [
            {"name": name, "inputSchema": {"type": "object"}, "_meta": {"ui": {"visibility": ["app"]}}}
            for name, tool in self._host_tools.items()
            if tool.listed
        ]
        return {"tools": tools}

    async def _model_tools(self) -> list[Mapping[str, Any]]:
        tools = list((await self._surface()).tools)
        if await self._context.offers_browser_tool():
            tools.append(browser_tool.descriptor(self._context.runtimes, Settings()))
        return tools

    async def _call_tool(self, params: Raw) -> object:
        sent = parse_params(params, mcp.CallParams)
        call = ToolCall(sent.name, sent.arguments or {}, sent.meta or {}, self._announced.get)
        is_withheld = call.name == browser_tool.BROWSER_TOOL and not await self._context.offers_browser_tool()
        if is_withheld or (call.name not in MODEL_TOOLS and call.name not in self._host_tools):
            raise RpcError(f"unknown tool {call.name!r}. The tools are js and js_reset.", INVALID_PARAMS)
        try:
            if call.name in MODEL_TOOLS:
                return await self._run(call)
            reply, notices = None, []
            translate = partial(self._context.plugins.translate, self._host_tools[call.name], call)
            events = await self._read_report(translate)
            for event in events:
                if isinstance(event, CommandGiven):
                    reply = await self._command(event)
                else:
                    notices += self._handle(event)
            await self._wait_for_ends(events)
            return mcp.text_result(json.dumps(self._answer(notices)) if reply is None else reply)
        except CuError as error:
            return mcp.text_result(str(error), is_error=True)

    async def _hook(self, call: HookCall) -> dict[str, str]:
        """Take a command hook's payload, and return what that command should print."""
        try:
            events = await self._read_report(partial(self._context.plugins.translate_hook, call))
        except CuError as error:
            warn(str(error))
            return {}
        # Any program that the harness starts can run a hook, so one cannot answer for the person or give a command.
        reports = [event for event in events if not isinstance(event, CommandGiven | FormAnswered)]
        notices = [notice for event in reports for notice in self._handle(event)]
        await self._wait_for_ends(reports)
        return self._answer(notices)

    async def _read_report(self, translate: Callable[[], Awaitable[list[Event]]]) -> list[Event]:
        """Shielded, since a harness may report a turn's end and exit without waiting. A plugin's time is limited."""
        with anyio.CancelScope(shield=True):
            async with self._in_arrival_order:
                events = await translate()
        return events

    async def _wait_for_ends(self, events: Sequence[Event]) -> None:
        """Once it has the answer to its last turn's end, a harness may exit and kill the relay."""
        if any(isinstance(event, TurnEnded) and event.reason == "stop" for event in events):
            agents = [agent for each in self._conversations.values() for agent in each.agents.values()]
            with anyio.move_on_after(END_SECONDS):
                for end in [end for agent in agents if (end := agent.pending_end())]:
                    await end.wait()

    def _answer(self, notices: list[str]) -> dict[str, str]:
        key = self._context.traits.notice_key
        return {key: "\n".join(notices)} if key and notices else {}

    async def _run(self, call: ToolCall) -> object:
        if call.name != "js_reset":
            mcp.js_arguments(call.arguments)
        self._shared_turn.call_arrived(time.time())
        async with self._in_arrival_order:
            caller = await self._context.plugins.identify_turn(call)
        if caller is None and self._context.traits.has_shim:
            caller = call.meta_as(CALLER, Caller)
        caller = caller or self._shared_turn.caller
        result = await self._conversation(caller.session).call(call, caller)
        return with_images_fitted(result, self._context.traits.images)

    async def _command(self, given: CommandGiven) -> str:
        from cu_core.relay.command_host import ConversationHost

        host = ConversationHost(self._context, self._conversation(given.session), given)
        return await self._context.plugins.command(given.name, given.args, host)

    def _conversation(self, session: str) -> Conversation:
        if session not in self._conversations:
            self._conversations[session] = Conversation(self._context, session)
            self._tasks.start_soon(self._conversations[session].run)
        return self._conversations[session]

    def _forget_shared_answers(self) -> None:
        if conversation := self._conversations.get(self._shared_turn.caller.session):
            conversation.broker.answers.discard()

    def _handle(self, event: Event) -> list[str]:
        """Carry out a report. Returns the lines that the user should now be shown."""
        self._context.ends_are_reported = True
        names_callers = self._context.traits.has_shim or self._context.plugins.hooks("cu_identify_turn")
        now = anyio.current_time()
        match event if names_callers else self._shared_turn.join(event, now, self._context.idle_seconds()):
            case CallAnnounced(call_id, caller):
                self._announced[call_id] = caller
                if len(self._announced) > MAX_ANNOUNCED_CALLS:
                    del self._announced[next(iter(self._announced))]
            case FormAnswered(message, result):
                self._context.client.form_answered(message, result)
            case SessionEnded(session):
                self._conversation(session)
                self._conversations.pop(session).end()
            case TurnStarted(caller):
                self._conversation(caller.session).turn_started(caller)
            case TurnEnded(caller, reason):
                if reason == "interrupt" and not names_callers:
                    self._conversation(caller.session).abandon_calls()
                self._conversation(caller.session).turn_ended(caller, reason)
                if caller.agent is None:
                    return self._conversation(caller.session).take_notices()
        return []


async def serve(harness: str | None) -> None:
    streams = take_stdio()  # Before plugins load: they may print.
    plugins = load_plugins()
    if harness is not None and harness not in plugins.harnesses():
        warn(f"no installed adapter serves {harness!r}, so this is a plain MCP server")
    elif harness is not None and plugins.harnesses()[harness].filters_environment:
        from cu_core.relay.lineage import take_desktop_variables

        take_desktop_variables()
    async with stdio_channel(*streams) as channel:
        on_exit_signal(channel.closed.set)
        await Relay(channel, harness, plugins).run()
