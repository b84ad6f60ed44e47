"""`cu runtime`: the MCP server that runs cells, one at a time."""

from typing import Any

import anyio
import anyio.abc
from msgspec import Raw

from cu_core.errors import CuError
from cu_core.runtimes.builtin.cell import AgentState, Cell
from cu_core.runtimes.builtin.general import guide
from cu_core.runtimes.builtin.supervisor import Kernel, KernelLost, open_kernel
from cu_core.runtimes.builtin.surface import BUILTIN_SURFACE
from cu_core.runtimes.builtin.watched import watchable
from cu_core.system.tasks import OnDemand, background, on_exit_signal
from cu_core.wire import mcp
from cu_core.wire.channel import Channel
from cu_core.wire.peer import INVALID_PARAMS, Peer, RpcError, answer_ping, parse_params
from cu_core.wire.stdio import stdio_channel, take_stdio

DEFAULT_TIMEOUT_MS = 30_000
_LOST_EARLIER = "The kernel was reset since the last result, so earlier variables are gone."


class RuntimeServer:
    """Answers one agent's `js`, `js_reset` and `turn_ended` calls, and starts a kernel when one is needed."""

    def __init__(self, channel: Channel, tasks: anyio.abc.TaskGroup, *, has_apps: bool = True) -> None:
        handlers = {
            "initialize": self._initialize,
            "ping": answer_ping,
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
        }
        self.peer = Peer(channel, handlers)
        self._agent = AgentState(self.peer, tasks)
        self._agent.has_apps = has_apps
        self._kernel = OnDemand(tasks, Kernel.is_alive)
        self._introduced: Kernel | None = None
        """The kernel whose variables the model believes it has, and whose guide it has seen."""
        self._one_at_a_time = anyio.Lock(fast_acquire=True)

    async def serve(self) -> None:
        async with watchable(self._agent):
            await self.peer.serve()

    async def _initialize(self, params: Raw) -> object:
        return mcp.initialize_result(
            params, BUILTIN_SURFACE.instructions, experimental={mcp.REPORTS_OPERATIONS: {}}
        )

    async def _list_tools(self, params: Raw) -> object:
        return {"tools": BUILTIN_SURFACE.tools}

    async def _call_tool(self, params: Raw) -> object:
        call = parse_params(params, mcp.CallParams)
        try:
            match call.name:
                case "js":
                    return await self._js(call)
                case "js_reset":
                    return await self._reset()
                case "turn_ended":
                    async with self._one_at_a_time:
                        await self._agent.end_turn()
                    return mcp.text_result("{}")
        except CuError as error:
            return mcp.text_result(str(error), is_error=True)
        raise RpcError(f"unknown tool {call.name!r}", INVALID_PARAMS)

    async def _reset(self) -> object:
        if kernel := self._kernel.current:
            kernel.kill("js execution reset")
        async with self._one_at_a_time:
            self._introduced = None
        return mcp.text_result(mcp.RESET_REPLY)

    async def _js(self, call: mcp.CallParams) -> dict[str, Any]:
        arguments, reports = (
            mcp.js_arguments(call.arguments),
            bool((call.meta or {}).get(mcp.REPORTS_OPERATIONS)),
        )
        async with self._one_at_a_time:
            if self._kernel.current is None:
                self._agent.has_read = False
                await self._agent.browser.drop_routes()
            kernel = await self._kernel.get(open_kernel)
            preface = []
            if kernel is not self._introduced:
                preface = [*([_LOST_EARLIER] if self._introduced else []), guide(self._agent.has_apps)]
                self._agent.shown.clear()
                self._agent.said.clear()
            cell = self._agent.cell = Cell(
                self._agent, (arguments.timeout_ms or DEFAULT_TIMEOUT_MS) / 1000, reports_operations=reports
            )
            shown = dict(self._agent.shown)
            self._agent.timeline.caller, self._agent.timeline.title = _caller(call), arguments.title or ""
            try:
                error = await kernel.run(cell, arguments.code, _caller(call))
                self._introduced = kernel
            except KernelLost as lost:
                self._introduced = None
                cell.output.own_errors.add(str(lost))
                return {
                    **cell.output.result(str(lost), preface, has_read=self._agent.has_read),
                    "_meta": {mcp.KERNEL_RESET: True},
                }
            except anyio.get_cancelled_exc_class():
                self._agent.shown = shown  # The model will never see what this cell printed.
                raise
            finally:
                self._agent.cell = None
            return cell.output.result(error, preface, has_read=self._agent.has_read)


def _caller(call: mcp.CallParams) -> str | None:
    match call.meta:
        case {mcp.TURN_METADATA: {"session_id": str(session)}}:
            return session
    return None


async def serve(has_apps: bool = True) -> None:
    async with stdio_channel(*take_stdio()) as channel, background() as tasks:
        on_exit_signal(channel.closed.set)
        await RuntimeServer(channel, tasks, has_apps=has_apps).serve()
